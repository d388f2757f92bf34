"""Any ansatz's circuits in the layered form, with gradients in its angles and in the windows' features."""

from collections.abc import Sequence

import numpy as np

from qiskit_qgnn.circuits.ansatz import Ansatz
from qiskit_qgnn.circuits.described import Described, Gradient
from qiskit_qgnn.circuits.gate_layers import gate_layers
from qiskit_qgnn.circuits.templates import Skeleton
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.simulator.gates.gate import gate_values, in_angles
from qiskit_qgnn.simulator.layered.circuit import Slopes
from qiskit_qgnn.support.arrays import Floats


class OfGates:
    """As `Described`, for one window of an ansatz that gives only its gates."""

    def __init__(self, ansatz: Ansatz, window: Window, angles: Floats) -> None:
        self._ansatz = ansatz
        self._window = window
        self._angles = angles
        self._gates = ansatz.gates(window)
        self._layers = gate_layers(len(window), Skeleton.of(len(window), self._gates).gates)
        self._values = gate_values(self._gates, angles)[None]
        self.ends = [0, len(window)]
        self.circuit = self._layers.circuit(self._values)

    def gradient(self, slopes: Slopes, *, with_inputs: bool = False) -> Gradient:
        return self.gradient_of_gates(
            self._layers.in_values(slopes, self._values)[0], with_inputs=with_inputs
        )

    def gradient_of_gates(self, slopes: Floats, *, with_inputs: bool = False) -> Gradient:
        inputs = self._ansatz.input_gradients(self._window, self._angles, slopes) if with_inputs else ()
        return Gradient(in_angles(self._gates, slopes, len(self._angles))[None], *inputs)


Form = Described | OfGates


def forms_of(ansatz: Ansatz, windows: Sequence[Window], angles: Floats) -> list[Form]:
    """Between them they hold the windows, in order."""
    if (description := ansatz.layered()) and windows:
        return [Described(description, windows, angles)]
    return [OfGates(ansatz, window, angles) for window in windows]


def joined(gradients: Sequence[Gradient]) -> Gradient:
    """That of all their windows."""
    return Gradient(*map(np.vstack, zip(*gradients, strict=True)))
