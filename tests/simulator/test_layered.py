"""The kernels for any layered circuit, against Qiskit's `Statevector` and finite differences."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from qiskit.quantum_info import Pauli, Statevector

from qiskit_qgnn.circuits.gate_layers import GateLayers
from qiskit_qgnn.circuits.templates import Skeleton
from qiskit_qgnn.simulator.gates.gate import GENERATORS, ROTATIONS
from qiskit_qgnn.simulator.layered.states import SideBySide
from qiskit_qgnn.simulator.light_cones import LightCones
from qiskit_qgnn.simulator.messages.passing import Messages

SPECIAL = [0, np.pi, np.pi / 2, -np.pi, 1e-7, np.pi - 1e-7]


def any_gates(size, count, rng):
    names = [name for name, matrix in GENERATORS.items() if len(matrix) <= 2**size]
    drawn = rng.choice(names, count).tolist()
    return tuple(
        (name, tuple(rng.permutation(size)[: len(GENERATORS[name]) // 2].tolist())) for name in drawn
    )


def layers_on(graph, layers):
    turns = [(name, (vertex,)) for name in ("rx", "rz", "ry") for vertex in graph]
    return tuple(turns + ([("rzz", edge) for edge in graph.edges] + turns) * layers)


def angles_for(gates, rng, special=0.3):
    count = sum(name in ROTATIONS for name, _ in gates)
    return np.where(rng.random(count) < special, rng.choice(SPECIAL, count), rng.normal(0, 2, count))


def state_of(size, gates, values):
    return Statevector(Skeleton(size, gates, ()).template().assign_parameters(values))


def vectors_of(state):
    return np.array(
        [
            [state.expectation_value(Pauli(axis), [at]).real for axis in "XYZ"]
            for at in range(state.num_qubits)
        ]
    )


def slope_along(function, values, direction):
    return (function(values + 1e-5 * direction) - function(values - 1e-5 * direction)) / 2e-5


def check_states(size, gates, rng, precision="double"):
    tolerance = 1e-6 if precision == "double" else 2e-3
    layers, values = GateLayers(size, gates), angles_for(gates, rng)
    rows = np.array([values, values / 2])

    def states():
        return SideBySide(layers.circuit(rows), 2, lambda slopes: layers.in_values(slopes, rows), precision)

    expected = state_of(size, gates, values / 2)
    assert abs(np.vdot(expected.data, states().amplitudes()[1])) == pytest.approx(1, abs=tolerance)
    assert states().vectors(np.ones(size, int), np.arange(size)) == pytest.approx(
        vectors_of(expected), abs=tolerance
    )
    diagonal, direction = rng.normal(size=2**size) + np.arange(2**size) % 7, rng.normal(size=len(values))
    _, (gradient, _) = states().expectations_and_gradients(np.array([diagonal, diagonal]))
    slope = slope_along(lambda at: state_of(size, gates, at).probabilities() @ diagonal, values, direction)
    assert gradient @ direction == pytest.approx(slope, abs=tolerance)


@settings(max_examples=60)
@given(st.integers(1, 8), st.integers(0, 40), st.integers(0, 2**32))
def test_any_gates_run_as_layers(size, count, seed):
    rng = np.random.default_rng(seed)
    check_states(size, any_gates(size, count, rng), rng)


@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize("size", [2, 5, 10, 11, 12, 15])
def test_states_of_several_rows(size, precision, rng):
    check_states(size, layers_on(nx.gnp_random_graph(size, 0.6, seed=1), 2), rng, precision)


def test_a_run_of_gates_along_one_axis_is_one_layer():
    assert GateLayers(4, tuple(("rxx", pair) for pair in nx.complete_graph(4).edges)).num_layers == 1


@pytest.mark.parametrize("layers", [0, 1, 2, 3])
@pytest.mark.parametrize(
    ("graph", "simulate"),
    [
        (nx.random_labeled_tree(9, seed=1), Messages),
        (nx.lollipop_graph(4, 6), lambda circuit: LightCones(circuit, "double", 24)),
        (
            nx.disjoint_union(nx.cycle_graph(6), nx.cycle_graph(4)),
            lambda circuit: LightCones(circuit, "double", 24),
        ),
    ],
)
def test_vectors_without_the_whole_state(graph, simulate, layers, rng):
    size, gates = len(graph), layers_on(graph, layers)
    form, values = GateLayers(size, gates), angles_for(gates, rng, special=0.1)
    simulation = simulate(form.circuit(values[None]))
    assert simulation.vectors() == pytest.approx(vectors_of(state_of(size, gates, values)), abs=1e-10)
    weights, direction = rng.normal(size=(size, 3)), rng.normal(size=len(values))
    (gradient,) = form.in_values(simulation.slopes(weights), values[None])
    slope = slope_along(lambda at: (weights * vectors_of(state_of(size, gates, at))).sum(), values, direction)
    assert gradient @ direction == pytest.approx(slope, abs=1e-6)
