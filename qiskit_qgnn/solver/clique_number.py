"""Estimate the size of the largest clique from one circuit, without finding it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import SkipValidation, dataclasses

from qiskit_qgnn.circuits import Observable
from qiskit_qgnn.execution import BackendOptions, Consent, Engine, engine_for
from qiskit_qgnn.execution.pub_engine import plain_pubs
from qiskit_qgnn.graphs import GraphLike, Window, as_graphs
from qiskit_qgnn.models import Model, load_model
from qiskit_qgnn.search.guides import MAX_DEGREE
from qiskit_qgnn.solver.solve import solve_many
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.options import CHECKED, as_options, shows_options
from qiskit_qgnn.support.seeds import Seed, resolve_seed
from qiskit_qgnn.support.stored import PathName
from qiskit_qgnn.support.text import printable, readable


@readable
@dataclass(frozen=True)
class CliqueNumber:
    """A model's estimate, which nothing proves, beside the classical bounds.

    Attributes:
        name: The graph's, as are `num_vertices` and `num_edges`.
        estimate: `value`, rounded. The bounds do not change it.
        lower_bound: The size of a clique that the max-degree search found. `upper_bound` comes from a colouring.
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


@dataclasses.dataclass(frozen=True, kw_only=True, config=CHECKED)
class CliqueNumberOptions(BackendOptions):
    model: SkipValidation[PathName | Model] = "clique-number"
    seed: SkipValidation[Seed] = None


@shows_options(CliqueNumberOptions)
def clique_numbers(graphs: Iterable[GraphLike], **options: Any) -> list[CliqueNumber]:
    """For each of the graphs, an estimate of its largest clique's size from one circuit. Weights play no part.

    The options are those of `BackendOptions`, a `seed` for the shots, and a `model` with a Kw or Bw loss.
    """
    chosen = as_options(CliqueNumberOptions, options)
    model = load_model(chosen.model)
    converted = as_graphs(graphs, weight=None)
    engine = engine_for(chosen)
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
    windows = [Window(graph.to_bits()) for graph in converted]
    expectations = _expectations(model, windows, engine, resolve_seed(chosen.seed))
    classical = solve_many(converted, guide=MAX_DEGREE, seed=0, check=False)
    found = []
    for graph, expectation, bounds in zip(converted, expectations, classical, strict=True):
        n = graph.num_vertices
        raw = float(Observable(model.observable).clique_number(expectation, n))
        value = float(model.calibration.apply(raw, n))
        estimate = min(max(round(value), 1), n)
        upper_bound = int(bounds.upper_bound or n)
        found.append(CliqueNumber(graph.name, n, graph.num_edges, estimate, value, bounds.size, upper_bound))
    return found


def _expectations(model: Model, windows: list[Window], engine: Engine, seed: int) -> Sequence[Any]:
    readout = Observable(model.observable)
    task = {
        "kind": "clique-number",
        "graphs": [each.rows for each in windows],
        "angles": model.angles.tolist(),
    }
    with engine.open(lambda: task):
        engine.begin(seed, Consent(lambda: [(plain_pubs(model, windows), 1)]))
        if model.observable == "kw":  # it counts ones, so the marginals are enough
            return engine.measure(model, windows, "marginals", lambda rows, _: rows.sum(axis=1))
        return engine.measure(
            model, windows, "probabilities", lambda rows, at: rows @ readout.diagonal(len(windows[at[0]]))
        )
