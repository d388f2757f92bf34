"""The one shape of report that every long call gives its `progress` function."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """How far a long call has come.

    Attributes:
        done: The units of work that are finished, out of `total`.
        detail: A few words on the work in hand.
    """

    done: int
    total: int
    detail: str = ""


OnProgress = Callable[[Progress], None]
