"""The kernels with vertex fields, against the general simulator and Statevector."""

import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from qiskit.quantum_info import Statevector

from qiskit_qgnn import load_model, symka
from qiskit_qgnn.backends import make_executor
from qiskit_qgnn.circuits import Ansatz, SymKA
from qiskit_qgnn.graphs import Window, as_graph
from qiskit_qgnn.graphs.families import random_graph
from qiskit_qgnn.graphs.features import whole_window


@pytest.mark.parametrize("couplings", ["all", "conflicts", "none"])
@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-10), ("single", 1e-4)])
@pytest.mark.parametrize("n", [1, 2, 4, 5, 8, 9, 13, 19])
def test_marginals_and_gradients_equal_the_general_simulators(n, precision, tolerance, couplings, rng):
    ansatz, count = SymKA(layers=2, num_features=3, couplings=couplings), 1 if n > 13 else 3
    windows = [Window(random_graph(n, 0.5, rng), rng.normal(size=(n, 3))) for _ in range(count)]
    angles, weights = rng.normal(size=23), rng.normal(size=(count, n))
    angles[7:10] = 0  # an idle rotation takes two steps, and the fields must stay with the first
    slow = Ansatz.states(ansatz, windows, angles)
    expected = slow.marginals(), slow.marginal_gradients(weights)
    fast = ansatz.marginal_states(windows, angles, precision)
    assert abs(fast.marginals() - expected[0]).max() < tolerance
    assert abs(fast.marginal_gradients(weights) - expected[1]).max() < 30 * tolerance


@pytest.mark.parametrize("name", ["default", "hardware", "hardware-dense", "control"])
def test_the_builder_gives_a_shipped_models_state_with_and_without_weights(name):
    model, graph, weights = load_model(name), nx.bull_graph(), [5, 1, 3, 2, 4]
    for given, angles in ((None, model.angles), (weights, model.all_angles)):
        state = Statevector(symka(graph, model.layers, weight=given).assign_parameters(angles))
        (found,) = make_executor().probabilities(model, [whole_window(as_graph(graph, weight=given))])
        assert found == pytest.approx(state.probabilities())


def test_the_kernels_are_right_on_a_processor_without_wide_vectors(tmp_path):
    script = """
import networkx as nx, numpy as np
from qiskit_qgnn import simulator
from qiskit_qgnn.simulator.simd import VECTOR_BYTES
_, gradient = simulator.expectation_and_gradient(nx.wheel_graph(12), np.sin(np.arange(17)), np.arange(4096) % 7)
print(VECTOR_BYTES, *gradient)
"""
    generic = {
        **os.environ,
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    narrow, native = (
        subprocess.check_output([sys.executable, "-c", script], env=env, text=True).split()
        for env in (generic, None)
    )
    assert narrow[0] == "32"
    assert np.array(narrow[1:], float) == pytest.approx(np.array(native[1:], float), abs=1e-9)
