import numpy as np
import pytest

from qiskit_qgnn import InputError, dissipative
from qiskit_qgnn.cli import main

DATA = dissipative.unitary(6, 4, qubits=(1, 1), seed=1)


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def infidelity(outputs, targets):
    return 1 - np.einsum("vij,vji->v", outputs, targets), -targets


def chance_of_zero(outputs, _):
    return outputs[:, 0, 0], np.broadcast_to(np.diag([1, 0]), outputs.shape)


@pytest.mark.parametrize("perceptron", ["generic", "can"])
def test_training_carries_on_from_a_saved_network(perceptron):
    first = dissipative.fit("1,2r,1", DATA, perceptron=perceptron, gamma=0, epochs=8, seed=1)
    first.save("first.json")
    for start in (first, "first.json"):
        history = dissipative.fit("1,2r,1", DATA, start=start, gamma=0, epochs=60).history[
            "labelled_fidelity"
        ]
        assert history[0] == pytest.approx(first.history["labelled_fidelity"][-1])
        assert history[-1] > history[0] + 0.01
    with pytest.raises(InputError, match="start has the layers 1,2r,1"):
        dissipative.fit("1,2,1", DATA, start=first)


def test_shots_and_the_command_carry_on_too():
    first = dissipative.fit("1,1", DATA, perceptron="can", gamma=0, epochs=100, seed=1)
    history = dissipative.fit_on_shots("1,1", DATA, start=first, epochs=2, seed=1).history[
        "labelled_fidelity"
    ]
    assert history[0] == pytest.approx(first.history["labelled_fidelity"][-1], abs=0.03)
    first.save("first.json")
    command = "dissipative train --layers 1,1 --data unitary --epochs 1 --start first.json --out next.json"
    assert main(command.split()) == 0
    assert dissipative.load_network("next.json").weights[0] == pytest.approx(first.weights[0], abs=0.03)


@pytest.mark.parametrize("perceptron", ["generic", "can"])
def test_the_infidelity_as_a_loss_trains_as_the_default_does(perceptron):
    options = {"perceptron": perceptron, "gamma": -0.1, "epochs": 20, "seed": 1}
    usual, own = (dissipative.fit("1,2r,1", DATA, loss=loss, **options) for loss in (None, infidelity))
    assert own.history["labelled_fidelity"] == pytest.approx(usual.history["labelled_fidelity"])
    assert own.history["labelled_loss"] == pytest.approx(1 - np.array(usual.history["labelled_fidelity"]))


def test_another_loss_has_its_own_optimum_and_its_own_checkpoint():
    network = dissipative.fit("1,1", DATA, loss=chance_of_zero, epochs=100, seed=1, checkpoint="state.npz")
    assert network.predict(DATA.inputs[0])[1, 1].real > 0.99
    with pytest.raises(InputError, match="belongs to another"):
        dissipative.fit("1,1", DATA, loss=infidelity, epochs=100, seed=1, checkpoint="state.npz")
    with pytest.raises(InputError, match="returned the shapes"):
        dissipative.fit("1,1", DATA, loss=lambda outputs, _: (0.0, outputs))
