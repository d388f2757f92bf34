"""The search for a cut, its kernels and its circuits."""

from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit.quantum_info import Statevector

from qiskit_qgnn import InputError, Model, estimate, load_model, solve, solve_many, solve_qubo, training
from qiskit_qgnn.backends import make_executor
from qiskit_qgnn.circuits import IsingAnsatz
from qiskit_qgnn.circuits.templates import window_pub
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.graphs.features import cut_window
from qiskit_qgnn.graphs.quadratic_inputs import as_cut_graph, as_posed_graph
from qiskit_qgnn.search.objective import NO_PICKS
from qiskit_qgnn.search.quadratic.beliefs import beliefs_among
from qiskit_qgnn.search.quadratic.instance import QuadraticInstance
from tests.execution.test_stateless import RealCouplings
from tests.reference.clique_circuits import finite_differences

CUT = {"problem": "max-cut", "seed": 1}
ONE_PASS = {**CUT, "runs": 1, "rounds": 0}


def all_values(matrix):
    states = (np.arange(2 ** len(matrix))[:, None] >> np.arange(len(matrix))) & 1
    return states, np.einsum("si,ij,sj->s", states, matrix, states)


def gaussian(n, seed):
    return np.triu(np.random.default_rng(seed).normal(size=(n, n)), 1)


@pytest.mark.parametrize("size", [1, 2, 5, 9])
@pytest.mark.parametrize("ansatz", [IsingAnsatz(layers=3), RealCouplings()], ids=["ising", "own"])
def test_the_kernel_of_real_couplings_equals_the_state(ansatz, size, rng):
    pairs = np.argwhere(np.triu(rng.random((size, size)) < 0.7, 1))
    values, features = rng.normal(size=len(pairs)), rng.normal(size=(size, 4))
    window = Window.of_pairs(size, pairs, pair_values=values, own_features=features)
    angles = rng.normal(size=ansatz.num_angles + ansatz.num_field_angles)

    def state(at):
        skeleton, rows = window_pub(ansatz, at, window)
        return Statevector(skeleton.template().assign_parameters(rows[0]))

    assert state(angles).equiv(Statevector(ansatz.states([window], angles).amplitudes()[0]), atol=1e-10)
    diagonal = rng.normal(size=2**size)
    _, (gradient,) = ansatz.states([window], angles).expectations_and_gradients(diagonal[None])
    assert gradient == pytest.approx(
        finite_differences(lambda at: state(at).probabilities() @ diagonal, angles), abs=1e-6
    )


def test_the_models_circuit_takes_the_edges_weights():
    model, matrix = load_model("quadratic-hardware"), gaussian(6, 1)
    found = make_executor().probabilities(model, [cut_window(as_cut_graph(matrix))])[0]
    state = Statevector(model.circuit(nx.Graph(matrix), problem="max-cut"))
    assert found == pytest.approx(state.probabilities(), abs=1e-9)
    states, _ = all_values(matrix)
    cuts = np.einsum("sij,ij->s", states[:, :, None] != states[:, None], matrix)
    assert found @ cuts > cuts.mean() + cuts.std() / 2


@given(st.integers(0, 10**6), st.floats(0.1, 1))
def test_the_exact_check_and_the_forced_moves_agree_with_brute_force(seed, density):
    rng = np.random.default_rng(seed)
    matrix = rng.integers(-6, 7, (15, 15)) * (rng.random((15, 15)) < density)
    states, values = all_values(matrix)
    result = solve_qubo(matrix, guide="uniform", model="quadratic", runs=1, rounds=0, seed=1)
    assert (result.best.value, result.best.optimal) == (values.min(), True)
    assert result.optimal == (result.value == values.min())
    objective = QuadraticInstance(as_posed_graph(matrix, may_be_conflicts=False), "qubo").objective
    forced, *_ = objective.fix(objective.everything, NO_PICKS, 0, 1)
    spins = objective.spins_of(forced)
    assert values[((2 * states - 1) * spins >= 0).all(axis=1)].min() == values.min()
    assert solve_qubo(matrix, guide="beliefs", check=False, rounds=0, seed=1).lower_bound <= values.min()


def test_beliefs_are_exact_on_a_tree(rng):
    matrix = nx.to_numpy_array(nx.random_labeled_tree(9, seed=1)) * rng.normal(size=(9, 9)) + np.diag(
        rng.normal(size=9) / 4
    )
    objective = QuadraticInstance(as_posed_graph(matrix, may_be_conflicts=False), "qubo").objective
    beliefs = beliefs_among(objective.everything, objective.lists, 1)
    states, _ = all_values(matrix)
    worths = np.array([objective.worth_of_spins((2 * x - 1).astype(np.int8)) for x in states])
    chances = np.exp((worths - worths.max()) / beliefs.temperature)
    assert beliefs.chances == pytest.approx(chances @ states / chances.sum(), abs=1e-4)


