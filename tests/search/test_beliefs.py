import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qiskit_qgnn import solve, solve_many
from qiskit_qgnn.graphs import as_graph
from qiskit_qgnn.graphs.features import whole_window
from qiskit_qgnn.search import CLASSICAL_GUIDES
from qiskit_qgnn.search.beliefs import STRENGTH, beliefs


@given(st.integers(2, 10), st.integers(1, 10**6))
def test_beliefs_are_the_true_chances_on_a_tree(size, seed):
    tree = as_graph(
        nx.random_labeled_tree(size, seed=seed), weight=np.random.default_rng(seed).integers(1, 9, size)
    )
    sets = np.arange(2**size)[:, None] >> np.arange(size) & 1
    sets = sets[~sets[:, tree.edges()].all(axis=2).any(axis=1)]
    odds = np.exp(STRENGTH * sets @ tree.weights / np.sqrt(np.mean(tree.weights**2)))
    expected = pytest.approx(odds @ sets / odds.sum(), abs=0.01)
    assert beliefs(tree.offsets, tree.neighbours, tree.weights, seed) == expected
    assert CLASSICAL_GUIDES["beliefs"].scores([whole_window(tree, "independent-set")])[0] == expected


def test_beliefs_stay_finite_around_hubs_and_huge_weights():
    star = as_graph(nx.star_graph(100_000))
    weights = np.ones(100_001, np.int64)
    assert beliefs(star.offsets, star.neighbours, weights, 1)[0] < 1e-9
    weights[0] = 10**15
    assert np.isfinite(beliefs(star.offsets, star.neighbours, weights, 1)).all()


@pytest.mark.parametrize(("problem", "size", "density"), [("clique", 16, 0.5), ("vertex-cover", 60, 0.12)])
def test_one_pass_finds_more_weighted_optima_than_largest_degree(problem, size, density, rng):
    graphs = [nx.gnp_random_graph(size, density, seed=seed) for seed in range(100)]
    graphs = [as_graph(graph, weight=rng.integers(1, 200, size)) for graph in graphs]
    by_beliefs, by_degree = (
        sum(
            each.optimal
            for each in solve_many(graphs, problem=problem, guide=guide, runs=1, rounds=0, seed=1)
        )
        for guide in ("beliefs", "max-degree")
    )
    assert by_beliefs > by_degree + 5


def test_many_picks_a_level_give_a_maximal_set_and_count_as_classical():
    graph = nx.random_regular_graph(3, 2000, seed=1)
    result = solve(graph, problem="independent-set", guide="beliefs", rounds=0, check=False, seed=1)
    assert nx.is_dominating_set(graph, result.vertices)
    assert (result.size > result.baseline.size, result.quantum_picks, result.circuits) == (True, 0, 0)
