"""TUDataset folders: NAME_A.txt lists the arcs, and NAME_graph_indicator.txt each vertex's graph."""

import math
import re
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qiskit_qgnn.graphs.files.labels import spelled_number
from qiskit_qgnn.graphs.files.options import ReadOptions
from qiskit_qgnn.graphs.files.source import Source, Totals, quoted, read_source
from qiskit_qgnn.graphs.graph import Graph, check_size
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.errors import InputError, check_count
from qiskit_qgnn.support.memory import check_memory
from qiskit_qgnn.support.stored import PathName

_INDICATOR = "_graph_indicator.txt"
_EMPTY_CELL = re.compile(rb"\d *([,;]) *\1+ *-?\d")


@dataclass(frozen=True, repr=False)
class LabelledGraphs:
    """Graphs for supervised learning.

    Attributes:
        graphs: All of them, in the files' order. Each carries its `features`, and `edge_features` that are made
            alike from the edges' labels and attributes.
        labels: [graph]: each one's class or real target, or None if the folder has neither. [graph, column] if
            each has several.
        vertex_labels: For each graph, [vertex] classes, or None. [vertex, column] if each vertex has several.
        features: For each graph, [vertex, feature]: each vertex label as one-hot columns, then its attributes.
        left_out: How many graphs `up_to` left out.
    """

    graphs: list[Graph]
    labels: NDArray[Any] | None
    vertex_labels: list[Ints] | None
    features: list[Floats]
    left_out: int = 0

    @property
    def edge_features(self) -> list[Any]:
        """For each graph, [edge, feature], in the order of its `edges`."""
        return [graph.edge_features for graph in self.graphs]

    def up_to(self, num_vertices: int) -> "LabelledGraphs":
        """A copy with only the graphs of at most `num_vertices` vertices, and their labels and features."""
        check_count("num_vertices", num_vertices, 1)
        kept = [at for at, graph in enumerate(self.graphs) if graph.num_vertices <= num_vertices]
        return LabelledGraphs(
            graphs=[self.graphs[at] for at in kept],
            labels=None if self.labels is None else self.labels[kept],
            vertex_labels=self.vertex_labels and [self.vertex_labels[at] for at in kept],
            features=[self.features[at] for at in kept],
            left_out=self.left_out + len(self.graphs) - len(kept),
        )

    def __repr__(self) -> str:
        return f"LabelledGraphs({len(self.graphs):,} graphs, {self.left_out:,} left out)"