def test_numbers_of_very_different_sizes_are_not_proved_wrongly():
    matrix = np.array([[-1e30, 3e30, 0, 0], [0, -1e30, 0, 0], [0, 0, 1e-9, -3e-9], [0, 0, 0, 1e-9]])
    result = solve_qubo({**{(i, j): matrix[i, j] for i, j in product(range(4), repeat=2)}, (): 1e30}, seed=1)
    assert result.value == pytest.approx(-1e-9, abs=0) or not result.optimal


def test_the_circuit_beats_beliefs_on_problems_that_fit_one_window():
    problems = [gaussian(12, 9_000_000 + seed) for seed in range(400)]
    found = {
        guide: solve_many(problems, guide=guide, **ONE_PASS) for guide in ("quantum", "control", "beliefs")
    }
    solved = {guide: sum(each.optimal for each in results) for guide, results in found.items()}
    assert all(each.best.optimal for each in found["quantum"])
    assert solved["quantum"] > max(solved["control"], solved["beliefs"], 360)
    assert found["control"][0].model == "quadratic-control"


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"guide": "beliefs"},
        {"backend": "messages"},
        {"model": "wide", "width": 9},
        {"guide": "beliefs", "time_limit": 0.3, "rounds": None},
    ],
    ids=str,
)
def test_a_planted_cut_is_found_among_many_windows(options):
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(10, 12, periodic=True))
    result = solve(graph, **{**CUT, "runs": 2, "rounds": 5, **options})
    assert (result.value, result.optimal) == (240, True)  # the lattice is bipartite
    assert nx.cut_size(graph, result.vertices) == 240
    assert len(result.steps) == 120


def test_rounds_and_the_walk_improve_on_a_pass():
    matrix, options = gaussian(150, 1), {**CUT, "guide": "uniform", "runs": 1, "check": False}
    one_pass, rounds = (solve(matrix, rounds=count, **options) for count in (0, 100))
    walked = solve(matrix, time_limit=0.3, **options)
    assert one_pass.value < rounds.value < walked.value
    assert walked.best.found_by in ("guide and a classical walk", "baseline")


def test_the_best_few_cuts_are_distinct_and_no_two_are_mirrors():
    graph = nx.Graph(gaussian(20, 2))
    result = solve(graph, top=4, guide="beliefs", **CUT)
    sides = {frozenset(each.vertices) for each in result.alternatives}
    assert len(sides | {frozenset(graph) - side for side in sides}) == 8
    values = [nx.cut_size(graph, each.vertices, weight="weight") for each in result.alternatives]
    assert [each.value for each in result.alternatives] == pytest.approx(sorted(values, reverse=True))


def test_a_stop_before_any_circuit_still_gives_a_cut():
    graph = nx.random_regular_graph(3, 200, seed=1)
    result = solve(graph, time_limit=0, **CUT)
    assert result.stopped
    assert result.value == nx.cut_size(graph, result.vertices) > 200


@pytest.mark.parametrize(("model", "widest"), [(None, 12), ("wide", 39)])
def test_a_fake_device_runs_windows_or_the_whole_problem(model, widest):
    graph = nx.random_regular_graph(3, 40, seed=1)
    options = {"backend": "fake_boston", "model": model, "shots": 300, "max_qpu_seconds": 20, **ONE_PASS}
    result = solve(graph, **options)
    assert estimate(graph, **options).qubits == len(result.trace[0].window) == widest
    assert result.signal.is_clear
    assert result.qpu_seconds <= 20
    assert result.value > max(result.uniform.value, 0.9 * result.best.value)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"guide": "max-degree"}, "knows only sets"),
        ({"guide": "qaoa"}, "is for cliques"),
        ({"problem": "clique", "model": "quadratic"}, "is for max-cut and QUBO"),
    ],
)
def test_a_guide_for_another_problem_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        solve(nx.petersen_graph(), **{**CUT, **options})


def test_a_model_trains_on_cuts_and_is_stored(tmp_path):
    data = {"vertices": [8], "densities": [1], "count": 60, "problem": "max-cut", "weights": "normal"}
    recipe = training.Recipe(
        ansatz={"name": "ising", "layers": 3}, stages=[{"data": [data], "steps": 60, "batch_size": 16}]
    )
    losses = []
    model = training.train(recipe, progress=lambda now: losses.append(now.fit.history[-1].loss))
    assert np.mean(losses[-20:]) < np.mean(losses[:20])
    model.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert isinstance(loaded, Model)
    assert (loaded.ansatz, loaded.all_angles.tolist()) == (model.ansatz, model.all_angles.tolist())
    own = training.train(recipe, graphs=[gaussian(8, seed) for seed in range(5)])
    assert solve(gaussian(9, 1), model=own, **CUT).best.optimal
