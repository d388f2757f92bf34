"""Which rows of a list of edges are not edges: titles, the header and comments."""

import re

import numpy as np

from qiskit_qgnn.graphs.column_names import named_ends
from qiskit_qgnn.graphs.files.tables.table import EMPTY, MARKED, WHOLE, WORD, Table

TOP_ROWS = 20  # the header is among these
_EITHER = "is a header (pass --header) or an edge (pass --no-header)"


def _resembles_vertices(table: Table, at: int, ends: tuple[int, ...]) -> bool:
    """Whether one of the row's ends is a vertex in another row, or they are of a sort that those are."""
    if table[at + 1 :].unmarked().holds_numbers(*ends):
        return bool(table.kinds[at, ends].max() < WORD)
    cells, kinds = (np.delete(part[:, ends], at, axis=0) for part in (table.cells, table.kinds))
    own, others = (set(map(table.text, np.unique(part).tolist())) for part in (table.cells[at, ends], cells))
    is_no_name = any(kind in kinds for kind in table.kinds[at, ends] if kind not in (EMPTY, WORD))
    return is_no_name or bool(own & others - {""}) or _series(own) <= _series(others)


def _series(labels: set[str]) -> set[str]:
    """What v7 and v12 have in common, or two small letters, or two capitals."""
    return {re.sub(r"\d+", "0", re.sub("^[a-z]$", "a", re.sub("^[A-Z]$", "A", label))) for label in labels}


def find_header(table: Table, given: tuple[int, ...]) -> tuple[int | None, int]:
    """The header's row, if there is one, and the first row of edges. `given` are the user's ends."""
    has_header, is_spaced = table.source.options.header, table.separator == " "
    if has_header is False:
        return None, 0
    start = 0
    edges_above: list[int] = []
    for at in range(min(len(table), TOP_ROWS)):
        row, kinds, below = table.row(at), table.kinds[at], table[at + 1 :].unmarked()
        named, filled = named_ends(row), np.count_nonzero(kinds)
        fits = not is_spaced or table.widths[-1] - table.widths[at] in (0, bool(named))
        numbered = [each for each, kind in enumerate(kinds) if kind >= WORD and below.holds_numbers(each)]
        is_words = np.isin(kinds, (EMPTY, WORD, MARKED if named else WORD)).all()
        over_numbers = is_words and len(numbered) > (filled <= 2)
        is_index = len(row) > 2 and not row[0] and len(below) and below.kinds[:, 0].all()
        if fits and filled > (not is_index) and (named or over_numbers or is_index):
            is_sure, ends = is_index or (named and over_numbers), given or (named or [(0, 1)])[0]
            is_doubtful = not is_sure and _resembles_vertices(table, at, ends)
            is_among_edges = any(not is_sure or WORD not in table.kinds[up, numbered] for up in edges_above)
            if not is_among_edges or (named and not is_doubtful):
                table.refuse([at] if (is_doubtful or is_among_edges) and not has_header else [], _EITHER)
                return at, at + 1
        is_heading = not is_spaced and table.widths[at] == 1 and " " in row[0]
        if is_heading or (kinds[0] == WORD and below.holds_numbers(0, 1) and not (fits and filled > 1)):
            start = start if edges_above else at + 1
        elif fits and filled >= max(int(np.count_nonzero(table.kinds[-1])), 2) and kinds[0] != MARKED:
            edges_above.append(at)
    if has_header:
        return start, start + 1
    rows = table[start + np.argmax(np.append(table.kinds[start:TOP_ROWS, 0] != MARKED, False)) :]
    if len(rows) > 1 and np.count_nonzero(rows.kinds[0]) == 1:
        rows.refuse([0], "is a title (delete it) or a vertex with no edge (pass --no-header)")
    if len(rows) > 1 and not _resembles_vertices(rows, 0, given or (0, 1)):
        rows.refuse([0], _EITHER)
    return None, start


def without_comments(table: Table, ends: tuple[int, int]) -> Table:
    """Leave out the marked rows that cannot be edges. One that shares no vertex with the rest is doubtful."""
    is_marked = table.kinds[:, 0] == MARKED
    if not is_marked.any():
        return table
    is_numbered = table[~is_marked].holds_numbers(*ends)
    is_end = np.isin(table.cells[:, 0], table.cells[:, 1])
    is_comment = is_marked & is_numbered & (table.kinds[:, ends[1]] != WHOLE) & ~is_end
    vertices, uses = np.unique(table.cells[:, ends], return_counts=True)
    is_joined = np.isin(table.cells[:, ends], vertices[uses > 1]).sum(axis=1) * (not is_numbered) > 0
    names = set(map(table.text, vertices.tolist()))  # "#a b" may be the edge "a b", commented out
    is_joined[is_marked] &= [table.text(at).lstrip("#%/ ") not in names for at in table.cells[is_marked, 0]]
    is_doubtful = ~(is_comment | is_end | is_joined) & (table.source.options.format != "edge-list")
    table.refuse(is_marked & is_doubtful, "is a comment (delete it) or an edge (pass --format edge-list)")
    return table[~is_comment]
