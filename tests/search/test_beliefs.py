import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from qiskit_qgnn import InputError, load_model, solve, solve_many
from qiskit_qgnn.backends import make_executor
from qiskit_qgnn.graphs import as_graph
from qiskit_qgnn.graphs.families import FAMILIES
from qiskit_qgnn.graphs.features import LARGEST_WEIGHT, whole_window
from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.search import CLASSICAL_GUIDES, Guide, Oversight, Settings, quantum_guide, run_searches
from qiskit_qgnn.search.beliefs import STRENGTH, beliefs_among
from qiskit_qgnn.search.conflicts.cavities import open_windows
from qiskit_qgnn.search.lists import induce

ONE_PASS = {"problem": "independent-set", "runs": 1, "rounds": 0, "seed": 1}


def true_chances(edges, log_factors):
    sets = np.arange(2 ** len(log_factors))[:, None] >> np.arange(len(log_factors)) & 1
    sets = sets[~sets[:, edges].all(axis=2).any(axis=1)]
    odds = np.exp(sets @ log_factors)
    return odds @ sets / odds.sum()


def log_factors(weights):
    return STRENGTH * weights / np.sqrt(np.mean(weights**2))


def beliefs_of(graph, weights, candidates=None, earlier=None):
    candidates = np.array(range(len(weights)) if candidates is None else candidates, np.int32)
    lists = induce(graph.offsets, graph.neighbours, candidates, np.full(len(weights), -1, np.int32))
    return beliefs_among(candidates, (*lists, weights[candidates]), 1, earlier)


def weighted_tree(size, seed):
    weights = np.random.default_rng(seed).integers(1, 9, size)
    return as_graph(nx.random_labeled_tree(size, seed=seed), weight=weights)


@given(st.integers(2, 10), st.integers(1, 10**6))
def test_beliefs_are_the_true_chances_on_a_tree(size, seed):
    tree = weighted_tree(size, seed)
    expected = pytest.approx(true_chances(tree.edges(), log_factors(tree.weights)), abs=0.02)
    assert beliefs_of(tree, tree.weights).chances == expected
    assert CLASSICAL_GUIDES["beliefs"].scores([whole_window(tree, "independent-set")])[0] == expected


@given(st.sets(st.integers(0, 11), min_size=1), st.integers(1, 10**6))
def test_updated_beliefs_are_the_true_chances_on_what_is_left_of_a_tree(left, seed):
    tree = weighted_tree(12, seed)
    left = sorted(left)
    updated = beliefs_of(tree, tree.weights, left, earlier=beliefs_of(tree, tree.weights))
    factors = np.where(np.isin(range(12), left), STRENGTH * tree.weights / updated.typical, -99)
    assert updated.chances == pytest.approx(true_chances(tree.edges(), factors)[left], abs=0.03)


def test_an_update_leaves_the_messages_far_from_a_pick_as_they_were(rng):
    path = as_graph(nx.path_graph(400))
    weights = rng.integers(1, 9, 400)
    before = beliefs_of(path, weights)
    after = beliefs_of(path, weights, range(1, 400), earlier=before)
    has_changed = after.messages != before.messages[2:]
    assert has_changed[:4].any()
    assert not has_changed[100:].any()


def test_beliefs_stay_finite_around_hubs_and_huge_weights():
    star = as_graph(nx.star_graph(100_000))
    weights = np.ones(100_001, np.int64)
    assert beliefs_of(star, weights).chances[0] < 1e-9
    weights[0] = 10**15
    assert np.isfinite(beliefs_of(star, weights).chances).all()


@given(st.integers(1, 10**6))
def test_a_windows_net_weights_give_the_true_chances_of_the_whole_graph_if_its_loops_are_within(seed):
    """Hanging trees are what beliefs get right."""
    graph = nx.complete_graph(4)
    graph.add_edges_from((vertex, vertex + 4) for vertex in range(4))
    rng = np.random.default_rng(seed)
    weights = np.append(rng.integers(18, 22, 4), rng.integers(1, 4, 4))
    whole = as_graph(graph, weight=weights)
    beliefs = beliefs_of(whole, weights)
    arrays = beliefs.offsets, beliefs.rivals, beliefs.factors, beliefs.messages, beliefs.odds
    is_leaf = (np.arange(8) >= 4).astype(np.int32)
    members, _, features = open_windows(*arrays, is_leaf, 4, 1, np.full(8, -1, np.int32))
    assume(members.tolist() == [0, 1, 2, 3])
    cavity_odds = np.expm1((1 + features[:, 0]) * 7 * features[:, LARGEST_WEIGHT])
    within = true_chances(np.array(nx.complete_graph(4).edges), np.log(cavity_odds))
    assert within == pytest.approx(true_chances(whole.edges(), log_factors(weights))[:4], abs=0.02)


