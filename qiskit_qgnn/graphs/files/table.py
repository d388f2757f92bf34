"""Rows of cells from delimited text, as programs and spreadsheets save it."""

import csv
import re
import unicodedata
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice

from qiskit_qgnn.graphs.files.source import Source

Row = tuple[int, list[str]]
"""A line's number and its cells."""

SAMPLE_ROWS = 50
NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
MISSING = re.compile(
    r"|#?n/?a|#[\w/]+[!?]|[+-]?(nan|inf(inity)?)|null|none|unknown|missing|<na>|[-?.]", re.IGNORECASE
)

_REMARK = re.compile(r"\s*(\"?[#%]+([\s#%!-]|$)|//|[#%][\d\s,;.]*$|\"?sep=.\"?\s*$|\x1a)")
_SPACED_CELL = re.compile(r'"([^"]*)"|(\{.*)|(?<=\s)#\s.*|(\S+)')
_BRACKETED = re.compile(r"\s*[(\[](.*)[)\]],?\s*")
_INTEGER = re.compile(r"(0|-?[1-9]\d{0,17})([.,]0+)?|\d(\.\d{1,20})?[eE]\+(0\d|1[0-5])", re.ASCII)


def normalised(text: str) -> str:
    """Spellings that look the same are the same: composed accents, and no-break spaces."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\xa0", " ")


def typed_labels(names: Iterable[str]) -> list[Hashable]:
    """Integers if every name is plainly one ("7" or "7.0", not "007"), and otherwise the names themselves."""
    texts: list = list(names)
    if all(map(_INTEGER.fullmatch, texts)):
        numbers = [float(text) if "+" in text else int(re.split("[.,]", text)[0]) for text in texts]
        if all(number == int(number) for number in numbers):
            return [int(number) for number in numbers]
    return list(map(normalised, texts))


def _is_content(line: str, separator: str | None) -> bool:
    if not line.strip(' \t,;|"') or _REMARK.match(line):
        return False
    # In a delimited file, "#tea" is a vertex.
    return line.lstrip()[0] not in "#%" or (separator is not None and separator in line)


def _find_separator(lines: list[str]) -> str | None:
    """The separator that most lines hold, or None for blanks. Of several, it is the header's or the first."""
    lines = [re.sub(r'"[^"]*"', "x", line).split(" {")[0].strip(" ") for line in lines]
    common = [
        each for each in "\t;,|" if 2 * sum(each in line.rstrip("\t") for line in lines) >= len(lines) > 0
    ]
    common = [each for each in common if each in lines[-1] + lines[len(lines) // 2]]
    last = lines[-1].split() if lines else []
    if "\t" in common:
        # Where no cell holds text, tabs and spaces may be mixed freely.
        is_plain = all(map(NUMBER.fullmatch, last + lines[0].split())) and not any(
            re.search("^\t|\t\t", line) for line in lines
        )
        return None if is_plain else "\t"
    if not common or (len(last) > 2 and last[0].isdigit() and last[1].isdigit()):
        return None
    top = next(line for line in lines if any(each in line for each in common))
    return min(common, key=lambda each: (each not in top, f"{each} " in top, top.find(each)))


def read_rows(source: Source) -> tuple[str | None, Iterator[Row]]:
    """The separator, and the rows that are neither empty nor comments."""
    source.check_text()
    sample = list(islice((line for _, line in source.lines() if _is_content(line, None)), SAMPLE_ROWS))
    separator = _find_separator(
        sample or list(islice((line for _, line in source.lines() if _is_content(line, ",")), SAMPLE_ROWS))
    )
    is_bracketed = (
        bool(sample) and all(map(_BRACKETED.fullmatch, sample)) and not re.search(r"[)\]].*[(\[]", sample[0])
    )

    def rows() -> Iterator[Row]:
        lines = source.lines()
        for number, line in lines:
            if not (line[:1].isdigit() or _is_content(line, separator)):
                continue
            if is_bracketed and (match := _BRACKETED.fullmatch(line)):
                line = match[1].replace("'", '"')
            if separator is None:
                has_extras = '"' in line or "{" in line or "#" in line
                cells = (
                    [found[found.lastindex] for found in _SPACED_CELL.finditer(line) if found.lastindex]
                    if has_extras
                    else line.split()
                )
            else:
                cells = [
                    cell.strip()
                    for cell in (
                        _quoted_cells(source, number, line, lines, separator)
                        if '"' in line
                        else line.split(separator)
                    )
                ]
            yield number, cells

    return separator, rows()


def _quoted_cells(
    source: Source, number: int, line: str, rest: Iterator[tuple[int, str]], separator: str
) -> list[str]:
    def record() -> Iterator[str]:  # a quoted cell may go on over several lines
        yield line.rstrip(" ") + "\n"
        yield from (more + "\n" for _, more in rest)
        raise source.error("a quotation mark is never closed", number)

    try:
        return next(csv.reader(record(), delimiter=separator, skipinitialspace=True))
    except csv.Error:
        raise source.error("a quotation mark is never closed", number) from None
