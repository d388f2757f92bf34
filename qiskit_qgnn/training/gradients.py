"""A loss and its gradient over a batch of examples, on the compiled simulator."""

from collections.abc import Sequence

import numpy as np

from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.execution.exact import simulate
from qiskit_qgnn.simulator import SymkaBatch
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.training.data import Example
from qiskit_qgnn.training.losses import Loss


def exact_losses(
    ansatz: Ansatz, angles: Floats, examples: Sequence[Example], loss: Loss, precision: str = "double"
) -> Floats:
    """Each example's loss."""

    def read(states: SymkaBatch, positions: list[int]) -> Floats:
        return loss(getattr(states, loss.reads)(), [examples[position] for position in positions])[0]

    return np.array(simulate(ansatz, angles, [example.graph for example in examples], read, precision))


def adjoint_gradient(
    ansatz: Ansatz, angles: Floats, examples: Sequence[Example], loss: Loss, precision: str = "double"
) -> tuple[float, Floats]:
    """The mean loss, and its gradient in the angles."""

    def read(states: SymkaBatch, positions: list[int]) -> Floats:
        values, slopes = loss(getattr(states, loss.reads)(), [examples[position] for position in positions])
        if loss.reads == "marginals":
            return np.column_stack([values, states.marginal_gradients(slopes)])
        return np.column_stack([values, states.expectations_and_gradients(slopes)[1]])

    mean = np.mean(simulate(ansatz, angles, [example.graph for example in examples], read, precision), axis=0)
    return float(mean[0]), mean[1:][ansatz.trained_positions()]
