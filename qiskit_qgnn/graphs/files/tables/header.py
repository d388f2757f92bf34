"""Which rows of a list of edges are not edges: titles, the header and comments.

docs/formats.md lists the rules under the same names, in the same order.
"""

import re

import numpy as np
from numpy.typing import NDArray

from qiskit_qgnn.graphs.column_names import named_ends
from qiskit_qgnn.graphs.files.tables.table import EMPTY, MARKED, WHOLE, WORD, Table, first_verdict

TOP_ROWS = 20  # the header is among these
_EITHER = "is a header (pass --header) or an edge (pass --no-header)"

HEADER, TITLE, EDGE, COMMENT, DOUBTFUL, UNDECIDED = range(6)  # what a rule may take a row for


class _Row:
    """One of the top rows, with what the rules ask about it. `given` are the user's ends."""

    def __init__(self, table: Table, at: int, given: tuple[int, ...], edges_above: list[int]) -> None:
        self.table = table
        self.at = at
        self.edges_above = edges_above
        self.texts = table.row(at)
        self.kinds = table.kinds[at]
        self.filled = np.count_nonzero(self.kinds)
        self.below = table[at + 1 :].unmarked()
        self.named = named_ends(self.texts)
        self.ends = given or (self.named[0] if self.named else (0, 1))
        words = np.flatnonzero(self.kinds >= WORD).tolist()
        self.over_numbers = [column for column in words if self.below.holds_numbers(column)]

    def heads_numbers(self) -> bool:
        """Whether it holds only words, and one is over a column of numbers. Of just two words, both must be."""
        allowed = (EMPTY, WORD, MARKED) if self.named else (EMPTY, WORD)
        least = 1 if self.filled > 2 else 2
        return len(self.over_numbers) >= least and bool(np.isin(self.kinds, allowed).all())

    def starts_with_stray_word(self) -> bool:
        return self.kinds[0] == WORD and self.below.holds_numbers(0, 1)

    def follows_data(self) -> bool:
        """Whether an edge above it, unlike a title, has no word where the rows below have numbers."""
        return any(WORD not in self.table.kinds[above, self.over_numbers] for above in self.edges_above)


def _resembles_vertices(table: Table, at: int, ends: tuple[int, ...]) -> bool:
    """Whether one of the row's ends is a vertex in another row, or they are of a sort that those are."""
    own_kinds = table.kinds[at, ends]
    if table[at + 1 :].unmarked().holds_numbers(*ends):
        return bool(own_kinds.max() < WORD)
    other_kinds = np.delete(table.kinds[:, ends], at, axis=0)
    if any(kind in other_kinds for kind in own_kinds if kind not in (EMPTY, WORD)):
        return True
    other_cells = np.delete(table.cells[:, ends], at, axis=0)
    others = set(map(table.text, np.unique(other_cells).tolist()))
    own = set(map(table.text, table.cells[at, ends].tolist()))
    return bool((own & others) - {""}) or _series(own) <= _series(others)


def _series(labels: set[str]) -> set[str]:
    """What v7 and v12 have in common, or two small letters, or two capitals."""
    return {re.sub(r"\d+", "0", re.sub("^[a-z]$", "a", re.sub("^[A-Z]$", "A", label))) for label in labels}


def uneven_row(row: _Row) -> int | None:
    missing = row.table.widths[-1] - row.table.widths[row.at]
    if row.table.separator != " " or missing == 0 or (missing == 1 and row.named):
        return None
    return TITLE if row.starts_with_stray_word() else UNDECIDED


def empty_corner(row: _Row) -> int | None:
    has_corner = len(row.texts) > 2 and row.kinds[0] == EMPTY
    if not (has_corner and len(row.below) and row.below.kinds[:, 0].all()):
        return None
    if row.follows_data():
        return DOUBTFUL if row.named else None
    return HEADER


def end_names_over_numbers(row: _Row) -> int | None:
    if not (row.named and row.heads_numbers()):
        return None
    return DOUBTFUL if row.follows_data() else HEADER


def end_names(row: _Row) -> int | None:
    if not row.named:
        return None
    if _resembles_vertices(row.table, row.at, row.ends):
        return None if row.edges_above else DOUBTFUL
    return DOUBTFUL if row.edges_above else HEADER


