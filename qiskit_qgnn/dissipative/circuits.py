"""A network as circuits.

A residual layer is an equal mixture of "apply" and "skip", so a network with t of them is the equal
mixture of 2**t circuits. A layer's inputs are reset and used again once it is done, so the widest two
neighbouring layers set the number of qubits.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from qiskit_qgnn.circuits.templates import Pub, Skeleton
from qiskit_qgnn.dissipative import can
from qiskit_qgnn.dissipative.network import Network
from qiskit_qgnn.simulator.gates.gate import Gate, gate_values
from qiskit_qgnn.support.arrays import Complexes
from qiskit_qgnn.support.errors import check_count

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

MAX_CIRCUITS = 4096
_MOST_SYNTHESISED_QUBITS = 7

Pattern = tuple[bool, ...]
"""For each layer after the input, whether it is applied."""


def patterns(network: Network) -> list[Pattern]:
    check_count("the number of skip patterns", 2**network.architecture.num_residual, 1, MAX_CIRCUITS)
    choices = [[True, False] if is_residual else [True] for *_, is_residual in network.architecture.steps]
    return list(product(*choices))


@lru_cache(maxsize=1024)
def _synthesised(entries: bytes, rows: int) -> list[Gate]:
    """RZ, RY and CX gates for a unitary whose first columns are these."""
    from qiskit import QuantumCircuit, transpile
    from scipy.linalg import null_space

    columns = np.frombuffer(entries, complex).reshape(rows, -1)
    qubits = rows.bit_length() - 1
    check_count("the number of qubits of a generic gate", qubits, 1, _MOST_SYNTHESISED_QUBITS)
    circuit = QuantumCircuit(qubits)
    if columns.shape[1] == 1:
        circuit.prepare_state(columns[:, 0], normalize=True)
    else:
        circuit.unitary(np.hstack([columns, null_space(columns.conj().T)]), circuit.qubits)
    # Level 1, since higher levels drop small rotations and permute qubits.
    plain = transpile(circuit, basis_gates=["u", "cx"], optimization_level=1)
    gates = []
    for each in plain.data:
        on = tuple(plain.find_bit(qubit).index for qubit in each.qubits)
        if each.name == "cx":
            gates.append(Gate("cx", on))
        else:
            theta, phi, lam = map(float, each.params)
            gates += [Gate("rz", on, offset=lam), Gate("ry", on, offset=theta), Gate("rz", on, offset=phi)]
    return gates


class Builder:
    """Collects gates on a pool of qubits. Their terms refer to a CAN network's angles, and the rest are offsets."""

    def __init__(self, network: Network, *, reuse: bool = True, extra_qubits: int = 0) -> None:
        self._network = network
        self._reuse = reuse
        self._limit = max(before + width for before, width, _ in network.architecture.steps) + extra_qubits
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

    def add(self, name: str, qubits: Sequence[int], *terms: tuple[int, int], offset: float = 0.0) -> None:
        self.gates.append(Gate(name, tuple(qubits), terms, offset))

    def add_isometry(self, columns: Complexes, qubits: Sequence[int], *, inverse: bool = False) -> None:
        gates = _synthesised(np.ascontiguousarray(columns, complex).tobytes(), len(columns))
        if inverse:
            gates = [gate._replace(offset=-gate.offset) for gate in reversed(gates)]
        for gate in gates:
            self.add(gate.name, [qubits[place] for place in gate.qubits], offset=gate.offset)

    def _add_coupling(self, a: int, b: int, xx: int) -> None:
        """RXX, RYY and RZZ, whose angles follow each other, with three CX in place of six."""
        quarter = math.pi / 2
        self.add("rz", [b], offset=quarter)
        self.add("cx", [b, a])
        self.add("rz", [a], (xx + 2, 1), offset=quarter)
        self.add("ry", [b], (xx, 1), offset=quarter)
        self.add("cx", [a, b])
        self.add("ry", [b], (xx + 1, -1), offset=-quarter)
        self.add("cx", [b, a])
        self.add("rz", [a], offset=-quarter)

    def _add_perceptron(self, layer: int, j: int, qubits: list[int]) -> None:
        if self._network.architecture.perceptron == "generic":
            self.add_isometry(self._network.weights[layer][j], qubits)
            return
        for axis, on, angle in can.rotations(self._network.architecture)[layer][j]:
            if len(on) == 1:
                self.add(f"r{axis}", [qubits[on[0]]], (angle, 1))
            elif axis == "x":
                self._add_coupling(qubits[on[0]], qubits[on[1]], angle)

    def add_network(self, pattern: Pattern, vector: Complexes | None = None) -> list[int]:
        """Run one pattern on new input qubits, prepared in this state if one is given. Returns the output qubits."""
        qubits = self.take(self._network.architecture.widths[0])
        if vector is not None:
            self.add_isometry(vector[:, None], qubits)
        for layer, (before, width, _) in enumerate(self._network.architecture.steps):
            if not pattern[layer]:
                qubits = qubits + self.take(width - before)
                continue
            outputs = self.take(width)
            for j, output in enumerate(outputs):
                self._add_perceptron(layer, j, [*qubits, output])
            self._free += qubits
            qubits = outputs
        return qubits

    def pub(self, read_qubits: Sequence[int]) -> Pub:
        """The gates so far, at the network's own angles."""
        skeleton = Skeleton.of(self.num_qubits, self.gates)._replace(read_qubits=tuple(read_qubits))
        angles = self._network.weights[0] if self._network.architecture.perceptron == "can" else np.empty(0)
        return Pub(skeleton, gate_values(self.gates, angles)[None])


@dataclass(frozen=True)
class Branch:
    """One of the circuits whose mixture is a network.

    Attributes:
        probability: Its share of the mixture, which is 2**-t with t residual layers.
        circuit: It takes the input on its first qubits, and measures nothing.
        output_qubits: Where it leaves the output, lowest qubit first.
    """

    probability: float
    circuit: QuantumCircuit
    output_qubits: tuple[int, ...]


def to_circuits(network: Network, *, reuse: bool = True) -> list[Branch]:
    """The network as bound circuits of RZ, RY, CX and reset, one for each way to skip its residual layers.

    Args:
        network: A trained or a random one.
        reuse: Whether to reset discarded qubits and use them again. If not, the circuits may be wider.
    """
    branches = []
    for pattern in patterns(network):
        builder = Builder(network, reuse=reuse)
        skeleton, values = builder.pub(builder.add_network(pattern))
        circuit = skeleton.template().assign_parameters(values[0])
        branches.append(Branch(0.5**network.architecture.num_residual, circuit, skeleton.read_qubits))
    return branches
