"""Compare a model with the baselines, size by size."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from qiskit_qgnn.circuits.observables import ObservableName
from qiskit_qgnn.execution.exact import simulate
from qiskit_qgnn.graphs import Graph, Window
from qiskit_qgnn.graphs.convert import GraphLike, as_graph, is_one_graph
from qiskit_qgnn.graphs.problems import PROBLEMS, Problem
from qiskit_qgnn.models import Model, load_model
from qiskit_qgnn.search import CLASSICAL_GUIDES, Guide
from qiskit_qgnn.simulator.batch import Batch
from qiskit_qgnn.solver import solve_many
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError, check_choice, check_type
from qiskit_qgnn.support.intervals import share_interval
from qiskit_qgnn.support.progress import OnProgress, Progress
from qiskit_qgnn.support.stored import PathName
from qiskit_qgnn.training.data import is_whole, make_examples, paper_test_data, small_graph
from qiskit_qgnn.training.example import Example
from qiskit_qgnn.training.metrics import output_metrics, random_guess, raw_clique_number, size_metrics
from qiskit_qgnn.training.recursion_chance import subgraphs_met, success_chances

TEST_SEED = 20_000_003  # no shipped recipe draws from it

Contender = Guide | PathName | Model
_USUAL_CONTENDERS = ("max-degree", "max-triangles", "beliefs", "control")


@dataclass(frozen=True)
class Score:
    """One metric's mean over a group of graphs.

    Attributes:
        vertices: Their size. The metrics of whole searches pool all sizes, and give the largest.
        metric: Its name. "Models and training" in the manual defines each.
        is_baseline: Whether it scores something that the model is compared with.
        graphs: Their number.
        mean: From 0 to 1, where higher is better. Its 95% interval is `low` to `high`.
    """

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
    known: dict[Sequence[int], Floats] = {}

    def read(states: Batch, positions: list[int]) -> list[dict[str, float]]:
        known.update(zip((graphs[position] for position in positions), states.marginals(), strict=True))
        rows = []
        for probabilities, position in zip(states.probabilities(), positions, strict=True):
            rows.append(output_metrics(model.observable, probabilities, examples[position]))
            if model.observable != "bits":
                rows[-1]["raw"] = raw_clique_number(model.observable, probabilities)
                estimate = model.calibration.apply(rows[-1]["raw"], states.num_qubits)
                rows[-1]["calibrated"] = size_metrics(estimate, examples[position])["expectation"]
        return rows

    rows = simulate(model, graphs, read, precision)
    if model.observable == "bits":
        met = subgraphs_met(graphs)
        smaller = [graph for graph in met if graph not in known]
        found: list[Floats] = simulate(
            model, [Window(graph) for graph in smaller], lambda states, _: states.marginals(), precision
        )
        known.update(zip(smaller, found, strict=True))
        scores = {graph: known[graph] for graph in met}
        for pick in ("top", "sample"):
            for row, chance in zip(rows, success_chances(graphs, scores, pick), strict=True):
                row[f"R {pick}"] = chance
    return rows


def baseline_metrics(observable: str, examples: Sequence[Example]) -> list[dict[str, float]]:
    """For each example: a random guess, and one pass of R(.) with each classical guide that applies."""
    graphs = [example.graph for example in examples]
    readout: ObservableName = "bits" if observable == "bits" else "kw"
    rows = [{"random guess": random_guess(readout, example)} for example in examples]
    met = subgraphs_met(graphs)
    for name, guide in CLASSICAL_GUIDES.items():
        if observable == "bits" or name == "max-degree":
            chances = success_chances(
                graphs,
                dict(zip(met, guide.scores([Window(graph) for graph in met]), strict=True)),
                guide.pick,
            )
            for row, chance in zip(rows, chances, strict=True):
                row[f"R {name}"] = chance
    if observable != "bits":  # the best that an answer which ignores the edges can do
        sizes = np.array([(len(example.graph), example.clique_number) for example in examples])
        for row, (n, size) in zip(rows, sizes, strict=True):
            row["commonest size"] = float(size == np.bincount(sizes[sizes[:, 0] == n, 1]).argmax())
    return rows


def _scores(vertices: int, is_baseline: bool, rows: list[dict[str, float]]) -> list[Score]:
    columns = {metric: [row[metric] for row in rows] for metric in rows[0] if metric != "raw"}
    return [
        Score(vertices, metric, is_baseline, len(values), float(np.mean(values)), *share_interval(values))
        for metric, values in columns.items()
    ]


def _search_scores(
    model: Model, contenders: Sequence[Contender], graphs: list[Graph], problem: Problem, progress: OnProgress
) -> list[Score]:
    """One pass of each in the same search. The best known is the exact check's answer, or a contender's if better."""
    # A cover is scored as the independent set that it leaves, so that more is better.
    kind: Problem = "clique" if problem == "clique" else "independent-set"
    one_pass = partial(solve_many, graphs, problem=kind, runs=1, rounds=0, seed=TEST_SEED)
    progress(Progress(0, 1 + len(contenders), "whole searches"))
    own_results = one_pass(model=model, check=True)
    known = [result.best.weight for result in own_results]
    weights = {"": [result.weight for result in own_results]}
    for done, contender in enumerate(contenders, 1):
        progress(Progress(done, 1 + len(contenders), "whole searches"))
        if isinstance(contender, Guide) or contender in CLASSICAL_GUIDES:
            name = contender.name if isinstance(contender, Guide) else contender
            results = one_pass(guide=contender, check=False)
        else:
            name = f"model {done}" if isinstance(contender, Model) else str(contender)
            results = one_pass(model=load_model(contender), check=False)
        weights[f" {name}"] = [result.weight for result in results]
    best = [max(each) for each in zip(known, *weights.values(), strict=True)]
    scores = []
    for name, found in weights.items():
        rows = [
            {f"best found{name}": float(own == most), f"share of best{name}": own / most if most else 1.0}
            for own, most in zip(found, best, strict=True)
        ]
        scores += _scores(max(graph.num_vertices for graph in graphs), bool(name), rows)
    return scores


def evaluate(
    model: PathName | Model,
    graphs: Iterable[Example | GraphLike] | None = None,
    *,
    against: Sequence[Contender] | None = None,
    problem: Problem = "clique",
    progress: OnProgress | None = None,
) -> list[Score]:
    """A `Score` for each size and metric, of the model and of the baselines, on exact outputs.

    Graphs that have weights or over 28 vertices are scored by one pass of the search: how often it finds the
    best answer known, and what share of its weight. So are all graphs, if `against` or `problem` is given.

    Args:
        model: A shipped name, a file or a `Model`.
        graphs: Graphs or examples. By default, those of `paper_test_data`.
        against: Guides and models to compare with. By default max-degree, max-triangles, beliefs and the control.
        problem: As for `solve`.
        progress: Called before each size and each search.
    """
    model = load_model(model)
    report = progress or (lambda _: None)
    check_choice("problem", problem, PROBLEMS)
    model.ansatz.check_problem(problem)
    check_type("against", against, list | tuple | None, "a list of guides and models")
    if is_one_graph(graphs):
        raise InputError(
            "expected several graphs and got one, or a path; give a list, such as read_graphs returns"
        )
    by_size = defaultdict(list)
    searched = []
    searches_all = against is not None or problem != "clique"
    for given in make_examples(paper_test_data(), TEST_SEED) if graphs is None else graphs:
        if isinstance(given, Example) and not searches_all:
            by_size[len(given.graph)].append(given)
            continue
        graph = Graph.from_bits(given.graph) if isinstance(given, Example) else as_graph(given)
        if not searches_all and (is_whole(graph) or model.observable != "bits"):
            by_size[graph.num_vertices].append(Example.label(small_graph(graph)))
        else:
            searched.append(graph)
    scores = []
    for done, (n, group) in enumerate(sorted(by_size.items())):
        report(Progress(done, len(by_size), f"{n} vertices"))
        scores += _scores(n, False, model_metrics(model, group))
        scores += _scores(n, True, baseline_metrics(model.observable, group))
    if searched:
        contenders = _USUAL_CONTENDERS if against is None else against
        scores += _search_scores(model, contenders, searched, problem, progress=report)
    return scores
