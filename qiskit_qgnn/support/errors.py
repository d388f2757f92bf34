"""The errors that a user can put right, and the checks that raise them."""

from collections.abc import Collection
from numbers import Integral
from typing import Any


class InputError(ValueError):
    """A file, graph or option cannot be used. The message gives the cause on one line."""


class TooLargeError(InputError):
    """The input is past a stated limit, or would not fit in memory."""


class JobError(RuntimeError):
    """A job failed, or the service could not be reached. The run can be resumed."""


class BudgetSpentError(JobError):
    """The next level would take the run past its QPU budget."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended a search or a training run. `results` holds the best that it had so far."""

    def __init__(self, results: list[Any]) -> None:
        super().__init__("the best so far is in this exception's results")
        self.results = results


def check_choice(name: str, value: object, allowed: Collection[str]) -> None:
    """Refuse a value that is not one of the allowed names."""
    if not isinstance(value, str) or value not in allowed:
        raise InputError(f"{name} is {value!r}; choose one of {', '.join(allowed)}")


def check_count(name: str, value: object, least: int, most: int | None = None) -> None:
    """Refuse a value that is not a whole number in the range."""
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or int(value) < least or (most is not None and int(value) > most):  # type: ignore[call-overload]
        allowed = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
        raise InputError(f"{name} is {value!r}; give a whole number {allowed}")


def check_type(name: str, value: object, kind: Any, wanted: str) -> None:
    """Refuse an argument of another kind, before it fails somewhere less clear."""
    if not isinstance(value, kind):
        raise InputError(f"{name} is of type {type(value).__name__}; give {wanted}")
