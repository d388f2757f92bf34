"""Where an edge list's edges start, and which two columns hold their ends."""

import re
from dataclasses import dataclass
from itertools import takewhile

from qiskit_qgnn.graphs.files.source import Source, quoted
from qiskit_qgnn.graphs.files.table import MISSING, NUMBER, Row

_NODE = r"(node|vertex|id|name|user|person|gene|protein|character)"
_END_NAMES = [
    (rf"(source|src|origin|sender){_NODE}*", rf"(target|tgt|dst|dest|destination|receiver){_NODE}*"),
    (rf"(from|start){_NODE}+", rf"(to|end){_NODE}+"),
    (rf"{_NODE}+[1a]", rf"{_NODE}+[2b]"),
]
# These may as well name two dates.
_VAGUE_END_NAMES = ("from|start|source|origin|sender", "to|end|target|dest|destination|receiver")
_ATTRIBUTE = re.compile(r"weight|value|count|score|t|time|timestamp|date|year|type|label", re.IGNORECASE)
_ROW_NUMBERS = re.compile(r"|#|id|no\.?|index|row|edge[ _]?(id)?|unnamed: 0", re.IGNORECASE)
_ARROWS = {"->", "--", "-", "<->", "=>"}
_MOST_TITLE_ROWS = 10
_REMEDY = "call the two columns source and target"

Columns = tuple[int, int]


@dataclass(frozen=True)
class Layout:
    first_row: int  # the rows above it are titles and the header
    columns: Columns = (0, 1)
    has_header: bool = False
    notes: tuple[str, ...] = ()


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", cell).lower() for cell in cells]


def _matching(cells: list[str], choices: list[tuple[str, str]]) -> Columns | None:
    names = _names(cells)
    for patterns in choices:
        first, second = (
            [at for at, name in enumerate(names) if re.fullmatch(each, name)] for each in patterns
        )
        if first and second:
            return first[0], second[0]
    return None


def named_columns(cells: list[str]) -> Columns | None:
    """The columns of an edge's ends, if these cells may name them."""
    return _matching(cells, [*_END_NAMES, _VAGUE_END_NAMES])


def _is_word(cell: str) -> bool:
    return not (NUMBER.fullmatch(cell) or MISSING.fullmatch(cell))


def _number_columns(rows: list[list[str]], width: int) -> list[int]:
    """The columns that hold numbers, apart from gaps and a few words."""
    return [
        column
        for column in range(width)
        if sum(len(row) > column and bool(NUMBER.fullmatch(row[column])) for row in rows)
        > 3 * sum(len(row) <= column or _is_word(row[column]) for row in rows)
    ]


def _is_header(cells: list[str], below: list[list[str]]) -> bool:
    """Whether this row names the columns. Its cells, unlike an edge's, do not come again as vertices."""
    if len(cells) < 2:
        return False
    if below and len(cells) > 2 and not cells[0] and all(row[0] for row in below) and all(cells[1:3]):
        return True  # pandas leaves the name of its index empty
    columns = named_columns(cells)
    seen = {cell for row in below if row != cells for cell in row if cell}
    stems = {cell.rstrip("0123456789") for cell in seen} - {""}  # "node1" above "node7" is a vertex
    if any(
        cells[column] in seen or (cells[column][-1:].isdigit() and cells[column][:-1] in stems)
        for column in columns or (0, 1)
    ):
        return False
    over_numbers = any(_is_word(cells[column]) for column in _number_columns(below, len(cells)))
    is_usual = _names(cells[:2]) in (["u", "v"], ["i", "j"]) and bool(below)
    return bool(columns) or is_usual or (over_numbers and not any(map(NUMBER.fullmatch, cells[:2])))


def _is_data(cells: list[str], below: list[list[str]]) -> bool:
    """Whether this row is as wide as the last one, and has numbers wherever that has."""
    numbers = _number_columns(below[-1:], len(cells))
    return (
        bool(numbers) and len(cells) == len(below[-1]) and all(NUMBER.fullmatch(cells[at]) for at in numbers)
    )


