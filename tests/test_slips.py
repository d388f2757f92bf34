"""A newcomer's natural slips get the remedy, and natural calls work."""

import networkx as nx
import numpy as np
import pytest
from qiskit import QuantumCircuit

from qiskit_qgnn import InputError, dissipative, estimate, load_model, plots, solve, solve_many, training
from qiskit_qgnn.cli import main
from qiskit_qgnn.qnn import GraphQNN, encode

GRAPH = nx.house_graph()
DATA = dissipative.unitary(4, 2, qubits=(1, 1), seed=1)
NETWORK = dissipative.Network.random("1,1", seed=1)

SLIPS = {
    "use solve_many": lambda: solve([GRAPH, GRAPH]),
    "load it with read_graphs": lambda: solve_many("graph.csv"),
    "the model is of type ndarray": lambda: solve(GRAPH, model=load_model().angles),
    "progress is True; make it callable": lambda: training.train("symka-5", progress=True),
    "give a DataSet": lambda: training.make_examples([GRAPH], 1),
    "give a list": lambda: training.evaluate("default", GRAPH),
    "give one of them": lambda: GraphQNN(4, sampler="aer", backend="fake_manila"),
    "use fit_on_shots": lambda: dissipative.fit("1,1", DATA, backend="aer"),
    "read_data loads one": lambda: dissipative.fit("1,1", "data.npz"),
    "layers is of type StateGraph": lambda: dissipative.fit(DATA, "1,1"),
    "with_labelled": lambda: dissipative.StateGraph(DATA.inputs, DATA.targets, 3),
    "pass its state": lambda: NETWORK.predict(QuantumCircuit(1)),
    "what solve returned": lambda: plots.plot_steps(GRAPH, [2, 3, 4]),
    "not in the graph": lambda: plots.plot_marginals(GRAPH, np.ones(5), marked=[99]),
    "the last report": lambda: plots.plot_training(load_model()),
    "choose one of .*R top": lambda: plots.plot_accuracy(training.evaluate("default", [GRAPH]), ["top"]),
}


@pytest.mark.parametrize("remedy", SLIPS)
def test_a_slip_gets_its_remedy(remedy):
    with pytest.raises(InputError, match=remedy):
        SLIPS[remedy]()


def test_a_misspelt_option_gets_the_nearest_one():
    with pytest.raises(TypeError, match="no option 'shot'; did you mean shots"):
        solve(GRAPH, shot=100)


def test_a_network_is_not_taken_for_a_model(tmp_path):
    NETWORK.save(tmp_path / "network.json")
    with pytest.raises(InputError, match="something other than a model"):
        load_model(tmp_path / "network.json")


def test_numbered_vertices_meet_their_own_states():
    data = dissipative.StateGraph(DATA.inputs, DATA.targets, graph=nx.Graph([(0, 3), (1, 2)]))
    assert np.argwhere(np.triu(data.weights.toarray())).tolist() == [[0, 3], [1, 2]]


def test_evaluate_takes_plain_graphs():
    scores = {score.metric: score.mean for score in training.evaluate("default", [GRAPH])}
    assert (scores["random guess"], scores["R top"]) == (1 / 32, 1)


def test_estimate_takes_one_graph():
    options = {"backend": "fake_manila", "seed": 1}
    assert estimate(GRAPH, **options) == estimate([GRAPH], **options)


def test_backend_is_the_networks_sampler():
    first, second = (GraphQNN(5, 1, seed=1, **{name: "aer"}) for name in ("sampler", "backend"))
    arguments = encode(GRAPH), np.ones(10)
    assert (first.forward(*arguments) == second.forward(*arguments)).all()


def test_plots_take_a_result_and_hide_no_bar():
    assert plots.plot_clique(GRAPH, solve(GRAPH)).axes[0].get_title() == "clique of size 3"
    assert plots.plot_marginals(GRAPH, np.linspace(-1, 1, 5)).axes[0].get_ylim() == (-1, 1)


@pytest.mark.parametrize(("option", "start"), [("--version", "qiskit-qgnn "), ("-h", "Usage")])
def test_the_usual_flags_work(option, start, capsys):
    assert main([option]) == 0
    assert capsys.readouterr().out.startswith(start)
