import csv
import json
import os
import signal
from itertools import product
from math import comb

import networkx as nx
import numpy as np
import pytest
from distributed import Client, LocalCluster
from qiskit import QuantumCircuit
from qiskit.circuit.library import CRXGate, RZZGate
from qiskit.quantum_info import Operator, process_fidelity

from qiskit_qgnn import Graph, dissipative, solve_many
from qiskit_qgnn.cli import main
from qiskit_qgnn.graphs.families import random_graph
from qiskit_qgnn.simulator import thread_limit
from qiskit_qgnn.studies import STUDIES, run_study
from qiskit_qgnn.studies.symmetry import edge_axioms
from qiskit_qgnn.support.seeds import stream
from qiskit_qgnn.training import Recipe, load_recipe, make_examples, paper_test_data
from qiskit_qgnn.training.evaluation import TEST_SEED
from qiskit_qgnn.training.loop import split_data
from tests.reference.clique_circuits import (
    _sim4_pair,
    finite_differences,
    reference_marginals,
    reference_state,
)
from tests.reference.graphs import clique_number
from tests.reference.res_hqcnn import LiteralNetwork

ON_FOUR = [graph for graph in nx.graph_atlas_g() if len(graph) == 4]
RESIDUAL_SEED = 40_000_001


def close(expected):
    """The tables keep six digits, and the clique studies run in single precision."""
    return pytest.approx(expected, rel=2e-4, abs=2e-6)


class Output:
    """What the quick studies left in their folder."""

    def __init__(self, folder):
        self.tables = {}
        for path in folder.glob("*.csv"):
            _, *rows = csv.reader(path.read_text().splitlines())
            self.tables[path.stem] = rows
        self._trained = [json.loads(path.read_text()) for path in folder.glob("results/train_run-*.json")]

    def line(self, table, panel, series):
        """For each x, each run's value."""
        rows = [row for row in self.tables[table] if row[:2] == [panel, series]]
        assert rows, f"{table} lacks {panel}, {series}"
        return {int(row[2]): np.array(row[-1].split(), float) for row in rows}

    def runs(self, name, *, by_argmax=False, warm=False):
        """The stored runs of a shipped recipe, in the order of their folds."""
        shipped = load_recipe(name)
        wanted = shipped.description, "argmax" if by_argmax else shipped.validation.metric, warm
        found = {}
        for stored in self._trained:
            recipe, start = stored["arguments"]
            if (recipe["description"], recipe["validation"]["metric"], start is not None) == wanted:
                found[recipe["seed"]] = {"recipe": recipe, "start": start, **stored["result"]}
        assert len(found) == 2
        return [found[seed] for seed in sorted(found)]

    def angles(self, name, **which):
        return [np.array(run["model"]["angles"]) for run in self.runs(name, **which)]


def as_networkx(bits):
    return Graph.from_bits(bits).to_networkx()


def largest_cliques(graph):
    """As basis states."""
    size = clique_number(graph)
    return [sum(1 << v for v in clique) for clique in nx.find_cliques(graph) if len(clique) == size]


def probabilities(graph, angles):
    return abs(reference_state(graph, angles)) ** 2


def count_chances(graph, angles):
    """The chance of reading each number of ones."""
    return np.bincount(np.bitwise_count(np.arange(2 ** len(graph))), probabilities(graph, angles))


def distribution_on_four(models):
    """For each model's angles, the mean chance that a shot is a largest clique."""
    return [
        np.mean([probabilities(graph, angles)[largest_cliques(graph)].sum() for graph in ON_FOUR])
        for angles in models
    ]


def pass_chance(graph, weigh, wanted):
    """The chance of a clique of the wanted size, by following every pick of one pass."""
    if nx.density(graph) in (0, 1):
        return float(wanted == (len(graph) if graph.edges else min(len(graph), 1)))
    chances = [pass_chance(graph.subgraph(graph[v]), weigh, wanted - 1) for v in graph]
    return np.average(chances, weights=weigh(graph))


