import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qiskit_qgnn import InputError
from qiskit_qgnn.graphs import Window


def sorted_pairs(graph):
    return sorted(map(sorted, graph.edges))


@given(st.sampled_from([1, 2, 7, 63, 64, 70]), st.floats(0, 1), st.integers(0, 99))
def test_rows_edges_and_conflicts_give_the_same_window(size, density, seed):
    graph = nx.gnp_random_graph(size, density, seed=seed)
    edges, conflicts = sorted_pairs(graph), sorted_pairs(nx.complement(graph))
    rows = [sum(1 << other for other in graph[vertex]) for vertex in graph]
    for window in (
        Window(rows),
        Window.of_pairs(size, edges),
        Window.of_pairs(size, conflicts, are_conflicts=True),
    ):
        assert (list(window), window[-1], window[:2]) == (rows, rows[-1], tuple(rows[:2]))
        assert (window.edges.tolist(), window.conflicts.tolist()) == (edges, conflicts)
        assert window.degrees.tolist() == [graph.degree[vertex] for vertex in graph]
        assert {window: 1}[pickle.loads(pickle.dumps(window))] == 1


def test_a_large_sparse_window_holds_only_its_pairs():
    size = 100_000
    path = np.column_stack([np.arange(size - 1), np.arange(1, size)])
    window = Window.of_pairs(size, path, are_conflicts=True, pair_values=np.arange(size - 1))
    assert window[5] == (1 << size) - 1 - 0b1110000
    assert (window.degrees[[0, 1]].tolist(), window.pair_values[7]) == ([size - 2, size - 3], 7)
    assert len(pickle.dumps(window)) < 100 * size


def test_every_number_tells_windows_apart_and_none_can_change():
    changes = [
        {},
        {"are_conflicts": True},
        {"pair_values": [2]},
        {"pair_features": [[1]]},
        {"features": [[1], [0]]},
        {"own_features": [[1], [0]]},
    ]
    windows = [Window.of_pairs(2, [(0, 1)], **each) for each in changes]
    assert len(set(windows)) == len(changes)
    with pytest.raises(ValueError, match="read-only"):
        windows[2].pair_values[0] = 3
    with pytest.raises(AttributeError):
        windows[0].size = 3


@pytest.mark.parametrize("pairs", [[(1, 0)], [(0, 3)], [(0, 1), (0, 1)], [(1, 2), (0, 1)], [(-1, 1)]])
def test_pairs_out_of_order_or_range_are_refused(pairs):
    with pytest.raises(InputError, match="each pair"):
        Window.of_pairs(3, pairs)
