"""The objective over couplings and fields."""

from collections.abc import Collection

import numpy as np

from qiskit_qgnn.search.objective import Objective, as_array
from qiskit_qgnn.search.quadratic.moves import Lists, complete_greedily, forced_moves, local_fields
from qiskit_qgnn.support.arrays import Floats, Ints


def moves_of_spins(spins: Ints) -> Ints:
    variables = np.arange(len(spins), dtype=np.int32)
    return np.where(spins > 0, variables, ~variables)


class QuadraticObjective(Objective):
    """All its numbers are whole. `base` is the constant that keeps every worth above 0."""

    def __init__(self, lists: Lists, fields: Ints) -> None:
        self.lists = lists
        self.fields = fields
        self.size = len(fields)
        self.everything = np.column_stack([np.arange(self.size), fields])
        self.scratch = np.full(self.size, -1, np.int32)
        self.is_symmetric = not fields.any()
        most = int(abs(fields).sum() + abs(lists[2]).sum() // 2)
        self.base = most + 1
        self.first_bound = self.base + most

    def spins_of(self, moves: Collection[int]) -> Ints:
        """[variable], with 0 for one that no move sets."""
        listed = as_array(moves)
        spins = np.zeros(self.size, np.int8)
        spins[np.maximum(listed, ~listed)] = np.where(listed >= 0, 1, -1)
        return spins

    def local_fields(self, spins: Ints) -> Ints:
        return local_fields(self.lists, self.fields, spins)

    def worth_of_spins(self, spins: Ints) -> int:
        return self.base + int(spins @ (self.local_fields(spins) + self.fields)) // 2

    def worth(self, moves: Collection[int]) -> int:
        """Only a whole answer has one, since no bound here cuts a pass short."""
        return self.worth_of_spins(self.spins_of(moves)) if len(moves) == self.size else 0

    def fix(self, candidates: Ints, moves: Ints, need: int, seed: int) -> tuple[list[int], int, Ints, Lists]:
        forced, candidates, among = forced_moves(self.lists, candidates, moves, seed, self.scratch)
        return forced.tolist(), 0, candidates, among

    def complete(self, moves: Ints) -> list[int]:
        spins = self.spins_of(moves)
        is_open = spins == 0
        complete_greedily(self.lists, self.fields, spins)
        return moves_of_spins(spins)[is_open].tolist()

    def moves_of(self, variables: Ints, scores: Floats) -> tuple[Ints, Floats]:
        return np.where(scores > 0.5, variables, ~variables), abs(scores - 0.5)

    def first_compatible(self, moves: list[int], most: int) -> list[int]:
        """Each variable is set once."""
        places: dict[int, int] = {}
        for at, move in enumerate(moves):
            places.setdefault(max(move, ~move), at)
        return list(places.values())[:most]
