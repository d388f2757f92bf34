"""The numbers on a graph that a search has no use for, and a user's own ansatz may: edge weights, and features."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qiskit_qgnn.graphs.attributes import Attributes, value_named
from qiskit_qgnn.graphs.convert import is_from
from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError


def _edge_records(given: Any, graph: Graph) -> list[list[Attributes]]:
    """For each of the graph's edges, the attributes of every arc or repeat that it stands for."""
    position = {label: at for at, label in enumerate(graph.labels)}
    found: dict[frozenset[int], list[Attributes]] = {frozenset(pair): [] for pair in graph.edges().tolist()}
    listed: Any = []
    if is_from("networkx", given, "Graph"):
        listed = given.edges(data=True)
    elif is_from("rustworkx", given, "PyGraph", "PyDiGraph"):
        listed = given.weighted_edge_list()
    elif not isinstance(given, Graph) and not is_from("pandas", given, "DataFrame"):
        from scipy.sparse import coo_array, find

        listed = zip(*find(coo_array(given, dtype=float)), strict=True)
    for first, second, payload in listed:
        record = payload if isinstance(payload, Mapping) else {"weight": payload}
        found.get(frozenset((position[first], position[second])), []).append(record)
    return list(found.values())


def edge_weights(given: Any, graph: Graph) -> Floats:
    """[edge]: 1 where none was given. NaN where it is no number, repeats differ, or a reader has dropped it."""
    if graph.edge_weights is not None:
        return graph.edge_weights
    if "ignored edge weights" not in graph.notes:
        return np.ones(graph.num_edges)
    weights = []
    for records in _edge_records(given, graph):
        found = [value_named(record, "weight") for record in records]
        numbers = {1 if each is None else each if isinstance(each, Real) else math.nan for each in found}
        weights.append(numbers.pop() if len(numbers) == 1 else math.nan)
    return np.array(weights, float)


def _features(owner: str, records: Sequence[Attributes]) -> Floats | None:
    found = [value_named(record, "features") for record in records]
    if all(each is None for each in found):
        return None
    try:
        table = np.array(found, float).reshape(len(found), -1)
    except (TypeError, ValueError):
        table = np.array([math.nan])
    if not np.isfinite(table).all():
        raise InputError(
            f"the attribute features is missing, NaN, no number or of another length on some {owner}; "
            f"give every {owner} as many finite numbers"
        )
    return table


def _edge_features(records: list[list[Attributes]]) -> Floats | None:
    """An edge that stands for several arcs or repeats has their mean."""
    table = _features("edge", [record for own in records for record in own])
    if table is None:
        return None
    counts = np.array(list(map(len, records)))
    return np.add.reduceat(table, counts.cumsum() - counts) / counts[:, None]


def own_numbers(given: Any, graph: Graph) -> dict[str, Any]:
    """What `Window.of_pairs` takes of them. `graph` is `given` as a `Graph`."""
    numbers: dict[str, Any] = {"pair_values": edge_weights(given, graph)}
    if isinstance(given, Graph):
        numbers |= {"own_features": given.features, "pair_features": given.edge_features}
    elif is_from("networkx", given, "Graph"):
        numbers["own_features"] = _features("vertex", list(given.nodes.values()))
        numbers["pair_features"] = _edge_features(_edge_records(given, graph))
    return numbers


def check_known(numbers: ArrayLike) -> None:
    """Refuse the numbers of a circuit that has read an unknown weight."""
    if not np.isfinite(numbers).all():
        raise InputError(
            "a gate reads an edge weight that is not known; give a networkx graph or a matrix in which each edge, "
            "with any repeats of it, has one finite number"
        )