def pass_on_four(weigh):
    return np.mean([pass_chance(graph, weigh, clique_number(graph)) for graph in ON_FOUR])


def sampled_pass_on_four(angles):
    return pass_on_four(lambda graph: reference_marginals(graph, angles))


def check_dynamics(output, table, name, runs):
    """The rows are the steps that were scored, and the first."""
    for panel, key, steps in [
        ("loss", "loss", [1, 2, 4]),
        ("gradient size", "gradient_size", [1, 2, 4]),
        ("validation score", "score", [2, 4]),
    ]:
        expected = {step: close([run["history"][step - 1][key] for run in runs]) for step in steps}
        assert {step: list(values) for step, values in output.line(table, panel, name).items()} == expected


def check_training_dynamics(output):
    runs = output.runs("symka-5", by_argmax=True)
    check_dynamics(output, "training-dynamics", "symka-5", runs)
    # The model that is kept is the one with the best score on its held-out graphs.
    best = np.max(list(output.line("training-dynamics", "validation score", "symka-5").values()), axis=0)
    for run, score in zip(runs, best, strict=True):
        shares = []
        for example in split_data(Recipe(**run["recipe"]), 0)[1]:
            graph = as_networkx(example.graph)
            chances = probabilities(graph, np.array(run["model"]["angles"]))
            likeliest = np.flatnonzero(chances >= chances.max() * (1 - 1e-5))
            shares.append(np.isin(likeliest, largest_cliques(graph)).mean())
        assert score == close(np.mean(shares))


def check_generalisation(output):
    expected = distribution_on_four(output.angles("symka-5", by_argmax=True))
    assert output.line("generalisation", "distribution", "symka-5")[4] == close(expected)
    guess = np.mean([len(largest_cliques(graph)) / 16 for graph in ON_FOUR])
    assert output.line("generalisation", "distribution", "random guess")[4] == close([guess])


def check_fixed_angles(output):
    expected = distribution_on_four(output.angles("symka-5-n9", by_argmax=True))
    assert output.line("fixed-angles", "distribution", "symka-5-n9")[4] == close(expected)
    for name in ("symka-5-n7", "symka-5-n8", "symka-5-n9", "symka-5-n10", "symka-all"):
        each = np.mean(list(output.line("fixed-angles", "argmax", name).values()), axis=0)
        best = np.mean(list(output.line("fixed-angles", "argmax, best run", name).values()))
        assert best == close(each.max())


def check_warm_starts(output):
    before = output.runs("symka-5-n10")
    for n in (12, 14, 16):
        warm = output.runs(f"symka-5-n{n}", warm=True)
        assert [run["start"] for run in warm] == [run["model"] for run in before]
        before = warm
    for kind, series, is_warm in [("warm to", "warm start", True), ("cold on", "random start", False)]:
        expected = distribution_on_four(output.angles("symka-5-n16", warm=is_warm))
        assert output.line("warm-starts", "distribution", f"{kind} 16")[4] == close(expected)
        first = [run["history"][0]["gradient_size"] for run in output.runs("symka-5-n16", warm=is_warm)]
        assert output.line("warm-starts-training", "first gradient", series)[16] == close(first)


def check_recursion(output):
    # Of the 11 graphs on 4 vertices, only these can mislead a uniform pick: an edge and two lone vertices (1/2),
    # a path or a triangle and a lone vertex (3/4 each), and a triangle with a tail (1/4 * 2/3 + 1/2).
    assert output.line("recursion", "R top", "uniform")[4] == close(
        [(7 + 1 / 2 + 3 / 4 + 3 / 4 + 2 / 3) / 11]
    )
    by_degree = pass_on_four(lambda graph: [degree for _, degree in graph.degree])
    assert output.line("recursion", "R sample", "degree")[4] == close([by_degree])
    expected = [sampled_pass_on_four(angles) for angles in output.angles("symka-5", by_argmax=True)]
    assert output.line("recursion", "R sample", "symka-5")[4] == close(expected)


