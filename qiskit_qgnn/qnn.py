"""SymKA as a network of qiskit-machine-learning, with the graph as its input."""

import weakref
from contextlib import ExitStack
from typing import Any, Literal

import numpy as np
from qiskit_machine_learning.neural_networks import NeuralNetwork

from qiskit_qgnn.backends import Backend, BackendOptions, open_primitive
from qiskit_qgnn.circuits import Ansatz, graph_pub
from qiskit_qgnn.circuits.shifts import shifted_pub
from qiskit_qgnn.execution import PrimitiveExecutor
from qiskit_qgnn.execution.exact import simulate
from qiskit_qgnn.graphs import BitGraph, Graph, GraphLike, as_graph
from qiskit_qgnn.simulator import Batch
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError, as_options, check_choice, check_count
from qiskit_qgnn.support.seeds import Seed, resolve_seed
from qiskit_qgnn.support.stored import validate


def encode(graph: GraphLike) -> Floats:
    """A graph as `GraphQNN`'s input: 0 or 1 for each pair, in `numpy.triu_indices(n, 1)` order."""
    converted = as_graph(graph)
    matrix = np.zeros((converted.num_vertices,) * 2)
    matrix[tuple(converted.edges().T)] = 1
    return matrix[np.triu_indices(len(matrix), 1)]


class GraphQNN(NeuralNetwork):
    """One weight vector, SymKA's 3 + 7 * layers angles, serves every graph on `num_vertices` vertices.

    The input is `encode(graph)`, and the output is each vertex's probability of reading 1. Edges are 0 or 1,
    so there is no gradient in the input.

    Args:
        num_vertices: The size of every input graph.
        layers: SymKA's depth.
        sampler: None for the exact simulator and adjoint gradients. Otherwise any backend that `solve` takes,
            with parameter-shift gradients. Circuits are laid out for its device, and read back by vertex.
        readout: "count" gives one output, the sum of the probabilities (the Kw observable). Use it with
            `NeuralNetworkRegressor`, which would treat several outputs as the chances of classes.
        seed: For the shots.
        options: Those of `BackendOptions`. On hardware, one journal and budget cover the network's whole life.
    """

    def __init__(
        self,
        num_vertices: int,
        layers: int = 5,
        sampler: Any = None,
        *,
        readout: Literal["vertices", "count"] = "vertices",
        seed: Seed = None,
        **options: Any,
    ) -> None:
        check_count("num_vertices", num_vertices, 2, 63)
        check_choice("readout", readout, ["vertices", "count"])
        self.num_vertices, self.ansatz = num_vertices, validate(Ansatz, {"layers": layers}, "GraphQNN")
        self._mix = np.eye(num_vertices) if readout == "vertices" else np.ones((1, num_vertices))
        super().__init__(
            num_vertices * (num_vertices - 1) // 2, self.ansatz.num_angles, False, len(self._mix)
        )
        if sampler is not None and options.setdefault("backend", sampler) is not sampler:
            raise InputError("sampler and backend both say where the circuits run; give one of them")
        backend = Backend(as_options(BackendOptions, options))
        if backend.is_exact and backend.shots:
            raise InputError('the exact network takes no shots; pass sampler="aer"')
        self._executor = None if backend.is_exact else self._open(backend, resolve_seed(seed))

    def _open(self, backend: Backend, seed: int) -> PrimitiveExecutor:
        # An optimiser's calls cannot be foreseen, so each network has a journal of its own, named by its seed.
        task = {"kind": "qnn", "vertices": self.num_vertices, "layers": self.ansatz.layers, "seed": seed}
        one_graph = graph_pub(self.ansatz, np.zeros(self.num_weights), (0,) * self.num_vertices)
        stack = ExitStack()
        executor = stack.enter_context(
            open_primitive(backend, lambda: task, seed, lambda: [([one_graph], 1)])
        )
        weakref.finalize(self, stack.close)
        return executor

    def _graphs(self, input_data: Floats | None, weights: Floats | None) -> tuple[list[BitGraph], Floats]:
        if input_data is None or weights is None or not np.isin(input_data, (0, 1)).all():
            raise InputError(
                "GraphQNN needs weights, and an input of 0 or 1 for each pair; make it with encode(graph)"
            )
        pairs = np.column_stack(np.triu_indices(self.num_vertices, 1))
        graphs = [Graph.from_edges(range(self.num_vertices), pairs[row == 1]) for row in input_data]
        return [graph.to_bits() for graph in graphs], weights

    def _forward(self, input_data: Floats | None, weights: Floats | None) -> Floats:
        graphs, angles = self._graphs(input_data, weights)
        if self._executor is None:
            rows: list[Floats] = simulate(self.ansatz, angles, graphs, lambda states, _: states.marginals())
            return np.array(rows) @ self._mix.T
        pubs = [graph_pub(self.ansatz, angles, graph) for graph in graphs]
        return np.concatenate(self._executor.measure(pubs, "marginals")) @ self._mix.T

    def _backward(self, input_data: Floats | None, weights: Floats | None) -> tuple[None, Floats]:
        graphs, angles = self._graphs(input_data, weights)
        if self.input_gradients:
            raise InputError(
                "a graph's edges are 0 or 1, so they have no gradient; leave input_gradients off"
            )
        if self._executor is None:

            def read(states: Batch, positions: list[int]) -> Floats:
                return states.marginal_gradients(self._mix[np.array(positions) % len(self._mix)])

            gradients = np.array(
                simulate(self.ansatz, angles, [graph for graph in graphs for _ in self._mix], read)
            )
            return None, gradients.reshape(len(graphs), len(self._mix), -1)
        shifted = (shifted_pub(self.num_vertices, self.ansatz.gates(graph), angles) for graph in graphs)
        pubs, all_weights = zip(*shifted, strict=True)
        outputs = self._executor.measure(pubs, "marginals")
        return None, np.array(
            [self._mix @ (each @ rows).T for each, rows in zip(all_weights, outputs, strict=True)]
        )
