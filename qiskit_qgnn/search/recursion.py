"""One pass of the recursion: make the guide's surest move and those that it forces, until none is left."""

import math
from collections.abc import Callable
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

from qiskit_qgnn.graphs import Window
from qiskit_qgnn.search.answers import Answer, Answers, Attempt, Choice
from qiskit_qgnn.search.exact_check import ExactCheck
from qiskit_qgnn.search.guides import Guide, Reply
from qiskit_qgnn.search.lockstep import Task
from qiskit_qgnn.search.objective import Objective, as_array
from qiskit_qgnn.search.offers import offers_of
from qiskit_qgnn.search.questions import Cut, Question, Shape, take_step
from qiskit_qgnn.support.arrays import Floats, Ints

STEP_DOWN = 0.1  # the chance that a round may end one vertex worse, to leave a local optimum

_WIDEST_PART = 2.0  # that a round opens, in windows
_MOST_PASSES_AFTER_A_STOP = 8
_ROUNDS_FOR_ALTERNATIVES = 25
_ROUNDS_AN_ALTERNATIVE = 10
_TIE = 1e-5  # symmetric vertices differ only by rounding, in single precision too


class Use(NamedTuple):
    """A window that was scored for a search, and the vertex first picked from it."""

    vertices: Ints
    window: Window
    reply: Reply
    pick: int | None


