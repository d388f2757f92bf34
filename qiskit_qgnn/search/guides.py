"""Guides score the vertices of windows. One search serves them all, so comparisons are like for like."""

import zlib
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal, NamedTuple, get_args

import numpy as np

from qiskit_qgnn.execution import Engine, Evaluation
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.graphs.features import BELIEF, IS_OPEN, Context, has_beliefs
from qiskit_qgnn.jobs.readings import Reading
from qiskit_qgnn.models import Model
from qiskit_qgnn.search import rules
from qiskit_qgnn.search.likeliest import chances_in
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError, check_choice

Pick = Literal["top", "sample"]
PICKS = ("top", "sample")

_REMEMBERED_BYTES = 200_000_000


@dataclass(frozen=True, eq=False)
class Guide:
    """A way to score vertices, and the pick that goes with it.

    Attributes:
        name: What results call it.
        scores: For a batch of windows, a finite score for every vertex. If it returns an engine's
            `Evaluation`, the result counts that evaluation's shots.
        pick: "top" takes the highest score, and "sample" draws in proportion to the positive scores.
        is_quantum: Whether each window scored is a circuit run.
        model: The model whose marginals the scores estimate, if any.
        context: How its windows are chosen and described: by "crowding", or by "beliefs". With "local" they
            may be of any width. With "likeliest" they hold the likeliest vertices, with that chance as their only
            feature.
    """

    name: str
    scores: Callable[[Sequence[Window]], Sequence[Floats]]
    pick: Pick = "top"
    is_quantum: bool = False
    model: Model | None = field(default=None, kw_only=True)
    context: Context | Literal["likeliest"] = field(default="crowding", kw_only=True)

    def __post_init__(self) -> None:
        check_choice("context", self.context, (*get_args(Context), "likeliest"))

    @cached_property
    def reads_features(self) -> bool:
        """Whether a window's features can change its scores."""
        return self.model is None or self.model.ansatz.reads_features


def quantum_guide(model: Model, executor: Engine) -> Guide:
    """A guide that scores a vertex by its probability of reading 1, when the `executor` runs the `model`."""
    scores = partial(executor.marginals, model)
    return Guide("quantum", scores, is_quantum=True, model=model, context=model.ansatz.context)


def _by_rule(rule: Callable[..., Floats]) -> Callable[[Sequence[Window]], list[Floats]]:
    return lambda windows: [
        rule(np.array(window.rows, np.int64), window.features) for window in map(Window.of, windows)
    ]


def _least_crowded(windows: Sequence[Window]) -> list[Floats]:
    """A wide window lists its conflicts, and its rows may not fit a machine word."""
    return [
        rules.listed_degrees(window) if window.are_conflicts else _by_rule(rules.degrees)([window])[0]
        for window in map(Window.of, windows)
    ]


def _without_signal(window: Window) -> Floats:
    """Equal scores or, where a score chooses a side, random ones."""
    if window.own_features is None:
        return np.ones(len(window))
    return np.random.default_rng(zlib.crc32(window.own_features.tobytes())).random(len(window))


def _window_degrees(windows: Sequence[Window]) -> list[Floats]:
    return [np.array([row.bit_count() for row in window], dtype=float) for window in windows]


BELIEFS = Guide(
    "beliefs", lambda windows: [chances_in(Window.of(each)) for each in windows], context="likeliest"
)
MAX_DEGREE = Guide("max-degree", _least_crowded)
MAX_TRIANGLES = Guide("max-triangles", _by_rule(rules.triangles))
UNIFORM = Guide("uniform", lambda windows: [_without_signal(Window.of(each)) for each in windows], "sample")
_DEGREE = Guide("degree", _window_degrees, "sample")
CLASSICAL_GUIDES = {guide.name: guide for guide in (BELIEFS, MAX_DEGREE, MAX_TRIANGLES, _DEGREE, UNIFORM)}


def by_fields(window: Window) -> Floats:
    """A rough chance of 1 for each variable of a quadratic window: by its belief, and then its field."""
    _, soft_field, _, log_odds = window.features.T
    return 0.5 + (soft_field + 4 * log_odds) / 10


def foretell(windows: Sequence[Window]) -> list[Floats]:
    """Stands in for a circuit: by triangles, or by the beliefs, fields or degrees where a window has those."""
    scores = []
    for window in windows:
        if window.own_features is not None:
            scores.append(by_fields(window))
        elif has_beliefs(window) and window.features[0, IS_OPEN]:
            scores.append(window.features[:, BELIEF])
        else:
            scores += (MAX_DEGREE if window.are_conflicts else MAX_TRIANGLES).scores([window])
    return scores


class Reply(NamedTuple):
    """A window's scores, and the raw data behind them if a circuit was sampled."""

    scores: Floats
    reading: Reading | None = None


class Memo:
    """A guide's replies, checked, with a repeated window asked about once."""

    def __init__(self, guide: Guide) -> None:
        self._guide = guide
        self._bytes = 0
        self._known: OrderedDict[Window, Reply] = OrderedDict()

    def unknown(self, windows: Sequence[Window]) -> list[Window]:
        return [window for window in dict.fromkeys(windows) if window not in self._known]

    def replies(self, windows: Sequence[Window]) -> list[Reply]:
        if new := self.unknown(windows):
            for window, reply in zip(new, self._ask(new), strict=True):
                self._known[window] = reply
                self._bytes += _size(reply)
        found = [self._known[window] for window in windows]
        while self._bytes > _REMEMBERED_BYTES:
            self._bytes -= _size(self._known.popitem(last=False)[1])
        return found

    def _ask(self, windows: list[Window]) -> list[Reply]:
        given = self._guide.scores(windows)
        name = self._guide.name
        try:
            scores = [np.asarray(each, float) for each in given]
        except (TypeError, ValueError):
            raise InputError(f"the guide {name!r} must return a list of numbers for each window") from None
        if [each.shape for each in scores] != [(len(window),) for window in windows]:
            raise InputError(
                f"the guide {name!r} must return one score for each vertex of each of its windows"
            )
        if not np.isfinite(np.concatenate(scores)).all():
            raise InputError(
                f"the guide {name!r} returned a score that is NaN or infinite; give finite scores"
            )
        if isinstance(given, Evaluation) and len(given.readings) == len(windows):
            return list(map(Reply, scores, given.readings))
        return list(map(Reply, scores))


def _size(reply: Reply) -> int:
    """Roughly, with its window."""
    return 500 + 170 * len(reply.scores) + (reply.reading.data.nbytes if reply.reading else 0)
