"""The named values on vertices and edges: finding one in any letter case, and owning up to the rest."""

import re
from collections.abc import Collection, Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

_NUMBER = re.compile(r"\s*[+-]?[.,]?\d[\d.,]*(e[+-]?\d+)?\s*", re.IGNORECASE)
_MOST_NAMES_SHOWN = 5

Attributes = Mapping[Any, Any]


def value_named(attributes: Attributes, name: str) -> Any:
    """The value under this very name, or else under the name in another letter case, or None."""
    if name in attributes:
        return attributes[name]
    wanted = name.casefold()
    return next((value for key, value in attributes.items() if str(key).casefold() == wanted), None)


def _holds_number(value: Any) -> bool:
    if isinstance(value, str):
        return bool(_NUMBER.fullmatch(value))
    if isinstance(value, Mapping):
        return any(map(_holds_number, value.values()))
    if isinstance(value, list | tuple):
        return any(map(_holds_number, value))
    return isinstance(value, Real | np.ndarray) and not isinstance(value, bool)


def ignored_note(what: str, names: Collection[Any]) -> list[str]:
    """Such as "ignored the vertex attributes 'x', 'y'", or nothing if there is no name."""
    if not names:
        return []
    shown = [str(name) if isinstance(name, int) else repr(str(name)[:40]) for name in names][
        :_MOST_NAMES_SHOWN
    ]
    more = f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else ""
    return [f"ignored the {what}{'s' if len(names) > 1 else ''} {', '.join(shown)}{more}"]


def unused_numbers(owner: str, records: Iterable[Attributes], used: Collection[str]) -> list[str]:
    """A note on the attributes that hold numbers, other than those `used`, in any letter case."""
    used_names = {name.casefold() for name in used}
    settled: set[Any] = set()
    unused = []
    for record in records:
        if settled.issuperset(record):
            continue
        for name in [name for name in record if name not in settled]:
            if str(name).casefold() in used_names:
                settled.add(name)
            elif _holds_number(record[name]):
                settled.add(name)
                unused.append(name)
    return ignored_note(f"{owner} attribute", unused)
