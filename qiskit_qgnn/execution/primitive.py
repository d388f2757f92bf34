"""Run circuits as rows of templates, through whatever takes pubs."""

from collections.abc import Callable, Sequence

import numpy as np

from qiskit_qgnn.circuits.templates import Pub, graph_pub, group_rows
from qiskit_qgnn.execution.readings import Output, Reading
from qiskit_qgnn.graphs import BitGraph
from qiskit_qgnn.models import Model
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.seeds import stream

RunPubs = Callable[[Sequence[Pub], Output, np.random.Generator], list[Reading]]


class PrimitiveExecutor:
    """Each call is one job, with one pub for each skeleton and a random stream of its own."""

    def __init__(self, run: RunPubs, shots: int | None, seed: int) -> None:
        self.shots = shots
        self.calls = 0
        self._run, self._seed = run, seed

    def measure(self, circuits: Sequence[Pub], output: Output) -> list[Floats]:
        """For each pub, [row, bit] or [row, basis state]."""
        merged, places = group_rows(circuits)
        self.calls += 1
        outputs = [
            reading.corrected(output) for reading in self._run(merged, output, stream(self._seed, self.calls))
        ]
        return [outputs[pub][rows] for pub, rows in places]

    def marginals(self, model: Model, graphs: Sequence[BitGraph]) -> list[Floats]:
        circuits = [graph_pub(model.ansatz, model.angles, graph) for graph in graphs]
        return [rows[0] for rows in self.measure(circuits, "marginals")]
