"""A search's circuits as records: in its result, and in its journal as they come."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from qiskit_qgnn.execution.exact import simulate
from qiskit_qgnn.execution.stateless import MessageEngine
from qiskit_qgnn.graphs.problems import QUADRATIC
from qiskit_qgnn.jobs.journal import Journal
from qiskit_qgnn.jobs.records import WIDEST_EXACT_IDEAL, CircuitRecord
from qiskit_qgnn.models import Model
from qiskit_qgnn.search.driver import AnyInstance, Outcome
from qiskit_qgnn.search.recursion import Use
from qiskit_qgnn.support.deadline import giving_up_after
from qiskit_qgnn.support.errors import InputError


def _ideals(model: Model | None, uses: Sequence[Use]) -> list[tuple[float, ...] | None]:
    """From the state or, where a local model's circuit is too wide for that, from messages."""
    if model is None:
        return [None] * len(uses)
    windows = list(dict.fromkeys(use.window for use in uses))
    narrow = [window for window in windows if len(window) <= WIDEST_EXACT_IDEAL]
    found = dict(zip(narrow, simulate(model, narrow, lambda states, _: states.marginals()), strict=True))
    if model.ansatz.context == "local":
        wide = [window for window in windows if window not in found]
        # The record of what ran is made after a time limit too. Messages refuse a very deep model.
        with giving_up_after(None), suppress(InputError):
            found.update(zip(wide, MessageEngine().marginals(model, wide), strict=True))
    return [tuple(found[use.window].tolist()) if use.window in found else None for use in uses]


def _weights(instance: AnyInstance, use: Use) -> tuple[float, ...] | None:
    weights = instance.graph.weights
    if weights is None or instance.problem in QUADRATIC:
        return None
    return tuple(weights[instance.positions(use.vertices.tolist())].tolist())


class Trace(Sequence[CircuitRecord]):
    """The records are made when first read, since their ideal values take a simulation each."""

    def __init__(self, number: int, outcome: Outcome) -> None:
        self._number, self._instance = number, outcome.instance
        self._uses, self._model = outcome.own.uses, outcome.own.guide.model

    def __len__(self) -> int:
        return len(self._uses)

    def __getitem__(self, index: Any) -> Any:
        return self._records[index]

    def __repr__(self) -> str:
        return repr(self._records)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self._records,)

    @cached_property
    def _records(self) -> tuple[CircuitRecord, ...]:
        return tuple(map(self._record, self._uses, _ideals(self._model, self._uses)))

    def _record(self, use: Use, ideal: tuple[float, ...] | None) -> CircuitRecord:
        instance, (scores, reading) = self._instance, use.reply
        known: dict[str, Any] = {
            "graph": self._number,
            "window": instance.labels(use.vertices.tolist()),
            "weights": _weights(instance, use),
            "ideal": ideal,
            "pick": None if use.pick is None else instance.labels([use.pick])[0],
        }
        if reading:
            return CircuitRecord.of(reading, **known)
        gates = self._model.ansatz.count_pair_gates(use.window) if self._model else None
        values = tuple(scores.tolist())
        return CircuitRecord(marginals=values, scores=values, two_qubit_gates=gates, **known)


class PickWriter:
    """Stores which vertices each circuit stood for, and what was picked, so that a report needs no search."""

    def __init__(self, journal: Journal, model: Model) -> None:
        self._journal, self._model = journal, model
        self._written: dict[tuple[int, int], Use] = {}

    def write(self, outcomes: Sequence[Outcome]) -> None:
        new = {
            (graph, at): use
            for graph, outcome in enumerate(outcomes)
            for at, use in enumerate(outcome.own.uses)
            if self._written.get((graph, at)) is not use
        }
        rows = []
        for ((graph, _), use), ideal in zip(
            new.items(), _ideals(self._model, list(new.values())), strict=True
        ):
            instance = outcomes[graph].instance
            pick = None if use.pick is None else instance.positions([use.pick])[0]
            details = {"weights": _weights(instance, use), "ideal": ideal, "pick": pick}
            key = use.reply.reading and use.reply.reading.origin.key
            rows.append(
                (graph, key, json.dumps(instance.positions(use.vertices.tolist())), json.dumps(details))
            )
        if rows:
            self._journal.write(("INSERT OR REPLACE INTO picks VALUES (?, ?, ?, ?)", rows))
        self._written |= new
