"""Send pubs to any Qiskit Sampler or Estimator, transpiled for its device if it has one."""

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

from qiskit_qgnn.circuits import Pub, Skeleton
from qiskit_qgnn.execution.readings import Output, Reading
from qiskit_qgnn.execution.reseed import repeats_between_pubs, reseeded
from qiskit_qgnn.simulator import check_state_fits
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import TooLargeError
from qiskit_qgnn.support.seeds import stream
from qiskit_qgnn.transpile import Device

_MOST_PARITY_BITS = 12


class PrimitiveRunner:
    """A primitive, with its shots for each circuit. An Estimator is asked for a precision of 1 / sqrt(shots).

    `readout_errors` are those of the device's qubits, if the primitive does not remove them itself.
    """

    def __init__(
        self,
        primitive: BaseSamplerV2 | BaseEstimatorV2,
        shots: int | None,
        device: Device | None = None,
        readout_errors: Floats | None = None,
    ) -> None:
        self.primitive, self.shots, self.device = primitive, shots, device
        self.samples = isinstance(primitive, BaseSamplerV2)
        self.run_options = {"shots": shots} if self.samples else {"precision": shots and shots**-0.5}
        self._readout_errors = readout_errors
        self._templates: dict[Skeleton, QuantumCircuit] = {}

    def run(self, pubs: Sequence[Pub], output: Output, call: int, seed: int) -> list[Reading]:
        rng = stream(seed, call)
        prepared = [self.prepare(pub, output) for pub in pubs]
        batches = [[pub] for pub in prepared] if repeats_between_pubs(self.primitive) else [prepared]
        jobs = (reseeded(self.primitive, rng).run(batch, **self.run_options) for batch in batches if batch)
        results = [result for job in jobs for result in job.result()]
        return [
            read_result(result, self.readout_errors(pub)) for pub, result in zip(pubs, results, strict=True)
        ]

    def prepare(self, pub: Pub, output: Output) -> tuple[Any, ...]:
        """The pub in the form that the primitive takes."""
        skeleton, values = pub
        if self.device:
            placement = self.device.place(skeleton, self.samples)
            circuit, values, qubits = placement.circuit, placement.bind(values), placement.read_qubits
        else:
            circuit, qubits = self._template(skeleton), skeleton.read_qubits
        if self.samples:
            return circuit, values
        if output == "probabilities" and len(qubits) > _MOST_PARITY_BITS:
            raise TooLargeError(
                f"an Estimator gives the probabilities of at most {_MOST_PARITY_BITS} qubits, "
                f"not {len(qubits)}; use a Sampler"
            )
        masks = (
            [1 << bit for bit in range(len(qubits))] if output == "marginals" else range(1, 2 ** len(qubits))
        )
        supports = ([qubit for bit, qubit in enumerate(qubits) if mask >> bit & 1] for mask in masks)
        parities = [
            SparsePauliOp.from_sparse_list([("Z" * len(on), on, 1)], circuit.num_qubits) for on in supports
        ]
        return circuit, parities, values[:, None, :]

    def readout_errors(self, pub: Pub) -> Floats:
        if self.device is None or self._readout_errors is None:
            return np.zeros((len(pub.skeleton.read_qubits), 2))
        return self._readout_errors[list(self.device.place(pub.skeleton, self.samples).read_qubits)]

    def _template(self, skeleton: Skeleton) -> QuantumCircuit:
        if skeleton not in self._templates:
            is_aer = type(self.primitive).__module__.startswith("qiskit_aer")
            if is_aer or isinstance(self.primitive, StatevectorSampler | StatevectorEstimator):
                check_state_fits(skeleton.num_qubits)
            self._templates[skeleton] = skeleton.template(self.samples)
        return self._templates[skeleton]


def read_result(result: Any, readout_errors: Floats) -> Reading:
    """A primitive's result for one pub."""
    if "evs" in result.data:
        return Reading("parities", np.asarray(result.data.evs, dtype=float), readout_errors)
    bits = result.data.meas
    if isinstance(bits, BitArray):
        places = 256 ** np.arange(bits.array.shape[-1], dtype=np.int64)[::-1]
        return Reading("shots", bits.array @ places, readout_errors)
    # qiskit-machine-learning's exact sampler returns probabilities in place of shots.
    exact = np.zeros((*bits.shape, 2 ** len(readout_errors)))
    for row, probabilities in zip(exact, bits.get_probabilities(), strict=True):
        row[[int(key, 2) for key in probabilities]] = list(probabilities.values())
    return Reading("exact", exact, readout_errors)