def indicator_files(folder: Path) -> list[Path]:
    # macOS adds a hidden twin of each file, whose name starts with "._".
    visible = (path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted(path for path in visible if path.name.lower().endswith(_INDICATOR))


def _numbers(source: Source, rows: int | None, columns: int | None, *, whole: bool) -> NDArray[Any]:
    """Lines above the first row of numbers are titles."""
    if columns is None and (gap := _EMPTY_CELL.search(source.data)):
        line = source.data.count(b"\n", 0, gap.start()) + 1
        raise source.error("a cell is empty; give a number in each", line)
    found: list[list[float]] = []
    for number, fields in source.fields():
        values = list(map(spelled_number, fields))
        if not found and math.isnan(values[0]) and fields[0].lower() != "nan":
            continue
        columns = columns or len(values)
        are_valid = all(map(float.is_integer if whole else math.isfinite, values))
        if len(values) != columns or not are_valid:
            kind = "whole" if whole else "finite"
            raise source.error(f"expected {columns} {kind} numbers, found {quoted(' '.join(fields))}", number)
        found.append(values)
    if rows not in (None, len(found)):
        raise source.error(f"has {len(found):,} rows, and the graph indicator calls for {rows:,}")
    return np.array(found, np.int64 if whole else float).reshape(-1, columns or 1)


def _one_hot(classes: Ints) -> Floats:
    kinds = np.unique(classes)
    check_memory(8 * len(kinds) * len(classes), f"{len(kinds):,} kinds of label", "merge the rare ones")
    return (classes[:, None] == kinds).astype(float)


def _flat_if_single(columns: Any) -> Any:
    return columns[:, 0] if columns is not None and columns.shape[1] == 1 else columns


def read_tudataset(folder: PathName) -> LabelledGraphs:
    """All graphs of one TUDataset, such as MUTAG, with their labels and the features of their vertices and edges.

    Args:
        folder: It holds `NAME_A.txt` and `NAME_graph_indicator.txt`, and any files of labels and attributes.
    """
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

    owners = read("graph_indicator", rows=None, columns=1)[:, 0]
    arcs = read("A", rows=None, columns=2)
    if arcs is None or not len(owners) or owners[0] < 1 or (np.diff(owners) < 0).any():
        raise InputError(
            f"{folder}: needs {name}_A.txt, and an indicator that numbers the graphs from 1, in order"
        )
    arcs -= 1
    names_no_vertex = ((arcs < 0) | (arcs >= len(owners))).any()
    if names_no_vertex or (owners[arcs[:, 0]] != owners[arcs[:, 1]]).any():
        raise InputError(f"{folder}: {name}_A.txt has an edge that joins two graphs, or names no vertex")
    target_part = "graph_labels" if f"{name}_graph_labels.txt".lower() in files else "graph_attributes"
    labels = read(target_part, rows=None, columns=None, whole=target_part == "graph_labels")
    # A graph without vertices is a number that the indicator leaves out, so only its label shows one at the end.
    count = int(owners[-1]) if labels is None else len(labels)
    is_one_a_vertex = count == len(owners) != owners[-1]
    if count < owners[-1] or is_one_a_vertex:
        raise InputError(f"{folder}: {name}_{target_part}.txt has {count:,} rows, for {owners[-1]:,} graphs")
    check_size(len(owners), len(arcs) // 2, count)
    has_both_targets = target_part == "graph_labels" and f"{name}_graph_attributes.txt".lower() in files
    notes = [f"ignored {name}_graph_attributes.txt"] if has_both_targets else []

    def features_of(kind: str, rows: int) -> tuple[Any, Floats]:
        classes = read(f"{kind}_labels", rows=rows, columns=None)
        attributes = read(f"{kind}_attributes", rows=rows, columns=None, whole=False)
        columns: list[Floats] = [np.zeros((rows, 0))]
        if classes is not None:
            columns += map(_one_hot, classes.T)
        return classes, np.hstack(columns if attributes is None else [*columns, attributes])

    classes, features = features_of("node", len(owners))
    # Each edge is listed from both ends, which is no repeat.
    edges, edge_of_arc = np.unique(np.sort(arcs, axis=1), axis=0, return_inverse=True)
    of_arcs = features_of("edge", len(arcs))[1]
    of_edges = np.zeros((len(edges), of_arcs.shape[1]))
    np.add.at(of_edges, edge_of_arc, of_arcs / np.bincount(edge_of_arc)[edge_of_arc, None])
    starts = np.searchsorted(owners, np.arange(1, count + 2))
    edge_spans = pairwise(np.searchsorted(edges[:, 0], starts).tolist())
    graphs = []
    for number, ((start, end), span) in enumerate(zip(pairwise(starts.tolist()), edge_spans, strict=True), 1):
        own = edges[slice(*span)]
        graph = replace(
            Graph.from_edges(range(start + 1, end + 1), own - start),
            features=features[start:end],
            edge_features=of_edges[slice(*span)][own[:, 0] != own[:, 1]],
        )
        if number > owners[-1]:
            graph = replace(graph, notes=("has a label, and no vertex in the indicator",))
        graphs.append(replace(graph, name=f"{folder}, graph {number}", notes=(*graph.notes, *notes)))

    return LabelledGraphs(
        graphs=graphs,
        labels=_flat_if_single(labels),
        vertex_labels=None if classes is None else np.split(_flat_if_single(classes), starts[1:-1]),
        features=np.split(features, starts[1:-1]),
    )
