"""The search with a local model, whose windows may be of any width."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit.quantum_info import Statevector

from qiskit_qgnn import InputError, load_model, solve, solve_many, training
from qiskit_qgnn.graphs.features import OUTSIDE_RIVALS
from qiskit_qgnn.search import Guide

SET = {"problem": "independent-set", "seed": 1}
ONE_PASS = {**SET, "runs": 1, "rounds": 0}


def is_maximal(graph, vertices):
    return not graph.subgraph(vertices).edges and nx.is_dominating_set(graph, vertices)


def test_one_circuit_holds_the_whole_graph_and_the_result_says_what_was_approximated():
    graph = nx.random_regular_graph(3, 500, seed=2)
    result = solve(graph, backend="messages", check=False, **ONE_PASS)
    assert (result.model, result.engine, result.width) == ("wide", "messages", 500)
    assert len(result.trace[0].window) == 500
    assert is_maximal(graph, result.vertices)
    assert result.size > solve(graph, model="wide-control", backend="messages", check=False, **ONE_PASS).size
    (note,) = result.notes
    assert "approximate" in note


def test_the_models_circuit_is_the_one_that_the_search_runs():
    graph = nx.circular_ladder_graph(9)
    weights = np.linspace(1, 1.5, 18)
    result = solve(graph, backend="light-cones", weight=weights, check=False, **ONE_PASS)
    state = Statevector(load_model("wide").circuit(graph, problem="independent-set", weight=weights))
    assert result.trace[0].window == tuple(graph)
    assert result.trace[0].scores == pytest.approx(
        [state.probabilities([at])[1] for at in range(18)], abs=1e-4
    )
    assert result.notes == ()


def test_the_shipped_model_is_well_ahead_of_its_control():
    graphs = [nx.gnp_random_graph(60, 0.12, seed=9_000_000 + seed) for seed in range(60)]
    own, control = (
        sum(each.optimal for each in solve_many(graphs, backend="messages", model=model, **ONE_PASS))
        for model in ("wide", "wide-control")
    )
    assert own >= 45
    assert control <= 35


@given(st.integers(0, 10**6), st.integers(2, 90), st.sampled_from([0.03, 0.08, 0.25]), st.booleans())
def test_a_window_is_the_graph_among_its_vertices_and_tells_what_it_cuts(seed, width, density, is_weighted):
    graph = nx.gnp_random_graph(80, density, seed=seed)
    weights = np.random.default_rng(seed).integers(5, 9, 80) if is_weighted else np.ones(80, int)
    windows = []

    def flat(asked):
        windows.extend(asked)
        return [np.ones(len(each)) for each in asked]

    guide = Guide("flat", flat, is_quantum=True, context="local")
    result = solve(graph, guide=guide, width=width, weight=weights, check=False, **ONE_PASS)
    assert is_maximal(graph, result.vertices)
    assert all(len(window) <= width for window in windows)
    if not windows:
        return
    window, labels = windows[0], result.trace[0].window
    conflicts = {frozenset((labels[a], labels[b])) for a, b in window.conflicts.tolist()}
    assert conflicts == set(map(frozenset, graph.subgraph(labels).edges))
    has_no_forced_move = all(weights[list(graph[vertex])].sum() > weights[vertex] for vertex in graph)
    if has_no_forced_move and window.are_conflicts and window.features.size:
        outside = [
            weights[list(set(graph[vertex]) - set(labels))].sum() / weights[vertex] for vertex in labels
        ]
        assert np.expm1(window.features[:, OUTSIDE_RIVALS]) == pytest.approx(outside)


@pytest.mark.parametrize(
    ("graph", "problem"),
    [
        (nx.gnp_random_graph(200, 0.2, seed=1), "independent-set"),
        (nx.gnp_random_graph(90, 0.5, seed=1), "clique"),
    ],
)
def test_dense_conflicts_get_narrower_windows_and_a_note(graph, problem):
    result = solve(graph, backend="messages", check=False, **{**ONE_PASS, "problem": problem})
    assert max(len(each.window) for each in result.trace) < len(graph) / 2
    assert "too dense for one wide circuit" in result.notes[0]


def test_a_width_is_refused_where_it_cannot_be_had():
    with pytest.raises(InputError, match="use a local model"):
        solve(nx.path_graph(5), width=64)
    with pytest.raises(InputError, match="give at most 63"):
        solve(nx.gnp_random_graph(90, 0.5, seed=1), backend="messages", width=90)


def test_a_model_trained_on_small_graphs_serves_on_large_ones():
    data = {"vertices": [12], "densities": [0.25, 0.4], "count": 100, "problem": "independent-set"}
    recipe = training.Recipe(
        ansatz={"layers": 3, "couplings": "conflicts", "local": True},
        stages=[{"data": [data], "steps": 200, "batch_size": 16, "learning_rate": 0.03}],
    )
    graph = nx.random_regular_graph(3, 2000, seed=1)
    result = solve(graph, model=training.train(recipe), backend="messages", check=False, **ONE_PASS)
    assert result.size > 0.436 * 2000  # a greedy rule takes 0.433 of the vertices
    assert not any("known to work" in note for note in result.notes)


def test_a_recipe_names_its_backend_unless_the_call_does():
    data = {"vertices": [20], "densities": [0.2], "count": 10, "problem": "independent-set", "width": 40}
    recipe = training.Recipe(
        backend="messages",
        ansatz={"layers": 1, "couplings": "conflicts", "local": True},
        stages=[{"data": [data], "steps": 2, "batch_size": 4}],
    )
    models = training.train(recipe), training.train(recipe, backend="exact")
    assert [each.provenance["setting"]["backend"] for each in models] == ["messages", "exact"]
    assert models[0].angles[:3] == pytest.approx(models[1].angles[:3], abs=1e-3)  # one layer is exact on both
    with pytest.raises(InputError, match="only a local ansatz"):
        training.train(recipe, ansatz=training.Recipe.model_fields["ansatz"].default, backend="exact")
