"""Measurement twirling and dynamical decoupling, added once to a transpiled template.

Both become plain gates. So the device, its rehearsal and the expected fidelity all see the same pulses.
"""

import math
from collections.abc import Callable
from functools import lru_cache

from qiskit.circuit import CircuitInstruction, Delay, ParameterVector, QuantumCircuit, Qubit
from qiskit.circuit.library import RZGate, SXGate, XGate
from qiskit.transpiler import Target

from qiskit_qgnn.transpile.calibration import duration_of, error_of

KEEP, FLIP = math.pi, 0.0  # the angles at which SX RZ SX leaves a bit as it is, and flips it

# Each pulse is an X about an axis at this angle in the XY plane.
_SEQUENCES = {"XX": (0, 0), "XpXm": (0, math.pi), "XY4": (0, math.pi / 2, math.pi, -math.pi / 2)}


def with_flips(circuit: QuantumCircuit) -> QuantumCircuit:
    """Put SX RZ SX before each measurement. The new parameters sort last, in the order of the bits."""
    flips = ParameterVector("twirl", circuit.num_clbits)
    flipped = circuit.copy_empty_like()
    for instruction in circuit.data:
        if instruction.name == "measure":
            flip = flips[circuit.find_bit(instruction.clbits[0]).index]
            for gate in (SXGate(), RZGate(flip), SXGate()):
                flipped._append(CircuitInstruction(gate, instruction.qubits))
        flipped._append(instruction)
    return flipped


@lru_cache(maxsize=4096)
def _delay(ticks: int) -> Delay:
    return Delay(ticks)


class Decoupler:
    """Schedules a circuit as late as possible, and fills each wait with a delay or with pulses.

    Pulses go only where the qubit would lose more to dephasing, at its T2, than to their calibrated errors.
    """

    def __init__(self, target: Target, sequence: str) -> None:
        self._target = target
        self._axes = _SEQUENCES[sequence]
        self._ticks: Callable[[str, tuple[int, ...]], int] = lru_cache(maxsize=None)(self._ticks_of)
        self._filling = lru_cache(maxsize=2**15)(self._fill)

    def _ticks_of(self, name: str, qubits: tuple[int, ...]) -> int:
        return round(duration_of(self._target, name, qubits) / self._target.dt)

    def _is_worth_pulsing(self, qubit: int, ticks: int) -> bool:
        if ticks < len(self._axes) * self._ticks("x", (qubit,)):
            return False
        properties = self._target.qubit_properties
        t2 = properties[qubit].t2 if properties else None
        if not t2:
            return True
        dephasing_error = ticks * self._target.dt / (3 * t2)
        return dephasing_error > len(self._axes) * error_of(self._target, "x", (qubit,))

    def _fill(self, qubit: int, wire: Qubit, ticks: int, is_fresh: bool) -> list[CircuitInstruction]:
        """What a qubit does while it waits. One that is fresh is in |0>, and has nothing to lose."""
        if is_fresh or not self._is_worth_pulsing(qubit, ticks):
            return [CircuitInstruction(_delay(ticks), [wire])]
        count, step = len(self._axes), self._target.pulse_alignment
        slack = ticks - count * self._ticks("x", (qubit,))
        edge = slack // (2 * count * step) * step
        waits = [edge, *[2 * edge] * (count - 1), edge]
        waits[count // 2] += slack - sum(waits)
        gates = [_delay(waits[0])] if waits[0] else []
        for axis, wait in zip(self._axes, waits[1:], strict=True):
            gates += [RZGate(axis), XGate(), RZGate(-axis)] if axis else [XGate()]
            gates += [_delay(wait)] if wait else []
        return [CircuitInstruction(gate, [wire]) for gate in gates]

    def run(self, circuit: QuantumCircuit) -> QuantumCircuit:
        place_of = {wire: at for at, wire in enumerate(circuit.qubits)}
        next_start: dict[int, int] = {}  # of each qubit's next gate, counted back from the end
        backwards = []
        for instruction in reversed(circuit.data):
            qubits = tuple(map(place_of.__getitem__, instruction.qubits))
            end = max(next_start.get(qubit, 0) for qubit in qubits)
            for qubit, wire in zip(qubits, instruction.qubits, strict=True):
                if wait := end - next_start.get(qubit, 0):
                    backwards += reversed(self._filling(qubit, wire, wait, instruction.name == "reset"))
                next_start[qubit] = end + self._ticks(instruction.name, qubits)
            backwards.append(instruction)
        length = max(next_start.values(), default=0)
        decoupled = circuit.copy_empty_like()
        for qubit, start in next_start.items():
            if start < length:
                decoupled.delay(length - start, qubit)
        for instruction in reversed(backwards):
            decoupled._append(instruction)
        return decoupled
