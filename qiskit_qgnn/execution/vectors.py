"""What learning asks of an engine: each qubit's *vector*, its expected X, Y and Z, and their gradients."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.circuits.described import Gradient
from qiskit_qgnn.circuits.forms import Form, forms_of, joined
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.simulator.layered.circuit import Simulation
from qiskit_qgnn.support.arrays import Floats


class Circuits(NamedTuple):
    """An ansatz on some windows, at each row of angles[head, angle]. The vertices go window by window.

    With `only_z`, an engine may leave X and Y at 0.
    """

    ansatz: Ansatz
    angles: Floats
    windows: Sequence[Window]
    only_z: bool = False


Pullback = Callable[[Floats], list[Gradient]]
"""For each head, the gradient of the sum of weights[head, vertex, axis] times the vectors."""
Simulate = Callable[[Ansatz, Form], Simulation]


def simulated_vectors(circuits: Circuits, simulate: Simulate) -> Floats:
    """[head, vertex, axis]"""
    ansatz, angles, windows, _ = circuits
    heads = [[simulate(ansatz, form).vectors() for form in forms_of(ansatz, windows, own)] for own in angles]
    return np.array([np.vstack(parts) for parts in heads])


def simulated_pullback(circuits: Circuits, simulate: Simulate, *, with_inputs: bool) -> Pullback:
    ansatz, angles, windows, _ = circuits

    def of_head(own_angles: Floats, weights: Floats) -> Gradient:
        gradients = []
        for form in forms_of(ansatz, windows, own_angles):
            own, weights = np.split(weights, [form.ends[-1]])
            gradients.append(form.gradient(simulate(ansatz, form).slopes(own), with_inputs=with_inputs))
        return joined(gradients)

    return lambda weights: list(map(of_head, angles, weights))
