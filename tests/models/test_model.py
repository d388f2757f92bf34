import json

import networkx as nx
import numpy as np
import pytest
from qiskit.quantum_info import Statevector

from qiskit_qgnn import InputError, Model, estimate, load_model, solve, symka
from qiskit_qgnn.circuits import AsymKA, SymKA
from qiskit_qgnn.simulator import probabilities

VERSION_1 = {
    "format_version": 1,
    "ansatz": {"name": "symka", "layers": 1, "inner_layers": 1, "non_edges": True, "start": "trainable"},
    "checked_width": 6,
    "angles": [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0],
    "provenance": {"note": "kept"},
}


def test_a_model_round_trips_exactly(tmp_path, rng):
    model = Model(AsymKA(layers=1, start="zero"), rng.normal(size=13), 9, {"a": [1]})
    model.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert np.array_equal(loaded.angles, model.angles)
    assert (loaded.ansatz, loaded.checked_width, loaded.provenance) == (model.ansatz, 9, {"a": [1]})
    assert [path.name for path in tmp_path.iterdir()] == ["model.json"]


def test_version_1_opens_and_its_checked_width_caps_the_default(write):
    model = load_model(write("old.json", json.dumps(VERSION_1)))
    assert (model.angles.tolist(), model.provenance) == (VERSION_1["angles"], {"note": "kept"})
    assert (
        max(
            len(step.window)
            for step in solve(nx.gnp_random_graph(30, 0.3, seed=1), model=model, seed=1).steps
        )
        == 6
    )


@pytest.mark.parametrize("graph", [nx.complete_graph(3), nx.empty_graph(1), nx.bull_graph()])
def test_the_default_angles_bind_on_every_graph(graph):
    model = load_model("default")
    circuit = symka(graph, layers=model.layers).assign_parameters(model.angles)
    assert Statevector(circuit).probabilities() == pytest.approx(
        probabilities(graph, model.angles), abs=1e-10
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps({**VERSION_1, "format_version": 99}), "upgrade"),
        (json.dumps({**VERSION_1, "angles": [1]}), "takes 10"),
        ("[]", "no format_version"),
        ("{\n", "line 2"),
    ],
)
def test_a_bad_model_file_is_named(content, message, write):
    with pytest.raises(InputError, match=f"bad.json: .*{message}"):
        load_model(write("bad.json", content))


@pytest.mark.parametrize("call", [solve, estimate])
@pytest.mark.parametrize("model", ["hardware", load_model("hardware"), None])
def test_a_shipped_model_refuses_a_search_past_the_width_where_it_works(model, call):
    with pytest.raises(InputError, match=r"up to 16 qubits, and on 32 .* at most 16"):
        call(nx.cycle_graph(40), problem="independent-set", model=model, width=32, backend="fake_boston")


def test_a_width_that_no_window_reaches_is_no_fault():
    assert solve(nx.bull_graph(), model="hardware", width=32, seed=1).size == 3


def test_a_circuit_or_your_own_model_past_that_width_says_so():
    with pytest.warns(UserWarning, match="up to 16 qubits, and on 40"):
        assert load_model("hardware").circuit(nx.complete_graph(40)).num_qubits == 40
    own = Model(SymKA(layers=1), np.ones(10), checked_width=4)
    assert "up to 4 qubits, and on 5" in solve(nx.bull_graph(), model=own, width=5, seed=1).notes[0]


@pytest.mark.parametrize("problem", ["clique", "independent-set", "vertex-cover"])
def test_a_models_circuit_is_the_one_that_the_search_runs(problem):
    graph, weights = nx.house_graph(), [5, 1, 3, 2, 4]
    first = solve(graph, problem=problem, weight=weights, seed=1).trace[0]
    state = Statevector(load_model().circuit(graph, problem=problem, weight=weights))
    assert first.window == tuple(graph)
    assert [state.probabilities([at])[1] for at in range(5)] == pytest.approx(first.marginals, abs=1e-4)


def test_the_default_models_angles_and_fields_bind_on_a_weighted_builder_circuit():
    model = load_model()
    weights = [5, 1, 3, 2, 4]
    bound = symka(nx.bull_graph(), layers=model.layers, weight=weights).assign_parameters(model.all_angles)
    assert Statevector(bound).equiv(Statevector(model.circuit(nx.bull_graph(), weight=weights)))
