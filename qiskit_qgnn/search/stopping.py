"""What stops a search early: its time limit, or Ctrl-C."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from qiskit_qgnn.support.deadline import TimeUpError

INTERRUPTED = "interrupted"
TIME_UP = "the time limit was reached"


class StopSignal:
    """Why the search must stop, if it must. Ctrl-C waits for the end of a step, unless the guide is running."""

    def __init__(self, time_limit: float | None) -> None:
        self._reason: str | None = None
        self.deadline = math.inf if time_limit is None else time.monotonic() + time_limit
        self._is_interruptible = False

    def reason(self) -> str | None:
        if self._reason is None and time.monotonic() > self.deadline:
            self._reason = TIME_UP
        return self._reason

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Ctrl-C, or work that gives up at the time limit, ends this block at once and becomes the reason."""
        try:
            self._is_interruptible = True
            yield
        except KeyboardInterrupt:
            self._reason = INTERRUPTED
        except TimeUpError:
            self._reason = TIME_UP
        finally:
            self._is_interruptible = False

    @contextmanager
    def catching_ctrl_c(self) -> Iterator[None]:
        def on_signal(*_: object) -> None:
            if self._is_interruptible or self._reason == INTERRUPTED:
                raise KeyboardInterrupt
            self._reason = INTERRUPTED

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
