"""Text for terminals and notebooks."""

import re
from typing import TypeVar

Kind = TypeVar("Kind", bound=type)

_SECRET = re.compile(
    r"(?i)\b(bearer|apikey)[ =:]+\S+|\btoken\W*[=:]\s*\S+|eyJ[\w.-]{20,}|(?<=://)[^/@\s]+(?=@)"
)


def printable(value: object) -> str:
    """The value as text, with control characters escaped so that a label cannot drive the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(value))


def plural(count: int, noun: str, several: str = "") -> str:
    return f"{count:,} {noun if count == 1 else several or noun + 's'}"


def readable(kind: Kind) -> Kind:
    """Let a notebook show the class as `print` does. IPython would ignore this in a dataclass's base."""
    kind._repr_pretty_ = lambda self, printer, _: printer.text(str(self))  # type: ignore[attr-defined]
    return kind


def without_secrets(text: str) -> str:
    """A service's message on one line, without what looks like a key, a token or a password."""
    return " ".join(_SECRET.sub("[hidden]", text).split())
