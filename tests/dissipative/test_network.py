import json

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit.quantum_info import (
    DensityMatrix,
    Statevector,
    random_density_matrix,
    random_statevector,
    state_fidelity,
)
from scipy.linalg import expm

from qiskit_qgnn import InputError, Interrupted
from qiskit_qgnn.cli import main
from qiskit_qgnn.dissipative import (
    Network,
    StateGraph,
    can,
    closeness_graph,
    clusters,
    fit,
    fit_many,
    line,
    load_network,
    read_data,
    unitary,
)
from qiskit_qgnn.dissipative.ascent import Ascent, Trial
from qiskit_qgnn.dissipative.channels import turned
from qiskit_qgnn.simulator import thread_limit
from qiskit_qgnn.support.seeds import stream
from tests.reference.res_hqcnn import LiteralNetwork


def weighted_data(inputs, outputs, mixed_labels=False):
    make = random_density_matrix if mixed_labels else random_statevector
    states = [
        random_density_matrix(2**inputs, seed=0),
        *(random_statevector(2**inputs, seed=seed) for seed in range(3)),
    ]
    graph = nx.Graph()
    graph.add_weighted_edges_from([(0, 1, 0.5), (1, 2, 2.0), (0, 2, 1.0), (2, 3, 1.0)])
    return StateGraph(states, [make(2**outputs, seed=9 + seed) for seed in range(4)], [0, 3], graph)


@pytest.mark.parametrize("layers", ["2,3r,2", "2,3,2", "1,2r,2r,3r,1", "3,1"])
def test_one_update_equals_the_papers_equations(layers):
    start = Network.random(layers, seed=stream(5, 0))
    shape = start.architecture
    data = weighted_data(shape.widths[0], shape.widths[-1])
    literal = LiteralNetwork(shape.widths, shape.residual, start.weights)
    assert (
        abs(start.predict(data.inputs[0]) - literal.output(data.inputs[0]) / 2**shape.num_residual).max()
        < 1e-10
    )
    literal.update(data.inputs, data.targets, data.labelled, data.weights.toarray(), -0.5)
    trained = fit(layers, data, convention="paper", gamma=-0.5, epochs=1, seed=5)
    for before, after, unitaries in zip(start.weights, trained.weights, literal.unitaries, strict=True):
        assert abs(after - np.array(unitaries)[..., : after.shape[-1]]).max() < 1e-10
        assert abs(after - before).max() > 1e-4


@pytest.mark.parametrize("perceptron", ["generic", "can"])
@pytest.mark.parametrize("mixed_labels", [False, True])
def test_gradients_match_finite_differences_with_five_hidden_layers(perceptron, mixed_labels, rng):
    start = Network.random("2,3r,3r,2,3r,3r,2", perceptron=perceptron, seed=1)
    data = weighted_data(2, 2, mixed_labels)

    def cost(weights):
        outputs = Network(start.architecture, weights).predict(data.inputs)
        distance = lambda a, b: np.trace((a - b) @ (a - b)).real  # noqa: E731
        pairs = [(outputs[v], data.targets[v]) for v in data.labelled]
        labelled = np.mean(
            [1 - distance(*pair) / 2 if mixed_labels else np.trace(pair[0] @ pair[1]).real for pair in pairs]
        )
        return labelled - 0.3 * sum(
            data.weights[v, w] * distance(outputs[v], outputs[w]) for v in range(4) for w in range(v)
        )

    ascent = Ascent([Trial(start, data, data.labelled, data.test, -0.3)], adaptive=False)
    _, isometries, slopes = ascent.slopes()
    gradients = (
        [2 * slope[0] for slope in slopes]
        if perceptron == "generic"
        else can.angle_gradients(start.architecture, ascent.weights[0], isometries, slopes)
    )
    for at, gradient in enumerate(list(gradients) * 3):
        at %= len(gradients)
        direction = rng.normal(size=gradient.shape) + (
            1j * rng.normal(size=gradient.shape) if perceptron == "generic" else 0
        )
        ends = [
            cost(
                [
                    array + sign * 1e-6 * direction if layer == at else array
                    for layer, array in enumerate(start.weights)
                ]
            )
            for sign in (1, -1)
        ]
        assert np.vdot(gradient, direction).real == pytest.approx((ends[0] - ends[1]) / 2e-6, abs=1e-7)


