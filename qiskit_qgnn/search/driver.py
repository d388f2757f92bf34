"""Search many graphs with one guide, beside the baseline, until they finish or something stops them."""

import math
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import Any

from qiskit_qgnn.graphs import BitGraph, Graph
from qiskit_qgnn.search.brake import Brake
from qiskit_qgnn.search.guides import BASELINE, Guide
from qiskit_qgnn.search.lockstep import Memo, in_step
from qiskit_qgnn.search.recursion import Search
from qiskit_qgnn.search.runs import all_runs
from qiskit_qgnn.search.space import Problem, Space

_DEFAULT_RUNS = 8
_DEFAULT_ROUNDS = 25
_MOST_VERTICES_FOR_MANY_RUNS = 1000  # among sparse conflicts, where every pass covers the whole graph


@dataclass(frozen=True)
class Settings:
    """All that decides a search, beside its graph and its guide. None leaves a count to the graph's size."""

    problem: Problem
    width: int
    runs: int | None
    rounds: int | None
    time_limit: float | None
    seed: int

    def runs_for(self, space: Space) -> int:
        return self.runs or (
            1 if space.conflicts and space.size > _MOST_VERTICES_FOR_MANY_RUNS else _DEFAULT_RUNS
        )

    def rounds_for(self, space: Space) -> float:
        if self.rounds is not None:
            return self.rounds
        # A graph that fits one window has no part that the passes have not seen.
        return math.inf if self.time_limit is not None else _DEFAULT_ROUNDS * (space.size > self.width)


class Team:
    """One guide's searches of all the graphs."""

    def __init__(self, spaces: Sequence[Space], guide: Guide, settings: Settings, brake: Brake) -> None:
        self._guide, self._memo, self._brake = guide, Memo(guide), brake
        self.searches, copies = [], Counter[int]()
        for space in spaces:
            # The stream follows the graph and not its place, so a batch gives what single calls give.
            key = zlib.crc32(space.graph.neighbours.data, zlib.crc32(space.graph.offsets.data))
            random = Random((settings.seed << 32 | copies[key]) << 32 | key)
            self.searches.append(
                Search(space, guide, settings.width, settings.rounds_for(space), random, brake)
            )
            copies[key] += 1
        self._task = in_step(
            [
                # One pass nearly always settles a graph that fits a window, and the later ones reuse its circuits.
                all_runs(
                    each,
                    settings.runs_for(each.space),
                    tries_one_first=settings.runs is None and each.space.size <= settings.width,
                )
                for each in self.searches
            ]
        )
        self.questions: list[BitGraph] | None = None
        self._answer(None)

    def advance(self) -> None:
        """Score this level's `questions`, which then hold the next level's, or None at the end."""
        assert self.questions is not None
        scores = self._brake.ask(self._memo.scores, self.questions, self._guide.work_between_checks)
        self._answer([None] * len(self.questions) if scores is None else scores)

    def _answer(self, scores: Any) -> None:
        self.questions = None
        with suppress(StopIteration):
            self.questions = self._task.send(scores)


def run_searches(
    graphs: Sequence[Graph],
    guide: Guide,
    settings: Settings,
    before_level: Callable[[list[Search]], None] | None = None,
) -> tuple[list[Search], list[Search], str | None]:
    """The guide's searches, the baseline's, and the reason for an early stop.

    The two advance level by level, so one time limit covers both and gives them equal turns. After a stop,
    largest degree finishes a few of the passes that are under way, and no new round starts.
    """
    brake = Brake(settings.time_limit)
    with brake.catching_ctrl_c():
        spaces = [Space(graph, settings.problem) for graph in graphs]
        own = Team(spaces, guide, settings, brake)
        baseline = own if guide == BASELINE else Team(spaces, BASELINE, settings, brake)
        while own.questions is not None or baseline.questions is not None:
            if own.questions is not None:
                if before_level:
                    before_level(own.searches)
                own.advance()
            if baseline is not own and baseline.questions is not None:
                for search, rival in (
                    zip(own.searches, baseline.searches, strict=True) if settings.time_limit else ()
                ):
                    if search.finished and rival.rounds == math.inf:
                        rival.rounds = 0
                baseline.advance()
    return own.searches, baseline.searches, brake.reason
