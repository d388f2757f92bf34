"""Bit strings become valid, maximal answers."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit.primitives import BitArray

from qiskit_qgnn import InputError, repair, solve


def string_of(vertices, graph):
    return "".join("1" if vertex in vertices else "0" for vertex in reversed(list(graph)))


@given(st.integers(0, 10**6), st.sampled_from(["clique", "independent-set", "vertex-cover"]), st.floats(0, 1))
def test_every_string_gives_a_maximal_answer_and_a_valid_one_keeps_its_vertices(seed, problem, density):
    rng = np.random.default_rng(seed)
    graph = nx.relabel_nodes(nx.gnp_random_graph(14, density, seed=seed), lambda vertex: f"v{vertex}")
    weights = dict(zip(graph, rng.integers(1, 9, 14).tolist(), strict=True))
    compatible = graph if problem == "clique" else nx.complement(graph)
    maximal = set(map(frozenset, nx.find_cliques(compatible)))

    def chosen(answer):
        return frozenset(set(graph) - set(answer.vertices) if problem == "vertex-cover" else answer.vertices)

    strings = ["".join(map(str, row)) for row in rng.integers(2, size=(30, 14))] + ["0" * 14, "1" * 14]
    answers = repair(graph, strings, problem=problem, weight=weights)
    assert {chosen(each) for each in answers} <= maximal
    assert len({each.vertices for each in answers}) == len(answers)
    assert sum(each.shots for each in answers) == 32
    found = [sum(map(weights.get, each.vertices)) for each in answers]
    assert [each.weight for each in answers] == found == sorted(found, reverse=problem != "vertex-cover")
    for valid in sorted(maximal, key=sorted)[:3]:
        (same,) = repair(graph, {string_of(valid, graph): 5}, problem=problem, weight=weights)
        assert (chosen(same), same.shots) == (valid, 5)


def test_the_forms_of_counts_agree_past_64_bits():
    graph = nx.cycle_graph(70)
    counts = {string_of(range(0, 70, 2), graph): 2, string_of(range(0, 70, 3), graph): 1}
    expected = repair(graph, counts, problem="independent-set")
    assert expected[0].vertices == tuple(range(0, 70, 2))
    spaced = {f"{key[:9]} {key[9:]}": count for key, count in counts.items()}
    for form in (BitArray.from_counts(counts, 70), spaced):
        assert repair(graph, form, problem="independent-set") == expected


@pytest.mark.parametrize(("weights", "expected"), [([0, 2, -1], (1,)), ([0, 0, 0], ())], ids=["some", "all"])
def test_a_vertex_that_weighs_nothing_is_left_out(weights, expected):
    assert (
        repair(nx.empty_graph(3), ["101"], problem="independent-set", weight=weights)[0].vertices == expected
    )


@pytest.mark.parametrize(
    "counts",
    [{}, "010", {"01": 1}, {"0x5": 1}, {5: 1}, {"010": -1}, {"010": np.inf}, {"0a0": 1}, 3, [[0, 1, 0]]],
)
def test_bad_counts_are_refused(counts):
    with pytest.raises(InputError, match="counts"):
        repair(nx.path_graph(3), counts)


def test_a_result_shows_its_repaired_shots_beside_random_bits():
    graph = nx.gnp_random_graph(14, 0.5, seed=3)
    result = solve(graph, shots=300, runs=1, seed=1)
    answers = repair(graph, result.trace[0].counts)
    assert (result.repaired.size, result.repaired.shots) == (answers[0].size, 300)
    assert result.repaired.mean_weight == pytest.approx(sum(each.size * each.shots for each in answers) / 300)
    assert result.repaired_random.shots == 300
    assert "from random bits" in str(result)
    assert result.to_dict()["repaired"]["size"] == answers[0].size
    assert solve(graph, runs=1, seed=1).repaired is None


def test_a_repaired_answer_can_be_the_best_but_is_never_the_guides_own():
    options = {
        "problem": "independent-set",
        "model": "wide-control",
        "shots": 1000,
        "check": False,
        "seed": 1,
    }
    results = [
        solve(nx.random_regular_graph(5, 16, seed=seed), runs=1, rounds=0, **options) for seed in range(40)
    ]
    repaired = [each for each in results if each.best.found_by.startswith("repaired")]
    assert repaired
    for result in repaired:
        assert result.best.size > max(result.size, result.baseline.size)
        assert "from classically repaired" in str(result)
        assert (result.best.found_by == "repaired shots") == (
            result.repaired.size > result.repaired_random.size
        )
