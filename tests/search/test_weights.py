"""Weights, the exact check and the best few answers, against brute force and networkx."""

import math
from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import rustworkx as rx
from hypothesis import given, settings
from hypothesis import strategies as st

from qiskit_qgnn import InputError, load_model, solve, solve_many
from qiskit_qgnn.backends import make_executor
from qiskit_qgnn.graphs import as_graph
from qiskit_qgnn.graphs.problems import PROBLEMS
from qiskit_qgnn.search import exact_check
from qiskit_qgnn.search.cliques import proof as cliques
from qiskit_qgnn.search.conflicts import proof as conflicts
from qiskit_qgnn.search.objective import NO_PICKS
from qiskit_qgnn.search.problems import Instance
from qiskit_qgnn.search.questions import Shape, take_step
from tests.reference.graphs import is_clique, small_graphs

NUMBERS = [
    st.integers(-3, 4),
    st.integers(10**11, 10**11 + 3),
    st.integers(-(10**17), 8 * 10**17),
    st.floats(-1, 3).map(lambda value: round(value, 1)),
    st.floats(0.001, 1000),
]


def is_valid(graph, problem, vertices):
    if problem == "vertex-cover":
        return all({first, second} & set(vertices) for first, second in graph.edges)
    return is_clique(graph if problem == "clique" else nx.complement(graph), vertices)


@settings(max_examples=250)
@given(
    small_graphs(least=0, most=9),
    st.sampled_from(list(PROBLEMS)),
    st.sampled_from([2, 4, 16]),
    st.booleans(),
    st.data(),
)
def test_answers_bounds_and_proofs_against_brute_force(graph, problem, width, check, data):
    if data.draw(st.booleans()):  # sparse conflicts
        graph.remove_edges_from(list(graph.edges)[::2])
        graph = nx.complement(graph) if problem == "clique" else graph
    weights = data.draw(
        st.lists(data.draw(st.sampled_from(NUMBERS)), min_size=len(graph), max_size=len(graph))
    )
    sign, slack = (
        -1 if problem == "vertex-cover" else 1,
        0 if all(isinstance(each, int) for each in weights) else 1e-7,
    )

    def total(vertices):
        return sum(Fraction(weights[at]) for at in vertices)

    sets = (each for size in range(len(graph) + 1) for each in combinations(graph, size))
    best = max(sign * total(each) for each in sets if is_valid(graph, problem, each))
    result = solve(
        graph,
        problem=problem,
        weight=weights,
        width=width,
        check=check,
        top=data.draw(st.sampled_from([1, 3])),
        seed=1,
        rounds=3,
    )
    for answer in (result, result.best, result.baseline, *result.alternatives):
        assert is_valid(graph, problem, answer.vertices)
        assert abs(Fraction(answer.weight) - total(answer.vertices)) <= slack
    assert sign * (result.lower_bound if sign < 0 else result.upper_bound) >= best - slack
    for answer in (result, result.best):
        assert not answer.optimal or sign * total(answer.vertices) >= best - slack
    assert result.best.optimal or not check


@pytest.mark.parametrize("steps", [1, 60_000, 400_000, 10**9])
@pytest.mark.parametrize(
    ("problem", "density"),
    [("clique", 0.5), ("clique", 0.15), ("independent-set", 0.25), ("independent-set", 0.07)],
)
def test_a_check_that_runs_out_of_steps_claims_no_false_proof(problem, density, steps, monkeypatch, rng):
    monkeypatch.setattr(exact_check, "STEPS", steps)
    monkeypatch.setattr(cliques, "_ONE_PIECE", 20 if density < 0.2 else 512)
    for module in (cliques, conflicts):
        monkeypatch.setattr(module, "SLICE_STEPS", 300)
    for seed in range(8):
        graph = nx.disjoint_union(
            *(nx.gnp_random_graph(size, density, seed=seed + size) for size in (22, 14))
        )
        nx.set_node_attributes(
            graph, dict(enumerate(rng.integers(1, 2 if seed % 2 else 30, 36).tolist())), "weight"
        )
        compatible = graph.copy()
        if problem != "clique":
            compatible.clear_edges()
            compatible.add_edges_from(nx.non_edges(graph))
        best = nx.max_weight_clique(compatible)[1]
        result = solve(graph, problem=problem, guide="uniform", runs=1, rounds=0, width=5, seed=seed)
        assert result.weight <= result.best.weight <= best <= result.upper_bound
        assert result.best.optimal == (result.best.weight == result.upper_bound)
        assert result.best.optimal or steps < 10**9


