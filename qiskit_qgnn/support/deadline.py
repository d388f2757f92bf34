"""A time limit that long local work, deep inside a level, can look at."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class TimeUpError(Exception):
    """The work was given up at the time limit. The search catches this, and ends with its best answer."""


@contextmanager
def giving_up_after(seconds: float | None) -> Iterator[None]:
    token = _deadline.set(math.inf if seconds is None else time.monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def check_deadline() -> None:
    if time.monotonic() > _deadline.get():
        raise TimeUpError
