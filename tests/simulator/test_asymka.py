import networkx as nx
import numpy as np
import pytest

from qiskit_qgnn.simulator import AsymkaBatch
from tests.reference.clique_circuits import finite_differences, reference_state
from tests.reference.graphs import bits


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-10), ("single", 1e-5)])
@pytest.mark.parametrize("n", [1, 2, 3, 4, 5, 6, 11])
def test_state_and_gradient(precision, tolerance, n, rng):
    graphs = [nx.gnp_random_graph(n, 0.5, seed=seed) for seed in range(2)]
    rows = [bits(graph) for graph in graphs]
    angles = rng.normal(size=49)
    diagonals = rng.normal(size=(2, 2**n))
    batch = AsymkaBatch(rows, angles, 2, precision)
    assert abs(batch.amplitudes() - [reference_state(graph, angles, 2) for graph in graphs]).max() < tolerance
    gradients = batch.expectations_and_gradients(diagonals)[1]
    expected = finite_differences(
        lambda at: (AsymkaBatch(rows, at, 2).probabilities() * diagonals).sum(axis=1), angles, 1e-6
    )
    assert gradients == pytest.approx(expected.T, abs=max(1e-7, 100 * tolerance))


@pytest.mark.parametrize("angle", [0, np.pi])
def test_gradient_at_awkward_angles(angle, rng):
    graph, angles, diagonal = nx.path_graph(3), np.full(16, float(angle)), rng.normal(size=8)
    expected = finite_differences(lambda at: diagonal @ abs(reference_state(graph, at, 1)) ** 2, angles)
    assert AsymkaBatch([bits(graph)], angles, 1).expectations_and_gradients(diagonal[None])[1][
        0
    ] == pytest.approx(expected, abs=1e-7)
