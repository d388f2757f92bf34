"""Every engine gives Statevector's answers for every kind of ansatz, and runs what it was given."""

import inspect

import networkx as nx
import numpy as np
import pytest
from qiskit import QuantumCircuit, qasm3, transpile
from qiskit.primitives import StatevectorEstimator
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.quantum_info import Statevector
from qiskit.transpiler import CouplingMap
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel, depolarizing_error
from qiskit_aer.primitives import SamplerV2

from qiskit_qgnn import InputError, Model, dissipative, load_model, resume, solve, symka, training
from qiskit_qgnn.backends import Engine, Evaluation, make_executor
from qiskit_qgnn.circuits import AsymKA, Gate, SymKA
from qiskit_qgnn.graphs import Graph, Window, as_graph
from qiskit_qgnn.graphs.features import whole_window
from qiskit_qgnn.search import Guide, quantum_guide
from tests.reference.ansatz import MINE
from tests.reference.clique_circuits import finite_differences
from tests.reference.graphs import bits

GRAPHS = [
    as_graph(nx.path_graph(3), weight=[3, 1, 2]),
    as_graph(nx.empty_graph(1)),
    as_graph(nx.lollipop_graph(3, 1)),
]
ANSATZE = {
    "symka": SymKA(layers=1, num_features=4),
    "conflicts": SymKA(layers=1, couplings="conflicts"),
    "asymka": AsymKA(layers=1),
    "own": MINE,
}
# Each engine's options, and how far a marginal may be off.
ENGINES = {
    "exact": (lambda: make_executor(), 1e-7),
    "aer": (lambda: make_executor("aer", shots=8000), 0.03),
    "estimator": (lambda: make_executor(StatevectorEstimator()), 1e-7),
    "noiseless device": (
        lambda: make_executor(
            GenericBackendV2(5, coupling_map=CouplingMap.from_line(5), noise_info=False), shots=8000
        ),
        0.03,
    ),
    "rehearsal": (lambda: make_executor("fake_boston", shots=8000), 0.08),
}


def exact_marginals(model, graph):
    state = Statevector(model.circuit(graph))
    return np.array([state.probabilities([at])[1] for at in range(state.num_qubits)])


@pytest.mark.filterwarnings("ignore:.*no QubitProperties")
@pytest.mark.parametrize("kind", ANSATZE)
@pytest.mark.parametrize("name", ENGINES)
def test_marginals_probabilities_and_gradients(name, kind, rng):
    (make, tolerance), ansatz = ENGINES[name], ANSATZE[kind]
    engine, windows = make(), [whole_window(graph) for graph in GRAPHS]
    model = Model.of_all_angles(ansatz, rng.normal(size=ansatz.num_angles + ansatz.num_field_angles))
    marginals, probabilities = engine.marginals(model, windows), engine.probabilities(model, windows)
    for graph, own, chances in zip(GRAPHS, marginals, probabilities, strict=True):
        assert own == pytest.approx(exact_marginals(model, graph), abs=tolerance)
        assert chances == pytest.approx(Statevector(model.circuit(graph)).probabilities(), abs=tolerance)
    assert marginals.shots == (3 * 8000 if tolerance > 1e-3 else 0)
    assert len(engine.marginals(model, [])) == 0
    (found,) = engine.jacobians(model, windows[:1], [np.eye(3)])
    expected = finite_differences(
        lambda at: exact_marginals(Model.of_all_angles(ansatz, at), GRAPHS[0]), model.all_angles
    )
    assert found == pytest.approx(expected.T, abs=4 * tolerance)


def test_a_noise_model_acts_as_under_plain_transpile_and_run(rng):
    noise = NoiseModel()
    noise.add_all_qubit_quantum_error(depolarizing_error(0.15, 2), "cx")
    simulator, model, graph = AerSimulator(noise_model=noise), load_model("hardware-dense"), nx.bull_graph()
    counts = simulator.run(
        transpile(model.circuit(graph).measure_all(inplace=False), simulator, optimization_level=0),
        shots=4000,
        seed_simulator=1,
    )
    expected = [
        sum(count for key, count in counts.result().get_counts().items() if key[~at] == "1") / 4000
        for at in range(5)
    ]
    (found,) = make_executor(simulator, shots=4000).marginals(model, [bits(graph)])
    assert found == pytest.approx(expected, abs=0.06)
    assert abs(found - exact_marginals(model, graph)).max() > 0.2


def test_a_users_backend_runs_its_own_jobs_and_a_sampler_its_own_shots():
    class Counting(GenericBackendV2):
        calls = []

        def run(self, circuits, **options):
            self.calls.append(options["shots"])
            return super().run(circuits, **options)

    result = solve(nx.path_graph(4), backend=Counting(4, seed=1), runs=1, seed=1)
    assert (Counting.calls, result.engine) == ([2000], "generic_backend_4q")
    assert solve(nx.path_graph(4), backend=SamplerV2(default_shots=20_000), runs=1).shots == 20_000


