"""What an answer is worth, what none can exceed, and which moves are forced."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from qiskit_qgnn.graphs import Window
from qiskit_qgnn.search.branching import BranchAndBound
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.seeds import next_seed

if TYPE_CHECKING:
    from qiskit_qgnn.search.exact_check import ExactCheck
    from qiskit_qgnn.search.lockstep import Task
    from qiskit_qgnn.search.recursion import Search

NO_PICKS: Ints = np.zeros(0, np.int32)


def as_array(vertices: Collection[int]) -> Ints:
    return np.fromiter(vertices, np.int32, len(vertices))


class Shape(NamedTuple):
    """How candidates are cut into windows.

    Among sparse conflicts, a level makes one pick for each `vertices_a_pick` candidates, and chooses each
    from `windows_a_pick` windows.
    """

    width: int
    has_features: bool = True
    vertices_a_pick: int = 128
    windows_a_pick: int = 3


class Question(NamedTuple):
    """What one step of a pass leaves for the guide.

    Attributes:
        forced: The vertices that joined without it, and `worth` their weight.
        candidates: Those that are left.
        members: Each window's vertices.
        closed: How many windows, from the first, have no rival outside. Each of them gives a pick.
        open_picks: How many picks the other windows give together.
    """

    forced: list[int]
    worth: int
    candidates: Ints
    members: list[Ints]
    windows: list[Window]
    closed: int = 0
    open_picks: int = 1


class Cut(NamedTuple):
    """A `Question` without its forced picks."""

    candidates: Ints
    members: list[Ints]
    windows: list[Window]
    closed: int
    open_picks: int = 1


Subgraph = tuple[Ints, Ints, Ints]
"""The offsets, neighbours and weights among the candidates."""


def make_window(rows: Ints, features: Floats, shape: Shape) -> Window:
    return Window.unchecked(rows, features if shape.has_features else None)


class Objective(ABC):
    """The heaviest set of compatible vertices. All weights are positive integers, and 1 to count vertices."""

    moves: ModuleType  # with `forced_moves` and `complete_greedily`
    first_bound: int  # what no answer exceeds, by the quickest argument

    def __init__(self, offsets: Ints, neighbours: Ints, weights: Ints) -> None:
        self.lists, self.weights, self.size = (offsets, neighbours), weights, len(weights)
        self.everything: Ints = np.arange(self.size, dtype=np.int32)
        self.scratch = np.empty(self.size, np.int32)
        self.scratch.fill(-1)

    @cached_property
    def bound(self) -> int:
        """The lowest bound that needs no exact check."""
        return self.first_bound

    def worth(self, vertices: Collection[int]) -> int:
        return sum(map(self.weights.item, vertices))

    @cached_property
    def greedy(self) -> list[int]:
        """The textbook greedy answer."""
        return self.complete(NO_PICKS)

    def complete(self, picked: Ints) -> list[int]:
        """What the textbook greedy rule adds to these vertices."""
        added = self.moves.complete_greedily(*self.lists, self.weights, self.everything, picked, self.scratch)
        return added.tolist()

    def step(self, candidates: Ints, picked: Ints, need: int, shape: Shape, seed: int) -> Question | None:
        """Apply the picks, and go on until the guide has a choice. None if less than `need` can be added."""
        forced: list[int] = []
        worth = 0
        while True:
            seed = next_seed(seed)
            taken, candidates, offsets, neighbours, weights, gain = self.moves.forced_moves(
                *self.lists, self.weights, candidates, picked, need - worth, seed, self.scratch
            )
            if gain < 0:
                return None
            forced += taken.tolist()
            worth += gain
            if not len(candidates):
                return Question(forced, worth, candidates, [], [])
            picked, cut = self._cut(candidates, (offsets, neighbours, weights), shape, seed)
            if len(picked):
                forced += picked.tolist()
                worth += self.worth(picked.tolist())
            if cut:
                return Question(forced, worth, *cut)

    @abstractmethod
    def _cut(self, candidates: Ints, among: Subgraph, shape: Shape, seed: int) -> tuple[Ints, Cut | None]:
        """The picks that no guide could improve, and the windows that need one, if any."""

    def first_compatible(self, picks: list[int], most: int) -> list[int]:
        """The places of up to `most` of several windows' picks that suit each other."""
        return [0]  # where a question has only one window

    def default_width(self, most: int) -> int:
        return most

    @abstractmethod
    def default_runs(self) -> int: ...

    @abstractmethod
    def runs(self, search: "Search", count: int, *, tries_one_first: bool) -> "Task[None]":
        """The whole of a search: its passes, and their improvement rounds."""

    @abstractmethod
    def branching(self, vertices: Ints, kind: type[BranchAndBound] = BranchAndBound) -> BranchAndBound:
        """An exact search among these vertices, which it names by their places."""

    def parts(self, floor: Callable[[], int]) -> Iterator[tuple[list[int], Ints]]:
        """Members, each with the vertices that may join them. Every answer above the floor lies in one part."""
        yield [], self.everything

    @abstractmethod
    def prove(self, check: "ExactCheck") -> Iterator[int]:
        """Raise the check's answer and lower its bound until they meet. Yields the steps of each slice of work."""
