"""What the user says about a file, where its content leaves a doubt."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

from pydantic import field_validator
from pydantic.dataclasses import dataclass

from qiskit_qgnn.graphs.problems import Problem
from qiskit_qgnn.graphs.weights import USUAL
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.options import CHECKED


@dataclass(frozen=True, kw_only=True, config=CHECKED)
class ReadOptions:
    """The keyword options of `read_graphs`."""

    format: str | None = None
    columns: Sequence[str | int] | None = None
    header: bool | None = None
    threshold: float | None = None
    weight: str | None = USUAL
    problem: Problem | None = None

    @field_validator("columns", mode="plain")
    @classmethod
    def _two_or_three(cls, columns: Any) -> Any:
        is_list = isinstance(columns, list | tuple) and all(
            isinstance(each, str | Integral) for each in columns
        )
        if columns is None or (is_list and len(set(map(str, columns))) == len(columns) in (2, 3)):
            return columns
        raise ValueError(
            f"got {columns!r}; give two different names or positions, and perhaps a third for values"
        )

    def find_columns(self, rows: list[list[str]]) -> tuple[int | None, tuple[int, ...]]:
        """The first of these rows that holds the chosen names, if they are names, and their positions from 0."""
        chosen = [str(column).strip() for column in self.columns or ()]
        if all(name.removeprefix("-").isdecimal() for name in chosen):
            if not all(1 <= int(name) <= len(rows[0]) for name in chosen):
                raise InputError(f"columns is {','.join(chosen)}; give positions from 1 to {len(rows[0])}")
            return None, tuple(int(name) - 1 for name in chosen)
        if self.header is False:
            raise InputError("columns go by name only under a header; give their positions, from 1")
        for at, row in enumerate(rows):
            for spell in (str, lambda name: name.lstrip("#% ").casefold()):
                names = list(map(spell, row))
                if all(names.count(spell(name)) == 1 for name in chosen):
                    return at, tuple(names.index(spell(name)) for name in chosen)
        shown = ", ".join(repr(name[:20]) for name in rows[0][:8])
        raise InputError(
            f"no header names each of {', '.join(map(repr, chosen))} once; the first row is {shown}"
        )
