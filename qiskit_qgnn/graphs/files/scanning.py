"""Quick looks through a long text. They work in blocks, since fresh memory costs more than the look itself."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from qiskit_qgnn.support.arrays import Ints

_BLOCK_BYTES = 2**17


def _blocks(data: bytes, overlap: int = 0) -> Iterator[Any]:
    codes = np.frombuffer(data, np.uint8)
    return (codes[start : start + _BLOCK_BYTES + overlap] for start in range(0, len(codes), _BLOCK_BYTES))


def batches_of_rows(data: bytes) -> Iterator[list[bytes]]:
    """Parts that can be parsed apart, a few at a time. The first is short, since a header slows its part."""
    start, size, parts = 0, 2**12, []
    while start < len(data):
        end = data.find(b"\n", start + size) + 1 or len(data)
        is_inside_quotes = data.find(b'"', start, end) >= 0 and data.count(b'"', start, end) % 2
        while is_inside_quotes and end < len(data):
            line_start, end = end, data.index(b"\n", end) + 1
            is_inside_quotes ^= data.count(b'"', line_start, end) % 2
        parts.append(data[start:end])
        start, size = end, 2**20
        if len(parts) == 8 or start == len(data):
            yield parts
            parts = []


def count_lines(data: bytes) -> int:
    ends = [end for end in b"\n\r" if end in data]
    counts = (sum(int(np.count_nonzero(block == end)) for block in _blocks(data)) for end in ends)
    return max(counts, default=1)


def has_padded_number(data: bytes) -> bool:
    """Whether a number may be 007 or +7, which must stay text to be told from 7."""
    for block in _blocks(data, overlap=2):
        is_digit = block - ord("0") < 10
        is_start = ~is_digit[:-2] & (block[:-2] != ord("."))
        if (is_start & (block[1:-1] == ord("0")) & is_digit[2:]).any():
            return True
    return b"+" in data or (data[:1] == b"0" and data[1:2].isdigit())


def has_spare_blanks(data: bytes) -> bool:
    """Whether a space stands beside another, or at either end of a line."""
    for block in _blocks(data, overlap=1):
        is_space, is_blank = block == ord(" "), block <= ord(" ")
        if ((is_space[1:] & is_blank[:-1]) | (is_space[:-1] & is_blank[1:])).any():
            return True
    return data.startswith(b" ")


def cells_in_each_line(data: bytes, separator: bytes) -> Ints:
    """One more than the line's separators. The text ends with a line feed."""
    others = bytes(set(range(256)) - set(separator + b"\n"))
    counts, filled, open_cells = np.empty(count_lines(data), np.int32), 0, 0
    for block in _blocks(data):
        marks = np.frombuffer(block.tobytes().translate(None, others), np.uint8)
        ends = np.flatnonzero(marks == ord("\n"))
        counts[filled : filled + len(ends)] = np.diff(ends, prepend=-1 - open_cells)
        filled += len(ends)
        open_cells = len(marks) - 1 - ends[-1] if len(ends) else open_cells + len(marks)
    return counts
