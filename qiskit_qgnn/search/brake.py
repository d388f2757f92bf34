"""What stops a search early: its time limit, Ctrl-C, or a spent budget."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from qiskit_qgnn.graphs import BitGraph
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import BudgetSpentError

INTERRUPTED = "interrupted"
TIME_UP = "the time limit was reached"


class Brake:
    """Why the search must stop, if it must. Ctrl-C waits for the end of a step, unless the guide is running."""

    def __init__(self, time_limit: float | None) -> None:
        self.reason: str | None = None
        self._deadline = math.inf if time_limit is None else time.monotonic() + time_limit
        self._in_guide = False

    def check(self) -> str | None:
        if self.reason is None and time.monotonic() > self._deadline:
            self.reason = TIME_UP
        return self.reason

    def ask(
        self, score: Callable[[list[BitGraph]], list[Floats]], graphs: list[BitGraph], most_work: float
    ) -> list[Floats] | None:
        """The graphs' scores, or None if the search must stop first."""
        found: list[Floats] = []
        try:
            self._in_guide = True
            for piece in _pieces(graphs, most_work if self._deadline < math.inf else math.inf):
                if self.check():
                    return None
                found += score(piece)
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
