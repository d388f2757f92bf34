"""Advance many searches in step, so that each recursion level is one batch for the guide.

A task is a generator. It yields the graphs that it needs scored, is sent their scores, and returns
its outcome.
"""

from collections import OrderedDict
from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

from qiskit_qgnn.graphs import BitGraph
from qiskit_qgnn.search.guides import Guide
from qiskit_qgnn.support.arrays import Floats

Outcome = TypeVar("Outcome")
Task = Generator[list[BitGraph], list[Floats], Outcome]

_REMEMBERED_GRAPHS = 200_000


def in_step(tasks: Sequence[Task[Outcome]], until: Callable[[], bool] = lambda: False) -> Task[list[Outcome]]:
    """One task that runs all of these side by side. Once `until()` holds, their open questions are dropped."""
    outcomes: list[Any] = [None] * len(tasks)
    replies: dict[int, Any] = dict.fromkeys(range(len(tasks)))
    while True:
        questions: list[BitGraph] = []
        spans = {}
        for index, reply in replies.items():
            try:
                asked = tasks[index].send(reply)
            except StopIteration as finished:
                outcomes[index] = finished.value
            else:
                spans[index] = slice(len(questions), len(questions) + len(asked))
                questions += asked
        if not spans or until():
            return outcomes
        scores = yield questions
        replies = {index: scores[span] for index, span in spans.items()}


class Memo:
    """A guide's scores, with a repeated graph asked about once."""

    def __init__(self, guide: Guide) -> None:
        self._guide = guide
        self._known: OrderedDict[BitGraph, Floats] = OrderedDict()

    def scores(self, graphs: list[BitGraph]) -> list[Floats]:
        known = self._known
        if new := [graph for graph in dict.fromkeys(graphs) if graph not in known]:
            known.update(zip(new, self._guide.scores(new), strict=True))
        scores = [known[graph] for graph in graphs]
        while len(known) > _REMEMBERED_GRAPHS:
            known.popitem(last=False)
        return scores