def _find_header(rows: list[list[str]]) -> int | None:
    top = range(min(len(rows), _MOST_TITLE_ROWS))
    headers = [at for at in top if _is_header(rows[at], rows[at + 1 :])]
    # Only a header in known words can show that what looks like an edge above it is a title.
    above_data = list(takewhile(lambda at: not _is_data(rows[at], rows[at + 1 :]), top))
    unnamed = [at for at in headers if at in above_data or not rows[at][0]]
    return next((at for at in headers if named_columns(rows[at])), unnamed[-1] if unnamed else None)


def _choose_columns(source: Source, number: int, header: list[str], below: list[list[str]]) -> Columns:
    """The ends' columns, under a header that does not name them for certain."""
    names = _names(header)
    is_numbered = _ROW_NUMBERS.fullmatch(header[0]) and len({row[0] for row in below}) == len(below)
    free = [
        at for at, cell in enumerate(header) if not (_ATTRIBUTE.fullmatch(cell) or (is_numbered and not at))
    ]
    twins = [(f"{name[:-1]}1", f"{name[:-1]}2") for name in names if name.endswith("1") and name[:-1]]
    pairs = [
        pair
        for each in (_VAGUE_END_NAMES, ("u", "v"), ("i", "j"), *twins)
        if (pair := _matching(header, [each]))
    ]
    if not pairs:
        if {"source", "target"} & set(names):
            raise source.error(f"the header names one end of an edge; {_REMEDY}", number)
        return (free[0], free[1]) if len(free) > 1 else (0, 1)
    pair = min(pairs, key=min)
    if sum(at < min(pair) for at in free) > 1:
        raise source.error(
            f"cannot tell whether an edge joins {quoted(header[free[0]])} and {quoted(header[free[1]])}, "
            f"or {quoted(header[pair[0]])} and {quoted(header[pair[1]])}; {_REMEDY}",
            number,
        )
    return pair


def _refuse_split_labels(source: Source, rows: list[Row], separator: str | None) -> None:
    """networkx writes labels such as "Bo Li" and (0, 1) without quotation marks."""
    for number, cells in rows:
        is_open = cells[0].count("(") > cells[0].count(")") and cells[0].startswith("(")
        has_more = (
            separator is None
            and len(cells) > 2
            and not cells[2].startswith("{")
            and (cells[-1].startswith("{") or (_is_word(cells[2]) and any(map(_is_word, cells[:2]))))
        )
        if is_open or has_more:
            raise source.error(
                f"cannot tell where the two vertices of {quoted((separator or ' ').join(cells))} end; "
                "separate them with a tab, or put the header 'source target' above them",
                number,
            )


def find_layout(source: Source, sample: list[Row], separator: str | None) -> Layout:
    rows = [cells for _, cells in sample]
    if (at := _find_header(rows)) is not None:
        (number, header), below = sample[at], rows[at + 1 :]
        # R writes no name above its row names.
        is_short = bool(below) and all(
            len(row) == len(header) + 1 and row[0] == str(count) for count, row in enumerate(below, 1)
        )
        certain = _matching(header, _END_NAMES)
        left, right = certain or _choose_columns(source, number, header, below)
        note = f"took the columns {quoted(header[left])} and {quoted(header[right])} as the edges"
        is_plain = certain or len(header) == 2
        return Layout(at + 1, (left + is_short, right + is_short), True, () if is_plain else (note,))
    titles = 0
    while titles < len(rows) - 1 and not any(rows[titles][1:]) and not NUMBER.fullmatch(rows[titles][0]):
        titles += 1
    if all(len(row) > 2 and row[1] in _ARROWS for row in rows[titles:]):
        return Layout(titles, (0, 2))
    _refuse_split_labels(source, sample[titles:], separator)
    return Layout(titles)