def check_single_runs(output):
    models = output.angles("symka-5-small", by_argmax=True)
    assert output.line("single-runs", "symka-5-small", "mean")[4] == close(distribution_on_four(models))
    expected = [sampled_pass_on_four(angles) for angles in models]
    assert output.line("single-runs-recursion", "symka-5-small", "mean")[4] == close(expected)


def check_clique_number(output):
    check_dynamics(output, "clique-number-training", "bw-asymka", output.runs("bw-asymka"))
    expected = [
        np.mean([count_chances(graph, angles)[clique_number(graph)] for graph in ON_FOUR])
        for angles in output.angles("kw-symka")
    ]
    assert output.line("clique-number", "distribution", "kw-symka")[4] == close(expected)
    guess = np.mean([comb(4, clique_number(graph)) / 16 for graph in ON_FOUR])
    assert output.line("clique-number", "distribution", "random guess")[4] == close([guess])
    # Six of the 11 graphs have an edge and no triangle.
    assert output.line("clique-number", "expectation", "commonest size")[4] == close([6 / 11])


def check_calibration(output):
    examples = make_examples(paper_test_data(range(4, 11), 8), TEST_SEED)
    graphs = [as_networkx(example.graph) for example in examples if len(example.graph) == 8]
    sizes = np.array([clique_number(graph) for graph in graphs])
    raw = np.array(
        [[reference_marginals(g, angles).sum() for g in graphs] for angles in output.angles("kw-symka")]
    )
    for size in (3, 4):
        drift = output.line("calibration-drift", "kw-symka", f"clique number {size}")
        assert drift[8] == close(raw[:, sizes == size].mean(axis=1))
    uncorrected = output.line("calibration", "kw-symka", "uncorrected")
    assert uncorrected[8] == close((raw.round() == sizes).mean(axis=1))
    for series in ("1 a size", "5 a size", "all test graphs"):
        shifted = output.line("calibration", "kw-symka", series)
        assert np.mean(list(shifted.values())) > np.mean(list(uncorrected.values())) + 0.2


def check_equivariance(output):
    for model, is_symmetric in [("symka-5", True), ("asymka-5", False), ("asymka-20", False)]:
        before = output.line("equivariance", model, "as trained")
        after = output.line("equivariance", model, "relabelled")
        losses = output.line("equivariance", "loss from relabelling", model)
        for n, loss in losses.items():
            assert loss == close(before[n] - after[n])
        largest = abs(np.concatenate(list(losses.values()))).max()
        assert largest < 1e-5 if is_symmetric else largest > 0.01


def check_edge_symmetries(output):
    def gate(angles, first, second):
        circuit = QuantumCircuit(3)
        _sim4_pair(circuit, first, second, angles)
        return Operator(circuit)

    for run, angles in enumerate(output.angles("asymka-20", by_argmax=True)):
        last_layer = angles[3:].reshape(20, -1)[-1]
        for kind, own in zip(("edges", "non-edges"), np.split(last_layer[:-3], 2), strict=True):
            near = gate(own, 0, 1)
            far = gate(own, 0, 2)
            for axiom, sides in [
                ("the same from both ends", (near, gate(own, 1, 0))),
                ("commutes at a shared vertex", (near @ far, far @ near)),
                ("equals the identity", (near, Operator(np.eye(8)))),
            ]:
                found = output.line("edge-symmetries", axiom, f"asymka-20, {kind}")[20][run]
                assert found == pytest.approx(np.sqrt(process_fidelity(*sides)), abs=2e-6)


