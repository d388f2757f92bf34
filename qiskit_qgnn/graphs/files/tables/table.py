"""A table's cells, held so that a rule can be checked against millions of rows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from qiskit_qgnn.graphs.files.source import Source, quoted
from qiskit_qgnn.graphs.graph import distinct
from qiskit_qgnn.support.arrays import Floats, Ints

# The kinds of cell. A gap is NA or the like, and a marked word starts as a comment does.
EMPTY, GAP, WHOLE, FRACTION, WORD, MARKED = range(6)


def first_verdict(rules: Iterable[Callable[..., Any]], *facts: Any) -> Any:
    """Try the rules in order. Each gives a verdict, refuses the table, or returns None to pass it on."""
    for rule in rules:
        if (verdict := rule(*facts)) is not None:
            return verdict
    return None


@dataclass(frozen=True)
class Table:
    source: Source
    separator: str  # a space stands for any run of blanks
    texts: list[str]
    values: Floats  # the number that each text spells, or NaN
    comments: int  # how many lines were left out as comments
    cells: Ints  # [row, column]: a plain whole number as itself, and texts[i] as -1 - i
    kinds: Ints  # [row, column]
    lines: Ints  # each row's line in the file
    widths: Ints  # how many cells each row has, empty ones included

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, rows: Any) -> "Table":
        parts = {name: getattr(self, name)[rows] for name in ("cells", "kinds", "lines", "widths")}
        return replace(self, **parts)

    def text(self, cell: int) -> str:
        return str(cell) if cell >= 0 else self.texts[~cell]

    def row(self, at: int) -> list[str]:
        return [self.text(cell) for cell in self.cells[at].tolist()]

    def numbers(self, cells: Ints) -> Floats:
        return np.where(cells >= 0, cells, self.values[~np.minimum(cells, -1)])

    def unmarked(self) -> "Table":
        """The rows that cannot be comments, or all rows if there is none."""
        is_marked = self.kinds[:, 0] == MARKED
        return self[~is_marked] if is_marked.any() and not is_marked.all() else self

    def kind(self, column: int) -> int:
        return min(int(self.kinds[:, column].max(initial=EMPTY)), WORD)

    def is_key(self, column: int) -> bool:
        return len(distinct(self.cells[:, column].copy())) == len(self)

    def holds_numbers(self, *columns: int) -> bool:
        return all(self.kind(column) in (WHOLE, FRACTION) for column in columns)

    def refuse(self, rows: Any, cause: str) -> None:
        """Refuse the first of the rows, if there is one. They are positions or a mask."""
        if len(found := self[rows]):
            shown = self.separator.join(found.row(0)).rstrip(self.separator)
            raise self.source.error(f"{quoted(shown)} {cause}", found.lines[0])
