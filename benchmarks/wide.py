"""The model wide: its accuracy on messages and on a fake device, and the errors of both approximations."""

import argparse
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from common import (
    TEST_SEED,
    TUNING_SEED,
    draw_graphs,
    one_pass_rate,
    print_header,
    print_row,
    public_files,
    random_graphs,
)
from scipy import stats

from qiskit_qgnn import Model, Result, load_model, solve, solve_many, training
from qiskit_qgnn.backends import make_executor
from qiskit_qgnn.circuits.templates import window_pub
from qiskit_qgnn.execution.rehearsal import RehearsalSampler
from qiskit_qgnn.graphs import Window, as_graph
from qiskit_qgnn.graphs.features import whole_window
from qiskit_qgnn.ibm.catalogue import fake_backend
from qiskit_qgnn.search import Guide
from qiskit_qgnn.transpile import Device

INDEPENDENT = {"problem": "independent-set"}
ONE_PASS = {**INDEPENDENT, "runs": 1, "rounds": 0, "seed": 1, "check": False}
CLASSICAL = ("max-degree", "beliefs")


def regular(n: int, count: int, first_seed: int = TEST_SEED, degree: int = 3) -> list[nx.Graph]:
    return draw_graphs(lambda seed: nx.random_regular_graph(degree, n, seed=seed), count, first_seed)


def weighted(graphs: Sequence[nx.Graph]) -> list[Any]:
    rng = np.random.default_rng(TEST_SEED)
    return [as_graph(graph, weight=rng.integers(1, 201, len(graph))) for graph in graphs]


def window_of(graph: nx.Graph) -> Window:
    return whole_window(as_graph(graph), "independent-set")


def share_chosen(results: Sequence[Result]) -> str:
    shares = [each.size / each.num_vertices for each in results]
    low, high = stats.t.interval(0.95, len(shares) - 1, np.mean(shares), stats.sem(shares))
    return f"{np.mean(shares):.4f} ({low:.4f} to {high:.4f})"


def only_small() -> Model:
    """The recipe's first stage alone, on states of 14 qubits."""
    recipe = training.load_recipe("wide")
    return training.train(recipe.changed(stages=recipe.stages[:1], validation={"data": []}), backend="exact")


def accuracy(_: argparse.Namespace) -> None:
    """One pass on messages."""
    models = {"wide": "wide", "Trained on 14 qubits": only_small(), "wide-control": "wide-control"}
    contenders = [{"backend": "messages", "model": model} for model in models.values()]
    contenders += [{"guide": guide} for guide in CLASSICAL]
    sparse = draw_graphs(random_graphs(60, 0.12), 500)
    disks = draw_graphs(lambda seed: nx.random_geometric_graph(60, 0.22, seed=seed), 500)
    print_header("Graphs", "Count", *models, *CLASSICAL)
    for name, graphs in {"Density 0.12": sparse, "With weights": weighted(sparse), "Disks": disks}.items():
        print_row(name, len(graphs), *(one_pass_rate(graphs, **INDEPENDENT, **each) for each in contenders))
    for name, graphs in {
        "3-regular, 10,000 vertices": regular(10_000, 10),
        "Mean degree 40, 1,000 vertices": draw_graphs(random_graphs(1000, 0.04), 10),
    }.items():
        shares = (share_chosen(solve_many(graphs, **ONE_PASS, **each)) for each in contenders)
        print_row(f"{name}: share chosen", len(graphs), *shares)


def guide_options(name: str) -> dict[str, str]:
    """A classical guide gets the settings that wide would."""
    return {"guide": name, "model": "wide"} if name in CLASSICAL else {"model": name}


def device(given: argparse.Namespace) -> None:
    """One pass over each 3-regular graph of 120 vertices, in a call of its own."""
    graphs = regular(120, 20)
    options = {**ONE_PASS, "backend": given.backend, "max_qpu_seconds": given.budget}
    print_header(
        "Guide", "Budget", "Share chosen", "Widest circuit", "Jobs, median", "QPU seconds, most", "Stopped"
    )
    for name in given.guides:
        results = [solve(graph, **options, **guide_options(name)) for graph in graphs]
        print_row(
            name,
            given.budget,
            share_chosen(results),
            min(max((len(circuit.scores) for circuit in each.trace), default=0) for each in results),
            statistics.median(each.jobs for each in results),
            f"{max(each.qpu_seconds for each in results):.1f}",
            sum(bool(each.stopped) for each in results),
        )


def qoblib(given: argparse.Namespace) -> None:
    """Default settings but for the model, with three seeds."""
    options = {**INDEPENDENT, "backend": given.backend, "max_qpu_seconds": given.budget}
    print_header("File", "Budget", "Optimum", *given.guides, "Widest circuit", "QPU seconds, most")
    for row, (graph,) in public_files(given.folder, "qoblib/es60fst"):
        results = [
            [solve(graph, seed=seed, **options, **guide_options(name)) for seed in (1, 2, 3)]
            for name in given.guides
        ]
        print_row(
            Path(row["file"]).stem,
            given.budget,
            row["optimum"],
            *(", ".join(str(each.size) for each in of_guide) for of_guide in results),
            max(len(circuit.scores) for circuit in results[0][0].trace),
            f"{max(each.qpu_seconds for each in results[0]):.1f}",
        )


