"""The one shape of report that every long call gives its `progress` function."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """`done` of `total` units of work are finished, and `detail` says more in a few words."""

    done: int
    total: int
    detail: str = ""


OnProgress = Callable[[Progress], None]
