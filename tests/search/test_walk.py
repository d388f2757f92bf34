"""The classical walk of a search with a time limit."""

import signal

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qiskit_qgnn import Interrupted, solve
from qiskit_qgnn.graphs import as_graph
from qiskit_qgnn.search.conflicts import runs
from qiskit_qgnn.search.conflicts.walk import walk
from tests.reference.graphs import small_graphs


def walked(graph, weights, start, hottest, work, seed, record=0):
    lists = as_graph(graph)
    is_member = np.isin(np.arange(len(graph)), start).astype(np.int8)
    movable = np.arange(len(graph), dtype=np.int32)
    gain, _ = walk(lists.offsets, lists.neighbours, weights, movable, is_member, hottest, work, record, seed)
    return set(np.flatnonzero(is_member).tolist()), gain


@given(small_graphs(least=1, most=12), st.sampled_from([0.0, 0.3, 50.0]), st.integers(1, 2**30))
def test_a_walk_ends_on_a_maximal_independent_set_and_knows_its_gain(graph, hottest, seed):
    weights = np.random.default_rng(seed).integers(1, 9, len(graph))
    start = nx.maximal_independent_set(graph, seed=seed)
    end, gain = walked(graph, weights, start, hottest, 2000, seed)
    assert graph.subgraph(end).number_of_edges() == 0
    assert nx.is_dominating_set(graph, end)
    assert gain == weights[list(end)].sum() - weights[start].sum()
    assert hottest or gain >= 0


def test_heat_leaves_a_dead_end():
    # Each vertex of the larger side has both of the smaller side in its way.
    graph, weights = nx.complete_bipartite_graph(2, 5), np.ones(7, np.int64)
    assert walked(graph, weights, [0, 1], 0.0, 100_000, 1) == ({0, 1}, 0)
    assert walked(graph, weights, [0, 1], 0.3, 100_000, 1) == ({2, 3, 4, 5, 6}, 3)


@pytest.mark.parametrize("top", [1, 3])
def test_only_a_search_without_a_count_of_rounds_walks_and_it_says_so(top):
    graph = nx.random_regular_graph(5, 60, seed=1)
    options = {"problem": "independent-set", "guide": "uniform", "runs": 1, "time_limit": 1e6, "seed": 1}
    counted = solve(graph, rounds=2, top=top, **options)
    endless = solve(graph, top=top, **options)
    assert "walk" not in str(counted)
    assert endless.optimal
    assert endless.best.found_by == "guide and a classical walk"
    assert "optimal, found by the guide and a classical walk" in str(endless)
    assert endless.classical_picks > 1000


def test_what_a_round_found_is_kept_before_a_walk_can_spoil_it(monkeypatch):
    held = []

    def spoiling_walk(offsets, neighbours, weights, movable, is_member, *_):
        held.append(int(is_member.sum()))
        if held[-1] > held[0] or len(held) == 5000:
            signal.raise_signal(signal.SIGINT)
        if held[-1] <= held[0]:
            return 0, 0
        is_member[np.flatnonzero(is_member)[0]] = 0  # so no better answer outlasts its walk
        return -1, 0

    graph = nx.random_geometric_graph(200, 0.15, seed=1)
    options = {"problem": "independent-set", "guide": "beliefs", "runs": 1, "check": False, "seed": 1}
    one_pass = solve(graph, time_limit=1e6, rounds=0, **options)  # the warm-up needs the real walk
    monkeypatch.setattr(runs, "walk", spoiling_walk)
    with pytest.raises(Interrupted) as stopped:
        solve(graph, time_limit=1e6, **options)
    assert stopped.value.results[0].size >= max(held) > one_pass.size
