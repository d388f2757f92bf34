"""TUDataset folders: NAME_A.txt lists the arcs, and NAME_graph_indicator.txt each vertex's graph."""

from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qiskit_qgnn.graphs.files.labels import spelled_number
from qiskit_qgnn.graphs.files.options import ReadOptions
from qiskit_qgnn.graphs.files.source import Source, Totals, quoted, read_source
from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.errors import InputError, check_count
from qiskit_qgnn.support.memory import check_memory
from qiskit_qgnn.support.stored import PathName

_INDICATOR = "_graph_indicator.txt"


@dataclass(frozen=True, repr=False)
class LabelledGraphs:
    """Graphs for supervised learning.

    Attributes:
        graphs: All of them, in the files' order.
        labels: Each graph's class or real target, or None if the folder has neither.
        vertex_labels: For each graph, its vertices' classes, or None.
        features: For each graph, [vertex, feature]: its vertex label as one-hot columns, then its attributes.
        left_out: How many graphs `up_to` left out.
    """

    graphs: list[Graph]
    labels: NDArray[Any] | None
    vertex_labels: list[Ints] | None
    features: list[Floats]
    left_out: int = 0

    def up_to(self, num_vertices: int) -> "LabelledGraphs":
        """Only the graphs of at most this size."""
        check_count("num_vertices", num_vertices, 1)
        kept = [at for at, graph in enumerate(self.graphs) if graph.num_vertices <= num_vertices]
        return LabelledGraphs(
            [self.graphs[at] for at in kept],
            None if self.labels is None else self.labels[kept],
            self.vertex_labels and [self.vertex_labels[at] for at in kept],
            [self.features[at] for at in kept],
            self.left_out + len(self.graphs) - len(kept),
        )

    def __repr__(self) -> str:
        return f"LabelledGraphs({len(self.graphs):,} graphs, {self.left_out:,} left out)"


def indicator_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.name.lower().endswith(_INDICATOR))


def _numbers(source: Source, rows: int | None, columns: int | None, *, whole: bool) -> NDArray[Any]:
    """Lines above the first row of numbers are titles."""
    found: list[list[float]] = []
    for number, fields in source.fields():
        values = list(map(spelled_number, fields))
        if not found and any(value != value for value in values):
            continue
        columns = columns or len(values)
        if len(values) != columns or not all(
            value.is_integer() if whole else abs(value) < np.inf for value in values
        ):
            kind = "whole" if whole else "finite"
            raise source.error(f"expected {columns} {kind} numbers, found {quoted(' '.join(fields))}", number)
        found.append(values)
    if rows not in (None, len(found)):
        raise source.error(f"has {len(found):,} rows, and the graph indicator calls for {rows:,}")
    return np.array(found, np.int64 if whole else float).reshape(-1, columns or 1)


def read_tudataset(folder: PathName) -> LabelledGraphs:
    """Read one data set's folder, such as MUTAG, with its graph labels and vertex labels. No graph is left out."""
    indicators = indicator_files(Path(folder)) if Path(folder).is_dir() else []
    if len(indicators) != 1:
        raise InputError(
            f"{folder}: expected a folder with one file NAME{_INDICATOR}, and found {len(indicators)}"
        )
    name = indicators[0].name[: -len(_INDICATOR)]
    files = {path.name.lower(): path for path in Path(folder).iterdir()}

    def read(part: str, rows: int | None, columns: int | None, *, whole: bool = True) -> Any:
        path = files.get(f"{name}_{part}.txt".lower())
        return path and _numbers(read_source(path, ReadOptions(), Totals()), rows, columns, whole=whole)

    owners, arcs = read("graph_indicator", None, 1)[:, 0], read("A", None, 2)
    if arcs is None or not len(owners) or owners[0] != 1 or not np.isin(np.diff(owners), (0, 1)).all():
        raise InputError(
            f"{folder}: needs {name}_A.txt, and an indicator that numbers the graphs from 1, in order"
        )
    arcs -= 1
    if len(arcs) and (
        arcs.min() < 0 or arcs.max() >= len(owners) or (owners[arcs[:, 0]] != owners[arcs[:, 1]]).any()
    ):
        raise InputError(f"{folder}: {name}_A.txt has an edge that joins two graphs, or names no vertex")
    # Each edge is listed from both ends, which is no repeat.
    edges, count = np.unique(np.sort(arcs, axis=1), axis=0), int(owners[-1])
    starts = np.searchsorted(owners, np.arange(1, count + 2))
    parts = zip(
        pairwise(starts.tolist()), np.split(edges, np.searchsorted(edges[:, 0], starts[1:-1])), strict=True
    )
    graphs = [
        replace(Graph.from_edges(range(start + 1, end + 1), own - start), name=f"{folder}, graph {number}")
        for number, ((start, end), own) in enumerate(parts, 1)
    ]

    labels = read("graph_labels", count, 1)
    labels = read("graph_attributes", count, None, whole=False) if labels is None else labels
    classes, columns = read("node_labels", len(owners), 1), [np.zeros((len(owners), 0))]
    if classes is not None:
        kinds = np.unique(classes)
        check_memory(
            8 * len(kinds) * len(owners), f"{len(kinds):,} kinds of vertex label", "merge the rare ones"
        )
        columns.append(classes == kinds)
    if (attributes := read("node_attributes", len(owners), None, whole=False)) is not None:
        columns.append(attributes)
    return LabelledGraphs(
        graphs,
        labels[:, 0] if labels is not None and labels.shape[1] == 1 else labels,
        None if classes is None else np.split(classes[:, 0], starts[1:-1]),
        np.split(np.hstack(columns), starts[1:-1]),
    )
