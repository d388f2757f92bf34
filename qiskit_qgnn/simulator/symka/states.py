"""SymKA's exact outputs for any kind of graph, at its full vector of 3 + 7L angles."""

from collections.abc import Sequence
from types import ModuleType

import numpy as np
from numpy.typing import ArrayLike

from qiskit_qgnn.graphs import BitGraph, GraphLike, as_graph
from qiskit_qgnn.simulator.batch import Batch, check_state_fits, checked_angles
from qiskit_qgnn.simulator.symka import narrow, sweeps, wide
from qiskit_qgnn.simulator.symka.steps import FIRST_VERTEX, LAYER_ANGLES, make_plan
from qiskit_qgnn.support.arrays import Complexes, Floats, Ints
from qiskit_qgnn.support.errors import InputError, check_count
from qiskit_qgnn.support.memory import check_memory
from qiskit_qgnn.support.seeds import Seed


def _sweeps_for(num_qubits: int) -> ModuleType:
    """The choice depends on the size alone, so that a graph's result never depends on its batch or on threads."""
    return narrow if num_qubits <= narrow.MAX_QUBITS else wide if num_qubits >= wide.MIN_QUBITS else sweeps


class SymkaBatch(Batch):
    """SymKA's states at its full vector of angles, with one more RZ on each vertex: fields[graph, layer, vertex].

    A gradient is in those angles, and then in each graph's own fields if it has any.
    """

    def __init__(
        self,
        graphs: Sequence[BitGraph] | Ints,
        angles: ArrayLike,
        precision: str = "double",
        fields: Floats | None = None,
    ) -> None:
        super().__init__(len(graphs), len(graphs[0]), precision)
        self._graphs = np.asarray(graphs, np.int64)
        self._has_fields = fields is not None
        self._plan = make_plan(checked_angles(angles, LAYER_ANGLES), self._dtype.itemsize)
        self._fields = np.zeros((self.count, len(self._plan.steps), self.num_qubits))
        if fields is not None:
            self._fields[:, self._plan.layer_steps] = fields
        _sweeps_for(self.num_qubits).evolve(self._states, self._graphs, self._plan.steps, self._fields)

    def _phases(self) -> Floats:
        """The RZ gates at both ends change no probability, so the steps leave them out."""
        plan = self._plan
        ones = np.arange(self.num_qubits + 1)[:, None] + np.bitwise_count(np.arange(self._states.shape[-1]))
        return plan.last_rz * ones - self.num_qubits * (plan.first_rz + plan.last_rz) / 2

    def _gradients(self, costates: Floats) -> Floats:
        plan = self._plan
        kernels = _sweeps_for(self.num_qubits)
        overlaps = kernels.adjoint(self._states, costates, self._graphs, plan.steps, self._fields)
        in_angles = np.einsum("gs,sa->ga", overlaps[:, :, :FIRST_VERTEX].reshape(self.count, -1), plan.chain)
        if not self._has_fields:
            return in_angles
        return np.hstack([in_angles, overlaps[:, plan.layer_steps, FIRST_VERTEX:].reshape(self.count, -1)])


def _checked_bits(graph: GraphLike, states: float) -> BitGraph:
    converted = as_graph(graph, weight=None)
    if converted.num_vertices == 0:
        raise InputError("the graph has no vertices; a circuit needs at least one")
    check_state_fits(converted.num_vertices, states)
    return converted.to_bits()


def statevector(graph: GraphLike, angles: ArrayLike) -> Complexes:
    """[2**n]: the amplitudes of `symka(graph, L)` in Qiskit's order, with its global phase.

    Args:
        graph: Any graph. Its weights play no part.
        angles: [3 + 7L], in the order of that circuit's parameters.
    """
    return SymkaBatch([_checked_bits(graph, 1)], angles).amplitudes()[0]


def probabilities(graph: GraphLike, angles: ArrayLike) -> Floats:
    """[2**n]: the probabilities, with bit i of the index for vertex i. The arguments are as for `statevector`."""
    return SymkaBatch([_checked_bits(graph, 1.5)], angles).probabilities()[0]


def marginals(graph: GraphLike, angles: ArrayLike) -> Floats:
    """[vertex]: the probability of reading 1. The arguments are as for `statevector`."""
    return SymkaBatch([_checked_bits(graph, 1)], angles).marginals()[0]


def samples(graph: GraphLike, angles: ArrayLike, shots: int, *, seed: Seed = None) -> Ints:
    """[shots]: measurements of `statevector(graph, angles)`, drawn with `seed`. Bit i of each is vertex i."""
    check_count("shots", shots, 1)
    check_memory(24 * int(shots), f"drawing {shots:,} shots", "ask for fewer")
    rng = np.random.default_rng(seed)
    return rng.permutation(SymkaBatch([_checked_bits(graph, 1)], angles).samples(0, shots, rng))


def expectation_and_gradient(
    graph: GraphLike, angles: ArrayLike, diagonal: ArrayLike
) -> tuple[float, Floats]:
    """`diagonal @ probabilities(graph, angles)` for a diagonal [2**n], and its adjoint gradient [angle]."""
    bits = _checked_bits(graph, 2)
    values = np.asarray(diagonal)
    if values.shape != (2 ** len(bits),) or values.dtype.kind not in "biuf":
        raise InputError(
            f"the diagonal has shape {values.shape} and type {values.dtype}; "
            f"a graph of {len(bits)} vertices needs {2 ** len(bits):,} real numbers"
        )
    expectations, gradients = SymkaBatch([bits], angles).expectations_and_gradients(values[None])
    return float(expectations[0]), gradients[0]
