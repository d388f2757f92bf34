"""Search many graphs with one guide, beside its baselines, until they finish or something stops them."""

import math
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from qiskit_qgnn.graphs import Graph, Window
from qiskit_qgnn.graphs.problems import QUADRATIC
from qiskit_qgnn.search.exact_check import ExactCheck
from qiskit_qgnn.search.guides import Guide, Memo, Reply
from qiskit_qgnn.search.lists import MAX_WIDTH
from qiskit_qgnn.search.lockstep import Task
from qiskit_qgnn.search.lookahead import likely_windows
from qiskit_qgnn.search.problems import Instance
from qiskit_qgnn.search.quadratic.instance import QuadraticInstance
from qiskit_qgnn.search.questions import Shape
from qiskit_qgnn.search.recursion import Search, Use
from qiskit_qgnn.search.settings import Settings
from qiskit_qgnn.search.stopping import StopSignal
from qiskit_qgnn.search.strategy import Strategy
from qiskit_qgnn.support.errors import BudgetSpentError, InputError

_CLASSICAL_WORK = 2**22  # between two looks at the clock, counted as for a simulator
_MOST_SHARE_FOR_FINISHING = 0.65  # of a time limit
_CHECK_SHARE_OF_TIME = 0.3
_CHECK_SHARE_BEFORE = 0.5  # of its steps; the rest start from the best answer of the searches
_NEW_GRAPHS_A_LEVEL = 128  # under a time limit, so that some searches finish even if not all can

AnyInstance = Instance | QuadraticInstance


class Outcome(NamedTuple):
    """All the work on one graph. `baselines` has a search for each baseline guide."""

    instance: AnyInstance
    own: Search
    baselines: tuple[Search, ...]
    check: ExactCheck | None


@dataclass(frozen=True)
class Oversight:
    """What the caller keeps of the guide's work, and how often the clock is read during it.

    Attributes:
        after_level: Called with each graph's outcome so far.
        most_uses: How many windows each of the guide's searches records.
        amplitudes_between_checks: Under a time limit, a level is cut into calls of about this size.
    """

    after_level: Callable[[Sequence[Outcome]], None] = lambda _: None
    most_uses: float = 0
    amplitudes_between_checks: float = math.inf


class _GuideSearches:
    """One guide's searches, which advance level by level."""

    def __init__(self, guide: Guide, settings: Settings, stop: StopSignal, most_work: float) -> None:
        self._settings = settings
        self._stop = stop
        self._memo = Memo(guide)
        self._most_work = most_work if settings.time_limit is not None else math.inf
        self.running: dict[Search, tuple[Task[None], Any]] = {}  # with the replies that each is to be sent

    def begin(self, search: Search, strategy: Strategy, seed: int) -> None:
        search.seed = seed
        self.running[search] = strategy.runs(search.objective, search, self._settings.runs), None

    def advance(self) -> None:
        """Take each search to its next questions, and have them all scored."""
        asked: dict[Search, list[Window]] = {}
        for search, (task, replies) in list(self.running.items()):
            if replies is None and self._stop.reason():  # scores that were paid for are still used
                continue
            search.pending.clear()
            try:
                asked[search] = task.send(replies)
                self.running[search] = task, None
            except StopIteration:
                search.finished = True
                del self.running[search]
        questions = [window for windows in asked.values() for window in windows]
        extras = list(self._extras(list(asked), questions))
        found: list[Reply] = []
        with self._stop.interruptible():
            for piece in _pieces(questions + [window for *_, window in extras], self._most_work):
                if not self._stop.reason():
                    found += self._memo.replies(piece)
        start = 0
        for search, windows in asked.items():
            if start + len(windows) <= len(found):
                self.running[search] = self.running[search][0], found[start : start + len(windows)]
            start += len(windows)
        for (search, members, window), reply in zip(extras, found[start:], strict=False):
            search.record(Use(members, window, reply, None))

    def _extras(
        self, searches: list[Search], questions: list[Window]
    ) -> Iterator[tuple[Search, Any, Window]]:
        if not searches or not searches[0].looks_ahead or not (new := set(self._memo.unknown(questions))):
            return
        room = self._settings.spare_qubits - sum(len(window) + 2 for window in new)
        if room <= 0:
            return
        for search, members, window in likely_windows(searches):
            if len(window) + 2 <= room and window not in new and self._memo.unknown([window]):
                new.add(window)
                room -= len(window) + 2  # with the idle qubits around it
                yield search, members, window


