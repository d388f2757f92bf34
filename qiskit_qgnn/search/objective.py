"""A problem apart from its search: what an answer is worth, what none can exceed, and which moves are forced."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np

from qiskit_qgnn.search.branching import BranchAndBound
from qiskit_qgnn.support.arrays import Floats, Ints

NO_PICKS: Ints = np.zeros(0, np.int32)

Subgraph = tuple[Ints, Ints, Ints]
"""The offsets, neighbours and weights among the candidates."""


def as_array(moves: Collection[int]) -> Ints:
    return np.fromiter(moves, np.int32, len(moves))


class Objective(ABC):
    """A whole number to make as large as possible, over `size` variables that are each 0 or 1.

    A *move* fixes one variable: the move v sets variable v to 1, and the move ~v sets it to 0. An answer is a
    collection of moves. The *candidates* are an array that says what is still open, `everything` at first.
    """

    size: int
    everything: Ints
    first_bound: int  # what no answer exceeds, by the quickest argument

    @cached_property
    def bound(self) -> int:
        """The lowest bound that needs no exact check."""
        return self.first_bound

    @abstractmethod
    def worth(self, moves: Collection[int]) -> int:
        """An answer counts only if this is above 0."""

    @abstractmethod
    def fix(self, candidates: Ints, moves: Ints, need: int, seed: int) -> tuple[list[int], int, Ints, Any]:
        """Make these moves, and those that they force.

        Returns the forced moves, the worth that they add, the candidates that are left, and whatever helps to
        cut windows from those. That worth is -1 if a bound shows that less than `need` can be added.
        """

    @abstractmethod
    def complete(self, moves: Ints) -> list[int]:
        """What a quick classical rule adds to these moves, to finish an answer after a stop."""

    @cached_property
    def greedy(self) -> list[int]:
        return self.complete(NO_PICKS)

    def moves_of(self, variables: Ints, scores: Floats) -> tuple[Ints, Floats]:
        """The move that a guide's score suggests for each of a window's variables, and how sure it is."""
        return variables, scores

    def first_compatible(self, moves: list[int], most: int) -> list[int]:
        """The places of up to `most` of several windows' moves that suit each other."""
        return [0]


class SetObjective(Objective):
    """The heaviest set of compatible vertices. A move takes a vertex, and the candidates are those that still fit.

    All weights are positive integers, and 1 to count vertices.
    """

    kernels: ModuleType  # with `forced_moves` and `complete_greedily`

    def __init__(self, offsets: Ints, neighbours: Ints, weights: Ints) -> None:
        self.lists = offsets, neighbours
        self.weights = weights
        self.size = len(weights)
        self.everything = np.arange(self.size, dtype=np.int32)
        self.scratch = np.empty(self.size, np.int32)
        self.scratch.fill(-1)

    @cached_property
    def is_even(self) -> bool:
        """Whether all vertices weigh the same."""
        return len(set(self.weights.tolist())) == 1

    def worth(self, moves: Collection[int]) -> int:
        return sum(map(self.weights.item, moves)) if moves else 0

    def fix(
        self, candidates: Ints, moves: Ints, need: int, seed: int
    ) -> tuple[list[int], int, Ints, Subgraph]:
        taken, candidates, offsets, neighbours, weights, gain = self.kernels.forced_moves(
            *self.lists, self.weights, candidates, moves, need, seed, self.scratch
        )
        return taken.tolist(), gain, candidates, (offsets, neighbours, weights)

    def complete(self, moves: Ints) -> list[int]:
        added = self.kernels.complete_greedily(
            *self.lists, self.weights, self.everything, moves, self.scratch
        )
        return added.tolist()

    @abstractmethod
    def branching(self, vertices: Ints, kind: type[BranchAndBound] = BranchAndBound) -> BranchAndBound:
        """An exact search among these vertices, which it names by their places."""
