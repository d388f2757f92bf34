"""A user's ansatz, with gates that SymKA lacks."""

import networkx as nx
from qiskit import QuantumCircuit

from qiskit_qgnn.circuits import custom_ansatz


def build(graph, angles):
    circuit = QuantumCircuit(len(graph))
    for vertex, weight in graph.nodes(data="weight"):
        circuit.ry(angles[0] * weight + 0.5, vertex)
    for first, second in nx.non_edges(graph):
        circuit.cp(angles[1], first, second)
    for first, second in nx.non_edges(graph):
        circuit.ryy(angles[2] - angles[1] / 2, first, second)
    circuit.sx(graph.nodes)
    circuit.rx(angles[3], graph.nodes)
    return circuit


MINE = custom_ansatz(build, 4, name="mine")
