"""From graphs and options to results."""

from collections.abc import Iterable
from typing import Any

from qiskit_qgnn.graphs import GraphLike
from qiskit_qgnn.jobs.tariff import Estimate
from qiskit_qgnn.solver.inputs import by_search, graphs_of, is_one_input
from qiskit_qgnn.solver.options import EstimateOptions, SolveOptions
from qiskit_qgnn.solver.request import Request
from qiskit_qgnn.solver.result import Result
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.options import as_options, shows_options


def _requests(inputs: Iterable[Any], options: SolveOptions) -> list[tuple[list[int], Request]]:
    graphs = graphs_of(inputs, options)
    requests = [
        (places, Request([graphs[at] for at in places], own)) for places, own in by_search(graphs, options)
    ]
    if len(requests) > 1 and requests[0][1].has_limits:
        raise InputError(
            "some of these problems only forbid pairs, and so need another search than the rest, which could not "
            "share a budget, a journal or a time limit; solve the two kinds apart"
        )
    return requests


@shows_options(SolveOptions)
def solve(graph: GraphLike, **options: Any) -> Result:
    """Find a heavy clique, independent set or cut, or a light vertex cover. Without weights, each counts as 1.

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
    results: dict[int, Result] = {}
    for places, request in _requests(graphs, as_options(SolveOptions, options)):
        results.update(zip(places, request.solve(), strict=True))
    return [results[at] for at in range(len(results))]


def solve_qubo(problem: Any, **options: Any) -> Result:
    """Find the best values of the variables of a quadratic model.

    Args:
        problem: A matrix Q, to minimise x'Qx over bits; a dictionary {(u, v): value} likewise; a `SparsePauliOp` in
            I and Z, whose lowest energy is sought; an `OptimizationProblem`; a dimod model; or a file's path.
        **options: As for `solve`, without `problem` and `weight`.

    Returns:
        The guide's `x` in the order of `variables`, and its `value` in the model's own sense, with the offset. `best`
        is the best answer known. An answer that breaks a constraint is not `feasible`.

    >>> result = solve_qubo([[-1, 3], [-4, 2]], seed=1)
    >>> result.x, result.value
    ((1, 0), -1)
    """
    return solve(problem, problem="qubo", **options)


@shows_options(EstimateOptions)
def estimate(graphs: GraphLike | Iterable[GraphLike], **options: Any) -> Estimate:
    """What `solve` or `solve_many` would cost on a real or fake device. Nothing is run, billed or stored.

    It takes their arguments, and `validate=True` to have IBM's service check the first job without running it.
    """
    chosen = as_options(EstimateOptions, options)
    (_, request), *_ = _requests([graphs] if is_one_input(graphs) else graphs, chosen)
    return request.estimate(validate=chosen.validate)
