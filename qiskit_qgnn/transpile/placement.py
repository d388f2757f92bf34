"""A template on a device's qubits, and how rows of its values are bound."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from qiskit.circuit import ClassicalRegister, Parameter, ParameterExpression, ParameterVector, QuantumCircuit

from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.transpile.protection import FLIP, KEEP


@dataclass(frozen=True, eq=False)
class Placement:
    """A template on the device's qubits.

    Attributes:
        circuit: In the device's own gates. Every RZZ angle is a plain parameter, so it can be checked.
        sources: For each parameter of `circuit`, its value in terms of the template's own.
        read_qubits: The physical qubit that ends up holding each bit of the output.
        two_qubit_gates: Their number.
        fidelity: The product of one minus the calibrated error, over its gates, pulses and readouts.
        signal: About what share of the ideal differences between its marginals is kept, from the errors and the
            decay on a mean qubit's path. Readout errors are left out, since they are corrected.
        seconds: The length of one shot.
        num_values: How many values a row of the template has.
        depths: The most gates on any path: all but RZ, which takes no time, and those on two qubits.
        flip_columns: For each bit, the parameter of `circuit` that can flip it before it is read, if any.
        parts: The placements that it joins, if any. It then has no `sources` of its own.
    """

    circuit: QuantumCircuit
    sources: tuple[ParameterExpression, ...]
    read_qubits: tuple[int, ...]
    two_qubit_gates: int
    fidelity: float
    signal: float
    seconds: float
    num_values: int
    depths: tuple[int, int]
    flip_columns: tuple[int, ...] = ()
    parts: tuple["Placement", ...] = ()

    @property
    def known_fidelity(self) -> float | None:
        """None on a device that gives no errors, and so only seems perfect."""
        return self.fidelity if self.fidelity < 1 else None

    def bind(self, values: Floats) -> Floats:
        """Rows of the template's values as rows for `circuit`, with no bit flipped."""
        if self.parts:
            own = np.hsplit(values, np.cumsum([part.num_values for part in self.parts])[:-1])
            return np.hstack([part.bind(rows) for part, rows in zip(self.parts, own, strict=True)])
        bound = np.full((len(values), len(self.sources) + len(self.flip_columns)), KEEP)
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

    def bind_flipped(self, values: Floats, patterns: NDArray[np.bool_]) -> Floats:
        """[row, pattern, parameter], from patterns[pattern, bit] of the bits to flip."""
        bound = np.repeat(self.bind(values)[:, None], len(patterns), axis=1)
        bound[:, :, self.flip_columns] = np.where(patterns, FLIP, KEEP)
        return bound


def _is_linear(angle: ParameterExpression) -> bool:
    try:
        return not any(isinstance(angle.gradient(each), ParameterExpression) for each in angle.parameters)
    except RuntimeError:  # a sign has no derivative
        return False


def name_folded_angles(circuit: QuantumCircuit) -> tuple[ParameterExpression, ...]:
    """Give each folding expression a parameter of its own, since a service need not evaluate tan or sign."""
    places = [
        place
        for place, instruction in enumerate(circuit.data)
        if instruction.is_parameterized() and not _is_linear(instruction.params[0])
    ]
    sources = {}
    for place, parameter in zip(places, ParameterVector("fold", len(places)), strict=True):
        instruction = circuit.data[place]
        sources[parameter] = instruction.params[0]
        circuit.data[place] = instruction.replace(operation=instruction.operation.base_class(parameter))
    return tuple(sources.get(parameter, parameter) for parameter in circuit.parameters)


def side_by_side(parts: list[Placement], tick_seconds: float | None) -> Placement:
    """With `tick_seconds`, the parts are scheduled, and wait so that all are read at the same moment."""
    circuit = QuantumCircuit(parts[0].circuit.num_qubits)
    circuit.add_register(ClassicalRegister(sum(len(part.read_qubits) for part in parts), "meas"))
    parameters = ParameterVector("p", sum(part.circuit.num_parameters for part in parts))
    seconds = max(part.seconds for part in parts)
    bits = iter(circuit.clbits)
    flip_columns: list[int] = []
    start = 0
    for part in parts:
        if tick_seconds and (wait := round((seconds - part.seconds) / tick_seconds)):
            circuit.delay(wait, part.read_qubits)
        end = start + part.circuit.num_parameters
        renamed = part.circuit.assign_parameters(parameters[start:end])
        circuit.compose(renamed, clbits=[next(bits) for _ in part.read_qubits], inplace=True, copy=False)
        flip_columns += [start + column for column in part.flip_columns]
        start = end
    return Placement(
        circuit=circuit,
        sources=(),
        read_qubits=tuple(qubit for part in parts for qubit in part.read_qubits),
        two_qubit_gates=sum(part.two_qubit_gates for part in parts),
        fidelity=math.prod(part.fidelity for part in parts),
        signal=min(part.signal for part in parts),
        seconds=seconds,
        num_values=sum(part.num_values for part in parts),
        depths=(max(part.depths[0] for part in parts), max(part.depths[1] for part in parts)),
        flip_columns=tuple(flip_columns),
        parts=tuple(parts),
    )
