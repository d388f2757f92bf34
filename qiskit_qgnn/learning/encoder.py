"""From a user's graphs to the layer's inputs."""

from collections.abc import Sequence
from itertools import starmap
from typing import Any

import numpy as np

from qiskit_qgnn.graphs import as_graph
from qiskit_qgnn.graphs.own_numbers import check_known, own_numbers
from qiskit_qgnn.learning.layer import Inputs, of_arcs
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError


def _of_data(data: Any) -> Inputs:
    """Of PyTorch Geometric's `Data`."""
    arcs = data.edge_index.cpu().numpy()
    tables = []
    for given, count in ((data.x, data.num_nodes), (data.edge_attr, arcs.shape[1])):
        table = np.zeros((count, 0)) if given is None else given.detach().cpu().double().numpy()
        tables.append(table[:, None] if table.ndim == 1 else table)
    return of_arcs(tables[0], arcs, tables[1])[0]


def _of_graph(at: int, given: Any) -> tuple[Inputs, Floats]:
    """Also the vertices' weights."""
    try:
        if hasattr(given, "edge_index"):
            return _of_data(given), np.ones(given.num_nodes)
        graph = as_graph(given)
        numbers = own_numbers(given, graph)
    except InputError as error:
        raise type(error)(f"graph {at}: {error}") from None
    features, of_edges = (
        np.zeros((count, 0)) if numbers.get(name) is None else numbers[name]
        for name, count in (("own_features", graph.num_vertices), ("pair_features", graph.num_edges))
    )
    weights = np.ones(graph.num_vertices) if graph.weights is None else graph.weights
    return Inputs(features, graph.edges(), of_edges, numbers["pair_values"]), weights


def _of_one_width(owner: str, tables: Sequence[Floats], width: int | None) -> list[Floats]:
    """A graph without such vertices or edges cannot show its width, and gets that of the rest."""
    expected = next((own.shape[1] for own in tables if len(own)), 0) if width is None else width
    for at, own in enumerate(tables):
        if len(own) and own.shape[1] != expected:
            raise InputError(
                f"graph {at} has {own.shape[1]} features on each {owner}, where {expected} were expected; "
                "give every graph the same"
            )
    return [own.reshape(len(own), expected) for own in tables]


class _Scaling:
    """Centres each column, and scales it as one of 0 and 1 would be, so that an angle of 1 suits them all."""

    def __init__(self, table: Floats) -> None:
        table = table if len(table) else np.zeros((1, table.shape[1]))
        is_plain = np.isin(table, (0, 1)).all(axis=0) | (
            np.ptp(table, axis=0) <= 1e-6 * abs(table).max(axis=0)
        )
        self._means = table.mean(axis=0)
        self._scales = np.where(is_plain, 1, 2 * table.std(axis=0))

    def __call__(self, table: Floats) -> Floats:
        return (table - self._means) / self._scales


class Encoder:
    """Made from the training graphs. Your own ansatz gets their numbers as they are.

    For `ConvAnsatz` they are scaled, and weights that differ are one more feature, of a vertex or of an edge.
    """

    def __init__(self, graphs: Sequence[Any], *, scales: bool) -> None:
        self._widths: tuple[int | None, int | None] = None, None
        self._scalings: list[_Scaling] = []
        inputs, weights = self._read(graphs)
        whole = Inputs.joined(inputs)
        self._widths = whole.features.shape[1], whole.pair_features.shape[1]
        if scales:
            all_weights = np.concatenate(weights)
            self._known_weights = np.unique(all_weights)[:2], np.unique(whole.pair_values)[:2]
            whole = self._with_weights(whole, all_weights)
            self._scalings = [_Scaling(whole.features), _Scaling(whole.pair_features)]
        self.num_features = whole.features.shape[1]
        self.num_edge_features = whole.pair_features.shape[1]

    def _read(self, graphs: Sequence[Any]) -> tuple[list[Inputs], Sequence[Floats]]:
        """Also the vertices' weights."""
        if not graphs:
            raise InputError("there is no graph; give at least one")
        inputs, weights = zip(*starmap(_of_graph, enumerate(graphs)), strict=True)
        features, pairs, of_edges, values = zip(*inputs, strict=True)
        vertex_tables = _of_one_width("vertex", features, self._widths[0])
        edge_tables = _of_one_width("edge", of_edges, self._widths[1])
        return list(map(Inputs, vertex_tables, pairs, edge_tables, values)), weights

    def _with_weights(self, inputs: Inputs, weights: Floats) -> Inputs:
        check_known(inputs.pair_values)
        tables = [inputs.features, inputs.pair_features]
        for at, (own, known) in enumerate(
            zip((weights, inputs.pair_values), self._known_weights, strict=True)
        ):
            if len(known) > 1:
                tables[at] = np.column_stack([tables[at], own])
            elif len(known) and (own != known[0]).any():
                raise InputError(
                    "these weights differ from those of the training, which were all equal; leave them out"
                )
        return inputs._replace(features=tables[0], pair_features=tables[1])

    def __call__(self, graphs: Sequence[Any]) -> list[Inputs]:
        inputs, weights = self._read(graphs)
        if not self._scalings:
            return inputs
        of_vertices, of_edges = self._scalings
        return [
            own._replace(features=of_vertices(own.features), pair_features=of_edges(own.pair_features))
            for own in map(self._with_weights, inputs, weights)
        ]
