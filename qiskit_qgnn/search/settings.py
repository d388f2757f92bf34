"""All that decides a search, beside its graph and its guide."""

import math
from dataclasses import dataclass

from qiskit_qgnn.graphs.problems import Problem
from qiskit_qgnn.search.objective import Objective
from qiskit_qgnn.search.questions import USUAL_WIDTH, Shape

_FEW_ROUNDS = 25
_LARGE_GRAPH = 1000  # from here a round is many moves, or starts from long lists


@dataclass(frozen=True)
class Settings:
    """None leaves a count to the graph's size. Journals store these, so a new one needs a default that does nothing.

    Attributes:
        top: How many answers to keep.
        check: Whether the exact check runs, and `stops_at_proof` whether its bound ends the search.
        spare_qubits: How many a level may fill with the windows that later levels are likely to need.
        weight_parts: Into how many parts of the largest float weights are rounded. By default as many as fit.
        may_narrow: Whether a large graph may get less than `width`, since the user chose none.
        is_local: Whether `width` is for the wide windows of a local ansatz. All others then get `narrow_width`.
        is_narrowed_for_signal: Whether that width is less than a device has, since routing more would lose the signal.
    """

    problem: Problem
    width: int
    runs: int | None
    rounds: int | None
    time_limit: float | None
    seed: int
    top: int = 1
    check: bool = False
    stops_at_proof: bool = False
    spare_qubits: int = 0
    usual_rounds: int = _FEW_ROUNDS
    vertices_a_pick: int = Shape(0).vertices_a_pick
    windows_a_pick: float = Shape(0).windows_a_pick
    weight_parts: int | None = None
    may_narrow: bool = False
    is_local: bool = False
    is_narrowed_for_signal: bool = False

    @property
    def narrow_width(self) -> int:
        return min(self.width, USUAL_WIDTH) if self.is_local else self.width

    def rounds_for(self, objective: Objective) -> float:
        if self.rounds is not None:
            return self.rounds
        if self.time_limit is not None:
            return math.inf
        if objective.size > _LARGE_GRAPH:
            return _FEW_ROUNDS
        # A graph that fits one window has no part that the passes have not seen.
        return self.usual_rounds if objective.size > self.narrow_width else 0

    @property
    def adds_rounds_for_alternatives(self) -> bool:
        return self.top > 1 and self.rounds is None
