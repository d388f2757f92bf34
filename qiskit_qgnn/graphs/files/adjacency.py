"""An adjacency matrix as a table, with or without labels along its top and its side."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from qiskit_qgnn.graphs.convert import as_graph
from qiskit_qgnn.graphs.files.layout import named_columns
from qiskit_qgnn.graphs.files.source import Source, quoted
from qiskit_qgnn.graphs.files.table import (
    MISSING,
    NUMBER,
    SAMPLE_ROWS,
    Row,
    normalised,
    read_rows,
    typed_labels,
)
from qiskit_qgnn.graphs.graph import Graph

_WORDS = {"": "0", "true": "1", "false": "0"}
_WIDEST_EDGE_LIST = 4  # two vertices, a weight and a time


def _are_values(cells: list[str]) -> bool:
    return all(NUMBER.fullmatch(cell) or cell.lower() in _WORDS for cell in cells)


def _zero_if_missing(cell: str) -> str:
    return "0" if cell and MISSING.fullmatch(cell) else cell


def _rows(source: Source) -> tuple[list[Row], Iterator[Row]]:
    """The first rows and the rest, without the empty cell that a trailing separator leaves."""
    rows = read_rows(source)[1]
    sample = list(islice(rows, SAMPLE_ROWS))
    if any(cells[-1] for _, cells in sample) or any(
        not cell for _, cells in sample[-1:] for cell in cells[1:-1]
    ):
        return sample, rows
    trimmed = ((number, cells[:-1]) for number, cells in chain(sample, rows))
    return list(islice(trimmed, len(sample))), trimmed


def _split_header(sample: list[Row]) -> tuple[list[str] | None, bool, list[Row]]:
    """The labels along the top, whether each row starts with its own, and the rows of values."""
    width = len(sample[-1][1])
    while (
        len(sample) > 1
        and not _are_values(sample[0][1])
        and (len(sample[0][1]) < width - 1 or not any(sample[0][1][1:]))
    ):
        sample = sample[1:]  # a title
    top, side = list(map(normalised, sample[0][1])), [normalised(cells[0]) for _, cells in sample[1:]]
    labels = top[len(top) - width + 1 :]
    spelling = {name.casefold(): name for name in side}
    if not set(side) <= set(labels) and len(spelling) == len(side):
        labels = [spelling.get(label.casefold(), label) for label in labels]
    has_side = (
        bool(side)
        and len(set(labels)) == len(labels)
        and len(set(side)) == len(side)
        and set(side) <= set(labels)
    )
    is_labels = not _are_values(list(map(_zero_if_missing, top)))
    # Under an empty corner, words down the side are labels even if one of them has no column.
    has_side |= (
        bool(side) and not top[0] and 2 * len(set(side) & set(labels)) > len(side) and not _are_values(side)
    )
    if has_side and (is_labels or not top[0] or len(top) < width):
        return labels, True, sample[1:]
    is_numbered = (
        top in ([str(number) for number in range(first, first + width)] for first in (0, 1))
        and len(side) != width - 1
    )
    return (top, False, sample[1:]) if is_labels or (is_numbered and width > 2) else (None, False, sample)


def looks_like_matrix(source: Source) -> bool:
    sample, _ = _rows(source)
    if not sample or any(
        named_columns(cells) and len(cells) <= len(sample[-1][1]) and not _split_header(sample)[1]
        for _, cells in sample[:10]
    ):
        return False
    # A matrix with a flaw must reach its own reader, to be refused, and not pass for a list of edges.
    body = [cell for _, cells in sample[1:] for cell in cells[1:]]
    zeros = sum(bool(re.fullmatch("0([.,]0*)?", cell)) for cell in body)
    numbers = sum(_are_values([cell]) for cell in body)
    if (
        max(len(cells) for _, cells in sample) >= _WIDEST_EDGE_LIST
        and len(sample) <= 2 * len(sample[-1][1])
        and 4 * numbers >= 3 * len(body) > 0
        and 4 * zeros >= len(body)
    ):
        return True
    _, has_side, rows = _split_header(sample)
    values = [
        [_WORDS.get(cell.lower(), _zero_if_missing(cell)).replace(",", ".") for cell in cells[has_side:]]
        for _, cells in rows
    ]
    if not values or len(values[0]) < 2 or not all(map(_are_values, values)):
        return False
    if len(values[0]) > _WIDEST_EDGE_LIST:
        return True
    if any(len(row) != len(values) for row in values):
        return False
    # A few weighted edges make a square of numbers too, but hardly one with a matrix's regularities.
    matrix = np.array(values, dtype=float)
    is_symmetric, diagonal = (matrix == matrix.T).all(), matrix.diagonal()
    if len(matrix) == 2:
        return bool(is_symmetric and not diagonal.any())
    return bool(
        has_side
        or np.isin(matrix, (0, 1)).all()
        or not diagonal.any()
        or (is_symmetric and (diagonal == diagonal[0]).all())
    )


def read_adjacency(source: Source) -> list[Graph]:
    from scipy.sparse import coo_array

    sample, rows = _rows(source)
    if not sample:
        raise source.error("no rows; an adjacency matrix has one for each vertex")
    labels, has_side, first_rows = _split_header(sample)
    n, number, count = len(labels or sample[-1][1]), 0, 0
    waiting = {label: at for at, label in enumerate(labels or ())}
    if labels and len(waiting) < n:
        raise source.error("two columns have the same label", sample[0][0])
    entries: list[tuple[np.ndarray, ...]] = []
    for number, cells in chain(first_rows, rows):
        if len(cells) != n + has_side or len(entries) == n:
            raise source.error(
                f"a matrix of {n} columns has {n} rows of {n} values; for edges, name the format edge-list",
                number,
            )
        cells[0] = normalised(cells[0])
        if has_side and cells[0] not in waiting:
            raise source.error(f"the row {quoted(cells[0])} has no column of its own", number)
        texts = cells[has_side:]
        if not _are_values(list(set(texts))):
            raise source.error(
                f"{quoted(next(text for text in texts if not _are_values([text])))} is not a number", number
            )
        values = np.array([_WORDS.get(text.lower(), text).replace(",", ".") for text in texts], dtype=float)
        columns = np.flatnonzero(values)
        entries.append(
            (
                values[columns],
                np.full(len(columns), waiting.pop(cells[0]) if has_side else len(entries)),
                columns,
            )
        )
        source.check_size(n, (count := count + len(columns)) // 2, number)
    if len(entries) < n:
        raise source.error(
            f"the file is cut short: {len(entries):,} rows of a matrix with {n:,} columns", number
        )
    weights, *places = map(np.concatenate, zip(*entries, strict=True))
    graph = as_graph(coo_array((weights, places), shape=(n, n)))
    typed = typed_labels(labels) if labels else range(n)
    return [replace(graph, labels=typed if len(set(typed)) == n else labels or typed)]
