"""The bytes of a graph file, within the size limit, and errors that say where they are wrong."""

import bz2
import codecs
import gzip
import io
import lzma
import math
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from qiskit_qgnn.graphs.files.binary import describe_binary
from qiskit_qgnn.graphs.files.labels import spelled_number, spelled_weight
from qiskit_qgnn.graphs.files.options import ReadOptions
from qiskit_qgnn.graphs.files.scanning import count_lines
from qiskit_qgnn.graphs.graph import Graph, check_size
from qiskit_qgnn.graphs.pair_values import NeedsThresholdError, matrix_graph, valued_graph
from qiskit_qgnn.graphs.weights import checked_weights
from qiskit_qgnn.support.errors import InputError, TooLargeError
from qiskit_qgnn.support.stored import PathName

MAX_BYTES = 2**30
MAX_LINES = 60_000_000  # room for each edge in both directions, and for each vertex
_CHUNK_BYTES = 2**22
_SEPARATORS = str.maketrans(',;|"\x1a', "     ")
_DIGIT = re.compile("[0-9]")
# A comma between digits is a decimal one where something else separates the numbers.
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_QUOTED_DECIMAL = re.compile(r'(?<=,)"([-+]?\d+),(\d+)"')
_OTHER_SEPARATOR = re.compile(r'\d"?[;|\t ]+"?[-+]?\d')


def _open_zip(file: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(file)
    names = [
        name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")
    ]
    if len(names) != 1:
        raise zipfile.BadZipFile(f"it holds {len(names)} files; unpack the graph first")
    return archive.open(names[0])


_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"PK\x03\x04": _open_zip,
}
_COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")


def quoted(text: str) -> str:
    """A short, printable excerpt of a user's text for an error message."""
    return repr(text if len(text) <= 40 else text[:40] + "...")


def is_count(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) <= 18


class Totals(NamedTuple):
    graphs: int = 0
    vertices: int = 0
    edges: int = 0

    def plus(self, graphs: Sequence[Graph]) -> "Totals":
        return Totals(
            self.graphs + len(graphs),
            self.vertices + sum(graph.num_vertices for graph in graphs),
            self.edges + sum(graph.num_edges for graph in graphs),
        )


