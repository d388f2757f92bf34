"""One step of a pass: make the moves that need no guide, until windows are left that do."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from qiskit_qgnn.graphs import Window
from qiskit_qgnn.search.objective import Objective
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.seeds import next_seed

USUAL_WIDTH = 16  # of all windows but the wide ones of a local ansatz


class Shape(NamedTuple):
    """How candidates are cut into windows.

    Among sparse conflicts, a level makes one pick for each `vertices_a_pick` candidates, and chooses each
    from `windows_a_pick` windows.
    """

    width: int
    has_features: bool = True
    vertices_a_pick: int = 128
    windows_a_pick: float = 3
    is_part: bool = False  # whether the candidates are those that a round has opened

    def narrowed(self) -> "Shape":
        return self._replace(width=min(self.width, USUAL_WIDTH))


class Question(NamedTuple):
    """Windows for the guide to score.

    Attributes:
        candidates: Those that are left.
        members: Each window's variables.
        closed: How many windows, from the first, have no rival outside. Each of them gives a pick.
        open_picks: How many picks the other windows give together.
        shares_scores: Whether scores compare across those windows. A vertex's score is then the mean of its
            windows', and one window may give several picks.
        shifts: If given, these are the last question's open windows, whose scores serve again. Each member's
            score moves by its shift, in the order of `members`. That is NaN for one that is no candidate now.
        memory: Whatever helps to cut the next windows of this pass.
        forced: The moves that the step made without the guide, and `worth` what they add.
    """

    candidates: Ints
    members: list[Ints]
    windows: list[Window]
    closed: int = 0
    open_picks: int = 1
    shares_scores: bool = False
    shifts: Floats | None = None
    memory: Any = None
    forced: Sequence[int] = ()
    worth: int = 0


Cut = Callable[[Any, Ints, Any, Shape, int, Any], tuple[Ints, Question | None]]
"""From an objective, the last two results of its `fix`, a shape, a seed and the last question's `memory`: the moves
that no guide could improve, and the question, if there is one. Without a question, those moves are fixed next."""


def take_step(
    objective: Objective,
    cut: Cut,
    candidates: Ints,
    moves: Ints,
    *,
    need: int,
    shape: Shape,
    seed: int,
    memory: Any = None,
) -> Question | None:
    """Make the moves, and go on until the guide has a choice. None if less than `need` can be added.

    The question has no window once the answer is whole.
    """
    forced: list[int] = []
    worth = 0
    while True:
        seed = next_seed(seed)
        taken, gain, candidates, among = objective.fix(candidates, moves, need - worth, seed)
        if gain < 0:
            return None
        forced += taken
        worth += gain
        if not len(candidates):
            return Question(candidates, [], [], forced=forced, worth=worth)
        moves, question = cut(objective, candidates, among, shape, seed, memory)
        if len(moves):
            forced += moves.tolist()
            worth += objective.worth(moves.tolist())
        if question:
            return Question(*question[:-2], forced, worth) if forced else question