@given(st.sampled_from(["disks", "kings", "packing", "intervals"]), st.integers(1, 10**6), st.integers(1, 20))
def test_at_any_pace_a_pass_gives_a_maximal_set_from_windows_of_the_true_conflicts(
    family, seed, vertices_a_pick
):
    graph = Graph.from_bits(FAMILIES[family](40, 0.15, np.random.default_rng(seed)))
    guide = Guide("first", lambda windows: [np.arange(len(each)) / 9 for each in windows], context="beliefs")
    settings = Settings(
        "independent-set", 6, 2, 1, None, seed, vertices_a_pick=vertices_a_pick, windows_a_pick=0.5
    )
    ((_, search, *_),), _ = run_searches([graph], guide, settings, (), Oversight(most_uses=99))
    conflicts = graph.to_networkx()
    assert nx.is_dominating_set(conflicts, search.answers.best)
    assert not conflicts.subgraph(search.answers.best).edges
    for use in search.uses:
        within = nx.to_numpy_array(conflicts, use.vertices.tolist())
        assert np.array_equal(use.window.conflicts, np.argwhere(np.triu(within)))


def test_many_picks_a_level_take_far_fewer_levels_and_still_find_most_optima():
    graphs = [as_graph(nx.gnp_random_graph(60, 0.12, seed=seed)) for seed in range(60)]
    optima = [each.best.size for each in solve_many(graphs, guide="beliefs", **ONE_PASS)]
    engine = make_executor()
    settings = Settings("independent-set", 12, 1, 0, None, 1, vertices_a_pick=6, windows_a_pick=0.5)
    outcomes, _ = run_searches(graphs, quantum_guide(load_model("hardware"), engine), settings, ())
    assert engine.level <= 4
    assert np.mean(np.equal([each.own.answers.worth for each in outcomes], optima)) > 0.8


def test_the_two_qubit_gates_add_to_beliefs_where_loops_are_short(rng):
    graphs = [nx.random_geometric_graph(60, 0.23, seed=seed) for seed in range(80)]
    graphs = [as_graph(graph, weight=rng.integers(1, 201, 60)) for graph in graphs]
    circuit, control, beliefs = (
        sum(each.optimal for each in solve_many(graphs, guide=guide, width=11, **ONE_PASS))
        for guide in ("quantum", "control", "beliefs")
    )
    assert circuit > max(control, beliefs) + 8


def test_each_graph_of_a_batch_gets_the_stronger_baseline_for_its_kind(rng):
    dense = nx.gnp_random_graph(30, 0.5, seed=1)
    graphs = [nx.gnp_random_graph(60, 0.12, seed=1), dense, as_graph(dense, weight=rng.integers(1, 99, 30))]
    for guide in ("max-degree", "beliefs"):
        results = solve_many(graphs, guide=guide, check=False, **ONE_PASS)
        assert [each.baseline.guide for each in results] == ["beliefs", "max-triangles", "beliefs"]
        for graph, result in zip(graphs, results, strict=True):
            name = result.to_dict()["baseline"]["guide"]
            assert result.baseline.vertices == solve(graph, guide=name, check=False, **ONE_PASS).vertices
            assert f"with the {name} guide in the same search" in str(result)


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
    assert (result.size > 0.443 * 2000, result.quantum_picks, result.circuits) == (True, 0, 0)


def test_a_few_heavy_vertices_do_not_blind_the_rest_of_a_pass_to_the_weights(rng):
    graph = nx.random_regular_graph(5, 400, seed=1)
    weights = rng.integers(1, 201, 400).tolist()
    alone = solve(graph, weight=weights, guide="beliefs", check=False, **ONE_PASS)
    nx.add_cycle(graph, range(400, 405))
    beside = solve(graph, weight=weights + [10**6] * 5, guide="beliefs", check=False, **ONE_PASS)
    assert beside.weight - 2 * 10**6 > 0.97 * alone.weight


def test_picks_that_beliefs_had_a_say_in_count_as_classical():
    graph = as_graph(nx.random_regular_graph(8, 100, seed=1))
    guide = Guide("flat", lambda windows: [np.ones(len(each)) for each in windows], context="beliefs")
    settings = Settings("independent-set", 8, 1, 0, None, 1, vertices_a_pick=6)
    ((_, search, *_),), _ = run_searches([graph], guide, settings, ())
    own = [choice for choice in search.answers.best.values() if choice]
    assert len(own) == search.guided_picks < 8 < search.classical_picks == len(search.answers.best) - len(own)


def test_under_noise_the_search_without_signal_has_the_beliefs_too():
    graph = nx.random_regular_graph(8, 200, seed=1)
    noisy = solve(
        graph, backend="fake_boston", shots=10, width=4, max_qpu_seconds=20, check=False, **ONE_PASS
    )
    at_random = solve(graph, guide="uniform", width=4, check=False, **ONE_PASS)
    assert noisy.uniform.size > at_random.size + 2


def test_a_misspelt_context_is_refused():
    with pytest.raises(InputError, match="context is 'belief'"):
        Guide("mine", list, context="belief")
