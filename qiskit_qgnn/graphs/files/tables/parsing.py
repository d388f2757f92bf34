"""From text to cells. pandas parses; this finds the separator and leaves out what is surely a comment."""

import io
import re
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from qiskit_qgnn.graphs.files import scanning
from qiskit_qgnn.graphs.files.labels import PLAIN_NUMBER, normalised, spelled_number
from qiskit_qgnn.graphs.files.source import Source
from qiskit_qgnn.graphs.files.tables.table import EMPTY, FRACTION, GAP, MARKED, WHOLE, WORD, Table
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.memory import check_memory
from qiskit_qgnn.support.threads import map_threads

_TOP_LINES = 1000
_GAP = re.compile(r"#?n/?a|#[\w/]+[!?]|nan|null|none|<na>|[-?.]", re.IGNORECASE)
_MARKED_LINE = re.compile(rb'(?m)^[ \t"]*(?:[#%]|//|sep=|```).*')
_QUOTED = re.compile(rb'(?<![^\s,;|])"(?:[^"]|"")*+"')
_ATTRIBUTES = re.compile(rb"(?mi)\{(?:[^{}\n]*'weight': (?:np\.\w+\()?([^\s,)}]+))?[^{}\n]*\} *$")
_OTHER_NUMBER = re.compile(rb"(?i)'(?!weight')[^'\n]+': (?:np\.\w+\(|[(\[])?-?\d")


