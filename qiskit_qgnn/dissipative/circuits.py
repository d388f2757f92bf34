"""A network as circuits.

A residual layer is an equal mixture of "apply" and "skip", so a network with t of them is the equal
mixture of 2**t circuits. A layer's inputs are reset and used again once it is done, so the widest two
neighbouring layers set the number of qubits.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from qiskit_qgnn.circuits.templates import Skeleton
from qiskit_qgnn.dissipative import can
from qiskit_qgnn.dissipative.network import Network
from qiskit_qgnn.simulator.gates.gate import Gate, gate_values
from qiskit_qgnn.support.arrays import Complexes, Floats
from qiskit_qgnn.support.errors import check_count

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

MAX_CIRCUITS = 4096
_MOST_SYNTHESISED_QUBITS = 7

Pattern = tuple[bool, ...]
"""For each layer after the input, whether it is applied."""


def patterns(network: Network) -> list[Pattern]:
    check_count("the number of skip patterns", 2**network.architecture.num_residual, 1, MAX_CIRCUITS)
    return list(
        product(*([True, False][: 1 + is_residual] for *_, is_residual in network.architecture.steps))
    )


def pure_parts(state: Complexes) -> Iterator[tuple[float, Complexes]]:
    """A density matrix as a mixture of vectors."""
    weights, vectors = np.linalg.eigh(state)
    return (
        (float(weight), vector) for weight, vector in zip(weights, vectors.T, strict=True) if weight > 1e-12
    )


@lru_cache(maxsize=1024)
def _synthesised(entries: bytes, rows: int) -> list[tuple[str, tuple[int, ...], tuple[float, ...]]]:
    """RZ, RY and CX gates for a unitary whose first columns are these."""
    from qiskit import QuantumCircuit, transpile
    from scipy.linalg import null_space

    columns, qubits = np.frombuffer(entries, complex).reshape(rows, -1), rows.bit_length() - 1
    check_count("the number of qubits of a generic gate", qubits, 1, _MOST_SYNTHESISED_QUBITS)
    circuit = QuantumCircuit(qubits)
    if columns.shape[1] == 1:
        circuit.prepare_state(columns[:, 0], normalize=True)
    else:
        circuit.unitary(np.hstack([columns, null_space(columns.conj().T)]), circuit.qubits)
    gates: list[tuple[str, tuple[int, ...], tuple[float, ...]]] = []
    # Level 1, since higher levels drop small rotations and permute qubits.
    for each in (plain := transpile(circuit, basis_gates=["u", "cx"], optimization_level=1)).data:
        on = tuple(plain.find_bit(qubit).index for qubit in each.qubits)
        if each.name == "cx":
            gates.append(("cx", on, ()))
        else:
            theta, phi, lam = map(float, each.params)
            gates += [("rz", on, (lam,)), ("ry", on, (theta,)), ("rz", on, (phi,))]
    return gates


class Builder:
    """Collects gates on a pool of qubits. `angles` holds a CAN network's own angles first, and then constants."""

    def __init__(self, network: Network, *, reuse: bool = True, extra_qubits: int = 0) -> None:
        self._network, self._reuse = network, reuse
        self._limit = max(before + width for before, width, _ in network.architecture.steps) + extra_qubits
        self.angles: list[float] = (
            network.weights[0].tolist() if network.architecture.perceptron == "can" else []
        )
        self.gates: list[Gate] = []
        self.num_qubits = 0
        self._free: list[int] = []

    def take(self, count: int) -> list[int]:
        """Qubits in |0>. New ones come first, as a reset is slow and noisy."""
        taken = []
        for _ in range(count):
            if self._reuse and self.num_qubits >= self._limit:
                taken.append(self._free.pop(0))
                self.add("reset", taken[-1:])
            else:
                taken.append(self.num_qubits)
                self.num_qubits += 1
        return taken

    def add(
        self, name: str, qubits: Sequence[int], constant: float | None = None, *terms: tuple[int, int]
    ) -> None:
        if constant is not None:
            terms = (*terms, (len(self.angles), 1))
            self.angles.append(constant)
        self.gates.append(Gate(name, tuple(qubits), terms))

    def add_isometry(self, columns: Complexes, qubits: Sequence[int], *, inverse: bool = False) -> None:
        gates = _synthesised(np.ascontiguousarray(columns, complex).tobytes(), len(columns))
        for name, on, angles in gates[::-1] if inverse else gates:
            self.add(
                name,
                [qubits[place] for place in on],
                (-angles[0] if inverse else angles[0]) if angles else None,
            )

    def _add_coupling(self, a: int, b: int, xx: int) -> None:
        """RXX, RYY and RZZ, whose angles follow each other, with three CX in place of six."""
        quarter = math.pi / 2
        self.add("rz", [b], quarter)
        self.add("cx", [b, a])
        self.add("rz", [a], quarter, (xx + 2, 1))
        self.add("ry", [b], quarter, (xx, 1))
        self.add("cx", [a, b])
        self.add("ry", [b], -quarter, (xx + 1, -1))
        self.add("cx", [b, a])
        self.add("rz", [a], -quarter)

    def _add_perceptron(self, layer: int, j: int, qubits: list[int]) -> None:
        if self._network.architecture.perceptron == "generic":
            self.add_isometry(self._network.weights[layer][j], qubits)
            return
        for axis, on, angle in can.rotations(self._network.architecture)[layer][j]:
            if len(on) == 1:
                self.add(f"r{axis}", [qubits[on[0]]], None, (angle, 1))
            elif axis == "x":
                self._add_coupling(qubits[on[0]], qubits[on[1]], angle)

    def add_network(self, pattern: Pattern, vector: Complexes | None = None) -> list[int]:
        """Run one pattern on new input qubits, prepared in this state if one is given. Returns the output qubits."""
        qubits = self.take(self._network.architecture.widths[0])
        if vector is not None:
            self.add_isometry(vector[:, None], qubits)
        for layer, ((before, width, _), applies) in enumerate(
            zip(self._network.architecture.steps, pattern, strict=True)
        ):
            if not applies:
                qubits = qubits + self.take(width - before)
                continue
            outputs = self.take(width)
            for j, output in enumerate(outputs):
                self._add_perceptron(layer, j, [*qubits, output])
            self._free += qubits
            qubits = outputs
        return qubits

    def skeleton(self, read_qubits: Sequence[int]) -> Skeleton:
        return Skeleton.of(self.num_qubits, self.gates)._replace(read_qubits=tuple(read_qubits))

    def values(self) -> Floats:
        return gate_values(self.gates, np.array(self.angles))


@dataclass(frozen=True)
class Branch:
    """One circuit of the mixture. It takes its input on its first qubits, and leaves its output on `output_qubits`."""

    probability: float
    circuit: QuantumCircuit
    output_qubits: tuple[int, ...]


def to_circuits(network: Network, *, reuse: bool = True) -> list[Branch]:
    """The network as a mixture of bound circuits of RZ, RY, CX and reset. Without `reuse` there is no reset."""
    branches: list[Any] = []
    for pattern in patterns(network):
        builder = Builder(network, reuse=reuse)
        skeleton = builder.skeleton(builder.add_network(pattern))
        circuit = skeleton.template().assign_parameters(builder.values())
        branches.append(Branch(0.5**network.architecture.num_residual, circuit, skeleton.read_qubits))
    return branches
