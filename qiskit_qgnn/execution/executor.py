"""What the search and training need from a backend."""

from collections.abc import Sequence
from typing import Protocol

from qiskit_qgnn.graphs import BitGraph
from qiskit_qgnn.models import Model
from qiskit_qgnn.support.arrays import Floats

DEFAULT_SHOTS = 2000
MAX_SHOTS = 10_000_000


class Executor(Protocol):
    """Runs a model on a batch of graphs, wherever that happens."""

    shots: int | None
    """For each circuit. None where no shots are taken or the primitive chooses them."""

    def marginals(self, model: Model, graphs: Sequence[BitGraph]) -> list[Floats]:
        """For each graph, every vertex's probability of reading 1."""
