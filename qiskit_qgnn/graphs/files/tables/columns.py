"""Which columns of a list of edges hold the ends, and which holds a value."""

from itertools import combinations
from typing import NoReturn

import numpy as np

from qiskit_qgnn.graphs.column_names import is_attribute, is_index, is_weight, named_ends
from qiskit_qgnn.graphs.files.source import quoted
from qiskit_qgnn.graphs.files.tables.table import EMPTY, FRACTION, WHOLE, WORD, Table
from qiskit_qgnn.graphs.graph import distinct

Pair = tuple[int, int]


def _refuse(body: Table, *readings: Pair | str) -> NoReturn:
    def shown(pair: Pair) -> str:
        left, right = (quoted(body.row(0)[at]) for at in pair)
        return f"an edge between {left} and {right} (--columns {pair[0] + 1},{pair[1] + 1})"

    choices = ", or ".join(each if isinstance(each, str) else shown(each) for each in readings)
    raise body.source.error(f"this row may be {choices}", body.lines[0])


def choose_ends(body: Table, header: list[str]) -> Pair:
    """The columns that the header names. Failing that, the first two, if no other reading fits."""
    free = [at for at in range(body.cells.shape[1]) if not (header and is_attribute(header[at]))]
    free = [at for at in free if at < 2 or body.kind(at)]
    while len(free) > 2 and header and is_index(header[free[0]]) and header[free[1]] and body.is_key(free[0]):
        del free[0]
    if pairs := named_ends(header, free):
        return pairs[0] if len(pairs) == 1 else _refuse(body, *pairs[:2])
    if len(free) < 2:
        _refuse(body, (0, 1), "a vertex and its properties")
    ends, is_mixed = (free[0], free[1]), body.kind(free[0]) != body.kind(free[1])
    if len(free) == 2 and not header and not is_mixed:
        return ends
    labels = {at: distinct(body.cells[:, at][body.kinds[:, at] != EMPTY]) for at in free[:8]}
    overlaps = {}
    for left, right in combinations(labels, 2):
        either = len(distinct(np.concatenate([labels[left], labels[right]])))
        overlaps[left, right] = (len(labels[left]) + len(labels[right]) - either) / max(either, 1)
    own, never_repeats = overlaps.pop(ends), body.is_key(free[0])
    if body.holds_numbers(*free) and (len(free) > 4 or len(body) > 2 > body.cells[:, ends].max() >= 0):
        _refuse(body, ends, "part of a matrix that is not square, or of edges that run along two rows")
    is_numbers = len(free) > 2 and body.kind(0) == body.kind(2) == WHOLE
    is_third_vertex = is_numbers or overlaps.get((1, 2)) or overlaps.get((0, 2))
    if not header and never_repeats and is_third_vertex and (body.cells[:, 2] != 1).any():
        _refuse(body, ends, (1, 2), "a vertex and its neighbours (--format neighbour-list)")
    for pair, overlap in overlaps.items():
        is_words = body.kind(pair[0]) == body.kind(pair[1]) == WORD
        if (is_words and (overlap or not own)) or (pair[1] == free[2] and overlap > 2 * own):
            _refuse(body, ends, pair, *["labels with blanks (separate cells with tabs)"] * is_words)
    if not own and (is_mixed or (header and never_repeats)):
        _refuse(body, ends, "a vertex and its properties")
    return ends


def choose_values(body: Table, header: list[str], ends: Pair) -> int | None:
    """The column that the header calls a weight. Failing that, the first one of numbers after the ends."""
    options, width = body.source.options, body.cells.shape[1]
    if named := [at for at, name in enumerate(header) if is_weight(name) and at not in ends]:
        return named[0]
    others = [at for at in range(max(ends) + 1, width) if np.isin(body.kinds[:, at], (WHOLE, FRACTION)).any()]
    if not any(header[at].strip("0123456789") for at in others if header):
        return others[0] if others else None
    others = [at for at in others if not (is_attribute(header[at]) or is_index(header[at]))]
    if not others or (options.columns and options.threshold is None):
        return None
    if len(others) > 1 if options.threshold is not None else 0 in body.numbers(body.cells[:, others[0]]):
        both = f"--columns {ends[0] + 1},{ends[1] + 1}"
        cause = f"may say which pairs are edges ({both},{others[0] + 1}) or mean something else ({both})"
        raise body.source.error(f"the column {quoted(header[others[0]])} {cause}")
    return others[0]
