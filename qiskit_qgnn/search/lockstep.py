"""Advance many searches in step, so that each level of the recursion is one batch for the guide.

A task is a generator. It yields the windows that it needs scored, is sent a reply for each, and returns
its outcome.
"""

from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

from qiskit_qgnn.graphs import Window
from qiskit_qgnn.search.guides import Reply

Outcome = TypeVar("Outcome")
Task = Generator[list[Window], list[Reply], Outcome]


def in_step(tasks: Sequence[Task[Any]], until: Callable[[], bool] = lambda: False) -> Task[None]:
    """One task that runs all of these side by side. Once `until()` holds, their open questions are dropped."""
    replies: dict[int, Any] = dict.fromkeys(range(len(tasks)))
    while True:
        questions: list[Window] = []
        spans = {}
        for index, reply in replies.items():
            try:
                asked = tasks[index].send(reply)
            except StopIteration:
                continue
            spans[index] = slice(len(questions), len(questions) + len(asked))
            questions += asked
        if not spans or until():
            return
        answered = yield questions
        replies = {index: answered[span] for index, span in spans.items()}
