"""QAOA for the heaviest clique, written as any user's ansatz would be."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from qiskit_qgnn.circuits.ansatz import Ansatz
from qiskit_qgnn.circuits.custom import custom_ansatz
from qiskit_qgnn.support.errors import check_count

if TYPE_CHECKING:
    import networkx as nx
    from qiskit import QuantumCircuit

_PENALTY = 2.0  # for a chosen conflict; above the largest weight, so the least cost is a clique's


def _build(graph: nx.Graph, angles: list[Any]) -> QuantumCircuit:
    import networkx as nx
    from qiskit import QuantumCircuit

    conflicts, circuit = nx.complement(graph), QuantumCircuit(len(graph))
    circuit.h(graph.nodes)
    for gamma, beta in zip(angles[::2], angles[1::2], strict=True):
        coupling = _PENALTY / 2 * gamma
        for first, second in sorted(conflicts.edges):
            circuit.rzz(coupling, first, second)
        for vertex, weight in graph.nodes(data="weight"):
            circuit.rz((weight - _PENALTY / 2 * conflicts.degree[vertex]) * gamma, vertex)
        circuit.rx(-2 * beta, graph.nodes)
    return circuit


@cache
def qaoa(layers: int = 5) -> Ansatz:
    """QAOA on the cost 2 * (chosen conflicts) - (chosen weight). Each layer has a cost angle and a mixing angle."""
    check_count("layers", layers, 1, 1000)
    along = (np.arange(layers) + 0.5) / layers
    return custom_ansatz(
        _build, 2 * layers, name=f"qaoa-{layers}", start=np.ravel([0.6 * along, 0.6 * (1 - along)], "F")
    )
