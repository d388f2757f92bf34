"""Which columns of a list of edges hold the ends, and which holds a value.

docs/formats.md lists the rules under the same names, in the same order.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NoReturn

import numpy as np

from qiskit_qgnn.graphs.column_names import is_attribute, is_index, is_weight, named_ends
from qiskit_qgnn.graphs.files.source import quoted
from qiskit_qgnn.graphs.files.tables.table import EMPTY, FRACTION, WHOLE, WORD, Table, first_verdict
from qiskit_qgnn.graphs.graph import distinct

Pair = tuple[int, int]

_PROPERTIES = "a vertex and its properties"


@dataclass
class _Candidates:
    """The columns that may hold the ends, with what the rules ask about them."""

    body: Table
    header: list[str]
    columns: list[int]

    @property
    def first_two(self) -> Pair:
        return self.columns[0], self.columns[1]

    def differ_in_kind(self) -> bool:
        return self.body.kind(self.columns[0]) != self.body.kind(self.columns[1])

    @cached_property
    def overlaps(self) -> dict[Pair, float]:
        """For each pair among the first eight, the share of its labels that both columns hold."""
        body = self.body
        labels = {at: distinct(body.cells[:, at][body.kinds[:, at] != EMPTY]) for at in self.columns[:8]}
        shares = {}
        for left, right in combinations(labels, 2):
            either = len(distinct(np.concatenate([labels[left], labels[right]])))
            both = len(labels[left]) + len(labels[right]) - either
            shares[left, right] = both / max(either, 1)
        return shares

    def refuse(self, *readings: Pair | str) -> NoReturn:
        def shown(pair: Pair) -> str:
            left, right = (quoted(self.body.row(0)[at]) for at in pair)
            return f"an edge between {left} and {right} (--columns {pair[0] + 1},{pair[1] + 1})"

        choices = ", or ".join(each if isinstance(each, str) else shown(each) for each in readings)
        raise self.body.source.error(f"this row may be {choices}", self.body.lines[0])


def _candidates(body: Table, header: list[str]) -> _Candidates:
    """All but the empty columns, and those that the header calls attributes or row numbers."""
    columns = [at for at in range(body.cells.shape[1]) if at < 2 or body.kind(at) != EMPTY]
    if header:
        columns = [at for at in columns if not is_attribute(header[at])]
        while len(columns) > 2:
            first, second = columns[:2]
            if not (is_index(header[first]) and header[second] and body.is_key(first)):
                break
            del columns[0]
    return _Candidates(body, header, columns)


def named_pair(candidates: _Candidates) -> Pair | None:
    pairs = named_ends(candidates.header, candidates.columns)
    if len(pairs) > 1:
        candidates.refuse(*pairs[:2])
    return pairs[0] if pairs else None


def too_few_columns(candidates: _Candidates) -> None:
    if len(candidates.columns) < 2:
        candidates.refuse((0, 1), _PROPERTIES)


def plain_pair(candidates: _Candidates) -> Pair | None:
    if len(candidates.columns) > 2 or candidates.header or candidates.differ_in_kind():
        return None
    return candidates.first_two


def part_of_a_matrix(candidates: _Candidates) -> None:
    body = candidates.body
    ends = candidates.first_two
    if not body.holds_numbers(*candidates.columns):
        return
    if len(candidates.columns) > 4 or (len(body) > 2 and body.cells[:, ends].max() in (0, 1)):
        candidates.refuse(ends, "part of a matrix that is not square, or of edges that run along two rows")


def row_numbers(candidates: _Candidates) -> None:
    body = candidates.body
    if candidates.header or 2 not in candidates.columns or not body.is_key(0):
        return
    shares_labels = candidates.overlaps[0, 2] > 0 or candidates.overlaps[1, 2] > 0
    may_be_vertices = shares_labels or body.kind(0) == body.kind(2) == WHOLE
    if may_be_vertices and (body.cells[:, 2] != 1).any():
        candidates.refuse((0, 1), (1, 2), "a vertex and its neighbours (--format neighbour-list)")


def rival_pair(candidates: _Candidates) -> None:
    ends = candidates.first_two
    own = candidates.overlaps[ends]
    for pair, overlap in candidates.overlaps.items():
        if pair == ends:
            continue
        are_words = all(candidates.body.kind(at) == WORD for at in pair)
        if are_words and (overlap > 0 or own == 0):
            candidates.refuse(ends, pair, "labels with blanks (separate cells with tabs)")
        if pair[1] == candidates.columns[2] and overlap > 2 * own:
            candidates.refuse(ends, pair)


def vertex_properties(candidates: _Candidates) -> None:
    ends = candidates.first_two
    if candidates.overlaps[ends] > 0:
        return
    if candidates.differ_in_kind() or (candidates.header and candidates.body.is_key(ends[0])):
        candidates.refuse(ends, _PROPERTIES)


END_RULES = (
    named_pair,
    too_few_columns,
    plain_pair,
    part_of_a_matrix,
    row_numbers,
    rival_pair,
    vertex_properties,
)


def choose_ends(body: Table, header: list[str]) -> Pair:
    """The columns that a rule chooses. Failing that, the first two, since no other reading fits."""
    candidates = _candidates(body, header)
    return first_verdict(END_RULES, candidates) or candidates.first_two


def _numbers_after(body: Table, ends: Pair) -> list[int]:
    later = range(max(ends) + 1, body.cells.shape[1])
    return [at for at in later if np.isin(body.kinds[:, at], (WHOLE, FRACTION)).any()]


def _unexplained_numbers(body: Table, header: list[str], ends: Pair) -> list[int]:
    return [at for at in _numbers_after(body, ends) if not (is_attribute(header[at]) or is_index(header[at]))]


def _refuse_values(body: Table, header: list[str], ends: Pair, column: int) -> NoReturn:
    both = f"--columns {ends[0] + 1},{ends[1] + 1}"
    cause = f"may say which pairs are edges ({both},{column + 1}) or mean something else ({both})"
    raise body.source.error(f"the column {quoted(header[column])} {cause}")


def weight_name(body: Table, header: list[str], ends: Pair) -> int | None:
    return next((at for at, name in enumerate(header) if is_weight(name) and at not in ends), None)


def unnamed_numbers(body: Table, header: list[str], ends: Pair) -> int | None:
    columns = _numbers_after(body, ends)
    has_name = header and any(header[at].strip("0123456789") for at in columns)
    return columns[0] if columns and not has_name else None


def numbers_for_a_threshold(body: Table, header: list[str], ends: Pair) -> int | None:
    if body.source.options.threshold is None:
        return None
    columns = _unexplained_numbers(body, header, ends)
    if len(columns) > 1:
        _refuse_values(body, header, ends, columns[0])
    return columns[0] if columns else None


def other_numbers(body: Table, header: list[str], ends: Pair) -> int | None:
    if body.source.options.columns:
        return None
    columns = _unexplained_numbers(body, header, ends)
    if columns and 0 in body.numbers(body.cells[:, columns[0]]):
        _refuse_values(body, header, ends, columns[0])
    return columns[0] if columns else None


VALUE_RULES = (weight_name, unnamed_numbers, numbers_for_a_threshold, other_numbers)


def choose_values(body: Table, header: list[str], ends: Pair) -> int | None:
    return first_verdict(VALUE_RULES, body, header, ends)
