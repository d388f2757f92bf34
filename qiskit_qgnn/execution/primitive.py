"""Run circuits as rows of templates, through whatever takes pubs."""

from collections.abc import Sequence
from typing import Protocol

from qiskit_qgnn.circuits.templates import Pub, graph_pub, group_rows
from qiskit_qgnn.execution.readings import Output, Reading
from qiskit_qgnn.graphs import BitGraph
from qiskit_qgnn.models import Model
from qiskit_qgnn.support.arrays import Floats


class Runner(Protocol):
    def run(self, pubs: Sequence[Pub], output: Output, call: int, seed: int) -> list[Reading]:
        """Run the numbered call. Its randomness depends on that number and the seed alone."""


class PrimitiveExecutor:
    """Each call is one job, with one pub for each skeleton and a random stream of its own."""

    def __init__(self, runner: Runner, shots: int | None, seed: int) -> None:
        self.shots = shots
        self.calls = 0
        self._runner, self._seed = runner, seed

    def measure(self, circuits: Sequence[Pub], output: Output) -> list[Floats]:
        """For each pub, [row, bit] or [row, basis state]."""
        merged, places = group_rows(circuits)
        self.calls += 1
        outputs = [
            reading.corrected(output) for reading in self._runner.run(merged, output, self.calls, self._seed)
        ]
        return [outputs[pub][rows] for pub, rows in places]

    def marginals(self, model: Model, graphs: Sequence[BitGraph]) -> list[Floats]:
        circuits = [graph_pub(model.ansatz, model.angles, graph) for graph in graphs]
        return [rows[0] for rows in self.measure(circuits, "marginals")]
