"""A call's inputs as graphs, and the problem that they are searched for."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Real
from typing import Any

from qiskit_qgnn.graphs import Graph, as_graphs
from qiskit_qgnn.graphs.convert import is_one_graph
from qiskit_qgnn.graphs.formulations.inputs import is_formulation
from qiskit_qgnn.graphs.graph import check_size
from qiskit_qgnn.graphs.problems import QUADRATIC
from qiskit_qgnn.graphs.quadratic_inputs import as_cut_graph, as_posed_graph
from qiskit_qgnn.graphs.weights import USUAL
from qiskit_qgnn.solver.model_choice import names_quadratic_model
from qiskit_qgnn.solver.options import SolveOptions
from qiskit_qgnn.support.errors import InputError


def is_one_input(given: Any) -> bool:
    has_rows = isinstance(given, list) and given and isinstance(given[0], list) and given[0]
    is_nested_matrix = bool(has_rows) and isinstance(given[0][0], Real)
    return is_one_graph(given) or is_formulation(given) or is_nested_matrix


def graphs_of(inputs: Iterable[Any], options: SolveOptions) -> list[Graph]:
    if options.problem not in QUADRATIC:
        return as_graphs(inputs, weight=options.weight)
    if is_one_input(inputs):
        raise InputError(f"expected several problems and got a {type(inputs).__name__}; put it in a list")
    if options.problem == "max-cut":
        graphs = [as_cut_graph(each, options.weight) for each in inputs]
    elif isinstance(options.weight, str) and options.weight == USUAL:
        may_be_conflicts = not names_quadratic_model(options)
        graphs = [as_posed_graph(each, may_be_conflicts=may_be_conflicts) for each in inputs]
    else:
        raise InputError("a QUBO has its own coefficients, so weight has no effect; leave it out")
    check_size(sum(each.num_vertices for each in graphs), sum(each.num_edges for each in graphs), len(graphs))
    return graphs


def by_search(graphs: list[Graph], options: SolveOptions) -> list[tuple[list[int], SolveOptions]]:
    """The places of the graphs that each search takes, and its options. A QUBO may be an independent set."""
    are_conflicts = [bool(each.formulation and each.formulation.decoding.is_of_conflicts) for each in graphs]
    of_conflicts = [at for at, is_one in enumerate(are_conflicts) if is_one]
    others = [at for at, is_one in enumerate(are_conflicts) if not is_one]
    if not of_conflicts:
        return [(others, options)]
    groups = [(of_conflicts, replace(options, problem="independent-set")), (others, options)]
    return groups if others else groups[:1]