@given(
    st.lists(st.tuples(st.integers(1, 3), st.booleans()), min_size=2, max_size=6),
    st.sampled_from(["generic", "can"]),
    st.integers(0, 99),
)
def test_outputs_are_valid_states(layers, perceptron, seed):
    words = [
        f"{width}{'r' * (wanted and 0 < at < len(layers) - 1 and width >= layers[at - 1][0])}"
        for at, (width, wanted) in enumerate(layers)
    ]
    output = Network.random(words, perceptron=perceptron, seed=seed).predict(
        random_density_matrix(2 ** layers[0][0], seed=seed)
    )
    assert (output.is_valid(atol=1e-10), output.num_qubits) == (True, layers[-1][0])


def test_predict_takes_every_form_of_state():
    network, vectors = Network.random("1,2r,1", seed=1), np.array([[1, 0], [0.6, 0.8j]])
    expected = network.predict(vectors)
    assert expected.shape == (2, 2, 2)
    assert network.predict([Statevector(vector) for vector in vectors]) == [
        DensityMatrix(output) for output in expected
    ]
    for one in (vectors[1], list(vectors[1]), DensityMatrix(vectors[1]).data, DensityMatrix(vectors[1])):
        assert np.asarray(network.predict(one)) == pytest.approx(expected[1])


def test_the_score_is_qiskits_fidelity_for_mixed_targets_too():
    data = weighted_data(1, 2, mixed_labels=True)
    network = fit("1,2", data, gamma=0, epochs=150, seed=1)
    expected = np.mean([state_fidelity(network.predict(data.inputs[v]), data.targets[v]) for v in (1, 2)])
    assert network.score(data) == pytest.approx(expected, abs=1e-6) == network.history["test_fidelity"][-1]
    assert network.history["labelled_fidelity"][-1] > network.history["labelled_fidelity"][0]


@pytest.mark.parametrize(
    ("make", "gamma", "published"), [(line, 0, 0.525), (line, -0.5, 0.772), (clusters, -0.5, 0.669)]
)
def test_beers_published_figures(make, gamma, published):
    data_sets = [make(10 if make is line else 8, 3, seed=seed) for seed in range(30)]
    networks = fit_many("3,1", data_sets, convention="paper", gamma=gamma, epochs=1000, seed=1)
    assert np.mean([network.history["test_fidelity"][-1] for network in networks]) == pytest.approx(
        published, abs=0.08
    )


def test_auto_drops_a_misleading_graph_and_keeps_a_true_one():
    useless = [unitary(8, 6, qubits=(1, 1), seed=seed) for seed in range(8)]
    useful = [line(8, 5, seed=seed) for seed in range(8)]
    assert [network.gamma for network in fit_many("1,1", useless, epochs=100, seed=1)] == [0] * 8
    assert [network.gamma for network in fit_many("3,1", useful, epochs=100, seed=1)].count(-0.5) >= 5


def test_test_targets_and_threads_do_not_affect_training():
    data = line(8, 3, qubits=(2, 2), seed=1)
    hidden = StateGraph(
        data.inputs,
        [target if at in data.labelled else None for at, target in enumerate(data.targets)],
        graph=data.weights,
    )
    shown, found = StateGraph(data.inputs, data.targets, data.labelled, data.weights), []
    for threads, each in ((1, shown), (2, hidden)):
        with thread_limit(threads):
            found.append(fit_many("2,3r,3r,2", [each] * 4, epochs=5, seed=1)[3])
    assert found[0].gamma == found[1].gamma
    assert all(np.array_equal(*pair) for pair in zip(found[0].weights, found[1].weights, strict=True))
    assert "test_fidelity" not in found[1].history


def test_ctrl_c_keeps_the_network_so_far():
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(Interrupted) as caught:
        fit("3,1", line(seed=1), progress=interrupt)
    assert len(caught.value.results[0].history["labelled_fidelity"]) == 11


@pytest.mark.parametrize("perceptron", ["generic", "can"])
def test_a_network_round_trips(perceptron, tmp_path):
    data = unitary(seed=1)
    network = fit("2,3r,2", data, perceptron=perceptron, gamma=-0.1, epochs=3, seed=1)
    network.save(tmp_path / "network.json")
    loaded = load_network(tmp_path / "network.json")
    assert (loaded.score(data), loaded.gamma, loaded.history) == (network.score(data), -0.1, network.history)


