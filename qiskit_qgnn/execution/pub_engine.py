"""The engine of everything that runs circuits: primitives, rehearsals and devices."""

from collections.abc import Sequence

import numpy as np

from qiskit_qgnn.circuits.shifts import shifted_pub
from qiskit_qgnn.circuits.templates import Pub, group_rows, window_pub
from qiskit_qgnn.execution.engine import Engine, Evaluation, Method, Reduce, Slopes
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.jobs.journalled import Level, Runner
from qiskit_qgnn.jobs.readings import Output
from qiskit_qgnn.models import Model
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.memory import check_memory

_SPSA_STEP = 0.05


def plain_pubs(model: Model, windows: Sequence[Window]) -> list[Pub]:
    return [window_pub(model.ansatz, model.all_angles, window) for window in windows]


def gradient_pubs(
    model: Model, windows: Sequence[Window], method: Method, rng: np.random.Generator
) -> tuple[list[Pub], list[Floats]]:
    """Each window's rows, and weights[angle, row] that turn those rows' values into a gradient."""
    ansatz, angles = model.ansatz, model.all_angles
    if method == "adjoint":
        raise InputError("the adjoint gradient needs the exact backend and no shots; choose parameter-shift")
    if method == "spsa":
        direction = rng.choice([-1.0, 1.0], len(angles))
        pubs = []
        for window in windows:
            up, down = (
                window_pub(ansatz, angles + sign * _SPSA_STEP * direction, window) for sign in (1, -1)
            )
            pubs.append(Pub(up.skeleton, np.vstack([up.values, down.values])))
        return pubs, [np.outer(direction, [1, -1]) / (2 * _SPSA_STEP)] * len(windows)
    sample = 1 if method == "sampled-shift" else None
    circuits = [(len(window), ansatz.gates(window)) for window in windows]
    numbers = sum(
        len(angles if sample else gates) * (len(gates) + len(angles) + 2**n) for n, gates in circuits
    )
    check_memory(64 * numbers, "one step of parameter shifts", "use a smaller batch, sampled-shift or spsa")
    shifted = [shifted_pub(n, gates, angles, sample, rng) for n, gates in circuits]
    return [pub for pub, _ in shifted], [weights for _, weights in shifted]


class PubEngine(Engine):
    """A level has one pub for each skeleton, with windows and shifts as its rows.

    "parameter-shift" is exact, and runs two circuits a gate. "sampled-shift" shifts one gate of those that
    share an angle, and is unbiased for it. "spsa" runs two circuits a window, along one random direction.
    On shots, a loss that is not linear takes its slope at the measured output, which biases it by O(1/shots).
    """

    def __init__(self, name: str, runner: Runner, seed: int) -> None:
        self.name, self._runner, self._seed = name, runner, seed

    def run(self, circuits: Sequence[Pub], output: Output, windows: Sequence[Window] = ()) -> Evaluation:
        """For each pub, [row, bit] or [row, basis state]. `windows` are those that the pubs were made from."""
        if not all(np.isfinite(pub.values).all() for pub in circuits):
            raise InputError("an angle is NaN or infinite; give finite angles")
        merged, places = group_rows(circuits)
        by_row: list[list[Window | None]] = [[None] * len(pub.values) for pub in merged]
        for window, (pub, rows) in zip(windows, places, strict=False):
            by_row[pub][rows.start] = window
        self.level += 1
        found = self._runner.run(Level(merged, output, self.level, self._seed, by_row))
        readings = [found[pub][rows] for pub, rows in places]
        values = [np.array([reading.corrected(output) for reading in rows]) for rows in readings]
        return Evaluation(values, [reading for rows in readings for reading in rows])

    def measure(
        self, model: Model, windows: Sequence[Window], output: Output, reduce: Reduce | None = None
    ) -> Evaluation:
        found = self.run(plain_pubs(model, windows), output, windows)
        values = [(reduce(rows, [at]) if reduce else rows)[0] for at, rows in enumerate(found)]
        return Evaluation(values, found.readings)

    def gradients(
        self,
        model: Model,
        windows: Sequence[Window],
        output: Output,
        slopes: Slopes,
        method: Method = "parameter-shift",
        rng: np.random.Generator | None = None,
    ) -> Evaluation:
        pubs, all_weights = gradient_pubs(model, windows, method, np.random.default_rng(rng))
        found, values = self.run(pubs, output), []
        for at, (weights, outputs) in enumerate(zip(all_weights, found, strict=True)):
            if method == "spsa":
                losses = along_rows = slopes(outputs, [at, at])[0]
            else:
                losses, derivatives = slopes(outputs[:1], [at])
                along_rows = outputs @ derivatives[0]
            values.append(np.append(losses.mean(), weights @ along_rows))
        return Evaluation(values, found.readings)

    def jacobians(self, model: Model, windows: Sequence[Window], mixes: Sequence[Floats]) -> Evaluation:
        pubs, all_weights = gradient_pubs(model, windows, "parameter-shift", np.random.default_rng(0))
        found = self.run(pubs, "marginals")
        parts = zip(mixes, all_weights, found, strict=True)
        return Evaluation([mix @ (weights @ outputs).T for mix, weights, outputs in parts], found.readings)