def with_noise(model: Model) -> Guide:
    """A quick stand-in for FakeBoston on 3-regular graphs: the loss that rehearsals show, and 2,000 shots."""
    engine, rng = make_executor("messages"), np.random.default_rng(1)

    def scores(windows: Sequence[Window]) -> list[Any]:
        noisy = []
        for ideal in engine.marginals(model, windows):
            losses = 0.065 * model.layers * (len(ideal) / 120) ** 0.8 * rng.lognormal(0, 0.33, len(ideal))
            noisy.append(rng.binomial(2000, (0.5 + np.exp(-losses) * (ideal - 0.5)).clip(0, 1)) / 2000)
        return noisy

    return Guide("noisy", scores, context="local")


def depth(given: argparse.Namespace) -> None:
    """The recipe at other depths, with a quarter of its steps, on graphs that are kept for tuning."""
    recipe = training.load_recipe("wide")
    stages = [recipe.stages[0], recipe.stages[1].model_copy(update={"steps": recipe.stages[1].steps // 4})]
    sparse, cubic = draw_graphs(random_graphs(60, 0.12), 500, TUNING_SEED), regular(120, 400, TUNING_SEED)
    print_header("Layers", "Density 0.12, no noise", "3-regular, no noise", "3-regular, with noise")
    for layers in given.layers:
        model = training.train(recipe.changed(stages=stages, restarts=1, ansatz={"layers": layers}))
        print_row(
            layers,
            one_pass_rate(sparse, backend="messages", model=model, **INDEPENDENT),
            share_chosen(solve_many(cubic, backend="messages", model=model, **ONE_PASS)),
            share_chosen(solve_many(cubic, guide=with_noise(model), width=120, **ONE_PASS)),
        )


def errors(_: argparse.Namespace) -> None:
    """Messages against the state, on 200 graphs of 20 vertices of each kind: the marginals, and one pass."""
    kinds = {
        "Trees": lambda seed: nx.random_labeled_tree(20, seed=seed),
        "Density 0.15": random_graphs(20, 0.15),
        "Density 0.25": random_graphs(20, 0.25),
        "3-regular": lambda seed: nx.random_regular_graph(3, 20, seed=seed),
        "Disks": lambda seed: nx.random_geometric_graph(20, 0.33, seed=seed),
    }
    model = load_model("wide")
    print_header("Graphs", "Mean error", "Largest error", "True spread", "Optimum by states", "By messages")
    for name, draw in kinds.items():
        graphs = draw_graphs(draw, 200)
        windows = list(map(window_of, graphs))
        exact, found = (
            np.array(make_executor(each).marginals(model, windows).values) for each in ("exact", "messages")
        )
        gaps = abs(found - exact)
        figures = gaps.mean(), gaps.max(), exact.std(axis=1).mean()
        options = {**INDEPENDENT, "model": "wide", "width": 20}
        rates = (one_pass_rate(graphs, backend=each, **options) for each in ("exact", "messages"))
        print_row(name, *(f"{each:.2g}" for each in figures), *rates)


def rehearsals(given: argparse.Namespace) -> None:
    """Both rehearsals of one routed circuit, at 2,000 shots. A deviation is in units of their sampling error."""
    model, chip, shots = load_model("wide"), Device(fake_backend(given.backend), protects=True), 2000
    graphs = {
        "3-regular, 18": nx.random_regular_graph(3, 18, seed=TEST_SEED),
        "3-regular, 20": nx.random_regular_graph(3, 20, seed=TEST_SEED),
        **{f"Random, {n}": nx.gnm_random_graph(n, 3 * n // 2, seed=TEST_SEED) for n in (16, 17, 18, 20)},
    }
    print_header("Graph", "Deviation, root mean square", "Largest", "Against the ideal, root mean square")
    for name, graph in graphs.items():
        pub = window_pub(model.ansatz, model.all_angles, window_of(graph))
        placement = chip.place(pub.skeleton)
        pubs = [(placement.circuit, placement.bind(pub.values))]
        (by_states,) = RehearsalSampler(chip, seed=1).run(pubs, shots=shots).result()
        (by_messages,) = RehearsalSampler(chip, seed=2).run(pubs, shots=shots, most_by_states=0).result()
        shares = by_states.data.meas.to_bool_array("little")[0].mean(axis=0)
        unit = np.sqrt(2 * shares * (1 - shares) / shots)
        deviations = (by_messages.data.shares[0] - shares) / unit
        noiseless = (make_executor().marginals(model, [window_of(graph)])[0] - shares) / unit
        cells = np.sqrt(np.mean(deviations**2)), abs(deviations).max(), np.sqrt(np.mean(noiseless**2))
        print_row(name, *(f"{each:.2f}" for each in cells))


if __name__ == "__main__":
    tables = {each.__name__: each for each in (accuracy, device, qoblib, depth, errors, rehearsals)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("folder", type=Path, nargs="?", help="public graphs, as for files.py")
    parser.add_argument("--backend", default="fake_boston")
    parser.add_argument("--budget", type=int, default=60, help="in QPU seconds, for each graph")
    parser.add_argument("--guides", nargs="+", default=["wide", "wide-control", "hardware", *CLASSICAL])
    parser.add_argument("--layers", type=int, nargs="+", default=[2, 3, 4, 5])
    given = parser.parse_args()
    tables[given.table](given)
