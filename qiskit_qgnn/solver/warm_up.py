"""A first run compiles for some seconds, which must not come out of its time limit."""

from qiskit_qgnn.backends import Backend
from qiskit_qgnn.execution import ExactExecutor
from qiskit_qgnn.graphs import Graph
from qiskit_qgnn.graphs.families import random_graph
from qiskit_qgnn.models import Model
from qiskit_qgnn.search import Settings, run_searches
from qiskit_qgnn.search.guides import BASELINE
from qiskit_qgnn.simulator import narrow, wide
from qiskit_qgnn.solver.options import SolveOptions
from qiskit_qgnn.solver.planning import DEFAULT_WIDTH
from qiskit_qgnn.support.seeds import stream


def warm_up(options: SolveOptions, model: Model, backend: Backend) -> None:
    """Run each kernel that the search may need."""
    # No bound proves these at once, so both kinds of search reach their rounds.
    graphs = [Graph.from_bits(random_graph(70, density, stream(0))) for density in (0.5, 0.9)]
    run_searches(graphs, BASELINE, Settings("clique", width=4, runs=2, rounds=8, time_limit=None, seed=0))
    if backend.is_exact and options.guide == "quantum":
        sizes = narrow.MAX_QUBITS, narrow.MAX_QUBITS + 1, wide.MIN_QUBITS
        widest = max(options.width or DEFAULT_WIDTH, narrow.MAX_QUBITS)
        executor = ExactExecutor(shots=backend.shots and 1, seed=0, precision="single")
        executor.marginals(model, [(0,) * size for size in sizes if size <= widest])
