"""R(.): pick a vertex, keep its neighbours, and repeat until none is left."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from qiskit_qgnn.graphs import BitGraph, Graph
from qiskit_qgnn.search.guides import Guide
from qiskit_qgnn.search.lockstep import Task, in_step
from qiskit_qgnn.search.peeling import bit_rows, count_colours, induce, peel
from qiskit_qgnn.support.arrays import Floats, Ints

MAX_WIDTH = 63  # a window's rows are 64-bit integers
_TIE = 1e-9  # symmetric vertices differ only by rounding


class Move(NamedTuple):
    """One vertex joining the set: by the guide's pick from a window, or with no choice to make."""

    vertex: int
    by: Literal["guide", "classical"]
    window: tuple[int, ...] = ()
    scores: tuple[float, ...] = ()


@dataclass
class Search:
    """One graph's search, and the best clique that its runs have found so far."""

    graph: Graph
    guide: Guide
    width: int
    rng: np.random.Generator
    best: list[Move] = field(default_factory=list)
    guided_picks: int = 0
    forced_picks: int = 0
    asked: set[int] = field(default_factory=set)
    finished: bool = False
    stopped: str | None = None

    def __post_init__(self) -> None:
        graph = self.graph
        self._scratch = np.full(graph.num_vertices, -1, np.int32)
        self.bound = count_colours(
            graph.offsets, graph.neighbours, peel(graph.offsets, graph.neighbours, 1)[0]
        )

    def run(self, runs: int) -> Task[None]:
        """All the passes, in step. With the top pick they would agree, so each starts from its own vertex."""
        everything: Ints = np.arange(self.graph.num_vertices, dtype=np.int32)
        if self.guide.pick == "sample":
            yield from in_step([self._grow([], everything) for _ in range(runs)])
        else:
            starts = yield from self._starts(everything, runs)
            yield from in_step([self._grow(*start) for start in starts])
            # A later pass leaves out the earlier first picks, and one of those may still fit.
            for move in self.best:
                everything = self._neighbours_among(move.vertex, everything)
            yield from self._grow(list(self.best), everything)
        self.finished = True

    def _starts(self, candidates: Ints, runs: int) -> Task[list[tuple[list[Move], Ints]]]:
        """The guide's best first picks, each with its candidates. Later ones leave out the earlier picks."""
        forced, candidates = self._take_forced(candidates)
        starts: list[tuple[list[Move], Ints]] = []
        while len(candidates) and len(starts) < runs:
            for move in (yield from self._rank(candidates, runs - len(starts))):
                starts.append(([*forced, move], self._neighbours_among(move.vertex, candidates)))
                candidates = candidates[candidates != move.vertex]
        return starts or [(forced, candidates)]

    def _grow(self, moves: list[Move], candidates: Ints) -> Task[None]:
        while len(moves) + len(candidates) > len(self.best) and len(self.best) < self.bound:
            forced, candidates = self._take_forced(candidates)
            moves += forced
            if not len(candidates):
                self.best = max(self.best, moves, key=len)
                return
            moves += yield from self._rank(candidates, 1)
            candidates = self._neighbours_among(moves[-1].vertex, candidates)

    def _induce(self, vertices: Ints) -> tuple[Ints, Ints]:
        return induce(self.graph.offsets, self.graph.neighbours, vertices, self._scratch)

    def _neighbours_among(self, vertex: int, candidates: Ints) -> Ints:
        return np.intersect1d(self.graph.neighbours_of(vertex), candidates, assume_unique=True)

    def _forced(self, vertices: Iterable[int]) -> list[Move]:
        moves = [Move(vertex, "classical") for vertex in vertices]
        self.forced_picks += len(moves)
        return moves

    def _take_forced(self, candidates: Ints) -> tuple[list[Move], Ints]:
        """A candidate adjacent to all the others is in every maximum clique of them."""
        universal = np.diff(self._induce(candidates)[0]) == len(candidates) - 1
        return self._forced(candidates[universal].tolist()), candidates[~universal]

    def _rank(self, candidates: Ints, count: int) -> Task[list[Move]]:
        """Up to `count` picks, best first, from the window that peeling leaves."""
        window = candidates
        if len(candidates) > self.width:
            order, _ = peel(*self._induce(candidates), int(self.rng.integers(1, 2**31 - 1)))
            window = np.sort(candidates[order[-self.width :]])
        offsets, neighbours = self._induce(window)
        if len(neighbours) in (0, len(window) * (len(window) - 1)):  # all vertices alike: no guide can help
            return self._forced(self.rng.permutation(window)[:count].tolist())
        rows: BitGraph = tuple(bit_rows(offsets, neighbours).tolist())
        (scores,) = yield [rows]
        if self.stopped:
            return self._forced(window[np.argsort(-scores)[:count]].tolist())
        self.asked.add(hash(rows))
        vertices, shown = tuple(window.tolist()), tuple(scores.tolist())
        moves = [Move(vertices[place], "guide", vertices, shown) for place in self._order(scores)[:count]]
        self.guided_picks += len(moves)
        return moves

    def _order(self, scores: Floats) -> Ints:
        if self.guide.pick == "sample":
            # The first of these exponential clocks to ring is a draw in proportion to the scores.
            return np.argsort(self.rng.exponential(size=len(scores)) / np.maximum(scores, _TIE))
        return np.argsort(self.rng.random(len(scores)) * _TIE - scores)
