"""From graphs and options to results."""

from collections.abc import Iterable
from typing import Any

from qiskit_qgnn.graphs import GraphLike
from qiskit_qgnn.graphs.convert import is_one_graph
from qiskit_qgnn.jobs.tariff import Estimate
from qiskit_qgnn.solver.options import EstimateOptions, SolveOptions
from qiskit_qgnn.solver.request import Request
from qiskit_qgnn.solver.result import Result
from qiskit_qgnn.support.options import as_options, shows_options


@shows_options(SolveOptions)
def solve(graph: GraphLike, **options: Any) -> Result:
    """Find a heavy clique, a heavy independent set or a light vertex cover. Without weights, vertices are counted.

    Args:
        graph: A `Graph`, a networkx or rustworkx graph, an adjacency matrix or a DataFrame.
        **options: Those of `SolveOptions` and `BackendOptions`.

    Returns:
        The guide's answer, beside the best one known and a bound. Ctrl-C raises `Interrupted`, which holds it.

    >>> import networkx as nx
    >>> solve(nx.bull_graph(), seed=1).vertices
    (0, 1, 2)
    """
    return solve_many([graph], **options)[0]


@shows_options(SolveOptions)
def solve_many(graphs: Iterable[GraphLike], **options: Any) -> list[Result]:
    """What `solve` gives for each graph, with its arguments. They advance in step, so a level is one batch."""
    return Request(graphs, as_options(SolveOptions, options)).solve()


@shows_options(EstimateOptions)
def estimate(graphs: GraphLike | Iterable[GraphLike], **options: Any) -> Estimate:
    """What `solve` or `solve_many` would cost on a real or fake device. Nothing is run, billed or stored.

    It takes their arguments, and `validate=True` to have IBM's service check the first job without running it.
    """
    chosen = as_options(EstimateOptions, options)
    return Request([graphs] if is_one_graph(graphs) else graphs, chosen).estimate(validate=chosen.validate)
