"""Estimate the size of the largest clique from one circuit, without finding it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from qiskit_qgnn.backends import Backend, BackendOptions, open_primitive
from qiskit_qgnn.circuits import Observable
from qiskit_qgnn.circuits.templates import graph_pub
from qiskit_qgnn.execution.exact import simulate
from qiskit_qgnn.graphs import BitGraph, GraphLike, as_graphs
from qiskit_qgnn.models import Model, load_model
from qiskit_qgnn.search.guides import BASELINE
from qiskit_qgnn.simulator import Batch
from qiskit_qgnn.solver.solve import solve_many
from qiskit_qgnn.support.errors import InputError, as_options
from qiskit_qgnn.support.seeds import Seed, resolve_seed, stream
from qiskit_qgnn.support.stored import PathName
from qiskit_qgnn.support.text import printable, readable


@readable
@dataclass(frozen=True)
class CliqueNumber:
    """A model's estimate, which nothing proves, beside the classical bounds.

    `estimate` is `value` rounded. `lower_bound` is the size of a clique that the max-degree search found,
    and `upper_bound` comes from a colouring. Neither changes the estimate.
    """

    name: str
    num_vertices: int
    num_edges: int
    estimate: int
    value: float
    lower_bound: int
    upper_bound: int

    def __str__(self) -> str:
        bounds = (
            f"between {self.lower_bound} and {self.upper_bound}"
            if self.lower_bound < self.upper_bound
            else f"exactly {self.lower_bound}"
        )
        name = printable(self.name or "graph")
        return f"{name}: estimate {self.estimate} ({self.value:.2f}); classically, it is {bounds}"


def clique_numbers(
    graphs: Iterable[GraphLike],
    *,
    model: PathName | Model = "clique-number",
    seed: Seed = None,
    **options: Any,
) -> list[CliqueNumber]:
    """Each graph's estimated clique number, by a Kw or Bw model. The other options are those of `BackendOptions`."""
    model, converted = load_model(model), as_graphs(graphs)
    backend = Backend(as_options(BackendOptions, options))
    if model.observable == "bits":
        raise InputError(
            "this model finds cliques, not their size; use it with solve, or choose a kw or bw model"
        )
    for graph in converted:
        if not 1 <= graph.num_vertices <= (most := model.checked_width or 28):
            raise InputError(
                f"{graph.name or 'a graph'} has {graph.num_vertices:,} vertices, "
                f"and this model was checked on 1 to {most}; "
                "use solve for larger graphs"
            )
    rows, readout = [graph.to_bits() for graph in converted], Observable(model.observable)
    expectations = _expectations(model, rows, backend, resolve_seed(seed))
    found = []
    for graph, expectation, classical in zip(
        converted, expectations, solve_many(converted, guide=BASELINE, seed=0), strict=True
    ):
        n = graph.num_vertices
        value = float(model.calibration.apply(float(readout.clique_number(expectation, n)), n))
        estimate = min(max(round(value), 1), n)
        found.append(
            CliqueNumber(
                graph.name, n, graph.num_edges, estimate, value, classical.size, classical.upper_bound or n
            )
        )
    return found


def _expectations(model: Model, graphs: list[BitGraph], backend: Backend, seed: int) -> list[Any]:
    readout = Observable(model.observable)

    def read(states: Batch, positions: list[int]) -> Any:
        diagonal = readout.diagonal(states.num_qubits)
        if backend.shots is None:
            return states.probabilities() @ diagonal
        return [
            diagonal[states.samples(at, backend.shots, stream(seed, position))].mean()
            for at, position in enumerate(positions)
        ]

    if backend.is_exact:
        return simulate(model.ansatz, model.angles, graphs, read)
    pubs = [graph_pub(model.ansatz, model.angles, graph) for graph in graphs]
    task = {"kind": "clique-number", "graphs": graphs, "angles": model.angles.tolist()}
    with open_primitive(backend, lambda: task, seed, lambda: [(pubs, 1)]) as executor:
        if model.observable == "kw":
            return [rows.sum() for rows in executor.measure(pubs, "marginals")]
        outputs = executor.measure(pubs, "probabilities")
        return [rows[0] @ readout.diagonal(len(graph)) for rows, graph in zip(outputs, graphs, strict=True)]
