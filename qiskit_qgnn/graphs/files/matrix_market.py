"""Matrix Market. SciPy's reader refuses the bent headers of many public files, so the entries are read here."""

import math
import re
from array import array
from collections.abc import Iterator
from itertools import chain

import numpy as np

from qiskit_qgnn.graphs.files.source import Source, is_count, quoted
from qiskit_qgnn.graphs.graph import Graph

Lines = Iterator[tuple[int, list[str]]]

_BANNER = re.compile(r"matrixmarket matrix (coordinate|array) (\w+) ([a-z-]+)")


def _read_header(source: Source, lines: Lines) -> tuple[tuple[str, ...], list[int], Lines]:
    """The banner's three words, the sizes, and the lines of entries."""
    kind, commented = ("coordinate", "", "general"), None
    for number, fields in lines:
        text = " ".join(fields).lower()
        if banner := _BANNER.search(text):
            kind = banner.groups()  # type: ignore[assignment]
        elif not is_count(fields[0]):
            if text[0] not in "%#":
                source.skip("the text above the header", fields)
            # Some collections comment the sizes out, so that the file is an edge list too.
            counts = text.lstrip("%#").split()
            commented = counts if len(counts) == 3 and all(map(is_count, counts)) else commented
        else:
            is_sizes = len(fields) == (3 if kind[0] == "coordinate" else 2) and all(map(is_count, fields))
            if commented and (not is_sizes or (fields[0] != fields[1] and kind[1] != "pattern")):
                fields, lines = commented, chain([(number, fields)], lines)
            elif not is_sizes:
                raise source.error(
                    f"expected the counts of rows, columns and entries, found {quoted(text)}", number
                )
            sizes = [int(field) for field in fields]
            if sizes[0] != sizes[1]:
                raise source.error(
                    f"the matrix is {sizes[0]} by {sizes[1]}; an adjacency matrix is square", number
                )
            source.check_size(sizes[0], sizes[2] // 2 if len(sizes) == 3 else 0, number)
            return kind, sizes, (line for line in lines if line[1][0][0] not in "%#")
    raise source.error("no line with the counts of rows, columns and entries")


def _array_places(n: int, symmetry: str) -> Iterator[tuple[int, int]]:
    skip = {"general": None, "skew-symmetric": 1}.get(symmetry, 0)
    return ((row, column) for column in range(n) for row in range(0 if skip is None else column + skip, n))


def read_matrix_market(source: Source) -> list[Graph]:
    from scipy.sparse import coo_array

    (layout, field, symmetry), (n, _, *counted), lines = _read_header(source, source.fields())
    places = _array_places(n, symmetry) if layout == "array" else None
    whole = {"general": n * n, "skew-symmetric": n * (n - 1) // 2}.get(symmetry, n * (n + 1) // 2)
    declared = counted[0] if counted and places is None else whole
    ends, weights, listed, number = array("i"), array("d"), 0, 0
    for listed, (number, fields) in enumerate(lines, 1):
        if listed > declared:
            raise source.error(f"more entries than the header's {declared:,}", number)
        place, values = (next(places), fields) if places else (source.edge(fields, n, number), fields[2:])
        try:
            if not values and field not in ("pattern", ""):
                raise ValueError
            numbers = [float(value) for value in values] or [1.0]
            weight = math.hypot(*numbers) if field == "complex" else numbers[0]
            if math.isnan(weight) and source.options.threshold is None:
                raise ValueError
        except ValueError:
            raise source.error(
                f"expected a number as the entry's value, found {quoted(' '.join(fields))}", number
            ) from None
        if len(values) > 1 and field != "complex":
            source.skip("the numbers after an entry's value", values[1:])
        if weight != 0:
            ends.extend(place)
            weights.append(weight)
    if listed < declared:
        raise source.cut_short(listed, declared, number)
    edges, values_read = np.asarray(ends).reshape(-1, 2), np.asarray(weights)
    if field == "pattern" and source.options.threshold is not None:
        raise source.error("a threshold needs a value on each pair, and a pattern has none; leave it out")
    if symmetry != "general":
        is_mirrored = edges[:, 0] != edges[:, 1]
        edges = np.concatenate([edges, edges[is_mirrored, ::-1]])
        values_read = np.concatenate([values_read, values_read[is_mirrored]])
    matrix = coo_array((values_read, tuple(edges.T)), shape=(n, n))
    if symmetry == "general" and field not in ("pattern", ""):  # elsewhere a repeat is the same edge again
        matrix.sum_duplicates()
    return [source.matrix_graph(range(1, n + 1), matrix)]
