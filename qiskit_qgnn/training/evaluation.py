"""Compare a model with the baselines, size by size."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from qiskit_qgnn.execution.exact import simulate
from qiskit_qgnn.graphs.convert import GraphLike, as_graph, is_one_graph
from qiskit_qgnn.models import Model, load_model
from qiskit_qgnn.search import CLASSICAL_GUIDES
from qiskit_qgnn.simulator import Batch
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.intervals import share_interval
from qiskit_qgnn.support.stored import PathName
from qiskit_qgnn.training.data import Example, make_examples, paper_test_data, small_graph
from qiskit_qgnn.training.metrics import output_metrics, random_guess, raw_clique_number, size_metrics
from qiskit_qgnn.training.recursion_chance import subgraphs_met, success_chances

TEST_SEED = 20_000_003  # no shipped recipe draws from it


@dataclass(frozen=True)
class Score:
    """A metric's mean over the graphs of one size, with its 95% interval."""

    vertices: int
    metric: str
    is_baseline: bool
    graphs: int
    mean: float
    low: float
    high: float


def model_metrics(
    model: Model, examples: Sequence[Example], precision: str = "double"
) -> list[dict[str, float]]:
    """For each example: the raw metrics, and either one pass of R(.) by both picks or the calibrated estimate."""
    graphs = [example.graph for example in examples]
    known: dict[tuple[int, ...], Floats] = {}

    def read(states: Batch, positions: list[int]) -> list[dict[str, float]]:
        known.update(zip((graphs[position] for position in positions), states.marginals(), strict=True))
        rows = []
        for probabilities, position in zip(states.probabilities(), positions, strict=True):
            rows.append(output_metrics(model.observable, probabilities, examples[position]))
            if model.observable != "bits":
                rows[-1]["raw"] = raw = raw_clique_number(model.observable, probabilities)
                estimate = model.calibration.apply(raw, states.num_qubits)
                rows[-1]["calibrated"] = size_metrics(estimate, examples[position])["expectation"]
        return rows

    rows = simulate(model.ansatz, model.angles, graphs, read, precision)
    if model.observable == "bits":
        met = subgraphs_met(graphs)
        smaller = [graph for graph in met if graph not in known]
        found: list[Floats] = simulate(
            model.ansatz, model.angles, smaller, lambda states, _: states.marginals(), precision
        )
        known.update(zip(smaller, found, strict=True))
        for pick in ("top", "sample"):
            for row, chance in zip(
                rows, success_chances(graphs, {graph: known[graph] for graph in met}, pick), strict=True
            ):
                row[f"R {pick}"] = chance
    return rows


def baseline_metrics(observable: str, examples: Sequence[Example]) -> list[dict[str, float]]:
    """For each example: a random guess, and one pass of R(.) with each classical guide that applies."""
    graphs = [example.graph for example in examples]
    rows = [
        {"random guess": random_guess("bits" if observable == "bits" else "kw", example)}
        for example in examples
    ]
    met = subgraphs_met(graphs)
    for name, guide in CLASSICAL_GUIDES.items():
        if observable == "bits" or name == "max-degree":
            chances = success_chances(graphs, dict(zip(met, guide.scores(met), strict=True)), guide.pick)
            for row, chance in zip(rows, chances, strict=True):
                row[f"R {name}"] = chance
    if observable != "bits":  # the best that an answer which ignores the edges can do
        sizes = np.array([(len(example.graph), example.clique_number) for example in examples])
        for row, (n, size) in zip(rows, sizes, strict=True):
            row["commonest size"] = float(size == np.bincount(sizes[sizes[:, 0] == n, 1]).argmax())
    return rows


def evaluate(
    model: PathName | Model,
    graphs: Iterable[Example | GraphLike] | None = None,
    *,
    progress: Callable[[int, int], None] | None = None,
) -> list[Score]:
    """The model's metrics beside the baselines', on exact outputs. On your graphs, or the paper's test set."""
    model = load_model(model)
    by_size = defaultdict(list)
    if is_one_graph(graphs):
        raise InputError(
            "expected several graphs and got one, or a path; give a list, such as read_graphs returns"
        )
    for graph in make_examples(paper_test_data(), TEST_SEED) if graphs is None else graphs:
        example = graph if isinstance(graph, Example) else Example.label(small_graph(as_graph(graph)))
        by_size[len(example.graph)].append(example)
    scores = []
    for done, (n, group) in enumerate(sorted(by_size.items())):
        if progress:
            progress(done, len(by_size))
        for is_baseline, rows in (
            (False, model_metrics(model, group)),
            (True, baseline_metrics(model.observable, group)),
        ):
            for metric in (name for name in rows[0] if name != "raw"):
                values = [row[metric] for row in rows]
                scores.append(
                    Score(
                        n, metric, is_baseline, len(values), float(np.mean(values)), *share_interval(values)
                    )
                )
    return scores
