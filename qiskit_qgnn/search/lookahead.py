"""The windows that later levels are likely to need, to fill qubits that would stay idle."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from qiskit_qgnn.graphs import Window
from qiskit_qgnn.search.guides import foretell
from qiskit_qgnn.search.objective import as_array
from qiskit_qgnn.search.questions import Question, take_step
from qiskit_qgnn.search.recursion import Search
from qiskit_qgnn.support.arrays import Ints

_MOST_STEPS = 200


def likely_windows(searches: Sequence[Search]) -> Iterator[tuple[Search, Ints, Window]]:
    """What would follow the pending questions, the likeliest first, if the guide picks as foretold.

    Only closed windows are given, since an open one also depends on draws that are still to be made.
    """
    queue: list[tuple[float, int, Search, Question, int]] = []
    numbers = count()

    def add_picks(search: Search, question: Question, surprise: float) -> None:
        if len(question.windows) == 1:
            (scores,) = foretell(question.windows)
            for rank, place in enumerate(np.argsort(-scores, kind="stable")):
                vertex = question.members[0].item(place)
                heapq.heappush(
                    queue, (surprise + np.log(2 + rank**1.5), next(numbers), search, question, vertex)
                )

    for search in searches:
        for question in search.pending:
            add_picks(search, question, 0.0)
    for _ in range(_MOST_STEPS):
        if not queue:
            return
        surprise, _, search, question, vertex = heapq.heappop(queue)
        move = as_array([vertex])
        after = take_step(
            search.objective, search.cut, question.candidates, move, need=0, shape=search.shape, seed=1
        )
        if after and after.closed:
            for members, window in zip(after.members[: after.closed], after.windows, strict=False):
                yield search, members, window
            add_picks(search, after, surprise)
