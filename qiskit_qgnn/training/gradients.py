"""A loss and its gradient over a batch of examples: by the adjoint method, or from a primitive's outputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from qiskit_qgnn.circuits import Ansatz, Pub, graph_pub
from qiskit_qgnn.circuits.shifts import shifted_pub
from qiskit_qgnn.execution import PrimitiveExecutor
from qiskit_qgnn.execution.exact import simulate
from qiskit_qgnn.execution.readings import Output
from qiskit_qgnn.simulator import Batch
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.memory import check_memory
from qiskit_qgnn.training.data import Example
from qiskit_qgnn.training.losses import Loss

Method = Literal["adjoint", "parameter-shift", "sampled-shift", "spsa"]
METHODS = ("adjoint", "parameter-shift", "sampled-shift", "spsa")
Measure = Callable[[Floats, Sequence[Example]], Floats]
"""One number for each graph, from the outputs of graphs of one size."""

_SPSA_STEP = 0.05


@dataclass
class Adjoint:
    """Exact gradients on the compiled simulator."""

    ansatz: Ansatz
    precision: str = "double"

    def measure(self, angles: Floats, examples: Sequence[Example], output: Output, of: Measure) -> Floats:
        def read(states: Batch, positions: list[int]) -> Floats:
            return of(getattr(states, output)(), [examples[position] for position in positions])

        return np.array(
            simulate(self.ansatz, angles, [example.graph for example in examples], read, self.precision)
        )

    def gradient(
        self, angles: Floats, examples: Sequence[Example], loss: Loss, rng: np.random.Generator | None = None
    ) -> tuple[float, Floats]:
        """The mean loss, and its gradient in the angles."""

        def read(states: Batch, positions: list[int]) -> Floats:
            values, slopes = loss(
                getattr(states, loss.reads)(), [examples[position] for position in positions]
            )
            if loss.reads == "marginals":
                return np.column_stack([values, states.marginal_gradients(slopes)])
            return np.column_stack([values, states.expectations_and_gradients(slopes)[1]])

        graphs = [example.graph for example in examples]
        mean = np.mean(simulate(self.ansatz, angles, graphs, read, self.precision), axis=0)
        return float(mean[0]), mean[1:][self.ansatz.trained_positions()]


def plain_circuits(ansatz: Ansatz, angles: Floats, examples: Sequence[Example]) -> list[Pub]:
    return [graph_pub(ansatz, angles, example.graph) for example in examples]


def step_circuits(
    ansatz: Ansatz, method: Method, angles: Floats, examples: Sequence[Example], rng: np.random.Generator
) -> tuple[list[Pub], list[Floats]]:
    """Each example's rows, and weights[angle, row] that turn those rows' values into a gradient."""
    if method == "spsa":
        direction = rng.choice([-1.0, 1.0], len(angles))
        sides = [plain_circuits(ansatz, angles + sign * _SPSA_STEP * direction, examples) for sign in (1, -1)]
        pubs = [
            Pub(up.skeleton, np.vstack([up.values, down.values])) for up, down in zip(*sides, strict=True)
        ]
        return pubs, [np.outer(direction, [1, -1]) / (2 * _SPSA_STEP)] * len(examples)
    sample = 1 if method == "sampled-shift" else None
    circuits = [(len(example.graph), ansatz.gates(example.graph)) for example in examples]
    numbers = sum(
        len(angles if sample else gates) * (len(gates) + len(angles) + 2**n) for n, gates in circuits
    )
    check_memory(64 * numbers, "one step of parameter shifts", "use a smaller batch, sampled-shift or spsa")
    shifted = [shifted_pub(n, gates, angles, sample, rng) for n, gates in circuits]
    return [pub for pub, _ in shifted], [weights for _, weights in shifted]


@dataclass
class OnPrimitive:
    """Gradients from a Sampler or an Estimator. A step is one job, with one array pub for each template.

    "parameter-shift" is exact, and runs two circuits a gate. "sampled-shift" shifts one gate of those that
    share an angle, and is unbiased for it. "spsa" runs two circuits a graph, along one random direction.
    On shots, a loss that is not linear takes its slope at the measured output, which biases it by O(1/shots).
    """

    ansatz: Ansatz
    executor: PrimitiveExecutor
    method: Method = "parameter-shift"

    def measure(self, angles: Floats, examples: Sequence[Example], output: Output, of: Measure) -> Floats:
        outputs = self.executor.measure(plain_circuits(self.ansatz, angles, examples), output)
        return np.array([of(rows, [example])[0] for rows, example in zip(outputs, examples, strict=True)])

    def gradient(
        self, angles: Floats, examples: Sequence[Example], loss: Loss, rng: np.random.Generator | None = None
    ) -> tuple[float, Floats]:
        """The mean loss, and its gradient in the angles."""
        pubs, all_weights = step_circuits(
            self.ansatz, self.method, angles, examples, np.random.default_rng(rng)
        )
        values, gradients = [], []
        for example, weights, outputs in zip(
            examples, all_weights, self.executor.measure(pubs, loss.reads), strict=True
        ):
            if self.method == "spsa":
                losses = along_rows = loss(outputs, [example] * 2)[0]
            else:
                losses, slopes = loss(outputs[:1], [example])
                along_rows = outputs @ slopes[0]
            values.append(losses.mean())
            gradients.append(weights @ along_rows)
        return float(np.mean(values)), np.mean(gradients, axis=0)
