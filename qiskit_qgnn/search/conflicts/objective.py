"""The objective over lists of rivals."""

import numpy as np

from qiskit_qgnn.search.branching import BranchAndBound
from qiskit_qgnn.search.conflicts import moves as kernels
from qiskit_qgnn.search.lists import induce
from qiskit_qgnn.search.objective import NO_PICKS, SetObjective
from qiskit_qgnn.support.arrays import Ints


class ConflictObjective(SetObjective):
    """The first forced moves take `forced`. They leave `undecided`, with its lists `rest` and `shares` of a bound."""

    kernels = kernels

    def __init__(self, offsets: Ints, neighbours: Ints, weights: Ints) -> None:
        super().__init__(offsets, neighbours, weights)
        self.forced, worth, self.undecided, among = self.fix(self.everything, NO_PICKS, 0, 1)
        self.rest = among[:2]
        self.shares = kernels.cover_shares(*among, 1)
        self.first_bound = worth + int(self.shares.sum())

    def first_compatible(self, moves: list[int], most: int) -> list[int]:
        return kernels.first_compatible(*self.lists, np.array(moves, np.int32), most, self.scratch).tolist()

    def branching(self, vertices: Ints, kind: type[BranchAndBound] = BranchAndBound) -> BranchAndBound:
        lists = induce(*self.lists, vertices, self.scratch)
        return kind(*lists, self.weights[vertices], kernels.most_rivals_first(*lists), are_rivals=True)
