"""From a user's graphs to the layer's inputs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from qiskit_qgnn.graphs import as_graphs
from qiskit_qgnn.graphs.own_numbers import check_known, own_numbers
from qiskit_qgnn.learning.layer import Inputs
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError


def _tables(owner: str, tables: list[Floats | None], counts: list[int], width: int | None) -> list[Floats]:
    """One width serves all. A graph without such vertices or edges cannot show its own."""
    widths = {at: 0 if own is None else own.shape[1] for at, own in enumerate(tables) if counts[at]}
    expected = next(iter(widths.values()), 0) if width is None else width
    for at, own_width in widths.items():
        if own_width != expected:
            raise InputError(
                f"graph {at} has {own_width} features on each {owner}, where {expected} were expected; "
                "give every graph the same"
            )
    return [
        np.zeros((count, expected)) if own is None or not count else own
        for own, count in zip(tables, counts, strict=True)
    ]


class _Scaling:
    """Centres each column, and scales it as one of 0 and 1 would be, so that an angle of 1 suits them all."""

    def __init__(self, table: Floats) -> None:
        table = table if len(table) else np.zeros((1, table.shape[1]))
        is_plain = np.isin(table, (0, 1)).all(axis=0) | (np.ptp(table, axis=0) == 0)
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
        self._has_weights = False, False
        inputs, weights = self._read(graphs)
        whole = Inputs.joined(inputs)
        self._widths = whole.features.shape[1], whole.pair_features.shape[1]
        if scales:
            self._has_weights = (
                len(np.unique(np.concatenate(weights))) > 1,
                len(np.unique(whole.pair_values)) > 1,
            )
            whole = self._with_weights(whole, np.concatenate(weights))
            self._scalings = [_Scaling(whole.features), _Scaling(whole.pair_features)]
        self.num_features = whole.features.shape[1]
        self.num_edge_features = whole.pair_features.shape[1]

    def _read(self, given: Sequence[Any]) -> tuple[list[Inputs], list[Floats]]:
        """Also the vertices' weights."""
        graphs = as_graphs(given)
        if not graphs:
            raise InputError("there is no graph; give at least one")
        numbers = list(map(own_numbers, given, graphs))
        sizes = [each.num_vertices for each in graphs]
        features = _tables("vertex", [own.get("own_features") for own in numbers], sizes, self._widths[0])
        counts = [each.num_edges for each in graphs]
        of_edges = _tables("edge", [own.get("pair_features") for own in numbers], counts, self._widths[1])
        pairs = [each.edges() for each in graphs]
        inputs = list(map(Inputs, features, pairs, of_edges, [own["pair_values"] for own in numbers]))
        return inputs, [
            np.ones(each.num_vertices) if each.weights is None else each.weights for each in graphs
        ]

    def _with_weights(self, inputs: Inputs, weights: Floats) -> Inputs:
        if self._has_weights[0]:
            inputs = inputs._replace(features=np.column_stack([inputs.features, weights]))
        if self._has_weights[1]:
            check_known(inputs.pair_values)
            inputs = inputs._replace(
                pair_features=np.column_stack([inputs.pair_features, inputs.pair_values])
            )
        return inputs

    def __call__(self, graphs: Sequence[Any]) -> list[Inputs]:
        inputs, weights = self._read(graphs)
        if not self._scalings:
            return inputs
        of_vertices, of_edges = self._scalings
        return [
            own._replace(features=of_vertices(own.features), pair_features=of_edges(own.pair_features))
            for own in map(self._with_weights, inputs, weights)
        ]