@dataclass(frozen=True)
class Source:
    name: str
    suffix: str  # lower case, without that of the compression
    data: bytes
    options: ReadOptions
    earlier: Totals  # what the files before this one held
    ignored: dict[str, None] = field(
        default_factory=dict
    )  # the parts with numbers that no graph got, in order

    def skip(self, what: str, fields: Sequence[str]) -> None:
        """Leave out a part of a line. If it holds a number, the graph's notes will say so."""
        if what not in self.ignored and any(map(_DIGIT.search, fields)):
            self.ignored[what] = None

    def with_notes(self, graph: Graph) -> Graph:
        return replace(graph, notes=(*graph.notes, *(f"ignored {what}" for what in self.ignored)))

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}{f', line {line}' if line else ''}: {cause}")

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except NeedsThresholdError as error:
            raise self.error(error.with_remedy("--threshold {}")) from None
        except InputError as error:
            raise type(error)(*self.error(str(error)).args) from None

    def check_size(self, vertices: int, edges: int, line: int | None = None, *, graphs: int = 1) -> None:
        """Refuse a file that takes the whole input past the limits."""
        try:
            check_size(
                self.earlier.vertices + vertices, self.earlier.edges + edges, self.earlier.graphs + graphs
            )
        except TooLargeError as error:
            cause = f"with the files before it, {error}" if self.earlier.graphs else str(error)
            raise TooLargeError(*self.error(cause, line).args) from None

    def find_columns(self, rows: list[list[str]]) -> tuple[int | None, tuple[int, ...]]:
        with self._naming_the_file():
            return self.options.find_columns(rows)

    def graph(
        self,
        labels: Sequence[Hashable],
        edges: ArrayLike,
        values: ArrayLike | None = None,
        directed: bool = False,
        *,
        objective_loops: float = math.inf,
    ) -> Graph:
        """The graph of these pairs of positions. Each may have a value, with NaN for none."""
        self.check_size(len(labels), 0)
        has_values = values is not None and not np.isnan(values).all()
        has_values |= self.options.problem == "qubo" and not np.size(edges)
        with self._naming_the_file():
            return valued_graph(
                labels,
                edges,
                values if has_values else None,
                self.options.threshold,
                directed,
                objective_loops=objective_loops,
                problem=self.options.problem,
            )

    def weighted(self, graph: Graph, values: Sequence[Any]) -> Graph:
        """The graph with what its vertices hold under the chosen name: a number, a text or None."""
        if self.options.weight is None or all(value is None for value in values):
            return graph
        numbers = [spelled_weight(value) if isinstance(value, str) else value for value in values]
        try:
            return replace(graph, weights=checked_weights(graph.labels, numbers))
        except InputError as error:
            return replace(graph, weight_fault=f"{self.name}: {error} (--weight none)")

    def matrix_graph(self, labels: Sequence[Hashable], matrix: Any) -> Graph:
        with self._naming_the_file():
            return matrix_graph(labels, matrix, self.options.threshold, self.options.problem)

    def plain_text(self) -> bytes:
        """UTF-8 with no byte-order mark, in which every line ends in a line feed and the last is not empty."""
        self.check_text()
        data = self.data.removeprefix(codecs.BOM_UTF8)
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if data.endswith(b"\n") and not data.endswith(b"\n\n"):
            return data
        return data.rstrip(b"\n\x1a") + b"\n"

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, without its line end."""
        text = io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8-sig", errors="surrogateescape")
        for number, line in enumerate(text, 1):
            yield number, line.rstrip("\n")

    @staticmethod
    def split(line: str) -> list[str]:
        """The fields of a line of numbers, which a spreadsheet may have saved with its own separator."""
        if "," in line and _OTHER_SEPARATOR.search(line):
            line = _DECIMAL_COMMA.sub(".", line)
        elif '"' in line:
            line = _QUOTED_DECIMAL.sub(r"\1.\2", line)
        return line.translate(_SEPARATORS).split()

    def fields(self) -> Iterator[tuple[int, list[str]]]:
        """Each line that is not empty, split."""
        return ((number, fields) for number, line in self.lines() if (fields := self.split(line)))

    def edge(self, fields: list[str], num_vertices: int, line: int, *, first: int = 1) -> tuple[int, int]:
        """The positions of the vertices that the first two fields number from 1."""
        if len(fields) < 2 or not (is_count(fields[0]) and is_count(fields[1])):
            raise self.error(f"expected two vertex numbers, found {quoted(' '.join(fields))}", line)
        left, right = int(fields[0]), int(fields[1])
        for vertex in left, right:
            if not first <= vertex <= num_vertices:
                raise self.error(f"vertex {vertex} is outside the header's 1 to {num_vertices}", line)
        return left - first, right - first

    def value(self, fields: list[str], line: int) -> float:
        """The number in the fields after an edge's ends, or NaN if there is none."""
        if not fields:
            return math.nan
        if len(fields) > 1:
            self.skip("the numbers after an edge's value", fields[1:])
        value = spelled_number(fields[0])
        if math.isnan(value) and fields[0].lower() not in ("na", "nan"):
            raise self.error(f"expected a number as the edge's value, found {quoted(fields[0])}", line)
        return value

    def cut_short(self, listed: int, declared: int, line: int) -> InputError:
        # A few published headers count both directions of each edge, which looks just like a cut.
        remedy = "; if the header counts both directions, halve it" if declared == 2 * listed else ""
        return self.error(
            f"the file is cut short: {listed:,} of the header's {declared:,} edges{remedy}", line
        )

    def check_text(self) -> None:
        """Refuse bytes that are not UTF-8. Formats without labels skip this: old comments may hold anything."""
        position = self.data.find(b"\0")
        if position < 0 and not self.data.isascii():
            try:
                self.data.decode()
            except UnicodeDecodeError as error:
                position = error.start
        if position >= 0:
            raise self.error(
                "not UTF-8 text, so it is binary or in another encoding; save the graph as UTF-8 text",
                self.data.count(b"\n", 0, position) + 1,
            )


def _chunks(stream: IO[bytes], name: str) -> Iterator[bytes]:
    size = 0
    while chunk := stream.read(_CHUNK_BYTES):
        if (size := size + len(chunk)) > MAX_BYTES:
            raise TooLargeError(f"{name}: past the limit of {MAX_BYTES >> 20:,} MiB; use a part of the graph")
        yield chunk


def read_source(path: PathName, options: ReadOptions, earlier: Totals) -> Source:
    """Read a plain or compressed file, or standard input for "-"."""
    name = "standard input" if path == "-" else str(path)
    try:
        if path == "-":
            data = b"".join(_chunks(sys.stdin.buffer, name))
        elif Path(path).stat().st_size > MAX_BYTES:
            raise TooLargeError(f"{name}: past the limit of {MAX_BYTES >> 20:,} MiB; use a part of the graph")
        else:
            with Path(path).open("rb") as file:
                # One read of a regular file spares a copy. A pipe has no size, and comes in chunks.
                data = b"".join([file.read(Path(path).stat().st_size), *_chunks(file, name)])
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from None
    for magic, decompress in _DECOMPRESSORS.items():
        if data.startswith(magic):
            try:
                if describe_binary(data):
                    break
                # Measured first and kept second, so that an oversized file is refused in constant memory.
                size = sum(map(len, _chunks(decompress(io.BytesIO(data)), name)))
                data = decompress(io.BytesIO(data)).read(size)
            except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
                raise InputError(f"{name}: cannot decompress it: {error}") from None
            break
    if kind := describe_binary(data):
        raise InputError(f"{name}: this is {kind}")
    if len(data) > MAX_LINES and (lines := count_lines(data)) > MAX_LINES:
        raise TooLargeError(
            f"{name}: {lines:,} lines are past the limit of {MAX_LINES:,}; use a part of the graph"
        )
    plain = Path(name.lower())
    suffix = (plain.with_suffix("") if plain.suffix in _COMPRESSED_SUFFIXES else plain).suffix
    return Source(name, suffix, data, options, earlier)
