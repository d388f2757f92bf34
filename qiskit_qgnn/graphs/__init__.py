"""Graph types, conversions, file readers, random families and exact labels."""

from qiskit_qgnn.graphs.convert import GraphLike, as_graph, as_graphs
from qiskit_qgnn.graphs.files import read_graphs
from qiskit_qgnn.graphs.files.tudataset import LabelledGraphs, read_tudataset
from qiskit_qgnn.graphs.graph import BitGraph, Graph
from qiskit_qgnn.graphs.window import Window

__all__ = [
    "BitGraph",
    "Graph",
    "GraphLike",
    "LabelledGraphs",
    "Window",
    "as_graph",
    "as_graphs",
    "read_graphs",
    "read_tudataset",
]
