"""A device, and the one transpiled template that it keeps for each skeleton."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from qiskit.circuit import Parameter, ParameterExpression, ParameterVector, QuantumCircuit
from qiskit.providers import BackendV2
from qiskit.transpiler import TranspilerError

from qiskit_qgnn.circuits import Skeleton
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.stored import PathName
from qiskit_qgnn.transpile.lines import error_of
from qiskit_qgnn.transpile.pass_manager import generate_pass_manager
from qiskit_qgnn.transpile.profile import Profile, default_profile_name, load_profile


@dataclass(frozen=True, eq=False)
class Placement:
    """A template on the device's qubits.

    Attributes:
        circuit: In the device's own gates. Every RZZ angle is a plain parameter, so it can be checked.
        sources: For each parameter of `circuit`, its value in terms of the template's own.
        read_qubits: The physical qubit that ends up holding each bit of the output.
        two_qubit_gates: Their number.
        fidelity: The product of one minus the calibrated error, over its gates and readouts.
        seconds: The length of one shot.
    """

    circuit: QuantumCircuit
    sources: tuple[ParameterExpression, ...]
    read_qubits: tuple[int, ...]
    two_qubit_gates: int
    fidelity: float
    seconds: float

    def bind(self, values: Floats) -> Floats:
        """Rows of the template's values as rows for `circuit`."""
        bound = np.empty((len(values), len(self.sources)))
        for column, source in enumerate(self.sources):
            if isinstance(source, Parameter):
                bound[:, column] = values[:, source.index]
                continue
            parameters = list(source.parameters)
            distinct, where = np.unique(
                values[:, [each.index for each in parameters]], axis=0, return_inverse=True
            )
            results = [source.bind_all(dict(zip(parameters, row, strict=True))) for row in distinct.tolist()]
            bound[:, column] = np.real(results)[where.reshape(-1)]
        return bound


def _name_folded_angles(circuit: QuantumCircuit) -> tuple[ParameterExpression, ...]:
    """Give each folding expression a parameter of its own, since a service need not evaluate tan or sign."""
    places = [
        place
        for place, instruction in enumerate(circuit.data)
        if instruction.is_parameterized() and "tan" in str(instruction.params[0])
    ]
    sources = {}
    for place, parameter in zip(places, ParameterVector("fold", len(places)), strict=True):
        instruction = circuit.data[place]
        sources[parameter] = instruction.params[0]
        circuit.data[place] = instruction.replace(operation=instruction.operation.base_class(parameter))
    return tuple(sources.get(parameter, parameter) for parameter in circuit.parameters)


class Device:
    """A backend with its profile. Each template is transpiled once and serves every graph of its size."""

    def __init__(self, backend: BackendV2, profile: PathName | Profile | None = None) -> None:
        self.backend = backend
        self.profile = load_profile(profile or default_profile_name(backend))
        self._manager = generate_pass_manager(backend, self.profile)
        self._placements: dict[tuple[Skeleton, bool], Placement] = {}

    def place(self, skeleton: Skeleton, measured: bool = True) -> Placement:
        if (skeleton, measured) not in self._placements:
            self._placements[skeleton, measured] = self._transpile(skeleton, measured)
        return self._placements[skeleton, measured]

    def _transpile(self, skeleton: Skeleton, measured: bool) -> Placement:
        try:
            circuit = self._manager.run(skeleton.template(measured))
        except TranspilerError as error:
            raise InputError(
                f"{skeleton.num_qubits} qubits do not fit on {self.backend.name}: {error.message}"
            ) from None
        circuit.global_phase = 0
        sources = _name_folded_angles(circuit)
        ends = circuit.layout.final_index_layout() if circuit.layout else list(range(skeleton.num_qubits))
        read_qubits = [ends[qubit] for qubit in skeleton.read_qubits]
        target, fidelity, two_qubit_gates = self.backend.target, 1.0, 0
        busy_until = [0.0] * circuit.num_qubits
        for instruction in circuit.data:
            if instruction.name == "barrier":
                continue
            qubits = tuple(circuit.find_bit(qubit).index for qubit in instruction.qubits)
            if instruction.name == "measure":  # an optimiser may measure before a swap
                read_qubits[circuit.find_bit(instruction.clbits[0]).index] = qubits[0]
            else:
                fidelity *= 1 - error_of(target, instruction.name, qubits)
            two_qubit_gates += len(qubits) == 2
            duration = getattr(target[instruction.name].get(qubits), "duration", None) or 0.0
            end = max(busy_until[qubit] for qubit in qubits) + duration
            for qubit in qubits:
                busy_until[qubit] = end
        fidelity *= math.prod(1 - error_of(target, "measure", (qubit,)) for qubit in read_qubits)
        return Placement(circuit, sources, tuple(read_qubits), two_qubit_gates, fidelity, max(busy_until))

    @cached_property
    def readout_errors(self) -> Floats:
        """[qubit, prepared bit]: the calibrated chance of reading the other bit."""
        target = self.backend.target
        errors = np.array([[error_of(target, "measure", (qubit,))] * 2 for qubit in range(target.num_qubits)])
        if properties := getattr(self.backend, "properties", lambda: None)():
            for qubit in range(min(len(errors), len(properties.qubits))):
                measured = properties.qubit_property(qubit)
                if {"prob_meas1_prep0", "prob_meas0_prep1"} <= measured.keys():
                    errors[qubit] = measured["prob_meas1_prep0"][0], measured["prob_meas0_prep1"][0]
        return errors

    @property
    def twirled_readout_errors(self) -> Floats:
        """The same under measurement twirling, which averages the two."""
        return np.repeat(self.readout_errors.mean(axis=1, keepdims=True), 2, axis=1)