def _pieces(windows: list[Window], most_work: float) -> Iterator[list[Window]]:
    start = work = 0
    if most_work < math.inf:
        for end, window in enumerate(windows):
            if work > most_work:
                yield windows[start:end]
                start = end
                work = 0
            work += 1024 + 2 ** len(window)
    yield windows[start:]


def _seeds(graphs: Sequence[Graph], seed: int) -> Iterator[int]:
    """A stream follows the graph and not its place, so a batch gives what single calls give."""
    copies = Counter[int]()
    for graph in graphs:
        key = zlib.crc32(graph.neighbours.data, zlib.crc32(graph.offsets.data))
        yield (seed << 32 | copies[key]) << 32 | key
        copies[key] += 1


def _width(instance: AnyInstance, guide: Guide, settings: Settings) -> int:
    strategy = instance.strategy
    objective = instance.objective
    if guide.context == "local" and "local" in strategy.other_cuts:
        return settings.width
    if settings.may_narrow:
        return strategy.usual_width(objective, settings.narrow_width)
    if guide.context != "local":
        return settings.narrow_width
    if min(settings.width, objective.size) > MAX_WIDTH:
        raise InputError(
            f"width is {settings.width:,}; where conflicts are as common as in this graph, give at most {MAX_WIDTH}"
        )
    return settings.width


def _outcome(instance: AnyInstance, given: Sequence[Guide | None], settings: Settings) -> Outcome:
    """A search for each guide, none of which has begun. A guide that comes twice has one."""
    guides = [guide or instance.baseline for guide in given]
    objective = instance.objective
    strategy = instance.strategy
    check = None
    if settings.check and strategy.check:
        check = strategy.check(objective, settings.top, instance.sure_worth)
    rounds = settings.rounds_for(objective)
    searches = {}
    for guide in dict.fromkeys(guides):
        width = _width(instance, guide, settings)
        searches[guide] = Search(
            objective,
            strategy.cut_for(guide.context),
            guide,
            shape=Shape(width, guide.reads_features, settings.vertices_a_pick, settings.windows_a_pick),
            rounds=rounds,
            top=settings.top,
            check=check if settings.stops_at_proof else None,
        )
        searches[guide].adds_rounds = settings.adds_rounds_for_alternatives
    own, *baselines = map(searches.__getitem__, guides)
    return Outcome(instance, own, tuple(baselines), check)


def _pose(graph: Graph, settings: Settings) -> AnyInstance:
    if settings.problem in QUADRATIC:
        return QuadraticInstance(graph, settings.problem)
    return Instance(graph, settings.problem, settings.narrow_width, settings.weight_parts)