def words_over_numbers(row: _Row) -> int | None:
    if row.edges_above or not row.heads_numbers():
        return None
    return DOUBTFUL if _resembles_vertices(row.table, row.at, row.ends) else HEADER


def title(row: _Row) -> int | None:
    is_phrase = row.table.separator != " " and row.table.widths[row.at] == 1 and " " in row.texts[0]
    return TITLE if is_phrase or (row.filled == 1 and row.starts_with_stray_word()) else None


def full_row(row: _Row) -> int | None:
    is_full = row.filled >= 2 and row.filled >= np.count_nonzero(row.table.kinds[-1])
    return EDGE if is_full and row.kinds[0] != MARKED else None


def lone_first_cell(rows: Table, ends: tuple[int, ...]) -> None:
    if np.count_nonzero(rows.kinds[0]) == 1:
        rows.refuse([0], "is a title (delete it) or a vertex with no edge (pass --no-header)")


def unfamiliar_first_row(rows: Table, ends: tuple[int, ...]) -> None:
    if not _resembles_vertices(rows, 0, ends):
        rows.refuse([0], _EITHER)


ROW_RULES = (uneven_row, empty_corner, end_names_over_numbers, end_names, words_over_numbers, title, full_row)
NO_HEADER_RULES = (lone_first_cell, unfamiliar_first_row)


def find_header(table: Table, given: tuple[int, ...]) -> tuple[int | None, int]:
    """The header's row, if there is one, and the first row of edges. `given` are the user's ends."""
    has_header = table.source.options.header
    if has_header is False:
        return None, 0
    top = range(min(len(table), TOP_ROWS))
    start = 0
    edges_above: list[int] = []
    for at in top:
        verdict = first_verdict(ROW_RULES, _Row(table, at, given, edges_above))
        if verdict == DOUBTFUL and not has_header:
            table.refuse([at], _EITHER)
        if verdict in (HEADER, DOUBTFUL):
            return at, at + 1
        if verdict == TITLE and not edges_above:
            start = at + 1
        if verdict == EDGE:
            edges_above.append(at)
    if has_header:
        return start, start + 1
    first = next((at for at in top[start:] if table.kinds[at, 0] != MARKED), start)
    if first + 1 < len(table):
        first_verdict(NO_HEADER_RULES, table[first:], given or (0, 1))
    return None, start


def known_label(marked: Table, table: Table, ends: tuple[int, ...]) -> NDArray[np.bool_]:
    return np.isin(marked.cells[:, 0], table.cells[:, 1])


def text_among_numbers(marked: Table, table: Table, ends: tuple[int, ...]) -> NDArray[np.bool_]:
    return (marked.kinds[:, ends[1]] != WHOLE) & _is_numbered(table, ends)


def shared_vertex(marked: Table, table: Table, ends: tuple[int, ...]) -> NDArray[np.bool_]:
    if _is_numbered(table, ends):
        return np.zeros(len(marked), bool)
    vertices, uses = np.unique(table.cells[:, ends], return_counts=True)
    is_shared = np.isin(marked.cells[:, ends], vertices[uses > 1]).any(axis=1)
    names = set(map(table.text, vertices.tolist()))  # "#a b" may be the edge "a b", commented out
    is_new_name = [table.text(cell).lstrip("#%/ ") not in names for cell in marked.cells[:, 0]]
    return is_shared & np.array(is_new_name)


def _is_numbered(table: Table, ends: tuple[int, ...]) -> bool:
    return table[table.kinds[:, 0] != MARKED].holds_numbers(*ends)


COMMENT_RULES = {known_label: EDGE, text_among_numbers: COMMENT, shared_vertex: EDGE}


def without_comments(table: Table, ends: tuple[int, ...]) -> Table:
    """Leave out the marked rows that are comments. The first rule that holds for a row decides."""
    is_marked = table.kinds[:, 0] == MARKED
    if not is_marked.any():
        return table
    marked = table[is_marked]
    holds = [rule(marked, table, ends) for rule in COMMENT_RULES]
    verdicts = np.select(holds, list(COMMENT_RULES.values()), default=DOUBTFUL)
    if table.source.options.format != "edge-list":
        marked.refuse(verdicts == DOUBTFUL, "is a comment (delete it) or an edge (pass --format edge-list)")
    is_kept = ~is_marked
    is_kept[is_marked] = verdicts != COMMENT
    return table[is_kept]