def check_gradient_variance(output):
    rng = stream(0, 4)
    squares = []
    for _ in range(2):
        graph = as_networkx(random_graph(4, 0.5, rng))

        def costs(angles, graph=graph):
            chances = probabilities(graph, angles)
            wrong = 1 - chances[largest_cliques(graph)].sum()
            return np.array([np.log(1e-3 + wrong), chances @ np.bitwise_count(np.arange(16)) / 4])

        squares.append(finite_differences(costs, rng.uniform(-2 * np.pi, 2 * np.pi, 38)) ** 2)
    for cost, expected in zip(("LogWrong", "Kw / n"), np.mean(squares, axis=(0, 1)), strict=True):
        assert output.line("gradient-variance", cost, "symka-5")[4][0] == close(expected)
        for name in ("symka-5", "symka-20", "asymka-5"):
            by_qubits = output.line("gradient-variance", cost, name)
            assert by_qubits[6].mean() < by_qubits[4].mean()


def first_data(make, labelled, *, vertices=8, qubits=(2, 2), noisy=0):
    """The data of a residual study's first repeat."""
    rng = stream(RESIDUAL_SEED, 0)
    return make(vertices, labelled, qubits=qubits, seed=rng).with_noisy_labels(noisy, seed=rng)


def literal_fidelities(layers, data, gamma, step=0.01, on=None):
    """The first repeat's test fidelity at epochs 0, 1 and 2, by the paper's equations as they are written."""
    start = dissipative.Network.random(layers, seed=stream(RESIDUAL_SEED + 1, 0))
    network = LiteralNetwork(start.architecture.widths, start.architecture.residual, start.weights)
    found = []
    for epoch in range(3):
        if epoch:
            network.update(data.inputs, data.targets, data.labelled, data.weights.toarray(), gamma, step)
        vertices = data.test if on is None else on
        overlaps = [np.vdot(data.targets[v], network.output(data.inputs[v])).real for v in vertices]
        found.append(np.mean(overlaps) / 2 ** layers.count("r"))
    return found


def constant_fidelity(data):
    """For pure labels, the best constant output is the top eigenvector of their sum."""
    best = np.linalg.eigh(data.targets[data.labelled].sum(axis=0)).eigenvectors[:, -1]
    return np.mean((best.conj() @ data.targets[data.test] @ best).real)


def check_beer(output):
    data = first_data(dissipative.line, 3, vertices=10, qubits=(3, 1))
    for series, gamma, published in [("without the graph", 0, 0.525), ("with the graph", -0.5, 0.772)]:
        assert output.line("beer", "line", series)[3][0] == close(literal_fidelities("3,1", data, gamma)[-1])
        assert output.line("beer", "line", f"published, {series}")[3] == [published]
    assert output.line("beer", "line", "constant output")[3][0] == close(constant_fidelity(data))


def check_residual_shallow(output):
    data = first_data(dissipative.clusters, 3)
    networks = [
        ("residual", "2,3r,2", 0.01),
        ("plain", "2,3,2", 0.01),
        ("plain, matched step", "2,3,2", 0.02),
    ]
    for (name, layers, step), (suffix, gamma) in product(networks, [("", 0), (" + graph", -0.8)]):
        curve = output.line("residual-shallow", "clusters, gamma -0.8", name + suffix)
        assert [curve[epoch][0] for epoch in range(3)] == close(literal_fidelities(layers, data, gamma, step))


def check_residual_labels(output):
    data = first_data(dissipative.line, 7)
    panel = "2,3r,2, line, gamma -0.8"
    residual = literal_fidelities("2,3r,2", data, -0.8)[-1]
    on_labels = literal_fidelities("2,3r,2", data, -0.8, on=data.labelled)[-1]
    for table, series, expected in [
        ("residual-labels", "residual + graph", residual),
        ("residual-labels", "residual + graph, on its labels", on_labels),
        (
            "residual-labels-effects",
            "residuals and graph, over a constant",
            residual - constant_fidelity(data),
        ),
    ]:
        assert output.line(table, panel, series)[7][0] == close(expected)


