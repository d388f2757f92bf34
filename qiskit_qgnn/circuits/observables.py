"""The three readouts of the clique paper (Definitions 5.7 to 5.9). All are diagonal and invariant under relabelling."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from qiskit_qgnn.support.arrays import Floats, Ints, walsh_transform
from qiskit_qgnn.support.errors import check_count
from qiskit_qgnn.support.memory import check_memory

if TYPE_CHECKING:
    from qiskit.quantum_info import SparsePauliOp

ObservableName = Literal["bits", "kw", "bw"]


def hamming_weights(num_qubits: int) -> Ints:
    """How many vertices each basis state chooses."""
    check_memory(16 << num_qubits, f"a diagonal on {num_qubits} qubits", "use fewer")
    return np.bitwise_count(np.arange(2**num_qubits))


@dataclass(frozen=True)
class Observable:
    """A readout, by its `name`. "bits" is the identity: the sample is the answer. "kw" counts the chosen vertices.

    "bw" is +1 where fewer than half are chosen, -1 where more are, and 0 at exactly half.
    """

    name: ObservableName

    def diagonal(self, num_qubits: int) -> Floats:
        """[2**num_qubits]: its eigenvalues, in Qiskit's order."""
        weights = hamming_weights(num_qubits).astype(float)
        if self.name == "bits":
            return np.ones_like(weights)
        return weights if self.name == "kw" else np.sign(num_qubits - 2 * weights)

    def operator(self, num_qubits: int) -> SparsePauliOp:
        """For an Estimator. Kw has n + 1 terms. Bw has 2**(n - 1), so it is limited to 16 qubits."""
        from qiskit.quantum_info import SparsePauliOp

        if self.name == "bw":
            check_count("the number of qubits of Bw as an operator", num_qubits, 1, 16)
            (terms,) = walsh_transform(self.diagonal(num_qubits)[None])
            letters = str.maketrans("01", "IZ")
            return SparsePauliOp.from_list(
                [(f"{mask:0{num_qubits}b}".translate(letters), terms[mask]) for mask in np.flatnonzero(terms)]
            )
        counted = range(num_qubits if self.name == "kw" else 0)
        constant = num_qubits / 2 if self.name == "kw" else 1.0
        return SparsePauliOp.from_sparse_list(
            [("", [], constant), *(("Z", [qubit], -0.5) for qubit in counted)], num_qubits
        )

    def target(self, clique_numbers: Floats, num_qubits: int) -> Floats:
        """The expectation for each clique number. For Bw it is the middle of one of n equal bins of [-1, 1]."""
        return 1 - (2 * clique_numbers - 1) / num_qubits if self.name == "bw" else clique_numbers

    def clique_number(self, expectations: Floats, num_qubits: int) -> Floats:
        """The inverse of `target`, unrounded."""
        return (num_qubits * (1 - expectations) + 1) / 2 if self.name == "bw" else expectations


BITS, KW, BW = Observable("bits"), Observable("kw"), Observable("bw")
