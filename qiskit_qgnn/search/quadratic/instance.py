"""Max-cut on a user's graph, as a quadratic objective in whole numbers."""

import math
from collections.abc import Collection, Hashable, Iterable
from fractions import Fraction

import numpy as np

from qiskit_qgnn.graphs import Graph
from qiskit_qgnn.graphs.problems import Problem
from qiskit_qgnn.graphs.weights import exact_sum
from qiskit_qgnn.search.answers import Worth
from qiskit_qgnn.search.guides import BELIEFS
from qiskit_qgnn.search.quadratic import windows
from qiskit_qgnn.search.quadratic.objective import QuadraticObjective
from qiskit_qgnn.search.quadratic.proof import QuadraticCheck
from qiskit_qgnn.search.quadratic.runs import all_runs
from qiskit_qgnn.search.strategy import Strategy
from qiskit_qgnn.support.arrays import Floats

_MOST_TOTAL = 2**59  # of all the numbers' sizes, so that no sum of the search overflows
_TOLERANCE = 1e-9  # of an answer's own value, or of the smallest number
_POSING_ERROR = 1e-14
_STRATEGY = Strategy(
    windows.cut, all_runs, QuadraticCheck, {"local": windows.cut_local, "likeliest": windows.cut_likeliest}
)


def _unit(numbers: Floats) -> Fraction:
    """The largest power of two that all the numbers are whole in, or else the smallest that their total allows."""
    sizes = abs(numbers[numbers != 0])
    if not len(sizes):
        return Fraction(1)
    fractions, exponents = np.frexp(sizes)
    digits = np.ldexp(fractions, 53).astype(np.int64)
    coarsest = int((exponents - 54 + np.frexp(digits & -digits)[1]).min())
    total_exponent = int(exponents.max()) + math.frexp(np.ldexp(sizes, -exponents.max()).sum())[1]
    return Fraction(2) ** max(coarsest, total_exponent - _MOST_TOTAL.bit_length() + 1)


class QuadraticInstance:
    """The weight of the edges that are cut, plus that of the vertices on side 1. It mirrors `Instance`."""

    is_cover = False
    strategy = _STRATEGY
    baseline = BELIEFS

    def __init__(self, graph: Graph, problem: Problem) -> None:
        self.graph = graph
        self.problem = problem
        self._edges = graph.edges()
        self._cuts = np.ones(graph.num_edges) if graph.edge_weights is None else graph.edge_weights
        self._gains = np.zeros(graph.num_vertices) if graph.weights is None else graph.weights.astype(float)
        numbers = np.append(self._cuts, self._gains)
        self._unit = _unit(numbers)
        in_units = np.ldexp(numbers, self._unit.denominator.bit_length() - self._unit.numerator.bit_length())
        whole = np.rint(in_units).astype(np.int64)
        self._slack = Fraction(math.fsum(abs(in_units - whole))) * self._unit
        if graph.formulation and abs(whole).sum() > 2**52:  # the sums that posed it may have been rounded too
            self._slack += Fraction(_POSING_ERROR * abs(numbers).sum())
        self._smallest = abs(numbers[numbers != 0]).min(initial=math.inf)
        # Twice an answer's value is this total, less each edge's weight times its spins, plus each gain times its spin.
        self._total = int(whole.sum())
        couplings = -graph.along_arcs(whole[: graph.num_edges])
        is_coupled = couplings != 0  # rounding may have made one 0
        offsets = np.append(0, np.cumsum(is_coupled))[graph.offsets]
        lists = offsets, graph.neighbours[is_coupled], couplings[is_coupled]
        self.objective = QuadraticObjective(lists, whole[graph.num_edges :])

    def has_conflict(self, moves: Collection[int]) -> bool:
        """Whether they set a variable twice."""
        return len(set(self.positions(moves))) != len(moves)

    def positions(self, moves: Iterable[int]) -> list[int]:
        return [max(move, ~move) for move in moves]

    def labels(self, moves: Iterable[int]) -> tuple[Hashable, ...]:
        return tuple(map(self.graph.labels.__getitem__, self.positions(moves)))

    def members(self, moves: Iterable[int]) -> list[int]:
        return sorted(move for move in moves if move >= 0)

    def weight_of(self, members: list[int]) -> int | float:
        """By the user's own numbers, and not by the search's."""
        is_member = np.zeros(self.graph.num_vertices, bool)
        is_member[members] = True
        is_cut = is_member[self._edges[:, 0]] != is_member[self._edges[:, 1]]
        return exact_sum(np.append(self._cuts[is_cut], self._gains[is_member]))

    def _value(self, worth: int) -> Fraction:
        return (worth - self.objective.base + self._total) * self._unit / 2

    def sure_worth(self, moves: Collection[int], worth: int) -> Worth:
        """The answer's worth, less what rounding may have added. It is optimal if this meets a bound."""
        formulation = self.graph.formulation
        value = self._value(worth) + (formulation.sign * formulation.decoding.offset if formulation else 0)
        if not self._slack or 2 * self._slack <= _TOLERANCE * max(abs(value), self._smallest):
            return worth
        return worth - 4 * self._slack / self._unit

    def weight_bound(self, bound: int) -> int | float:
        limit = self._value(bound) + self._slack
        return math.floor(limit) if self._unit >= 1 and not self._slack else float(limit)
