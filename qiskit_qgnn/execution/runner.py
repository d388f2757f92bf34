"""Send pubs to a Qiskit Sampler or Estimator, transpiled for its backend if it has one."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from qiskit.circuit import QuantumCircuit
from qiskit.quantum_info import SparsePauliOp

from qiskit_qgnn.circuits.templates import Pub, Skeleton
from qiskit_qgnn.execution.adapters.primitives import Primitive
from qiskit_qgnn.ibm.cost import TimeTariff
from qiskit_qgnn.jobs.flips import flip_patterns, pattern_count
from qiskit_qgnn.jobs.primitive_results import read_results
from qiskit_qgnn.jobs.readings import Output, Reading
from qiskit_qgnn.jobs.sender import Level
from qiskit_qgnn.jobs.tariff import Tariff
from qiskit_qgnn.simulator.batch import check_state_fits
from qiskit_qgnn.support.errors import InputError, TooLargeError
from qiskit_qgnn.support.seeds import stream
from qiskit_qgnn.transpile import Device
from qiskit_qgnn.transpile.packing import Packing, unpacked
from qiskit_qgnn.transpile.pass_manager import translated

_MOST_PARITY_BITS = 12
_KEPT_TEMPLATES = 512


class PrimitiveRunner:
    """A primitive with its shots for each circuit. An Estimator is asked for a precision of 1 / sqrt(shots)."""

    def __init__(self, adapted: Primitive, shots: int | None, device: Device | None, may_pack: bool) -> None:
        self.adapted = adapted
        self._shots = shots
        self.device = device
        self.packs = bool(may_pack and device and device.packs and adapted.samples)
        self.primitive = adapted.primitive
        # A rehearsal gets the same effect from averaged readout errors, with one row in place of many.
        is_flipped = shots and device and device.flips and not adapted.averages_readout
        self._patterns = pattern_count(shots) if is_flipped and shots else 1
        self.run_options: dict[str, Any] = {}
        if shots:
            shots_a_row = math.ceil(shots / self._patterns)
            self._shots = shots_a_row * self._patterns
            precision = shots**-0.5 * (1 + 1e-12)  # an Estimator rounds its shots up
            self.run_options = {"shots": shots_a_row} if adapted.samples else {"precision": precision}
        self._correction = adapted.correction(device) if device else "none"
        if device and self._correction != "none":
            self._readout_errors = device.readout_errors(is_twirled=self._correction == "twirled")
        self._parts = lru_cache(maxsize=_KEPT_TEMPLATES)(self._describe_parts)
        self._template = lru_cache(maxsize=_KEPT_TEMPLATES)(self._make_template)

    def tariff(self, name: str, *, by_time: bool) -> Tariff | None:
        """None where a circuit takes no stated number of shots."""
        if self._shots is None:
            return None
        is_measured = self.adapted.samples
        if by_time and self.device:
            return TimeTariff.of(
                self.device, self._shots, self.adapted.runtime_options(), is_measured=is_measured
            )
        return Tariff(
            name=name,
            shots=self._shots,
            device=self.device,
            is_measured=is_measured,
            circuits_a_job=getattr(self.adapted.machine, "max_circuits", None),
        )

    def pack(self, pubs: Sequence[Pub]) -> Packing:
        return self.device.pack(pubs) if self.packs and self.device else unpacked(pubs)

    def run(self, level: Level) -> list[list[Reading]]:
        pubs, sources = self.pack(level.pubs)
        seats = [seat for of_pub in sources for seat in of_pub]
        found: dict[tuple[int, int], Reading] = {}
        for seat, readings in zip(seats, self.run_packed(level._replace(pubs=pubs)), strict=True):
            found.update(zip(seat, readings, strict=True))
        return [[found[at, row] for row in range(len(pub.values))] for at, pub in enumerate(level.pubs)]

    def run_packed(self, level: Level) -> list[list[Reading]]:
        """[part][row], where the parts are those of `describe`."""
        rng = stream(level.seed, level.number)
        results: list[Any] = []
        options = self.run_options | (self.adapted.local_options() if level.is_local else {})
        for pubs in self._batches(level.pubs):
            job = self.adapted.submit([self.prepare(pub, level.output) for pub in pubs], options, rng=rng)
            results += self.adapted.results(job, [len(pub.values) for pub in pubs])
        readings = read_results(results, self.describe(level.pubs))
        if self._shots and any(rows[0].kind == "exact" for rows in readings):
            raise InputError(
                f"this {type(self.primitive).__name__} is exact, and takes no shots; leave them out"
            )
        return readings

    def _batches(self, pubs: Sequence[Pub]) -> list[Sequence[Pub]]:
        if self.adapted.repeats_between_pubs:
            return [[pub] for pub in pubs]
        return [pubs] if pubs else []

    def prepare(self, pub: Pub, output: Output) -> tuple[Any, ...]:
        """The pub in the form that the primitive takes."""
        skeleton, values = pub
        if self.device:
            placement = self.device.place(skeleton, self.adapted.samples)
            circuit = placement.circuit
            qubits = placement.read_qubits
            if self._patterns > 1:
                values = placement.bind_flipped(values, flip_patterns(self._patterns, len(qubits)))
            else:
                values = placement.bind(values)
        else:
            circuit = self._template(skeleton)
            qubits = skeleton.read_qubits
            if circuit.num_parameters < values.shape[1]:  # translation may drop a rotation that has no effect
                values = values[:, [parameter.index for parameter in circuit.parameters]]
        if self.adapted.samples:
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

    def describe(self, pubs: Sequence[Pub]) -> list[dict[str, Any]]:
        """For each part of each pub: where it runs, which bits are its own, and the readout errors of those."""
        described = []
        for at, pub in enumerate(pubs):
            first_bit = 0
            for part in self._parts(pub.skeleton):
                qubits = part["qubits"]
                errors = (
                    np.zeros((len(qubits), 2)) if self._correction == "none" else self._readout_errors[qubits]
                )
                place = {
                    "pub": at,
                    "rows": len(pub.values),
                    "first_bit": first_bit,
                    "flip_patterns": self._patterns,
                }
                described.append(
                    {**place, **part, "correction": self._correction, "readout_errors": errors.tolist()}
                )
                first_bit += len(qubits)
        return described

    def _describe_parts(self, skeleton: Skeleton) -> list[dict[str, Any]]:
        if self.device is None:
            template = self._template(skeleton)
            return [
                {
                    "qubits": list(skeleton.read_qubits),
                    "two_qubit_gates": template.num_nonlocal_gates(),
                    "depth": template.depth(lambda each: each.name not in ("rz", "barrier", "measure")),
                    "two_qubit_depth": template.depth(
                        lambda each: len(each.qubits) == 2 and each.name != "barrier"
                    ),
                }
            ]
        return [
            {
                "qubits": list(placement.read_qubits),
                "two_qubit_gates": placement.two_qubit_gates,
                "depth": placement.depths[0],
                "two_qubit_depth": placement.depths[1],
                "fidelity": placement.known_fidelity,
            }
            for placement in self.device.parts(skeleton, self.adapted.samples)
        ]

    def _make_template(self, skeleton: Skeleton) -> QuantumCircuit:
        if states := self.adapted.dense_qubits(skeleton.num_qubits):
            check_state_fits(states)
        template = skeleton.template(self.adapted.samples)
        machine = self.adapted.machine
        return template if machine is None else translated(template, machine)
