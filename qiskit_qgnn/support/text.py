"""Text for terminals and notebooks."""

from typing import Any


def printable(value: object) -> str:
    """The value as text, with control characters escaped so that a label cannot drive the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(value))


class Readable:
    """A result that a notebook shows as `print` does."""

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(str(self))
