"""Search many graphs with one guide, beside the baseline, until they finish or something stops them."""

import math
import signal
import threading
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from random import Random
from typing import Any

from qiskit_qgnn.graphs import BitGraph, Graph
from qiskit_qgnn.search.guides import BASELINE, Guide
from qiskit_qgnn.search.lockstep import Memo, in_step
from qiskit_qgnn.search.recursion import Search
from qiskit_qgnn.search.runs import all_runs
from qiskit_qgnn.search.space import Problem, Space
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import BudgetSpentError

INTERRUPTED = "interrupted"
TIME_UP = "the time limit was reached"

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

    def __init__(self, spaces: Sequence[Space], guide: Guide, settings: Settings) -> None:
        self.guide, self.searches, copies = guide, [], Counter[int]()
        for space in spaces:
            # The stream follows the graph and not its place, so a batch gives what single calls give.
            key = zlib.crc32(space.graph.neighbours.data, zlib.crc32(space.graph.offsets.data))
            random = Random((settings.seed << 32 | copies[key]) << 32 | key)
            self.searches.append(Search(space, guide, settings.width, settings.rounds_for(space), random))
            copies[key] += 1
        self.memo = Memo(guide)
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
        self.answer(None)

    def answer(self, scores: Any) -> None:
        """Send the scores of `questions`, which then holds the next level's, or None at the end."""
        self.questions = None
        with suppress(StopIteration):
            self.questions = self._task.send(scores)

    def stop(self, reason: str) -> None:
        """Answer this level without the guide. The passes that go on score their own windows."""
        for search in self.searches:
            search.stopped = None if search.finished else reason
        self.answer([None] * len(self.questions or ()))


class _Brake:
    """Why the search must stop, if it must. Ctrl-C waits for the end of a level, unless the guide is running."""

    def __init__(self, time_limit: float | None) -> None:
        self.reason: str | None = None
        self._deadline = math.inf if time_limit is None else time.monotonic() + time_limit
        self._in_guide = False

    def is_on(self) -> bool:
        if self.reason is None and time.monotonic() > self._deadline:
            self.reason = TIME_UP
        return self.reason is not None

    def scores(self, team: Team, questions: list[BitGraph]) -> list[Floats] | None:
        """The guide's scores, or None if the search must stop first."""
        found: list[Floats] = []
        try:
            self._in_guide = True
            for piece in _pieces(
                questions, team.guide.work_between_checks if self._deadline < math.inf else math.inf
            ):
                if self.is_on():
                    return None
                found += team.memo.scores(piece)
        except (BudgetSpentError, KeyboardInterrupt) as error:
            self.reason = str(error) if isinstance(error, BudgetSpentError) else INTERRUPTED
            return None
        finally:
            self._in_guide = False
        return found

    @contextmanager
    def catching_ctrl_c(self) -> Iterator[None]:
        def on_signal(*_: object) -> None:
            if self._in_guide or self.reason == INTERRUPTED:
                raise KeyboardInterrupt
            self.reason = INTERRUPTED

        is_ours = (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )
        if is_ours:
            signal.signal(signal.SIGINT, on_signal)
        try:
            yield
        finally:
            if is_ours:
                signal.signal(signal.SIGINT, signal.default_int_handler)


def _pieces(graphs: list[BitGraph], most_work: float) -> Iterator[list[BitGraph]]:
    start = work = 0
    for end, graph in enumerate(graphs if most_work < math.inf else ()):
        if work > most_work:
            yield graphs[start:end]
            start, work = end, 0
        work += 64 + 2 ** len(graph)
    yield graphs[start:]


def run_searches(
    graphs: Sequence[Graph],
    guide: Guide,
    settings: Settings,
    after_level: Callable[[list[Search]], None] | None = None,
) -> tuple[list[Search], list[Search], str | None]:
    """The guide's searches, the baseline's, and the reason for an early stop.

    The two advance level by level, so one time limit covers both and gives them equal turns. After a stop,
    largest degree finishes the passes that are under way, and no new round starts.
    """
    brake = _Brake(settings.time_limit)
    with brake.catching_ctrl_c():
        spaces = [Space(graph, settings.problem) for graph in graphs]
        own = Team(spaces, guide, settings)
        baseline = own if guide == BASELINE else Team(spaces, BASELINE, settings)
        while own.questions is not None or baseline.questions is not None:
            if own.questions is not None:
                if after_level:
                    after_level(own.searches)
                if (scores := brake.scores(own, own.questions)) is None:
                    own.stop(brake.reason or "")
                else:
                    own.answer(scores)
            if baseline is not own and baseline.questions is not None:
                for search, rival in (
                    zip(own.searches, baseline.searches, strict=True) if settings.time_limit else ()
                ):
                    if search.finished and rival.rounds == math.inf:
                        rival.rounds = 0
                if brake.is_on():
                    baseline.stop(brake.reason or "")
                else:
                    baseline.answer(baseline.memo.scores(baseline.questions))
    return own.searches, baseline.searches, brake.reason
