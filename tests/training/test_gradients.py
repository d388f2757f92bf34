import networkx as nx
import numpy as np
import pytest
from qiskit.primitives import StatevectorEstimator
from qiskit_aer.primitives import EstimatorV2
from qiskit_machine_learning.primitives import QMLSampler

from qiskit_qgnn import Model
from qiskit_qgnn.backends import make_executor
from qiskit_qgnn.circuits import AsymKA, SymKA
from qiskit_qgnn.training import (
    ArgmaxLoss,
    BwLoss,
    DataSet,
    DistributionLoss,
    Example,
    KwLoss,
    LogWrongLoss,
    MseLoss,
    PickLoss,
    loss_and_gradient,
)
from tests.reference.clique_circuits import finite_differences, reference_marginals, reference_state
from tests.reference.graphs import bits

LOSSES = [
    PickLoss(),
    DistributionLoss(),
    LogWrongLoss(),
    MseLoss(),
    MseLoss(observable="bw"),
    KwLoss(),
    BwLoss(),
]
SYMKA, ASYMKA = SymKA(layers=2), AsymKA(layers=1)
EXAMPLES = [Example.label(bits(graph)) for graph in (nx.lollipop_graph(3, 1), nx.complete_graph(2))]


def gradient_on(ansatz, engine=None, method="parameter-shift"):
    def gradient(angles, examples, loss, rng=None):
        model = Model.of_all_angles(ansatz, angles)
        return loss_and_gradient(
            engine or make_executor(), model, examples, loss, method if engine else "adjoint", rng
        )

    return gradient


def test_losses_match_their_definitions(rng):
    graph, angles = nx.bull_graph(), rng.normal(size=17)  # its one triangle is 0, 1, 2
    soft, chances = np.exp(20 * reference_marginals(graph, angles)), abs(reference_state(graph, angles)) ** 2
    weights = np.array([state.bit_count() for state in range(32)])
    kw, bw = chances @ weights, chances[weights < 2.5].sum() - chances[weights > 2.5].sum()
    expected = [
        -np.log(soft[:3].sum() / soft.sum()),
        (chances**2).sum() - chances[7] ** 2,
        np.log(1.001 - chances[7]),
        (kw - 3) ** 2,
        bw**2,  # 3 of 5 is the middle bin
        (kw - 3) ** 2 / 2 + np.log(0.001 + chances[weights != 3].sum()) / 2,
        bw**2 + 0.5 * (abs(bw) > 0.2),
        chances.argmax() != 7,
    ]
    found = [
        gradient_on(SYMKA)(angles, [Example.label(bits(graph))], loss)[0] for loss in [*LOSSES, ArgmaxLoss()]
    ]
    assert found == pytest.approx([float(value) for value in expected])


@pytest.mark.parametrize("loss", LOSSES, ids=repr)
@pytest.mark.parametrize(
    "ansatz",
    [SYMKA, ASYMKA, SymKA(layers=2, start="plus", non_edges=False)],
    ids=["symka", "asymka", "bare"],
)
def test_adjoint_matches_finite_differences_and_parameter_shift_matches_adjoint(loss, ansatz, rng):
    examples = [*DataSet(vertices=[3], count=2).examples(rng), *EXAMPLES]
    angles = rng.normal(size=ansatz.num_angles)
    value, gradient = gradient_on(ansatz)(angles, examples, loss)
    expected = finite_differences(lambda at: gradient_on(ansatz)(at, examples, loss)[0], angles, 1e-6)
    assert gradient == pytest.approx(expected, abs=1e-6)
    shifted = gradient_on(ansatz, make_executor(EstimatorV2()))(angles, examples, loss)
    assert abs(np.append(*shifted) - np.append(value, gradient)).max() < 1e-8


@pytest.mark.parametrize("primitive", [StatevectorEstimator(), QMLSampler()])
@pytest.mark.parametrize("ansatz", [SYMKA, ASYMKA])
def test_other_exact_primitives_agree(primitive, ansatz, rng):
    angles = rng.normal(size=ansatz.num_angles)
    found = gradient_on(ansatz, make_executor(primitive))(angles, EXAMPLES[:1], LogWrongLoss())[1]
    assert abs(found - gradient_on(ansatz)(angles, EXAMPLES[:1], LogWrongLoss())[1]).max() < 1e-8


@pytest.mark.parametrize(
    ("ansatz", "method", "repeats"),
    [
        (SYMKA, "parameter-shift", 20),
        (ASYMKA, "parameter-shift", 20),
        (SYMKA, "sampled-shift", 50),
        (SYMKA, "spsa", 300),
    ],
)
def test_gradients_from_aers_shots_lie_within_five_sigma(ansatz, method, repeats, rng):
    angles, loss = rng.normal(size=ansatz.num_angles), MseLoss()
    engine = gradient_on(ansatz, make_executor("aer", shots=400, seed=1), method)
    draws = np.array([engine(angles, EXAMPLES[:1], loss, rng)[1] for _ in range(repeats)])
    exact = gradient_on(ansatz)(angles, EXAMPLES[:1], loss)[1]
    sigma = draws.std(axis=0, ddof=1) / np.sqrt(repeats)
    assert (abs(draws.mean(axis=0) - exact) < 5 * sigma).all()
    assert (abs(exact) > 5 * sigma).any()  # or a gradient of zero would pass


def test_a_step_is_one_pub_for_each_size(rng):
    pubs = []

    class Recording(StatevectorEstimator):
        def run(self, given, *, precision=None):
            pubs.append([len(values) for *_, values in given])
            return super().run(given, precision=precision)

    examples = [Example.label(bits(graph)) for graph in (nx.path_graph(3), nx.complete_graph(3))]
    gradient_on(SymKA(layers=1), make_executor(Recording()))(rng.normal(size=10), examples, PickLoss())
    assert pubs == [[2 * (1 + 2 * (9 + 3 + 3 + 9))]]