def test_a_subclass_keeps_its_own_gates_and_name(tmp_path, rng):
    class Flipped(SymKA):
        def gates(self, window):
            return [*super().gates(window), *(Gate("rx", (at,), offset=np.pi) for at in range(len(window)))]

    angles, window = rng.normal(size=10), bits(nx.bull_graph())
    plain, flipped = (
        make_executor().marginals(Model(kind(layers=1), angles), [window])[0] for kind in (SymKA, Flipped)
    )
    assert flipped == pytest.approx(1 - plain)
    Model(Flipped(layers=1), angles).save(tmp_path / "model.json")
    with pytest.raises(InputError, match="Flipped"):
        load_model(tmp_path / "model.json")


def test_qubits_past_63_are_read_in_order_on_a_matrix_product_state(rng):
    # A field of pi between two opposite quarter turns flips its qubit.
    quarter, pattern = np.pi / 2, rng.integers(2, size=70)
    ansatz = SymKA(layers=1, non_edges=False, num_features=1)
    model = Model(ansatz, [quarter, 0, 0, 0, 0, -quarter, 0, 0], field_angles=[[np.pi]])
    window = Window(bits(nx.path_graph(70)), pattern[:, None])
    engine = make_executor(AerSimulator(method="matrix_product_state"), shots=20)
    assert engine.marginals(model, [window])[0].tolist() == pattern.tolist()


def test_a_guide_reports_the_shots_that_it_took():
    result = solve(
        nx.petersen_graph(), guide=quantum_guide(load_model("hardware"), make_executor("aer", shots=70))
    )
    assert result.shots == 70 * result.circuits > 0


@pytest.mark.parametrize(
    "scores", [lambda size: [np.nan] * size, lambda size: [1.0] * (size - 1), lambda size: "no"]
)
def test_a_guides_bad_scores_are_refused(scores):
    with pytest.raises(InputError, match="the guide 'mine'"):
        solve(
            nx.petersen_graph(), guide=Guide("mine", lambda windows: [scores(len(each)) for each in windows])
        )


@pytest.mark.parametrize(
    "options",
    [
        {"guide": "degree", "backend": "fake_boston", "run_dir": "unused"},
        {"guide": "degree", "scheduler": "tcp://127.0.0.1:1"},
        {"guide": "degree", "shots": 9},
        {"profile": "heron"},
        {"mode": "batch"},
        {"max_qpu_seconds": 5},
    ],
    ids=str,
)
def test_an_option_without_effect_is_refused(options):
    with pytest.raises(InputError, match=f"{list(options)[-1]} has no effect"):
        solve(nx.petersen_graph(), **options)


def test_angles_keep_their_order_through_openqasm_and_circuits_compose(rng):
    circuit, angles = symka(nx.bull_graph(), 2), rng.normal(size=17)
    names = [
        line.split()[-1].rstrip(";") for line in qasm3.dumps(circuit).splitlines() if line.startswith("input")
    ]
    assert sorted(names) == [parameter.name for parameter in circuit.parameters]
    both = QuantumCircuit(5).compose(circuit).compose(other := symka(nx.cycle_graph(5), 2))
    expected = Statevector(circuit.assign_parameters(angles)).evolve(other.assign_parameters(angles))
    assert Statevector(both.assign_parameters(angles)).equiv(expected)


@pytest.mark.parametrize(
    "function",
    [solve, resume, training.train, training.cross_validate, dissipative.fit, dissipative.measure_score],
)
def test_help_shows_every_option(function):
    parameters = inspect.signature(function).parameters
    assert "options" not in parameters
    assert "seed" in parameters


class ByStatevector(Engine):
    name = "by statevector"

    def check_width(self, num_qubits):
        if num_qubits > 6:
            raise InputError("give a width of at most 6")

    def measure(self, model, windows, output, reduce=None):
        return Evaluation([exact_marginals(model, Graph.from_bits(window)) for window in windows])


def test_an_engine_that_is_used_again_repeats_its_shots_for_a_seed():
    engine, graph = make_executor(shots=20), nx.gnp_random_graph(12, 0.5, seed=1)
    first, second = (solve(graph, backend=engine, width=5, check=False, seed=1) for _ in range(2))
    assert first.steps == second.steps


def test_an_engine_of_your_own_is_a_backend():
    graph, options = nx.gnp_random_graph(6, 0.6, seed=3), {"runs": 1, "check": False, "seed": 1}
    own, exact = solve(graph, backend=ByStatevector(), **options), solve(graph, **options)
    assert (own.engine, own.vertices) == ("by statevector", exact.vertices)
    assert own.trace[0].scores == pytest.approx(exact.trace[0].scores, abs=1e-5)
    for message, call in {
        "at most 6": lambda: solve(nx.petersen_graph(), backend=ByStatevector()),
        "shots has no effect": lambda: solve(graph, backend=ByStatevector(), shots=5),
        "has no gradient": lambda: training.train("symka-5", backend=ByStatevector()),
    }.items():
        with pytest.raises(InputError, match=message):
            call()
