"""What a primitive returned for one pub, and the marginals or probabilities that follow from it."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qiskit_qgnn.support.arrays import Floats, on_each_bit, walsh_transform

Output = Literal["marginals", "probabilities"]


class Reading(NamedTuple):
    """Raw data, with the readout errors that held when it was taken.

    `data[row]` is, by kind: the basis state of each shot; the expectation of each Z (for marginals) or of
    each product of Z but the empty one (for probabilities); or the exact probabilities.
    `readout_errors[bit, prepared value]` is the chance of reading the other value.
    """

    kind: Literal["shots", "parities", "exact"]
    data: NDArray[Any]
    readout_errors: Floats

    def corrected(self, output: Output) -> Floats:
        """[row, bit] or [row, basis state], free of readout bias, so a value may stray outside [0, 1]."""
        up, down = self.readout_errors.T
        if output == "marginals":
            return (self._marginals() - up) / (1 - up - down)
        inverses = [np.linalg.inv([[1 - rise, fall], [rise, 1 - fall]]) for rise, fall in self.readout_errors]
        return on_each_bit(self._probabilities(), inverses)

    def _marginals(self) -> Floats:
        bits = range(len(self.readout_errors))
        if self.kind == "parities":
            return (1 - self.data) / 2
        if self.kind == "shots":
            return np.column_stack([(self.data >> bit & 1).mean(axis=1) for bit in bits])
        return self.data @ (np.arange(self.data.shape[1])[:, None] >> np.array(bits) & 1)

    def _probabilities(self) -> Floats:
        bits = len(self.readout_errors)
        if self.kind == "parities":
            parities = np.column_stack([np.ones(len(self.data)), self.data])
            return walsh_transform(parities)
        if self.kind == "shots":
            return np.array([np.bincount(row, minlength=2**bits) / len(row) for row in self.data])
        return self.data