def run_searches(
    graphs: Sequence[Graph],
    guide: Guide,
    settings: Settings,
    baselines: Sequence[Guide | None] = (None,),
    oversight: Oversight = Oversight(),  # it is frozen
    pose: Callable[[Graph, Settings], AnyInstance] = _pose,
) -> tuple[list[Outcome], str | None]:
    """Each graph's outcome, and the reason for an early stop.

    A baseline of None is each instance's own. The guides advance level by level, so one time limit covers them all
    and gives them equal turns.
    """
    started = time.monotonic()
    stop = StopSignal(settings.time_limit)
    with stop.catching_ctrl_c():
        outcomes = [_outcome(pose(graph, settings), [guide, *baselines], settings) for graph in graphs]
        teams = {guide: _GuideSearches(guide, settings, stop, oversight.amplitudes_between_checks)}
        for outcome in outcomes:
            outcome.own.most_uses = oversight.most_uses
            outcome.own.looks_ahead = settings.spare_qubits > 0
            for search in outcome.baselines:
                if search.guide not in teams:
                    teams[search.guide] = _GuideSearches(search.guide, settings, stop, _CLASSICAL_WORK)
        # Finishing the answers takes twice as long as setting up did, and more for many small graphs.
        finishing = (3.5 if len(graphs) > _NEW_GRAPHS_A_LEVEL else 2) * (time.monotonic() - started)
        stop.deadline -= min(finishing, _MOST_SHARE_FOR_FINISHING * (settings.time_limit or 0))
        _run_levels(teams, outcomes, _seeds(graphs, settings.seed), settings, stop, oversight)
        for _, own, others, check in outcomes:
            if check and not check.is_finished and not stop.reason():
                _finish_check(check, [own, *others[:1]], stop)
        return outcomes, stop.reason()


def _finish_check(check: ExactCheck, searches: list[Search], stop: StopSignal) -> None:
    """What the searches found rules out branches."""
    for search in searches:
        check.offer(list(search.answers.best), search.answers.worth)
        for _, answer in search.answers.ranked:
            check.offer_for_list(answer)
    check.run(1.0, stop.reason)


def _run_levels(
    teams: dict[Guide, _GuideSearches],
    outcomes: list[Outcome],
    seeds: Iterator[int],
    settings: Settings,
    stop: StopSignal,
    oversight: Oversight,
) -> None:
    own, *others = teams.values()
    begun = 0
    limit = settings.time_limit
    is_in_waves = limit is not None and oversight.amplitudes_between_checks < math.inf
    wave = _NEW_GRAPHS_A_LEVEL if is_in_waves else len(outcomes)
    while (begun < len(outcomes) or any(team.running for team in teams.values())) and not stop.reason():
        for instance, search, baselines, check in outcomes[begun : begun + wave]:
            if check:
                _begin_check(check, limit, min(len(outcomes), _NEW_GRAPHS_A_LEVEL), stop)
            seed = next(seeds)
            for each in dict.fromkeys([search, *baselines]):
                if not each.finished:
                    teams[each.guide].begin(each, instance.strategy, seed)
            begun += 1
        try:
            own.advance()
        except BudgetSpentError as error:  # the baselines cost nothing, so they go on
            _stop((outcome.own for outcome in outcomes), str(error))
            own.running.clear()
        oversight.after_level(outcomes)
        if limit is not None:
            _end_rounds_of_finished(outcomes[:begun])
        for team in others:
            team.advance()
    if outcomes and (reason := stop.reason()):
        own.advance()
        oversight.after_level(outcomes)
        # A graph that got no turn has one greedy answer, whatever the guide.
        for at, (instance, search, baselines, check) in enumerate(outcomes[begun:], begun):
            outcomes[at] = Outcome(instance, search, (search,) * len(baselines), check)
        _stop((search for outcome in outcomes for search in (outcome.own, *outcome.baselines)), reason)


def _stop(searches: Iterable[Search], reason: str) -> None:
    for search in searches:
        if not search.finished:
            search.stop(reason)


def _begin_check(check: ExactCheck, limit: float | None, graphs: int, stop: StopSignal) -> None:
    """Before the searches, a check gets a share of its steps, or its part of a share of the time."""
    if limit is None:
        check.run(_CHECK_SHARE_BEFORE, stop.reason)
        return
    until = time.monotonic() + _CHECK_SHARE_OF_TIME * limit / graphs
    check.run(1.0, lambda: time.monotonic() > until or stop.reason())


def _end_rounds_of_finished(outcomes: list[Outcome]) -> None:
    """A baseline whose rounds have no end would otherwise use up the time after the guide has finished."""
    for _, own, baselines, _ in outcomes:
        for baseline in baselines:
            if own.finished and baseline.rounds == math.inf:
                baseline.end_rounds()
