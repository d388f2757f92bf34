"""Which of a device's qubits and edges work, and the best line through them."""

import copy
import math
from collections import defaultdict

from qiskit.transpiler import Target

_BEAM = 400
_TYPICAL_LAYERS = 4  # weighs gate errors against readout errors


def error_of(target: Target, name: str, qubits: tuple[int, ...]) -> float:
    """The calibrated error of an instruction, or 0 if the target gives none."""
    properties = target[name].get(qubits) if name in target else None
    return getattr(properties, "error", None) or 0.0


def _two_qubit_errors(target: Target) -> dict[frozenset[int], float]:
    """The worst error among each edge's gates, since the circuit may use any of them."""
    errors: dict[frozenset[int], float] = defaultdict(float)
    for name in target:
        for qubits in target[name]:
            if qubits is not None and len(qubits) == 2:
                errors[frozenset(qubits)] = max(errors[frozenset(qubits)], error_of(target, name, qubits))
    return errors


def live_target(target: Target, max_error: float, fractional_gates: bool) -> Target:
    """The target without dead edges and the edges of dead qubits, and without RZZ unless it is asked for."""
    coupling = target.build_coupling_map()
    if coupling is None:  # a simulator: everything works, and all pairs are coupled
        return target
    entanglers = {name for name in target if any(qubits and len(qubits) == 2 for qubits in target[name])}
    dropped = set() if fractional_gates or entanglers == {"rzz"} else {"rzz"}
    dead = {
        qubit
        for qubit in range(target.num_qubits)
        if max(error_of(target, "sx", (qubit,)), error_of(target, "measure", (qubit,))) > max_error
    }
    timing = ("dt", "granularity", "min_length", "pulse_alignment", "acquire_alignment", "qubit_properties")
    live = Target(num_qubits=target.num_qubits, **{key: getattr(target, key) for key in timing})
    for name in target:
        operation, properties = target.operation_from_name(name), copy.copy(target[name])
        if name in dropped:
            continue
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


def best_line(target: Target, length: int) -> list[int] | None:
    """A path of this many qubits with the least expected error under a swap network, by beam search."""

    def loss(error: float) -> float:
        return -math.log(max(1 - error, 1e-9))

    gates_an_edge = 1.5 * length * _TYPICAL_LAYERS
    node_cost = [
        loss(error_of(target, "measure", (qubit,)))
        + 2 * gates_an_edge * loss(error_of(target, "sx", (qubit,)))
        for qubit in range(target.num_qubits)
    ]
    steps = defaultdict(list)
    for (first, second), error in _two_qubit_errors(target).items():
        steps[first].append((second, gates_an_edge * loss(error) + node_cost[second]))
        steps[second].append((first, gates_an_edge * loss(error) + node_cost[first]))
    beam: list[tuple[float, tuple[int, ...]]] = sorted(
        (cost, (qubit,)) for qubit, cost in enumerate(node_cost)
    )
    for _ in range(length - 1):
        grown = {}
        for cost, path in beam:
            for line in (path, path[::-1]):
                for qubit, extra in steps[line[-1]]:
                    if qubit not in line:
                        longer = (*line, qubit)
                        grown[min(longer, longer[::-1])] = cost + extra
        beam = sorted((cost, path) for path, cost in grown.items())[:_BEAM]
    return list(beam[0][1]) if beam else None
