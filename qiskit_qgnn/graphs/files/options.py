"""What the user says about a file, where its content leaves a doubt."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

from qiskit_qgnn.graphs.pair_values import check_threshold
from qiskit_qgnn.graphs.weights import USUAL
from qiskit_qgnn.support.errors import InputError, check_type


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The keyword options of `read_graphs`."""

    format: str | None = None
    columns: Sequence[str | int] | None = None
    header: bool | None = None
    threshold: float | None = None
    weight: str | None = USUAL

    def __post_init__(self) -> None:
        check_type("header", self.header, bool | None, "True, False or None")
        check_type("weight", self.weight, str | None, "an attribute's name or None; solve takes a mapping")
        check_threshold(self.threshold)
        if self.columns is None:
            return
        is_list = isinstance(self.columns, list | tuple)
        if not (
            is_list
            and all(isinstance(column, str | Integral) for column in self.columns)
            and len(set(map(str, self.columns))) == len(self.columns) in (2, 3)
        ):
            raise InputError(
                f"columns is {self.columns!r}; give two different names or positions, and perhaps a third for values"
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