def test_beers_graphs_and_noisy_labels():
    assert clusters().weights.nnz == 22
    assert (closeness_graph(line(10).targets, 0.93) != line(10).weights).nnz == 0
    data = line(seed=1)
    changed = np.flatnonzero(abs(data.with_noisy_labels(2, seed=1).targets - data.targets).sum(axis=(1, 2)))
    assert (len(changed), set(changed) <= set(data.labelled)) == (2, True)
    assert StateGraph([[1, 0]] * 3, [[1, 0], [0.6, 0.8], [0, 1]], [0]).constant_baseline() == pytest.approx(
        0.18
    )


UP = [1, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: StateGraph([UP, [1, 1]], [UP, UP]), "input 1 has squared norm 2"),
        (lambda: StateGraph([[[1.5, 0], [0, -0.5]]], [UP]), "not a density matrix"),
        (lambda: StateGraph([[1, 0, 0]], [UP]), r"shape \(3,\)"),
        (lambda: StateGraph([UP, [1, 0, 0, 0]], [UP, UP]), "different numbers of qubits"),
        (lambda: StateGraph([UP, UP], [UP]), "2 inputs and 1 targets"),
        (lambda: StateGraph([UP] * 4, [UP] * 4, [2, 2]), "repeats a position"),
        (lambda: StateGraph([UP], [UP], []), "no vertex is labelled"),
        (lambda: StateGraph([UP, UP], [UP, None], [1]), "that have a target"),
        (lambda: StateGraph([UP, UP], [UP, UP], graph=[[0, 1], [0, 0]]), "symmetric"),
        (lambda: StateGraph([UP, UP], [UP, UP], graph=nx.path_graph(3)), "2 states"),
        (lambda: fit("2,2", line()), "from 3 qubits to 1"),
        (lambda: fit("3,1", line(), gamma=0.5), "gamma is 0.5"),
        (lambda: fit("3,20,1", line()), "needs .* GiB"),
        (lambda: Network.random("3,2r,1"), "2r cannot follow 3"),
        (lambda: Network.random("2,3r"), "only a hidden layer"),
        (lambda: Network.random("2;3"), "layers is '2;3'"),
        (lambda: Network.random("3,1").score(line(8, 8)), "none is left to test"),
        (lambda: read_data("nowhere.npz"), "nowhere.npz: No such file"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_command_on_a_users_file(tmp_path, capsys):
    data = unitary(6, 3, qubits=(1, 1), seed=1)
    np.savez(
        tmp_path / "mine.npz",
        Inputs=data.inputs,
        targets=data.targets,
        labelled=data.labelled,
        edges=[[0, 1], [1, 0], [2, 3]],
    )
    assert read_data(tmp_path / "mine.npz").weights.sum() == 4
    command = [
        "dissipative",
        "train",
        "--layers",
        "1,2r,1",
        "--data",
        str(tmp_path / "mine.npz"),
        "--seed",
        "1",
        "--repeats",
        "2",
    ]
    assert main([*command, "--gamma", "0", "--json", "--out", str(tmp_path / "network.json")]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["test_fidelity"] > 0.95 > report["constant_baseline"]
    assert min(report["test_fidelity_sem"], report["train_seconds"]) >= 0
    assert load_network(tmp_path / "network.json").score(data) > 0.95
    assert main([*command, "--labelled", "6", "--epochs", "1", "--gamma", "-0.5"]) == 0
    assert "test fidelity      undefined" in capsys.readouterr().out


@pytest.mark.parametrize("labelled", [[1, 0, 1, 1], [True, False, True, True], [3, 0, 2]])
def test_labelled_is_positions_or_a_mask(labelled):
    assert StateGraph([UP] * 4, [UP] * 4, labelled).labelled.tolist() == [0, 2, 3]


@pytest.mark.parametrize("length", [0.01, 1, 1000])
def test_a_step_of_any_length_is_the_matrix_exponential(length, rng):
    half = length * (rng.normal(size=(2, 4, 4)) + 1j * rng.normal(size=(2, 4, 4)))
    generators, start = half - half.conj().swapaxes(1, 2), np.array([np.eye(4, 2, dtype=complex)] * 2)
    np.testing.assert_allclose(turned(start, generators), expm(generators) @ start, atol=1e-9)
