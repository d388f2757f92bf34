"""What a user gives for max-cut or a QUBO, as a `Graph`."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from os import PathLike
from typing import Any

from qiskit_qgnn.graphs.attributes import unused_numbers, value_named
from qiskit_qgnn.graphs.column_names import named_ends
from qiskit_qgnn.graphs.convert import from_table, is_from
from qiskit_qgnn.graphs.edge_weights import cut_graph
from qiskit_qgnn.graphs.files import read_graphs
from qiskit_qgnn.graphs.formulations.inputs import formulation_of
from qiskit_qgnn.graphs.formulations.posing import posed
from qiskit_qgnn.graphs.graph import Graph, check_size
from qiskit_qgnn.graphs.weights import USUAL, Weight
from qiskit_qgnn.support.errors import InputError


def _of_edges(labels: list[Any], edges: list[Any], name: str | None, *, is_directed: bool) -> Graph:
    """Each of `edges` is its two labels and its attributes."""
    place = {label: at for at, label in enumerate(labels)}
    pairs = [(place[first], place[second]) for first, second, _ in edges]
    records = [each if isinstance(each, Mapping) else {USUAL: each} for *_, each in edges]
    found = [value_named(record, name) if name and record else None for record in records]
    if name not in (USUAL, None) and edges and all(each is None for each in found):
        raise InputError(f"no edge has a weight named {name!r}; check the name, or pass weight=None")
    for (first, second, _), each in zip(edges, found, strict=True):
        if not isinstance(each, Real | None):
            raise InputError(
                f"the edge {first!r} to {second!r} has the weight {each!r:.40}; give a plain number"
            )
    weights = [1 if each is None else each for each in found]
    graph = cut_graph(labels, pairs, weights, is_simple=not is_directed)
    notes = [*graph.notes, *unused_numbers("edge", records, [name or USUAL])]
    if is_directed:
        notes.insert(0, "treated arcs as edges")
    if None in found and any(each is not None for each in found):
        notes.append("gave the weight 1 to the edges without one")
    return replace(graph, notes=tuple(notes))


def as_cut_graph(given: Any, weight: Weight = USUAL) -> Graph:
    """`weight` names the edges' attribute, or is None to count the edges."""
    if not isinstance(weight, str | None):
        raise InputError(
            "in max-cut the weights are the edges' own; give weight as their attribute's name, or None"
        )
    if is_from("networkx", given, "Graph"):
        check_size(len(given), given.number_of_edges())
        return _of_edges(list(given), list(given.edges(data=True)), weight, is_directed=given.is_directed())
    if is_from("rustworkx", given, "PyGraph", "PyDiGraph"):
        check_size(given.num_nodes(), given.num_edges())
        is_directed = is_from("rustworkx", given, "PyDiGraph")
        return _of_edges(
            list(given.node_indices()), list(given.weighted_edge_list()), weight, is_directed=is_directed
        )
    if weight not in (USUAL, None):
        raise InputError(f"only a networkx or rustworkx graph has an attribute {weight!r}; leave out weight")
    graph = given if isinstance(given, Graph) else from_table(given, None, "max-cut")
    if graph.formulation:
        raise InputError(
            f"{graph.name or 'this'} is an optimisation model, and no graph to cut; solve it as a qubo"
        )
    if weight is None:
        return replace(graph, weights=None, edge_weights=None)
    if "ignored edge weights" in graph.notes:
        raise InputError(
            'this Graph has lost its edge weights; give read_graphs problem="max-cut", or pass weight=None'
        )
    if graph.weights is None:
        return graph
    return replace(
        graph, weights=None, notes=(*graph.notes, "ignored vertex weights, which a cut has no use for")
    )


def _check_table(given: Any) -> None:
    if not (isinstance(given, list | tuple) or hasattr(given, "ndim")):
        raise InputError(
            f"cannot solve a {type(given).__name__}; give a matrix, a dictionary, a SparsePauliOp, an "
            "OptimizationProblem, a dimod model, or an LP file's path"
        )
    if getattr(getattr(given, "dtype", None), "kind", "") == "c":
        raise InputError("the matrix has complex coefficients; give real ones")
    is_frame = is_from("pandas", given, "DataFrame")
    if is_frame and len(given) == given.shape[1] and all(each.kind in "iuf" for each in given.dtypes):
        is_labelled = set(map(str, given.index)) == set(map(str, given.columns))
        if not is_labelled and not named_ends(list(map(str, given.columns))):
            raise InputError(
                "the rows and the columns have different labels; set frame.index = frame.columns"
            )


def as_posed_graph(given: Any, *, may_be_conflicts: bool = True) -> Graph:
    """Anything that `solve_qubo` takes, as the graph that it is solved as."""
    if isinstance(given, str | PathLike):
        given, *others = read_graphs(given, problem="qubo")
        if others:
            raise InputError(f"the path holds {1 + len(others):,} problems; give one, or use solve_many")
    if formulation := formulation_of(given):
        given = formulation.as_graph()
    elif hasattr(given, "edges") and not getattr(given, "formulation", None):
        raise InputError(
            'a graph is no QUBO; solve it with problem="max-cut", or read its file with problem="qubo"'
        )
    elif isinstance(given, tuple) and len(given) == 2 and isinstance(given[1], Real):
        raise InputError(
            "got a pair, as to_ising and to_qubo return; give the problem itself, or the pair's first part"
        )
    elif not isinstance(given, Graph):
        _check_table(given)
        given = from_table(given, None, "qubo")
    if given.formulation.decoding:
        return given
    graph = posed(given.formulation, may_be_conflicts=may_be_conflicts)
    return replace(graph, name=given.name, notes=(*given.notes, *graph.notes))
