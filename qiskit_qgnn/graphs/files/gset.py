"""Gset: a line `VERTICES EDGES`, then `U V [WEIGHT]` for each edge."""

import re
from array import array

import numpy as np

from qiskit_qgnn.graphs.edge_weights import is_listed_both_ways
from qiskit_qgnn.graphs.files.source import Source, is_count, quoted
from qiskit_qgnn.graphs.graph import Graph

# Without weights the counts look like an edge, so that form needs its format named.
START = re.compile(r"\s*\d+[ \t]+\d+([ \t]+[A-Z])?[ \t]*\n(\s*\d+[ \t]+\d+[ \t]+\S+[ \t]*(\n|$)){2}")


def read_gset(source: Source) -> list[Graph]:
    lines = (line for line in source.fields() if line[1][0][0] not in "#%")
    number, counts = next(lines, (1, []))
    if len(counts) == 3 and counts[2].isalpha():  # some copies name the kind of matrix there
        del counts[2]
    counts = counts[1:] if len(counts) == 3 and counts[0] == counts[1] else counts  # rows, columns, entries
    if len(counts) != 2 or not all(map(is_count, counts)):
        raise source.error(f"expected 'VERTICES EDGES', found {quoted(' '.join(counts))}", number)
    n, declared = map(int, counts)
    source.check_size(n, declared, number)
    ends, values = array("i"), array("d")
    for number, fields in lines:
        if len(values) == 2 * declared:
            break
        source.edge(fields, n, number, first=0)
        ends.extend(map(int, fields[:2]))
        values.append(source.value(fields[2:], number))
    if len(values) < declared:
        raise source.cut_short(len(values), declared, number)
    if len(values) not in (declared, 2 * declared) or next(lines, None):
        raise source.error(
            f"more edges than the first line's {declared:,}; if that is an edge, give it a weight"
        )
    first = min(min(ends, default=1), 1)
    if not first and max(ends) == n:
        raise source.error(f"the vertices run from 0 to {n}, which is more than the first line's {n}")
    pairs, numbers = np.reshape(ends, (-1, 2)).astype(np.int64) - first, np.array(values)
    if source.options.problem == "qubo" and not is_listed_both_ways(pairs, numbers):
        numbers[pairs[:, 0] != pairs[:, 1]] *= 2  # one triangle stands for a symmetric matrix
    return [source.graph(range(first, first + n), pairs, numbers, objective_loops=1)]
