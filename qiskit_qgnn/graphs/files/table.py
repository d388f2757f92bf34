"""Rows of cells from delimited text, as programs and spreadsheets save it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from qiskit_qgnn.graphs.files.source import Source

Row = tuple[int, list[str]]
"""A line's number and its cells."""

SAMPLE_ROWS = 50
NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)

# Comments in these formats start with # or %. A hashtag in a CSV file is a vertex.
_COMMENT = re.compile(r"\s*(%|//|#(?![^\s#,;]+[,;\t]#?[^\s,;]+([,;\t]|$)))|\"?sep=.\"?$|\x1a")
_SPACED_CELL = re.compile(r'"([^"]*)"|(\{.*)|(?<=\s)#\s.*|(\S+)')


def _content(source: Source) -> Iterator[tuple[int, str]]:
    for number, line in source.lines():
        if line[:1].isdigit() or (line.strip(' \t,;|"') and not _COMMENT.match(line)):
            yield number, line


def _split(line: str, separator: str | None) -> list[str]:
    if separator is None:
        if '"' in line or "{" in line or "#" in line:
            return [match[match.lastindex] for match in _SPACED_CELL.finditer(line) if match.lastindex]
        return line.split()
    cells = (
        next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        if '"' in line
        else line.split(separator)
    )
    return [cell.strip() for cell in cells]


def _find_separator(lines: list[str]) -> str | None:
    """The first separator that splits most lines, or None for spaces. Commas come late: they may be decimal."""
    lines = [re.sub(r'"[^"]*"', "x", line).split(" {")[0].strip(" ") for line in lines]
    for separator in "\t;,|":
        split = [line for line in lines if separator in line.rstrip("\t")]
        if 2 * len(split) >= len(lines) and separator in lines[-1] + lines[len(lines) // 2]:
            spaced_numbers = Counter(
                len(cells := line.split()) > 2 and cells[0].isdigit() and cells[1].isdigit() for line in split
            )
            if separator == "\t" or spaced_numbers[True] <= spaced_numbers[False]:
                return separator
    return None


def read_rows(source: Source) -> tuple[str | None, Iterator[Row]]:
    """The separator, and the rows that are neither empty nor comments."""
    source.check_text()
    sample = [line for _, line in islice(_content(source), SAMPLE_ROWS)]
    separator = _find_separator(sample) if sample else None
    # Where no cell holds text with spaces, tabs and spaces may be mixed freely.
    if (
        separator == "\t"
        and all(NUMBER.fullmatch(cell) for cell in sample[-1].split())
        and "\t\t" not in sample[-1]
    ):
        separator = separator if sample[0].startswith("\t") or not sample[0][0].isdigit() else None

    def rows() -> Iterator[Row]:
        for number, line in _content(source):
            try:
                yield number, _split(line, separator)
            except csv.Error as error:
                raise source.error(str(error), number) from None

    return separator, rows()
