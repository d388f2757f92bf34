"""What one circuit returned, and the marginals or probabilities that follow from it."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qiskit_qgnn.support.arrays import Floats, Ints, on_each_bit, walsh_transform
from qiskit_qgnn.support.memory import check_memory

Output = Literal["marginals", "probabilities"]

_LEAST_CONTRAST = 0.25  # the correction divides by it, and so multiplies the shot noise and any drift
_BITS_OF_BYTES = np.arange(256)[:, None] >> np.arange(8) & 1


class Origin(NamedTuple):
    """Where a circuit ran. `qubits[i]` held bit i, and `key` names the circuit in a journal."""

    qubits: tuple[int, ...] | None = None
    two_qubit_gates: int | None = None
    depth: int | None = None
    two_qubit_depth: int | None = None
    fidelity: float | None = None
    job_id: str | None = None
    key: str | None = None


def packed_states(states: Ints, num_bits: int) -> NDArray[np.uint8]:
    """Basis states of up to 63 bits as [..., byte], the lowest first."""
    return np.ascontiguousarray(states[..., None].astype("<i8").view(np.uint8)[..., : (num_bits + 7) // 8])


class Reading(NamedTuple):
    """One circuit's raw data, with the readout errors that held when it was taken.

    `data` is, by kind: [shot, byte], each shot's bits from the lowest; the expectation of each Z (for
    marginals) or of each product of Z but the empty one (for probabilities); the exact probabilities; or, from
    the messages of a wide rehearsal, each bit's share of ones.
    `readout_errors[bit, prepared value]` is the chance of reading the other value.
    """

    kind: Literal["shots", "parities", "exact", "shares"]
    data: NDArray[Any]
    readout_errors: Floats
    shots: int
    origin: Origin = Origin()

    @property
    def num_bits(self) -> int:
        return len(self.readout_errors)

    @property
    def is_readable(self) -> NDArray[np.bool_]:
        """For each bit, whether its qubit tells 0 from 1 well enough to be corrected."""
        return 1 - self.readout_errors.sum(axis=1) >= _LEAST_CONTRAST

    def corrected(self, output: Output) -> Floats:
        """By bit or by basis state, free of readout bias, so a value may stray outside [0, 1].

        A bit that cannot be read favours nothing: it gets the mean marginal of the others, or even odds.
        """
        is_readable = self.is_readable
        if output == "marginals":
            up, down = self.readout_errors[is_readable].T
            known = (self.marginals()[is_readable] - up) / (1 - up - down)
            values = np.full(self.num_bits, known.mean() if len(known) else 0.5)
            values[is_readable] = known
            return values
        if not self.readout_errors.any():
            return self._probabilities()
        inverses = [
            np.linalg.inv([[1 - rise, fall], [rise, 1 - fall]]) if readable else np.full((2, 2), 0.5)
            for (rise, fall), readable in zip(self.readout_errors, is_readable, strict=True)
        ]
        return on_each_bit(self._probabilities()[None], inverses)[0]

    def _bits(self, packed: NDArray[np.uint8]) -> Ints:
        return np.unpackbits(packed, axis=1, count=self.num_bits, bitorder="little")

    def bits(self) -> Ints:
        """[shot, bit], of a reading of shots."""
        return self._bits(self.data)

    def marginals(self) -> Floats:
        """Each bit's share of ones, as measured."""
        if self.kind == "parities":
            is_each_z = len(self.data) == self.num_bits
            return (1 - (self.data if is_each_z else self.data[2 ** np.arange(self.num_bits) - 1])) / 2
        if self.kind == "shots":
            seen = np.array([np.bincount(byte, minlength=256) for byte in self.data.T])
            return (seen @ _BITS_OF_BYTES).ravel()[: self.num_bits] / len(self.data)
        if self.kind == "shares":
            return self.data
        return np.array([self.data.reshape(-1, 2, 2**bit)[:, 1].sum() for bit in range(self.num_bits)])

    def _probabilities(self) -> Floats:
        if self.kind == "parities":
            return walsh_transform(np.append(1.0, self.data)[None])[0]
        if self.kind == "shots":
            check_memory(16 << self.num_bits, f"the probabilities of {self.num_bits} qubits", "use marginals")
            states = self.data @ 256 ** np.arange(self.data.shape[1])
            return np.bincount(states, minlength=2**self.num_bits) / len(states)
        return self.data

    def counts(self) -> dict[str, int]:
        """Bit strings in Qiskit's order, the commonest first. Without shots there is none."""
        if self.kind != "shots":
            return {}
        outcomes, counts = np.unique(self.data, axis=0, return_counts=True)
        order = np.argsort(-counts, kind="stable")
        letters = self._bits(outcomes[order])[:, ::-1] + ord("0")
        return {row.tobytes().decode(): int(count) for row, count in zip(letters, counts[order], strict=True)}