def _find_separator(lines: list[bytes]) -> bytes:
    lines = [re.sub(rb"([,;|])\t", rb"\1", line).strip(b" ") for line in lines]
    gaps = [re.match(rb"\d+(\s+)\d+(\s|$)", line) for line in lines[len(lines) // 3 :]]
    if all(gaps) and any(gap and b" " in gap[1] for gap in gaps):
        return b" "
    counts = {each: sum(each in line for line in lines) for each in (b"\t", b";", b",", b"|")}
    common = [each for each, count in counts.items() if 2 * count >= len(lines)]
    # Of two that every line holds, the one inside a cell is followed by a blank, or comes later.
    last = lines[-1]
    ranks = {each: (each != b"\t", -counts[each], each + b" " in last, last.find(each)) for each in common}
    return min(common, key=ranks.__getitem__, default=b" ")


def _cleaned(source: Source) -> tuple[bytes, bytes, int]:
    """The text with its comments emptied, its separator, and the number of comments."""
    data = source.plain_text()
    top = _QUOTED.sub(b"x", b"".join(islice(io.BytesIO(data), _TOP_LINES)))
    lines = [line for line in top.split(b"\n") if line.strip(b" \t,;|")]
    lines = [line for line in lines if not _MARKED_LINE.match(line)] or lines or [b"x"]
    if all(line.rstrip().endswith(b"}") for line in lines):  # networkx's attributes become the weight
        if other := _OTHER_NUMBER.search(data):
            source.skip("the edge attributes other than 'weight'", [other[0].decode()])
        data = _ATTRIBUTES.sub(lambda found: found[1] or b"1", data)
        lines = [_ATTRIBUTES.sub(b"1", line) for line in lines]
    elif all(re.fullmatch(rb"\s*[(\[][^()\[\]]*[)\]],?\s*", line) for line in lines):  # printed pairs
        data = data.translate(bytes.maketrans(b"'", b'"'), b"()[]")
    separator = _find_separator(lines)
    split_at = separator.strip(b" ") or None
    widest = max(len(line.split(split_at)) for line in lines[len(lines) // 2 :])
    comments = []

    def keep_if_a_row(found: re.Match[bytes]) -> bytes:
        cells = _QUOTED.sub(b"x", found[0]).split(split_at)
        is_prose = (not split_at and not cells[0].strip(b"#%/")) or cells[0].startswith(b"sep=")
        comments.append(is_prose or not 2 <= len(cells) <= widest)
        return b"" if comments[-1] else found[0]

    end = data.find(b"\n", max(map(data.rfind, b"#%/=`")) + 1)  # spares a long file's unmarked part
    top = _MARKED_LINE.sub(keep_if_a_row, data[:end])
    top = top if split_at else re.sub(rb'(?m)(?<=\S)[ \t]+#[ \t][^"\n]*$', b"", top)
    return data if top == data[:end] else top + data[end:], separator, sum(comments)


def _count_cells(data: bytes, separator: bytes) -> Ints:
    masked = _QUOTED.sub(b"x", data) if b'"' in data else data
    masked = masked.replace(b"\t", b" ") if separator == b" " else masked
    if separator == b" " and scanning.has_spare_blanks(masked):
        masked = re.sub(rb"(?m)^ | $", b"", re.sub(rb"  +", b" ", masked))
    return scanning.cells_in_each_line(masked, separator)


def _read_columns(part: bytes, separator: bytes, width: int) -> list[Any]:
    """Each column as text or, which is far quicker, as plain whole numbers."""
    import pandas as pd

    options = {"sep": separator.decode().replace(" ", r"\s+"), "names": range(width), "low_memory": False}
    options |= {"na_filter": False, "skip_blank_lines": False, "skipinitialspace": True}
    columns = [column.to_numpy() for _, column in pd.read_csv(io.BytesIO(part), **options).items()]
    are_plain = [column.dtype == np.int64 and column.min() >= 0 for column in columns]
    if any(are_plain) and scanning.has_padded_number(part):
        are_plain = [False] * width
    if unclear := [at for at in range(width) if not are_plain[at] and set(map(type, columns[at])) != {str}]:
        texts = pd.read_csv(io.BytesIO(part), dtype=object, **options)
        columns = [texts[at].to_numpy() if at in unclear else columns[at] for at in range(width)]
    return columns


def _encode(data: bytes, separator: bytes, shape: tuple[int, int]) -> tuple[Ints, list[str]]:
    places, cells, filled = {"": 0}, np.empty(shape, np.int32, order="F"), 0

    @cache
    def code(text: str) -> int:
        text = normalised(text).strip()
        return int(text) if PLAIN_NUMBER.fullmatch(text) else ~places.setdefault(text, len(places))

    for parts in scanning.batches_of_rows(data):
        for columns in map_threads(lambda part: _read_columns(part, separator, shape[1]), parts):
            for at, column in enumerate(columns):
                codes = np.fromiter(map(code, column), np.int64) if column.dtype == object else column
                cells = cells.astype(np.int64, copy=False) if codes.max() >= 2**31 else cells
                cells[filled : filled + len(codes), at] = codes
            filled += len(columns[0])
    return cells[:filled], list(places)


def _kind(text: str, value: float) -> int:
    if value == value:
        return WHOLE if value.is_integer() else FRACTION
    if not text or _GAP.fullmatch(text):
        return GAP if text else EMPTY
    return MARKED if text.startswith(("#", "%", "//")) else WORD


def parse_table(source: Source) -> Table:
    data, separator, comments = _cleaned(source)
    widths = _count_cells(data, separator)
    source.check_size(0, len(widths) - _TOP_LINES)
    width = max(int(widths.max()), 2)
    remedy = "if its rows are neighbour lists, pass --format neighbour-list"
    check_memory(48 * len(widths) * width, f"{source.name}, with {width:,} columns,", remedy)
    try:
        cells, texts = _encode(data, separator, (len(widths), width))
        if len(cells) != len(widths):
            raise ValueError
    except ValueError:  # pandas's errors are of this kind too
        odd = (number for number, line in source.lines() if line.count('"') % 2)
        raise source.error("a quotation mark is never closed, or is inside a cell", next(odd, None)) from None
    values = np.fromiter(map(spelled_number, texts), float)
    kinds = np.full_like(cells, WHOLE, np.int8)
    is_text = cells.T < 0  # transposed, to follow the order in memory
    kinds.T[is_text] = np.fromiter(map(_kind, texts, values), np.int8)[~cells.T[is_text]]
    is_filled = np.asarray(kinds.any(axis=1))
    if not is_filled.any():
        raise source.error("the file holds no rows")
    used = np.s_[:, : max(np.flatnonzero(kinds.any(axis=0))[-1] + 1, 2)]
    rows = cells[used], kinds[used], np.arange(1, len(cells) + 1, dtype=np.int32), widths
    table = Table(source, separator.decode(), texts, values, comments, *rows)
    first = int(np.argmax(is_filled))
    return table[first:] if is_filled[first:].all() else table[is_filled]  # a slice spares the copy
