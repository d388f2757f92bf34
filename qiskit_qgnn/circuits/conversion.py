"""A Qiskit circuit as a list of gates."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from qiskit_qgnn.simulator.gates.gate import FIXED, ROTATIONS, Gate
from qiskit_qgnn.support.arrays import Floats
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


def bound_value(angle: Any, places: dict[Any, int], row: Floats) -> float:
    """Of a number or an expression, where each parameter has the value at its place in the `row`."""
    if not hasattr(angle, "bind_all"):
        return float(angle)
    return float(angle.bind_all({each: float(row[places[each]]) for each in angle.parameters}))


def _check_is_exact(operation: Any) -> None:
    """Qiskit's own simulators disagree on such an evolution: some take its matrix, and others its gates."""
    from qiskit.circuit.library import PauliEvolutionGate
    from qiskit.quantum_info import SparsePauliOp

    while hasattr(operation, "base_op"):
        operation = operation.base_op
    if not isinstance(operation, PauliEvolutionGate):
        return
    parts = operation.operator if isinstance(operation.operator, list) else [operation.operator]
    sums = [
        each if isinstance(each, SparsePauliOp) else SparsePauliOp.from_sparse_observable(each)
        for each in parts
    ]
    paulis = SparsePauliOp.sum(sums).paulis
    if paulis.x.any() and len(paulis.commutes_with_all(paulis)) < len(paulis):
        raise InputError(
            "a PauliEvolutionGate has terms that do not commute, so its gates only approximate it; "
            "transpile the circuit to take those gates, or use a HamiltonianGate for the exact evolution"
        )


def _definition(operation: Any) -> QuantumCircuit:
    from qiskit import QuantumCircuit, transpile
    from qiskit.circuit import AnnotatedOperation
    from qiskit.circuit import Gate as QiskitGate
    from qiskit.circuit.library import PermutationGate
    from qiskit.quantum_info import Clifford

    if isinstance(
        operation, AnnotatedOperation | Clifford | PermutationGate
    ):  # only the transpiler has their gates
        alone = QuantumCircuit(operation.num_qubits)
        alone.append(operation, alone.qubits)
        return transpile(alone, basis_gates=["u", "cx"], optimization_level=0, qubits_initially_zero=False)
    if (definition := getattr(operation, "definition", None)) is not None:
        return definition
    if operation.name == "measure":
        raise InputError("'measure' is no gate; call the circuit's remove_final_measurements()")
    kind = "has no definition" if isinstance(operation, QiskitGate) else "is no gate"
    raise InputError(f"{operation.name!r} {kind}; use standard gates, with no reset or control flow")


def known_gates(
    circuit: QuantumCircuit, *, is_exact: bool = False
) -> tuple[list[tuple[str, tuple[int, ...], Any]], list[Any]]:
    """The circuit in the simulators' gates, each with its qubits and its angle or None; and its global phases.

    With `is_exact`, it refuses a gate whose definition is only near it.
    """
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
            else:
                if is_exact and not is_standard:
                    _check_is_exact(instruction.operation)
                add(_definition(instruction.operation), on)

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
