"""A file of vertex weights: one on each line, or a table with a column of vertices and one of weights.

Every vertex must get a weight, and every row must name a vertex. Where two columns could play one part, it is refused.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from qiskit_qgnn.graphs.column_names import is_vertex, is_weight
from qiskit_qgnn.graphs.files.labels import spelled_weight, typed_labels
from qiskit_qgnn.graphs.files.options import ReadOptions
from qiskit_qgnn.graphs.files.source import Totals, quoted, read_source
from qiskit_qgnn.graphs.files.tables.header import TOP_ROWS
from qiskit_qgnn.graphs.files.tables.parsing import parse_table
from qiskit_qgnn.graphs.files.tables.table import EMPTY, FRACTION, MARKED, WHOLE, WORD, Table
from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.graphs.weights import checked_weights
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.stored import PathName
from qiskit_qgnn.support.text import plural

_NO_VERTEX = -1


class _Places:
    """Finds the graph's vertices by the text of a table's cells."""

    def __init__(self, graph: Graph) -> None:
        self._by_text = {str(label): at for at, label in enumerate(graph.labels)}

    def of_text(self, text: str) -> int:
        if text in self._by_text:
            return self._by_text[text]
        return self._by_text.get(str(typed_labels([text])[0]), _NO_VERTEX)  # 7.0 is the vertex 7

    def of_column(self, rows: Table, column: int) -> Ints:
        return np.array([self.of_text(rows.text(cell)) for cell in rows.cells[:, column].tolist()], int)


def _without_comments(table: Table, places: _Places) -> Table:
    is_kept = table.kinds[:, 0] != MARKED
    is_kept[~is_kept] = places.of_column(table[~is_kept], 0) != _NO_VERTEX
    return table[is_kept]


def _header_and_rows(table: Table, places: _Places) -> tuple[list[str], Table]:
    """The rows of weights start below the titles and the header, which the last row helps to tell from them."""
    top = table[:TOP_ROWS]
    is_filled = top.kinds != EMPTY
    is_number = np.isin(top.kinds, (WHOLE, FRACTION))
    last_filled = table.kinds[-1] != EMPTY
    last_numbers = np.isin(table.kinds[-1], (WHOLE, FRACTION))
    first_column = int(np.argmax(last_filled))

    has_word_for_number = (top.kinds[:, last_numbers] >= WORD).any(axis=1)
    is_words = has_word_for_number & ~is_number[:, last_numbers].any(axis=1)
    is_words &= places.of_column(top, first_column) == _NO_VERTEX
    start = int(np.flatnonzero(is_words).max(initial=-1)) + 1
    if start:
        heads_each_column = (is_filled[start - 1] & ~is_number[start - 1]) | ~last_filled
        heads_each_column[first_column] = True  # pandas leaves the corner empty
        is_sentence = table.separator == " " and top.widths[start - 1] > table.widths[-1]
        if heads_each_column.all() and not is_sentence:
            return table.row(start - 1), table[start:]
    while start < len(top) and is_filled[start].sum() == 1 < last_filled.sum():  # a title in one cell
        start += 1
    return [], table[start:]


def _named_weight_column(rows: Table, header: list[str], name: str | None) -> int | None:
    wanted = ("weight", "weights") if name is None else (name.casefold(),)
    found = [at for at, head in enumerate(header) if head.casefold() in wanted]
    if len(found) == 1:
        return found[0]
    if name is not None:
        raise rows.source.error(f"no header names the column {quoted(name)} once; check --weight")
    return None


def _vertex_column_of_two(rows: Table, header: list[str], first: int, second: int) -> int:
    """The first, unless the header or the kinds of cell say otherwise. Weights may look like vertex numbers."""
    if header and not is_vertex(header[first]) and (is_vertex(header[second]) or is_weight(header[first])):
        return second
    has_names_second = (
        rows.kind(second) == WORD and rows.holds_numbers(first) and rows.kinds[:, second].min() >= WORD
    )
    has_fractions_first = rows.kind(first) == FRACTION and rows.kind(second) == WHOLE
    return second if has_names_second or has_fractions_first else first


def _vertex_column_of_many(rows: Table, header: list[str], columns: list[int], places: _Places) -> int:
    """The one that is headed vertex or node. Failing that, the only one that can hold the vertices."""
    owners = {at: places.of_column(rows, at) for at in columns}
    matching = [at for at in columns if (owners[at] != _NO_VERTEX).all()]
    numbers_or_vertices = [at for at in columns if at in matching or rows.holds_numbers(at)] or columns
    if not header:
        return numbers_or_vertices[0]
    if plainly := [at for at in columns if header[at].casefold() in ("vertex", "node")]:
        return plainly[0]
    likely = (
        [at for at in numbers_or_vertices if is_vertex(header[at])] or matching or numbers_or_vertices[:1]
    )
    disagree = any(not np.array_equal(owners[at], owners[likely[0]]) for at in likely)
    other_ids = [at for at in columns if at not in likely and rows.kind(at) == WHOLE and rows.is_key(at)]
    may_be_row_numbers = not header[likely[0]] and rows.holds_numbers(likely[0])
    if disagree or (may_be_row_numbers and other_ids):
        rows.refuse(
            [0], "has several columns that may hold the vertices; give the right one the header vertex"
        )
    return likely[0]


def _other_weight_column(rows: Table, header: list[str], columns: list[int]) -> int:
    """The only one with digits, apart from row numbers without a name and further ids."""
    if header:
        columns = [at for at in columns if header[at] and not is_vertex(header[at])] or columns
    with_digits = [at for at in columns if any(map(str.isdigit, rows.text(rows.cells[0, at])))]
    with_numbers = [at for at in columns if at in with_digits or rows.holds_numbers(at)] or columns
    if len(with_numbers) > 1:
        remedy = "choose one with --weight NAME" if header else "add a header that names vertex and weight"
        rows.refuse([0], f"has several columns that may hold the weights; {remedy}")
    return with_numbers[0]


def _by_line(rows: Table, graph: Graph) -> Ints:
    """The first line belongs to the lowest vertex. Names have no order on which two files are sure to agree."""
    labels: list[Any] = list(graph.labels)
    is_numbered = all(isinstance(label, int) for label in labels)
    if not is_numbered:
        raise rows.source.error(
            "the graph's vertices have names, so give each name beside its weight, as in Ann,2.5"
        )
    if len(rows) != len(labels):
        raise rows.source.error(
            f"has {plural(len(rows), 'weight')} for {plural(len(labels), 'vertex', 'vertices')}; give one on "
            "each line, with no count or numbered header above them, or each vertex beside its weight"
        )
    return np.argsort(labels)


def _by_name(rows: Table, column: int, places: _Places) -> Ints:
    found = places.of_column(rows, column)
    rows.refuse(
        found == _NO_VERTEX,
        "names no vertex of the graph; use the graph's own labels, put them first or under the header vertex, "
        "and list a vertex without edges in the graph's file too",
    )
    return found


def with_weights_from(path: PathName, graph: Graph, name: str | None = None) -> Graph:
    """The graph with the file's weights. `name` is that of their column, if its header does not say."""
    source = read_source(path, ReadOptions(), Totals())
    table, places = parse_table(source), _Places(graph)
    listed = _without_comments(table, places)
    if not np.isin(listed.kinds, (WHOLE, FRACTION)).any():
        raise source.error("no row holds a weight; give a vertex and its weight in each row")
    header, rows = _header_and_rows(listed, places)
    columns = np.flatnonzero(rows.kinds.any(axis=0)).tolist()
    weight_column = _named_weight_column(rows, header, name)
    if len(columns) == 1:
        if header and (is_vertex(header[columns[0]]) or weight_column not in (None, columns[0])):
            raise source.error("no row holds a weight beside its vertex; give one in each row")
        weight_column = columns[0]
        owners = _by_line(rows, graph)
        whose = "in the order of the vertices' numbers"
    else:
        if len(columns) == 2 and weight_column is None:
            vertex_column = _vertex_column_of_two(rows, header, *columns)
        else:
            others = [at for at in columns if at != weight_column]
            vertex_column = _vertex_column_of_many(rows, header, others, places)
        owners = _by_name(rows, vertex_column, places)
        if weight_column is None:
            weight_column = _other_weight_column(rows, header, [at for at in columns if at != vertex_column])
        whose = f"for the vertices in column {vertex_column + 1}"

    weights: list[Any] = [None] * graph.num_vertices
    for at, (owner, cell) in enumerate(
        zip(owners.tolist(), rows.cells[:, weight_column].tolist(), strict=True)
    ):
        weight = spelled_weight(rows.text(cell))
        if weights[owner] not in (None, weight):
            rows.refuse([at], "gives its vertex a second, different weight; keep one")
        weights[owner] = weight
    if all(weight is None for weight in weights):
        raise source.error(f"column {weight_column + 1} is empty; give a weight in each row")
    note = f"read the weights from column {weight_column + 1}, {whose}"
    if len(columns) > 2:
        note += f"; ignored {plural(len(columns) - 2, 'other column')}"
    if skipped := table.comments + len(table) - len(rows) - bool(header):
        note += f"; skipped {plural(skipped, 'row')}"
    try:
        checked = checked_weights(graph.labels, weights)
    except InputError as error:
        raise source.error(str(error)) from None
    return replace(graph, weights=checked, weight_fault="", notes=(*graph.notes, note))
