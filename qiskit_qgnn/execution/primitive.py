"""Run a model through any Qiskit Sampler or Estimator."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from qiskit.circuit import QuantumCircuit
from qiskit.primitives import (
    BaseEstimatorV2,
    BaseSamplerV2,
    BitArray,
    StatevectorEstimator,
    StatevectorSampler,
)
from qiskit.quantum_info import SparsePauliOp

from qiskit_qgnn.circuits import Skeleton, gate_values
from qiskit_qgnn.execution.executor import DEFAULT_SHOTS
from qiskit_qgnn.execution.reseed import repeats_between_pubs, reseeded
from qiskit_qgnn.graphs import BitGraph
from qiskit_qgnn.models import Model
from qiskit_qgnn.simulator import check_state_fits
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.seeds import Seed, resolve_seed, stream


class PrimitiveExecutor:
    """Sends a batch as one job, with one pub for each size and one row of values for each graph.

    A Sampler takes `shots` for each circuit. An Estimator keeps its own precision unless `shots` is
    given, which asks for a precision of 1 / sqrt(shots).
    """

    def __init__(
        self, primitive: BaseSamplerV2 | BaseEstimatorV2, *, shots: int | None = None, seed: Seed = None
    ) -> None:
        self._primitive = primitive
        self._samples = isinstance(primitive, BaseSamplerV2)
        self.shots = shots or (DEFAULT_SHOTS if self._samples else None)
        self._rng = stream(resolve_seed(seed))
        self._templates: dict[Skeleton, QuantumCircuit] = {}

    def check_width(self, num_qubits: int) -> None:
        is_aer = type(self._primitive).__module__.startswith("qiskit_aer")
        if is_aer or isinstance(self._primitive, StatevectorSampler | StatevectorEstimator):
            check_state_fits(num_qubits)

    def marginals(self, model: Model, graphs: Sequence[BitGraph]) -> list[Floats]:
        rows: dict[Skeleton, dict[int, Floats]] = defaultdict(dict)
        for position, graph in enumerate(graphs):
            gates = model.ansatz.gates(graph)
            rows[Skeleton.of(len(graph), gates)][position] = gate_values(gates, model.angles)
        pubs = [self._pub(skeleton, np.array(list(values.values()))) for skeleton, values in rows.items()]
        marginals: dict[int, Floats] = {}
        for positions, result in zip(rows.values(), self._run(pubs), strict=True):
            marginals.update(zip(positions, self._read(result), strict=True))
        return [marginals[position] for position in range(len(graphs))]

    def _pub(self, skeleton: Skeleton, values: Floats) -> tuple[Any, ...]:
        n = skeleton.num_qubits
        if skeleton not in self._templates:
            self.check_width(n)
            self._templates[skeleton] = skeleton.template()
            if self._samples:
                self._templates[skeleton].measure_all()
        if self._samples:
            return self._templates[skeleton], values
        observables = [SparsePauliOp.from_sparse_list([("Z", [qubit], 1)], n) for qubit in range(n)]
        return self._templates[skeleton], observables, values[:, None, :]

    def _run(self, pubs: list[tuple[Any, ...]]) -> list[Any]:
        options = {"shots": self.shots} if self._samples else {"precision": self.shots and self.shots**-0.5}
        calls = [[pub] for pub in pubs] if repeats_between_pubs(self._primitive) else [pubs]
        jobs = (reseeded(self._primitive, self._rng).run(call, **options) for call in calls if call)
        return [result for job in jobs for result in job.result()]

    def _read(self, result: Any) -> Floats:
        if not self._samples:
            return (1 - result.data.evs) / 2
        bits = result.data.meas
        if isinstance(bits, BitArray):
            return bits.to_bool_array(order="little").mean(axis=-2)
        # qiskit-machine-learning's exact sampler returns probabilities in place of shots.
        return np.array(
            [
                sum(weight * np.array([int(bit) for bit in reversed(key)]) for key, weight in row.items())
                for row in bits.get_probabilities()
            ]
        )
