"""METIS: `VERTICES EDGES [FORMAT [WEIGHTS]]`, then one line of neighbours for each vertex."""

from array import array
from dataclasses import replace

import numpy as np

from qiskit_qgnn.graphs.files.source import Source, is_count, quoted
from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.graphs.weights import USUAL


def read_metis(source: Source) -> list[Graph]:
    lines = (line for line in source.fields() if line[1][0][0] not in "%#")
    number, header = next(lines, (1, []))
    while header and not is_count(header[0]):
        source.skip("the text above the header", header)
        number, header = next(lines, (number, []))
    if not 2 <= len(header) <= 4 or not all(map(is_count, header)) or set("".join(header[2:3])) - {"0", "1"}:
        raise source.error(f"expected 'VERTICES EDGES [FORMAT]', found {quoted(' '.join(header))}", number)
    n, declared, code = int(header[0]), int(header[1]), int(header[2]) if header[2:] else 0
    source.check_size(n, declared, number)
    has_sizes, has_weights, step = code // 100 % 10, code // 10 % 10, 1 + code % 10
    skipped = has_sizes + has_weights * (int(header[3]) if header[3:] else 1)

    targets, degrees, values = array("i"), array("i"), array("d")
    chosen, weights = _weight_column(source, skipped - has_sizes), []
    for number, fields in lines:
        listed = fields[skipped::step]
        if len(fields) < skipped or (len(fields) - skipped) % step or not all(map(is_count, listed)):
            raise source.error(
                f"expected a vertex's neighbours in format {code}, found {quoted(' '.join(fields))}", number
            )
        for neighbour in map(int, listed):
            if not 1 <= neighbour <= n:
                raise source.error(f"vertex {neighbour} is outside the header's 1 to {n}", number)
            targets.append(neighbour - 1)
        degrees.append(len(listed))
        if has_sizes:
            source.skip("the vertices' sizes", fields[:1])
        if chosen is not None:
            weights.append(fields[has_sizes + chosen])
        if step == 2:
            values.extend(source.value([field], number) for field in fields[skipped + 1 :: 2])
    if len(targets) < 2 * declared:
        raise source.cut_short(len(targets) // 2, declared, number)
    # An isolated vertex's line is empty, like any stray blank row. But it is the vertex that no line names.
    ends = np.asarray(targets, dtype=np.int64)
    owners = np.arange(n) if skipped else np.unique(ends)
    starts = np.repeat(owners, degrees) if len(owners) == len(degrees) else None
    if starts is None or not np.array_equal(np.sort(starts * n + ends), np.sort(ends * n + starts)):
        raise source.error(
            "the lines do not list each edge from both ends, one line for each vertex, as METIS does", number
        )
    is_first = starts <= ends
    pairs = np.column_stack([starts, ends])[is_first]
    graph = source.graph(range(1, n + 1), pairs, np.asarray(values)[is_first] if step == 2 else None)
    if (count := skipped - has_sizes) > 1 and source.options.weight == USUAL:
        fault = f"each vertex has {count} weights; choose with --weight 1 to {count}, or --weight none"
        return [replace(graph, weight_fault=f"{source.name}: {fault}")]
    return [source.weighted(graph, weights)]


def _weight_column(source: Source, count: int) -> int | None:
    """Which of a vertex's weights to read, from 0."""
    name = source.options.weight
    if name == USUAL:
        return 0 if count == 1 else None
    return int(name) - 1 if name and is_count(name) and 1 <= int(name) <= count else None
