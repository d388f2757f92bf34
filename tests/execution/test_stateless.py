"""The engines without a state vector, against Qiskit's Statevector."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit.quantum_info import Statevector

from qiskit_qgnn import InputError, Model, load_model, solve, symka
from qiskit_qgnn.backends import make_executor
from qiskit_qgnn.circuits import AsymKA, Layer, LayeredAnsatz, Layers, SymKA, Term, qaoa
from qiskit_qgnn.circuits.templates import window_pub
from qiskit_qgnn.graphs import Window, as_graph
from qiskit_qgnn.graphs.features import whole_window
from qiskit_qgnn.simulator import thread_limit
from qiskit_qgnn.support.errors import TooLargeError
from tests.reference.clique_circuits import finite_differences


class RealCouplings(LayeredAnsatz):
    num_angles = 6

    def description(self):
        layers = [
            Layer(
                (Term("value", at, 0.7),),
                (Term(0, at + 1), Term("one", 0)),
                (Term("ry", at + 2), Term("rz", 1)),
            )
            for at in (0, 3)
        ]
        return Layers((Term("ry", 5), Term("rx", 2)), tuple(layers))


def local(layers):
    return SymKA(layers=layers, couplings="conflicts", local=True, num_features=6)


ANSATZE = {"1": local(1), "2": local(2), "4": local(4), "qaoa": qaoa(3), "values": RealCouplings()}


def random_model(ansatz, rng):
    return Model.of_all_angles(ansatz, rng.normal(size=ansatz.num_angles + ansatz.num_field_angles))


def window_of(graph, rng):
    pairs = as_graph(graph).edges()
    return Window.of_pairs(
        len(graph),
        pairs,
        are_conflicts=True,
        pair_values=rng.normal(size=len(pairs)),
        features=rng.normal(size=(len(graph), 13)),
    )


def by_statevector(model, window):
    skeleton, rows = window_pub(model.ansatz, model.all_angles, window)
    state = Statevector(skeleton.template().assign_parameters(rows[0]))
    return np.array([state.probabilities([qubit])[1] for qubit in range(len(window))])


@pytest.mark.parametrize("kind", ANSATZE)
def test_messages_equal_the_state_on_trees(kind, rng):
    model = random_model(ANSATZE[kind], rng)
    trees = [nx.random_labeled_tree(size, seed=size) for size in (1, 2, 7, 12)] + [nx.star_graph(9)]
    windows = [window_of(tree, rng) for tree in trees]
    for found, window in zip(make_executor("messages").marginals(model, windows), windows, strict=True):
        assert abs(found - by_statevector(model, window)).max() < 1e-10


@given(st.integers(0, 10**6), st.sampled_from(list(ANSATZE)), st.floats(0.1, 0.5))
def test_light_cones_equal_the_state_on_any_graph(seed, kind, density):
    rng = np.random.default_rng(seed)
    model = random_model(ANSATZE[kind], rng)
    window = window_of(nx.gnp_random_graph(10, density, seed=seed), rng)
    (found,) = make_executor("light-cones").marginals(model, [window])
    assert abs(found - by_statevector(model, window)).max() < 1e-7


@pytest.mark.parametrize("ansatz", [SymKA(layers=2), AsymKA(layers=1)])
def test_the_light_cone_of_an_ansatz_that_is_not_local_is_the_whole_window(ansatz, rng):
    model, window = random_model(ansatz, rng), window_of(nx.path_graph(7), rng)
    engine = make_executor("light-cones")
    assert engine.marginals(model, [window])[0] == pytest.approx(by_statevector(model, window), abs=1e-7)
    with pytest.raises(TooLargeError, match="depends on over 24 vertices"):
        engine.marginals(model, [window_of(nx.path_graph(40), rng)])


def test_light_cones_are_exact_at_a_width_that_no_state_has(rng):
    # Two layers do not reach around a ring of 14 vertices, so it stands for a ring of any length.
    model = Model(local(2), rng.uniform(0.5, 1, 17))
    small, large = (
        whole_window(as_graph(nx.circulant_graph(n, [1, 2])), "independent-set") for n in (14, 1000)
    )
    (found,) = make_executor("light-cones").marginals(model, [large])
    assert found == pytest.approx(np.full(1000, by_statevector(model, small)[0]), abs=1e-7)
    assert abs(make_executor("messages").marginals(model, [large])[0] - found).max() > 1e-5


def test_one_layer_is_exact_at_any_degree(rng):
    graph = nx.gnp_random_graph(200, 0.2, seed=1)
    gamma, beta = 0.11, 0.4
    degrees = np.array([degree for _, degree in graph.degree])
    mean_z = -np.sin(2 * beta) * np.sin(gamma * (1 - degrees)) * np.cos(gamma) ** degrees
    window = whole_window(as_graph(graph), "independent-set")
    (found,) = make_executor("light-cones").marginals(Model(qaoa(1), [gamma, beta]), [window])
    assert found == pytest.approx((1 - mean_z) / 2, abs=1e-12)


@pytest.mark.parametrize("name", ["messages", "light-cones"])
@pytest.mark.parametrize("kind", ["2", "qaoa", "values"])
def test_gradients_match_finite_differences(name, kind, rng):
    model, engine = random_model(ANSATZE[kind], rng), make_executor(name)
    graphs = [nx.lollipop_graph(4, 7), nx.empty_graph(2), nx.star_graph(4)]
    windows = [window_of(graph, rng) for graph in graphs]
    mixes = [rng.normal(size=(2, len(window))) for window in windows]
    for window, mix, found in zip(windows, mixes, engine.jacobians(model, windows, mixes), strict=True):

        def outputs(angles, window=window, mix=mix):
            return mix @ engine.marginals(Model.of_all_angles(model.ansatz, angles), [window])[0]

        assert found == pytest.approx(finite_differences(outputs, model.all_angles).T, abs=1e-5)


def test_messages_are_near_the_state_on_graphs_with_loops():
    model = load_model("wide")
    windows = [
        whole_window(as_graph(nx.gnp_random_graph(14, 0.25, seed=s)), "independent-set") for s in range(5)
    ]
    errors = np.array(make_executor("messages").marginals(model, windows).values)
    errors -= [by_statevector(model, window) for window in windows]
    assert 1e-4 < abs(errors).mean() < 0.02


@given(st.integers(0, 10**6))
def test_messages_follow_a_relabelling_and_ignore_the_batch_and_the_threads(seed):
    rng = np.random.default_rng(seed)
    model, engine = random_model(local(3), rng), make_executor("messages")
    matrix = nx.to_numpy_array(nx.gnp_random_graph(80, 0.05, seed=seed))
    weights, order = rng.random(80), rng.permutation(80)
    plain = whole_window(as_graph(matrix, weight=weights), "independent-set")
    moved = whole_window(as_graph(matrix[np.ix_(order, order)], weight=weights[order]), "independent-set")
    together = engine.marginals(model, [plain, moved])
    assert together[1] == pytest.approx(together[0][order], abs=1e-12)
    with thread_limit(2):
        assert engine.marginals(model, [moved])[0] == pytest.approx(together[1], abs=1e-14)


def test_the_local_builder_has_gates_on_conflicts_alone(rng):
    graph, angles = nx.complement(nx.path_graph(5)), rng.normal(size=17)
    padded = nx.complement(nx.disjoint_union(nx.path_graph(5), nx.path_graph(3)))
    small, large = (
        Statevector(symka(each, 2, couplings="conflicts", local=True).assign_parameters(angles))
        for each in (graph, padded)
    )
    assert large.probabilities(range(5)) == pytest.approx(small.probabilities())
    with pytest.raises(InputError, match='give couplings "conflicts"'):
        symka(graph, local=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"backend": "messages", "model": "default"}, "couples all pairs"),
        ({"backend": "messages", "model": Model(local(9), np.zeros(66))}, "messages serve up to 8"),
        ({"backend": "messages", "shots": 100}, "shots has no effect"),
        ({"backend": "light-cones", "run_dir": "unused"}, "run_dir has no effect"),
        ({"backend": "light-cones"}, "use the backend messages"),
    ],
)
def test_what_they_cannot_do_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        solve(nx.random_regular_graph(3, 60, seed=1), problem="independent-set", check=False, **options)


def test_they_give_no_probabilities():
    with pytest.raises(InputError, match="holds no state"):
        make_executor("messages").probabilities(load_model("wide"), [Window([0, 0])])
