"""A Qiskit circuit as a list of gates, and on the general simulator."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from qiskit_qgnn.simulator.gates.gate import FIXED, ROTATIONS, Gate
from qiskit_qgnn.simulator.gates.states import GateBatch, Program
from qiskit_qgnn.support.arrays import Complexes, Floats
from qiskit_qgnn.support.errors import InputError

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

Rewrite = tuple[list[tuple[str, tuple[int, ...], Any]], Any]


def _rewritten(name: str, angles: Sequence[Any]) -> Rewrite | None:
    """Known gates and a global phase, for the gates whose own definition would end nowhere or lose a diagonal."""
    if name == "u":
        theta, phi, lam = angles
        return [("rz", (0,), lam), ("ry", (0,), theta), ("rz", (0,), phi)], (phi + lam) / 2
    if name == "p":
        return [("rz", (0,), angles[0])], angles[0] / 2
    if name == "crz":
        return [("rz", (1,), angles[0] / 2), ("rzz", (0, 1), -angles[0] / 2)], 0
    if name == "cp":
        half = angles[0] / 2
        return [("rz", (0,), half), ("rz", (1,), half), ("rzz", (0, 1), -half)], half / 2
    return ([], 0) if name in ("barrier", "id") else None


def _linear(angle: Any, places: dict[Any, int], gate: str) -> tuple[tuple[tuple[int, float], ...], float]:
    """The angle's terms and its offset."""
    from qiskit.circuit import Parameter, ParameterExpression

    if not isinstance(angle, ParameterExpression):
        return (), float(angle)
    if strangers := [each.name for each in angle.parameters if each not in places]:
        raise InputError(f"the gate {gate} uses the parameter {strangers[0]}, which is not one of the angles")
    if isinstance(angle, Parameter):
        return ((places[angle], 1),), 0.0
    refusal = InputError(f"the gate {gate} has the angle {angle}; use a sum of multiples of the angles")
    parameters = sorted(angle.parameters, key=places.__getitem__)
    try:
        weights = [float(angle.gradient(each)) for each in parameters]
        offset = float(angle.bind_all(dict.fromkeys(parameters, 0.0)))
    except (TypeError, RuntimeError, ArithmeticError):  # a slope that still holds a parameter
        raise refusal from None
    return tuple(zip(map(places.__getitem__, parameters), weights, strict=True)), offset


def known_gates(circuit: QuantumCircuit) -> tuple[list[tuple[str, tuple[int, ...], Any]], list[Any]]:
    """The circuit in the simulators' gates, each with its qubits and its angle or None; and its global phases."""
    from qiskit.circuit import Gate as QiskitGate

    gates: list[tuple[str, tuple[int, ...], Any]] = []
    phases: list[Any] = []

    def add(inner: QuantumCircuit, wires: Sequence[int]) -> None:
        phases.append(inner.global_phase)
        wire_of = dict(zip(inner.qubits, wires, strict=True))
        for instruction in inner.data:
            name = instruction.name
            angles = instruction.params
            on = tuple(map(wire_of.__getitem__, instruction.qubits))
            is_standard = instruction.is_standard_gate() or name == "barrier"
            if is_standard and name in FIXED:
                gates.append((name, on, None))
            elif is_standard and name in ROTATIONS:
                gates.append((name, on, angles[0]))
            elif is_standard and (rewrite := _rewritten(name, angles)):
                gates.extend(
                    (part, tuple(on[at] for at in qubits), angle) for part, qubits, angle in rewrite[0]
                )
                phases.append(rewrite[1])
            elif instruction.operation.definition is not None:
                add(instruction.operation.definition, on)
            else:
                kind = "has no definition" if isinstance(instruction.operation, QiskitGate) else "is no gate"
                raise InputError(f"{name!r} {kind}; use standard gates, with no measurement or reset")

    add(circuit, range(circuit.num_qubits))
    return gates, phases


def circuit_gates(circuit: QuantumCircuit, parameters: Sequence[Any]) -> tuple[list[Gate], list[Gate]]:
    """The gates in terms of these parameters. The second list's angles add up to the global phase."""
    places = {parameter: at for at, parameter in enumerate(parameters)}
    known: dict[str, tuple[tuple[tuple[int, float], ...], float]] = {}

    def linear(angle: Any, gate: str) -> tuple[tuple[tuple[int, float], ...], float]:
        text = str(angle)  # many gates share an expression, and taking one apart is slow
        if text not in known:
            known[text] = _linear(angle, places, gate)
        return known[text]

    found, phases = known_gates(circuit)
    gates = [
        Gate(name, on) if angle is None else Gate(name, on, *linear(angle, name)) for name, on, angle in found
    ]
    return gates, [Gate("rz", (), *_linear(phase, places, "global phase")) for phase in phases]


def _states(circuit: QuantumCircuit, values: ArrayLike) -> tuple[GateBatch, float]:
    angles = np.asarray(values, dtype=float)
    if angles.shape != (circuit.num_parameters,) or not np.isfinite(angles).all() or not circuit.num_qubits:
        raise InputError(
            f"got values of shape {angles.shape}; give a circuit with qubits, and a finite number for each "
            f"of its {circuit.num_parameters} parameters"
        )
    gates, phases = circuit_gates(circuit, circuit.parameters)
    phase = math.fsum(each.offset + sum(weight * angles[at] for at, weight in each.terms) for each in phases)
    return GateBatch([Program.of(gates, circuit.num_qubits, angles)], circuit.num_qubits), phase


def circuit_statevector(circuit: QuantumCircuit, values: ArrayLike = ()) -> Complexes:
    """[2**n]: the amplitudes of any circuit of standard gates, with its parameters bound to `values` [parameter]."""
    states, phase = _states(circuit, values)
    return states.amplitudes()[0] * np.exp(1j * phase)


def circuit_gradient(circuit: QuantumCircuit, values: ArrayLike, diagonal: ArrayLike) -> tuple[float, Floats]:
    """`diagonal @ probabilities` for a diagonal [2**n], and its gradient [parameter] by the adjoint method.

    The other arguments are those of `circuit_statevector`.
    """
    weights = np.asarray(diagonal, dtype=float)
    if weights.shape != (2**circuit.num_qubits,):
        raise InputError(f"the diagonal has shape {weights.shape}; give {2**circuit.num_qubits:,} numbers")
    expectations, gradients = _states(circuit, values)[0].expectations_and_gradients(weights[None])
    return float(expectations[0]), gradients[0]
