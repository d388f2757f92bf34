"""A loss and its gradient over a batch of examples, on any engine."""

from collections.abc import Callable, Sequence

import numpy as np

from qiskit_qgnn.execution.engine import Engine, Method
from qiskit_qgnn.jobs.readings import Output
from qiskit_qgnn.models import Model
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.training.example import Example
from qiskit_qgnn.training.losses import Loss

Measure = Callable[[Floats, Sequence[Example]], Floats]
"""One number for each graph, from the outputs of graphs of one size."""


def measure_examples(
    engine: Engine, model: Model, examples: Sequence[Example], output: Output, of: Measure
) -> Floats:
    windows = [example.graph for example in examples]
    found = engine.measure(
        model, windows, output, lambda rows, places: of(rows, [examples[at] for at in places])
    )
    return np.array(found.values)


def loss_and_gradient(
    engine: Engine,
    model: Model,
    examples: Sequence[Example],
    loss: Loss,
    method: Method = "adjoint",
    rng: np.random.Generator | None = None,
) -> tuple[float, Floats]:
    """The mean loss, and its gradient, which has the shape of `model.all_angles`.

    Args:
        engine: Runs the `model` on the `examples`, which may differ in size.
        loss: Any `Loss`.
        method: As `gradient` in `TrainingOptions`.
        rng: Makes the draws of "sampled-shift" and "spsa".
    """

    def slopes(outputs: Floats, places: list[int]) -> tuple[Floats, Floats]:
        return loss(outputs, [examples[at] for at in places])

    found = engine.gradients(model, [example.graph for example in examples], loss.reads, slopes, method, rng)
    mean = np.mean(found.values, axis=0)
    return float(mean[0]), mean[1:]
