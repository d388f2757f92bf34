"""Graph types, conversions, file readers, random families and exact labels."""

from qiskit_qgnn.graphs.convert import GraphLike, as_graph, as_graphs
from qiskit_qgnn.graphs.files import read_graphs
from qiskit_qgnn.graphs.graph import BitGraph, Graph

__all__ = ["BitGraph", "Graph", "GraphLike", "as_graph", "as_graphs", "read_graphs"]
