"""Which of a device's qubits and edges work, and how well."""

import copy
import math
from collections import defaultdict
from typing import Any

from qiskit.transpiler import Target


def _properties(target: Target, name: str, qubits: tuple[int, ...]) -> Any:
    return (target[name] or {}).get(qubits) if name in target else None


def error_of(target: Target, name: str, qubits: tuple[int, ...]) -> float:
    """The calibrated error of an instruction, or 0 if the target gives none."""
    return getattr(_properties(target, name, qubits), "error", None) or 0.0


def duration_of(target: Target, name: str, qubits: tuple[int, ...]) -> float:
    return getattr(_properties(target, name, qubits), "duration", None) or 0.0


def decay_rate(target: Target, qubit: int) -> float:
    """The share of its Bloch vector that a waiting qubit loses in a second, as a mean over the three axes."""
    properties = target.qubit_properties[qubit] if target.qubit_properties else None
    t1, t2 = (getattr(properties, name, None) or math.inf for name in ("t1", "t2"))
    return (1 / t1 + 2 / t2) / 3


def placed_pair_gates(target: Target) -> list[tuple[str, tuple[int, ...]]]:
    """The name and the qubits of each two-qubit gate that the target ties to an edge."""
    return [(name, on) for name in target for on in target[name] or () if on and len(on) == 2]


def two_qubit_errors(target: Target) -> dict[frozenset[int], float]:
    """The worst error among each edge's gates, since the circuit may use any of them."""
    errors: dict[frozenset[int], float] = defaultdict(float)
    for name, qubits in placed_pair_gates(target):
        errors[frozenset(qubits)] = max(errors[frozenset(qubits)], error_of(target, name, qubits))
    return errors


def live_target(target: Target, max_error: float, fractional_gates: bool) -> Target:
    """The target without dead edges and the edges of dead qubits, and without RZZ unless it is asked for."""
    if target.build_coupling_map() is None:  # a simulator: everything works, and all pairs are coupled
        return target
    entanglers = {name for name, _ in placed_pair_gates(target)}
    dropped = set() if fractional_gates or entanglers == {"rzz"} else {"rzz"}
    dead = {
        qubit
        for qubit in range(target.num_qubits)
        if max(error_of(target, "sx", (qubit,)), error_of(target, "measure", (qubit,))) > max_error
    }
    timing = ("dt", "granularity", "min_length", "pulse_alignment", "acquire_alignment", "qubit_properties")
    live = Target(num_qubits=target.num_qubits, **{key: getattr(target, key) for key in timing})
    for name in target.operation_names:
        if name in dropped:
            continue
        operation = target.operation_from_name(name)
        properties = copy.copy(target[name])
        if name in entanglers:
            properties = {
                qubits: entry
                for qubits, entry in properties.items()
                if dead.isdisjoint(qubits)
                and all(error_of(target, gate, qubits) <= max_error for gate in entanglers - dropped)
            }
        if isinstance(operation, type):
            live.add_instruction(operation, name=name)
        elif properties:
            live.add_instruction(operation, properties, name=name)
    return live