class Search:
    """One guide's search for one objective, and the best answers that its runs have found so far.

    Attributes:
        adds_rounds: Whether it makes more than `rounds`, to meet other answers than the best.
        check: What it has proved ends the search. Its answers are never read.
        attempts: One for each run that has begun.
        uses: The first `most_uses` windows that were scored.
        pending: The questions of this level, if `looks_ahead`.
        before_walks: The answers that it had when it took its first classical walk, if it took one.
        stopped: Why it ended early, if it did.
    """

    seed = guided_picks = classical_picks = shots = 0
    most_uses: float = 0
    finished = looks_ahead = adds_rounds = False
    before_walks: set[frozenset[int]] | None = None
    stopped: str | None = None

    def __init__(
        self,
        objective: Objective,
        cut: Cut,
        guide: Guide,
        *,
        shape: Shape,
        rounds: float,
        top: int,
        check: ExactCheck | None,
    ) -> None:
        self.objective = objective
        self.cut = cut
        self.guide = guide
        self.shape = shape
        self.rounds = rounds
        self.answers = Answers(top, 0)
        self.check = check
        self.asked: dict[int, int] = {}  # a window's hash, and its place in `uses`
        self.uses: list[Use] = []
        self.attempts: list[Attempt] = []
        self.pending: list[Question] = []
        self._open_passes: dict[int, Answer] = {}

    @cached_property
    def random(self) -> Random:
        return Random(self.seed)

    @property
    def is_proved(self) -> bool:
        """Whether nothing is left to find."""
        bound = (self.check or self.objective).bound
        return self.answers.floor >= bound or (self._is_listed and self.answers.worth >= bound)

    @property
    def _is_listed(self) -> bool:
        return self.check is not None and self.check.has_listed_all

    def end_rounds(self) -> None:
        self.rounds = 0
        self.adds_rounds = False

    def _needs_round(self, done: int) -> bool:
        if self.is_proved:
            return False
        more = 0
        if self.adds_rounds and not self._is_listed:
            # By the answers met, since a graph may have far fewer than were asked for.
            more = _ROUNDS_FOR_ALTERNATIVES + _ROUNDS_AN_ALTERNATIVE * len(self.answers.ranked)
        if self.rounds == math.inf and self.answers.worth >= (self.check or self.objective).bound:
            return done < more  # nothing here proves the other answers, so they do not use up the time limit
        return done < self.rounds + more

    def begin_run(self, growing: Answer) -> Attempt:
        self.attempts.append(Attempt(self.answers, growing))
        return self.attempts[-1]

    def draw_seed(self) -> int:
        return self.random.getrandbits(30) + 1

    def part_size(self) -> int:
        """How many vertices a round sets free. Small parts vary the answers more, and large ones improve them."""
        least = 0.75 if self.answers.top == 1 else 0.0
        shape = self.shape.narrowed() if self.guide.context == "local" else self.shape
        return round(shape.width * self.random.uniform(least, _WIDEST_PART))

    def improve(self, one_round: Callable[[], Task[None]]) -> Task[None]:
        """A run's rounds, until their number is reached or the answer is proved."""
        done = 0
        while self._needs_round(done):
            picks_before = self.guided_picks
            yield from one_round()
            if self.guided_picks == picks_before:
                yield []  # the clock and the other searches still get their turn
            done += 1

    def step(
        self, candidates: Ints, picked: Ints, need: int, *, is_part: bool = False, memory: Any = None
    ) -> Question | None:
        # A part that a round opens has at most two windows' worth of vertices, so one window a pick sees enough.
        shape = self.shape._replace(windows_a_pick=1, is_part=True) if is_part else self.shape
        question = take_step(
            self.objective,
            self.cut,
            candidates,
            picked,
            need=need,
            shape=shape,
            seed=self.draw_seed(),
            memory=memory,
        )
        if question:
            self.classical_picks += len(question.forced)
            if self.looks_ahead and question.windows and question.shifts is None:
                self.pending.append(question)
        return question

    def grow(
        self,
        answer: Answer,
        candidates: Ints,
        picked: Ints,
        need: Callable[[], int] = lambda: 0,
        *,
        is_part: bool = False,
        first_rank: int = 0,
    ) -> Task[bool]:
        """Extend the answer from the candidates that suit `picked`. False if a bound shows it to end below `need()`.

        The first pick is the guide's choice number `first_rank`, from 0.
        """
        worth = self.objective.worth(answer)
        if not is_part:
            self._open_passes[id(answer)] = answer
        memory = None
        replies: list[Reply] = []
        while question := self.step(candidates, picked, need() - worth, is_part=is_part, memory=memory):
            if question.forced:
                answer.update(dict.fromkeys(question.forced))
            if not question.windows:
                break
            if question.shifts is None:
                replies = yield question.windows
            picks = self._picks(question, replies, first_rank)
            replies = replies[question.closed :]
            answer.update(picks)
            worth += question.worth + self.objective.worth(picks)
            candidates = question.candidates
            picked = as_array(picks)
            memory = question.memory
            first_rank = 0
        self._open_passes.pop(id(answer), None)
        return question is not None

    def stop(self, reason: str) -> None:
        """The greedy rule finishes a few of the passes that are under way."""
        self.stopped = reason
        self.finished = True
        objective = self.objective
        unfinished = list(self._open_passes.values())[:_MOST_PASSES_AFTER_A_STOP]
        if not unfinished and not self.answers.ranked:
            unfinished = [self.begin_run({}).answer]
        for answer in unfinished:
            added = objective.complete(as_array(answer)) if answer else objective.greedy
            self.classical_picks += len(added)
            answer.update(dict.fromkeys(added))
            self.answers.offer(answer, objective.worth(answer))

    def ranked_picks(self, question: Question, reply: Reply, count: int) -> Answer:
        """Up to `count` vertices of the question's only window, the best first."""
        (members,) = question.members
        keys = self._keys(reply.scores)
        vertices = [members.item(place) for place in sorted(range(len(keys)), key=keys.__getitem__)[:count]]
        self.guided_picks += len(vertices)
        self.record(Use(members, question.windows[0], reply, vertices[0]))
        return dict.fromkeys(vertices, Choice(members, reply.scores))

    def record(self, use: Use) -> None:
        key = hash(use.window)
        place = self.asked.get(key)
        if place is None:
            self.asked[key] = len(self.uses) if len(self.uses) < self.most_uses else -1
            self.shots += use.reply.reading.shots if use.reply.reading else 0
            if self.asked[key] >= 0:
                self.uses.append(use)
        elif place >= 0 and self.uses[place].pick is None:
            self.uses[place] = use

    def _keys(self, scores: Floats) -> list[float]:
        """The pick has the least."""
        if self.guide.pick == "sample":
            # The first of these exponential clocks to ring is a draw in proportion to the scores.
            return [self.random.expovariate(max(score, 1e-12)) for score in scores.tolist()]
        draw = self.random.random
        return [draw() * _TIE - score for score in scores.tolist()]

    def _picks(self, question: Question, replies: list[Reply], rank: int) -> Answer:
        """The first offers that suit each other."""
        if len(replies) == question.open_picks == 1 and not rank and question.shifts is None:
            return self._only_pick(question, replies[0])
        offers = offers_of(question, [reply.scores for reply in replies], self.objective, self._keys, rank)
        if len(offers) > 1:
            most = question.closed + question.open_picks
            offers = [
                offers[at] for at in self.objective.first_compatible([move for _, move in offers], most)
            ]
        if question.shifts is not None:  # the beliefs had a say in these, so they are not the guide's own
            self.classical_picks += len(offers)
            return dict.fromkeys(move for _, move in offers)
        first_picks = dict(reversed(offers))
        for at, use in enumerate(zip(question.members, question.windows, replies, strict=True)):
            self.record(Use(*use, first_picks.get(at)))
        self.guided_picks += len(offers)
        return {move: Choice(question.members[at], replies[at].scores) for at, move in offers}

    def _only_pick(self, question: Question, reply: Reply) -> Answer:
        """The same for one window, which is nearly every step on small graphs."""
        (members,) = question.members
        moves, sureness = self.objective.moves_of(members, reply.scores)
        keys = self._keys(sureness)
        move = moves.item(keys.index(min(keys)))
        self.record(Use(members, question.windows[0], reply, move))
        self.guided_picks += 1
        return {move: Choice(members, reply.scores)}
