"""R(.): pick a vertex, keep those compatible with it, and repeat until none is left."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.graphs import BitGraph
from qiskit_qgnn.search.brake import Brake
from qiskit_qgnn.search.guides import BASELINE, Guide
from qiskit_qgnn.search.lockstep import Task
from qiskit_qgnn.search.space import Space
from qiskit_qgnn.search.windows import narrow
from qiskit_qgnn.support.arrays import Floats, Ints

NO_PICKS = np.zeros(0, np.int32)
_MOST_PASSES_AFTER_A_STOP = 8
_TIE = 1e-5  # symmetric vertices differ only by rounding, in single precision too


class Choice(NamedTuple):
    """The window from which a guide picked a vertex, and its scores there."""

    window: Ints
    scores: Floats


Answer = dict[int, Choice | None]
"""Its vertices in the order that they joined. One that joined without the guide has no `Choice`."""


def as_array(vertices: Sequence[int] | Answer) -> Ints:
    return np.fromiter(vertices, np.int32, len(vertices))


@dataclass
class Search:
    """One guide's search of one space, and the best answer that its runs have found so far.

    `rounds` may be lowered while it runs. `stopped` says why it lost a pick, a pass or a round, if it did.
    """

    space: Space
    guide: Guide
    width: int
    rounds: float
    random: Random
    brake: Brake
    best: Answer = field(default_factory=dict)
    guided_picks: int = 0
    classical_picks: int = 0
    asked: set[int] = field(default_factory=set)
    finished: bool = False
    stopped: str | None = None
    passes_after_stop: int = 0

    @property
    def is_proved(self) -> bool:
        return len(self.best) >= self.space.bound

    def draw_seed(self) -> int:
        return self.random.getrandbits(30) + 1

    def offer(self, answer: Answer) -> None:
        if len(answer) > len(self.best):
            self.best = dict(answer)

    def grow(
        self,
        candidates: Ints,
        picked: Ints,
        need: Callable[[], int] = lambda: 0,
        *,
        must_finish: bool = False,
    ) -> Task[Answer | None]:
        """What R(.) adds from the candidates that suit `picked`, or None if it is given up.

        That happens when a bound shows it to be below `need()`, and to all but a few passes after a stop.
        """
        answer: Answer = {}
        while True:
            if not must_finish and self.brake.check():
                self.passes_after_stop += 1
                if self.passes_after_stop > _MOST_PASSES_AFTER_A_STOP:
                    self.stopped = self.brake.reason
                    return None
                must_finish = True
            if not (step := self.step(candidates, picked, need() - len(answer))):
                return None
            forced, candidates, windows, graphs = step
            answer |= forced
            if not windows:
                return answer
            picks = self.pick(windows, graphs, (yield graphs), 1)
            answer |= picks
            picked = as_array(picks)

    def step(
        self, candidates: Ints, picked: Ints, need: int
    ) -> tuple[Answer, Ints, list[Ints], list[BitGraph]] | None:
        """The forced moves, the candidates after them, and the windows with their graphs."""
        space = self.space
        taken, candidates, members, rows, ends = narrow(
            *space.lists,
            space.conflicts,
            candidates,
            picked,
            self.width,
            need,
            self.draw_seed(),
            space.scratch,
        )
        if not len(ends):
            return None
        self.classical_picks += len(taken)
        spans, all_rows = list(pairwise(ends.tolist())), tuple(rows.tolist())
        windows, graphs = [members[a:b] for a, b in spans], [all_rows[a:b] for a, b in spans]
        return dict.fromkeys(taken.tolist()), candidates, windows, graphs

    def pick(
        self, windows: list[Ints], graphs: list[BitGraph], all_scores: list[Floats], count: int
    ) -> Answer:
        """Up to `count` vertices from each window, best first. After a stop, degrees stand in for the scores."""
        picks: Answer = {}
        draw = self.random.random
        is_guided = all_scores[0] is not None
        if not is_guided:
            self.stopped = self.brake.reason
            all_scores = BASELINE.scores(graphs)
        for window, scores in zip(windows, all_scores, strict=True):
            if self.guide.pick == "sample" and is_guided:
                # The first of these exponential clocks to ring is a draw in proportion to the scores.
                keys = [self.random.expovariate(max(score, 1e-12)) for score in scores.tolist()]
            else:
                keys = [draw() * _TIE - score for score in scores.tolist()]
            places = (
                [keys.index(min(keys))]
                if count == 1
                else sorted(range(len(keys)), key=keys.__getitem__)[:count]
            )
            for place in places:
                picks[window.item(place)] = Choice(window, scores) if is_guided else None
        if is_guided:
            self.guided_picks += len(picks)
            self.asked.update(map(hash, graphs))
        else:
            self.classical_picks += len(picks)
        return picks