@pytest.mark.parametrize("problem", ["clique", "independent-set"])
def test_the_check_changes_no_pick_and_the_summary_leads_with_the_best(problem):
    graphs = [nx.gnp_random_graph(70, 0.6 if problem == "clique" else 0.1, seed=seed) for seed in range(10)]
    options = {"problem": problem, "guide": "uniform", "runs": 2, "rounds": 2, "seed": 1}
    checked, plain = (solve_many(graphs, check=check, **options) for check in (True, False))
    assert [each.vertices for each in checked] == [each.vertices for each in plain]
    beaten = next(each for each in checked if each.best.found_by != "guide")
    assert f"size {beaten.best.size}, proved optimal, found classically by the" in str(beaten).splitlines()[1]
    assert not beaten.optimal


@pytest.mark.parametrize("problem", ["clique", "independent-set"])
def test_scaling_changes_nothing_and_unit_weights_count(problem, rng):
    graph, weights = nx.gnp_random_graph(40, 0.2, seed=1), rng.integers(1, 6, 40)

    def steps(weight):
        return solve(graph, problem=problem, weight=weight, width=8, rounds=2, check=False, seed=1).steps

    assert steps(weights) == steps(weights * 10**9) == steps(weights * 0.1) == steps(weights * np.pi)
    assert steps(None) == steps([1] * 40) == steps([2.5] * 40) != steps(weights)


@pytest.mark.parametrize(("problem", "density"), [("clique", 0.5), ("independent-set", 0.15)])
def test_relabelling_permutes_the_features_and_the_scores(problem, density, rng):
    graph, weights, order = (
        nx.gnp_random_graph(40, density, seed=2),
        rng.uniform(1, 2, 40),
        rng.permutation(40).tolist(),
    )
    moved, found = nx.empty_graph(order), []
    moved.add_edges_from(graph.edges)
    for each in (graph, moved):
        instance = Instance(as_graph(each, weight=dict(enumerate(weights))), problem, 10)
        objective, cut = instance.objective, instance.strategy.cut
        question = take_step(objective, cut, objective.everything, NO_PICKS, need=0, shape=Shape(10), seed=1)
        window, labels = question.windows[0], instance.labels(question.members[0].tolist())
        (scores,) = make_executor().marginals(load_model(), [window])
        found.append(np.column_stack([labels, scores, window.features])[np.argsort(labels)])
    assert found[0] == pytest.approx(found[1], abs=1e-9)
    assert np.count_nonzero(found[0].any(axis=0)) >= 10


def test_one_pass_follows_the_weights_better_than_the_baseline(rng):
    graphs = [
        as_graph(nx.gnp_random_graph(14, 0.5, seed=seed), weight=rng.integers(1, 201, 14))
        for seed in range(200)
    ]
    results = solve_many(graphs, runs=1, rounds=0, seed=1)
    assert (
        np.mean([each.optimal for each in results])
        > 0.9
        > np.mean([each.baseline.weight == each.best.weight for each in results])
    )


def _best_maximal_weights(graph, problem, weights, top):
    sets = nx.find_cliques(graph if problem == "clique" else nx.complement(graph))
    if problem == "vertex-cover":
        return sorted(math.fsum(np.delete(weights, each)) for each in sets)[:top]
    return sorted((math.fsum(weights[each]) for each in sets), reverse=True)[:top]


@pytest.mark.parametrize(
    ("problem", "size", "density"), [("clique", 12, 0.5), ("clique", 24, 0.5), ("independent-set", 20, 0.15)]
)
def test_the_guide_alone_meets_the_heaviest_maximal_answers(problem, size, density, rng):
    graph, weights = nx.gnp_random_graph(size, density, seed=1), rng.integers(1, 50, size)
    result = solve(graph, problem=problem, weight=weights, top=5, width=12, check=False, seed=1)
    assert [each.weight for each in result.alternatives] == _best_maximal_weights(graph, problem, weights, 5)
    assert {each.found_by for each in result.alternatives} == {"guide"}
    assert not result.alternatives_proved


@pytest.mark.parametrize("top", [2, 5, 1000])
@pytest.mark.parametrize(
    ("problem", "size", "density"),
    [
        ("clique", 9, 0.5),
        ("clique", 70, 0.4),
        ("clique", 600, 0.01),
        ("independent-set", 30, 0.1),
        ("vertex-cover", 25, 0.2),
    ],
)
def test_the_check_lists_the_true_best_few(problem, size, density, top, rng):
    graph = nx.gnp_random_graph(size, density, seed=top)
    for weights in (np.ones(size, int), rng.integers(1, 50, size), 10 ** rng.uniform(-3, 15, size)):
        result = solve(
            graph, problem=problem, weight=weights, top=top, guide="uniform", runs=1, rounds=0, seed=1
        )
        expected = _best_maximal_weights(graph, problem, weights, top)
        assert [each.weight for each in result.alternatives] == pytest.approx(expected, rel=1e-12)
        assert len({each.vertices for each in result.alternatives}) == len(expected)
        assert result.alternatives_proved
        assert result.alternatives[0] == result.best


