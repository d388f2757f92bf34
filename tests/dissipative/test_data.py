"""States in the forms that users hold, and the baseline that ignores them."""

import networkx as nx
import numpy as np
import pytest
from qiskit.quantum_info import random_density_matrix, state_fidelity
from scipy.optimize import minimize

from qiskit_qgnn import InputError, dissipative
from qiskit_qgnn.dissipative import StateGraph

KETS = np.array([[1, 0], [0.6, 0.8j], [0, 1], [0.8, 0.6]])


class QutipLike:
    """As QuTiP's Qobj, which NumPy cannot convert."""

    dims = [[2], [1]]

    def __init__(self, array):
        self._array = array

    def full(self):
        return self._array


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, QutipLike])
def test_column_kets(form):
    columns = [form(ket[:, None]) for ket in KETS]
    network = dissipative.Network.random("1,1", seed=1)
    assert StateGraph(columns, columns).targets == pytest.approx(StateGraph(KETS, KETS).targets)
    assert network.predict(columns) == pytest.approx(network.predict(KETS))
    assert network.predict(columns[1]) == pytest.approx(network.predict(KETS[1]))


def test_equal_mixed_targets_have_a_perfect_constant_baseline():
    assert StateGraph(KETS, [np.eye(2) / 2] * 4, labelled=[0, 1]).constant_baseline() == pytest.approx(1)


@pytest.mark.parametrize("ranks", [(2, 2, 2), (1, 1, 2), (1, 1, 1)])
def test_the_constant_baseline_against_a_search_of_the_bloch_ball(ranks):
    targets = [random_density_matrix(2, rank, seed=seed).data for seed, rank in enumerate([*ranks, 2])]

    def state(point):
        x, y, z = point / max(np.linalg.norm(point), 1)
        return np.array([[1 + z, x - 1j * y], [x + 1j * y, 1 - z]]) / 2

    def loss(point):
        return -sum(state_fidelity(state(point), each, validate=False) for each in targets[:3])

    best = minimize(loss, np.full(3, 0.1), method="Nelder-Mead", options={"xatol": 1e-7, "fatol": 1e-10}).x
    expected = state_fidelity(state(best), targets[3], validate=False)
    assert StateGraph(KETS, targets, labelled=[0, 1, 2]).constant_baseline() == pytest.approx(
        expected, abs=1e-3
    )


def test_an_edge_weight_in_another_letter_case():
    graph = nx.path_graph(4)
    graph.edges[0, 1]["Weight"] = 3
    assert StateGraph(KETS, KETS, graph=graph).weights.toarray()[1].tolist() == [3, 0, 1, 0]


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"edges": [[0, 1], [1, 0]], "weights": [1, 2]}, "twice with different"),
        ({"adjacency": np.zeros((4, 4)), "weights": [1]}, "no edges for them"),
        ({"adjacency": np.zeros((4, 4)), "edges": [[0, 1]]}, "both"),
    ],
)
def test_a_files_weights_are_used_or_refused(arrays, cause, tmp_path):
    np.savez(tmp_path / "data.npz", inputs=KETS, targets=KETS, **arrays)
    with pytest.raises(InputError, match=cause):
        dissipative.read_data(tmp_path / "data.npz")