def check_residual_deep(output):
    data = first_data(dissipative.unitary, 3)
    residual = literal_fidelities("2,3r,3r,2", data, -0.5)[-1]
    matched = literal_fidelities("2,3,3,2", data, -0.5, step=0.04)[-1]
    assert output.line("residual-deep", "2 hidden layers, unitary", "residual + graph")[2][0] == close(
        residual
    )
    gains = output.line("residual-deep-effects", "unitary", "residuals at a matched step, with the graph")
    assert gains[2][0] == close(residual - matched)


def check_residual_noise(output):
    for noisy in (0, 2):
        expected = literal_fidelities("2,3r,2", first_data(dissipative.unitary, 6, noisy=noisy), 0)[-1]
        assert output.line("residual-noise", "unitary", "residual")[noisy][0] == close(expected)
    constant = constant_fidelity(first_data(dissipative.unitary, 6, qubits=(1, 1)))
    for panel, name in product(("can perceptrons", "generic perceptrons"), ("residual", "plain")):
        assert output.line("residual-device", panel, "constant output")[1] == close([constant])
        (exact,) = output.line("residual-device", panel, f"{name}, exact")[1]
        (on_device,) = output.line("residual-device", panel, f"{name}, FakeBoston")[1]
        # Five sigma, for at least 50 shots on each of two test vertices.
        assert 0 < abs(on_device - exact) < 5 * np.sqrt(exact * (1 - exact) / 100)


def test_every_quick_study_agrees_with_an_independent_calculation(tmp_path, subtests):
    # One test, so that the studies share their trained models however the tests are spread over processes.
    with thread_limit(1):
        assert main(["study", "all", "--out", str(tmp_path), "--quick"]) == 0
    output = Output(tmp_path)
    for name, rows in output.tables.items():
        assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        for *_, count, mean, _, _, each in rows:
            values = np.array(each.split(), float)
            assert (int(count), float(mean)) == (len(values), close(values.mean()))
    for name in STUDIES:
        with subtests.test(name):
            globals()[f"check_{name.replace('-', '_')}"](output)


def test_a_study_resumes_where_it_stopped(tmp_path):
    def interrupt(at):
        if at.done == 5:
            raise KeyboardInterrupt

    totals = []
    with thread_limit(1):
        with pytest.raises(KeyboardInterrupt):
            run_study("gradient-variance", tmp_path / "broken", quick=True, progress=interrupt)
        resumed, _ = run_study(
            "gradient-variance", tmp_path / "broken", quick=True, progress=lambda at: totals.append(at.total)
        )
        whole, _ = run_study("gradient-variance", tmp_path / "whole", quick=True)
    assert (totals, resumed.read_text()) == ([7] * 7, whole.read_text())


def test_dask_with_a_worker_killed_gives_the_local_numbers(tmp_path):
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        workers = list(client.run(os.getpid).values())

        def kill_one(at):
            if at.done == 2 and len(workers) == 2:
                os.kill(workers.pop(), signal.SIGKILL)

        shared, _ = run_study(
            "training-dynamics",
            tmp_path / "dask",
            quick=True,
            scheduler=cluster.scheduler_address,
            progress=kill_one,
        )
        graphs = [nx.gnp_random_graph(20, 0.5, seed=seed) for seed in range(12)]
        assert solve_many(graphs, shots=200, rounds=1, seed=1, scheduler=client) == solve_many(
            graphs, shots=200, rounds=1, seed=1
        )
    with thread_limit(2):
        local, _ = run_study("training-dynamics", tmp_path / "local", quick=True)
    assert (len(workers), shared.read_text()) == (1, local.read_text())


def test_edge_axioms_hold_for_rzz_and_fail_for_a_controlled_rotation():
    assert list(edge_axioms(RZZGate(1.0).to_matrix()).values()) == pytest.approx([1, 1, np.cos(0.5)])
    assert edge_axioms(CRXGate(2.0).to_matrix())["the same from both ends"] < 0.9