@pytest.mark.parametrize("check", [True, False])
def test_asking_for_more_answers_than_there_are_costs_no_more(check):
    few, many = (solve(nx.bull_graph(), top=top, check=check, seed=1) for top in (4, 1000))
    assert few.alternatives == many.alternatives
    assert few.classical_picks == many.classical_picks


def test_every_way_to_give_weights():
    graph, weights = nx.path_graph(3), [1, 2, 7]
    nx.set_node_attributes(graph, dict(enumerate(weights)), "mass")
    other = rx.networkx_converter(graph, keep_attributes=True)
    for given_graph, weight in (
        (graph, "mass"),
        (other, "mass"),
        (graph, weights),
        (graph, dict(enumerate(weights))),
    ):
        assert solve(given_graph, weight=weight).weight == 9
    nx.set_node_attributes(graph, dict(enumerate(weights)), "weight")
    assert (solve(graph).weight, solve(graph, weight=None).weight) == (9, 2)


@pytest.mark.parametrize(
    ("weight", "message"),
    [
        ({"a": 1, "c": 2}, "'b' has no weight"),
        ([1, np.nan, 2], "'b' has the weight nan"),
        (np.array([1, 2, np.inf]), "'c' has the weight inf"),
        ([1, "2", 3], "'b' has the weight '2'"),
        ([1, 2], "2 weights for 3 vertices"),
        ({"a": 1, "b": 1, "c": 1, "d": 1}, "name 'd'"),
        ("mass", "no vertex has a weight named 'mass'"),
        ([2**62, 2**62 + 1, 1], "add up to"),
    ],
)
def test_bad_weights_are_named(weight, message):
    with pytest.raises(InputError, match=message):
        solve(nx.path_graph("abc"), weight=weight)


def test_the_proof_of_the_best_answer_ends_a_timed_search_for_several():
    result = solve(nx.bull_graph(), top=9, time_limit=1e6, seed=1)
    assert (result.stopped, [each.size for each in result.alternatives]) == (None, [3, 2, 2])


def _optimum(graph, problem, weights):
    sets = (each for size in range(len(graph) + 1) for each in combinations(graph, size))
    totals = [sum(Fraction(weights[at]) for at in each) for each in sets if is_valid(graph, problem, each)]
    return min(totals) if problem == "vertex-cover" else max(totals)


@pytest.mark.parametrize("exponents", [(-3, 15), (-300, 300)])
@pytest.mark.parametrize("problem", PROBLEMS)
def test_proofs_and_bounds_hold_for_weights_of_very_different_sizes(problem, exponents, rng):
    sign = -1 if problem == "vertex-cover" else 1
    for seed in range(120):
        size = int(rng.integers(3, 10))
        graph = nx.gnp_random_graph(size, rng.choice([0.15, 0.3, 0.6, 0.85]), seed=seed)
        scales = rng.uniform(*exponents, size) if seed % 2 else rng.choice(exponents, size, p=[0.75, 0.25])
        weights = (rng.uniform(1, 2, size) * 10.0**scales).tolist()
        optimum = _optimum(graph, problem, weights)
        rounding = optimum / 10**15
        for options in ({}, {"check": False, "guide": "uniform", "runs": 1, "rounds": 0, "width": 3}):
            result = solve(graph, problem=problem, weight=weights, seed=seed, **options)
            bound = Fraction(result.lower_bound if sign < 0 else result.upper_bound)
            assert sign * (bound - optimum) >= -rounding
            for answer in (result, result.best):
                assert not answer.optimal or abs(Fraction(answer.weight) - optimum) <= rounding
            assert result.best.optimal or options


def test_a_heavy_vertex_outside_the_cover_does_not_blur_it():
    graph = nx.empty_graph(4)
    graph.add_edges_from([(1, 2), (2, 3)])
    result = solve(graph, problem="vertex-cover", weight=[1e12, 0.1, 0.9, 0.1], seed=1)
    assert (result.vertices, result.weight, result.optimal, result.lower_bound) == ((1, 3), 0.2, True, 0.2)


def test_a_cover_whose_heavy_weights_cancel_is_not_proved_beyond_their_rounding():
    graph = nx.Graph([(0, 1), (2, 3), (4, 5)])
    result = solve(graph, problem="vertex-cover", weight=[1e15, 2e15, -1e15, 1, 1.1e-6, 1e-6], seed=1)
    assert result.lower_bound <= 1e-6 <= result.best.weight
    assert not result.best.optimal or result.best.weight == 1e-6


def test_light_alternatives_beside_a_very_heavy_answer_keep_their_order():
    weights = [1e15, 0.001, 0.0012, 0.0011, 1e-30, 2e-30]
    for top in (2, 5):
        result = solve(nx.empty_graph(6), weight=weights, top=top, seed=1)
        assert [each.weight for each in result.alternatives] == sorted(weights, reverse=True)[:top]
        assert result.alternatives_proved
