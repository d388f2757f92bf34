"""A Qiskit circuit as a list of gates."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from qiskit_qgnn.simulator.gates.gate import FIXED, ROTATIONS, Gate
from qiskit_qgnn.support.errors import InputError

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

Rewrite = tuple[list[tuple[str, tuple[int, ...], Any]], Any]
_QUARTER_TURNS = {
    "x": ("rx", 2),
    "sx": ("rx", 1),
    "y": ("ry", 2),
    "z": ("rz", 2),
    "s": ("rz", 1),
    "t": ("rz", 0.5),
}


class NotLinearError(InputError):
    """An angle is no sum of multiples of the parameters."""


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
    if name in _QUARTER_TURNS:  # these have definitions, which are slow to read
        axis, quarters = _QUARTER_TURNS[name]
        return [(axis, (0,), quarters * math.pi / 2)], quarters * math.pi / 4
    return ([], 0) if name in ("barrier", "delay", "id") else None


def linear_terms(
    angle: Any, places: dict[Any, int], gate: str
) -> tuple[tuple[tuple[int, float], ...], float]:
    """The angle's terms and its offset."""
    from qiskit.circuit import Parameter, ParameterExpression

    if not isinstance(angle, ParameterExpression):
        return (), float(angle)
    if strangers := [each.name for each in angle.parameters if each not in places]:
        raise InputError(f"the gate {gate} uses the parameter {strangers[0]}, which is not one of the angles")
    if isinstance(angle, Parameter):
        return ((places[angle], 1),), 0.0
    parameters = sorted(angle.parameters, key=places.__getitem__)
    try:
        weights = [float(angle.gradient(each)) for each in parameters]
        offset = float(angle.bind_all(dict.fromkeys(parameters, 0.0)))
    except (TypeError, RuntimeError, ArithmeticError):  # a slope that still holds a parameter
        raise NotLinearError(
            f"the gate {gate} has the angle {angle}; use a sum of multiples of the angles"
        ) from None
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
            is_standard = instruction.is_standard_gate() or name in ("barrier", "delay")
            if is_standard and name in FIXED:
                gates.append((name, on, None))
            elif is_standard and name in ROTATIONS:
                gates.append((name, on, angles[0]))
            elif is_standard and (rewrite := _rewritten(name, angles)):
                gates.extend(
                    (part, tuple(on[at] for at in qubits), angle) for part, qubits, angle in rewrite[0]
                )
                phases.append(rewrite[1])
            elif name == "reset" and not any(on[0] in qubits for _, qubits, _ in gates):
                continue  # as in `initialize`: the qubit is still in |0>
            elif getattr(instruction.operation, "definition", None) is not None:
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
            known[text] = linear_terms(angle, places, gate)
        return known[text]

    found, phases = known_gates(circuit)
    gates = [
        Gate(name, on) if angle is None else Gate(name, on, *linear(angle, name)) for name, on, angle in found
    ]
    return gates, [Gate("rz", (), *linear_terms(phase, places, "global phase")) for phase in phases]
