"""The bytes of a graph file, within the size limit, and errors that say where they are wrong."""

import bz2
import gzip
import io
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from qiskit_qgnn.graphs.graph import check_size
from qiskit_qgnn.support.errors import InputError, TooLargeError
from qiskit_qgnn.support.stored import PathName

MAX_BYTES = 2**30
_CHUNK_BYTES = 2**22
_SEPARATORS = str.maketrans(',;|"\x1a', "     ")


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


@dataclass(frozen=True)
class Source:
    name: str
    suffix: str  # lower case, without that of the compression
    data: bytes

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}{f', line {line}' if line else ''}: {cause}")

    def check_size(self, num_vertices: int, num_edges: int, line: int | None = None) -> None:
        try:
            check_size(num_vertices, num_edges)
        except TooLargeError as error:
            raise TooLargeError(*self.error(str(error), line).args) from None

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, without its line end."""
        text = io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8-sig", errors="surrogateescape")
        for number, line in enumerate(text, 1):
            yield number, line.rstrip("\n")

    @staticmethod
    def split(line: str) -> list[str]:
        """The fields of a line of numbers, which a spreadsheet may have saved with its own separator."""
        return line.translate(_SEPARATORS).split()

    def fields(self) -> Iterator[tuple[int, list[str]]]:
        """Each line that is not empty, split."""
        return ((number, fields) for number, line in self.lines() if (fields := self.split(line)))

    def edge(self, fields: list[str], num_vertices: int, line: int) -> tuple[int, int]:
        """The positions of the vertices that the first two fields number from 1."""
        if len(fields) < 2 or not (is_count(fields[0]) and is_count(fields[1])):
            raise self.error(f"expected two vertex numbers, found {quoted(' '.join(fields))}", line)
        first, second = int(fields[0]), int(fields[1])
        for vertex in first, second:
            if not 1 <= vertex <= num_vertices:
                raise self.error(f"vertex {vertex} is outside the header's 1 to {num_vertices}", line)
        return first - 1, second - 1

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
                "not UTF-8 text; save the file as UTF-8", self.data.count(b"\n", 0, position) + 1
            )


def _chunks(stream: IO[bytes], name: str) -> Iterator[bytes]:
    size = 0
    while chunk := stream.read(_CHUNK_BYTES):
        if (size := size + len(chunk)) > MAX_BYTES:
            raise TooLargeError(f"{name}: past the limit of {MAX_BYTES >> 20:,} MiB; use a part of the graph")
        yield chunk


def read_source(path: PathName) -> Source:
    """Read a plain or compressed file, or standard input for "-"."""
    name = "standard input" if path == "-" else str(path)
    try:
        if path == "-":
            data = b"".join(_chunks(sys.stdin.buffer, name))
        elif Path(path).stat().st_size > MAX_BYTES:
            raise TooLargeError(f"{name}: past the limit of {MAX_BYTES >> 20:,} MiB; use a part of the graph")
        else:
            with Path(path).open("rb") as file:
                data = b"".join(_chunks(file, name))
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from None
    for magic, decompress in _DECOMPRESSORS.items():
        if data.startswith(magic):
            try:
                # Measured first and kept second, so that an oversized file is refused in constant memory.
                size = sum(map(len, _chunks(decompress(io.BytesIO(data)), name)))
                data = decompress(io.BytesIO(data)).read(size)
            except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
                raise InputError(f"{name}: cannot decompress it: {error}") from None
            break
    plain = Path(name.lower())
    return Source(
        name, (plain.with_suffix("") if plain.suffix in _COMPRESSED_SUFFIXES else plain).suffix, data
    )
