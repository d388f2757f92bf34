from functools import cache

import networkx as nx
import numpy as np
import pytest
from qiskit import QuantumCircuit, transpile
from qiskit.circuit.random import random_circuit
from qiskit.providers.basic_provider import BasicSimulator
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.quantum_info import Operator, SparsePauliOp, StabilizerState, Statevector
from qiskit.transpiler import CouplingMap, PassManager
from qiskit_aer import AerSimulator
from qiskit_aer.primitives import EstimatorV2
from qiskit_ibm_runtime.utils.utils import is_isa_circuit

from qiskit_qgnn import InputError, asymka, symka
from qiskit_qgnn.circuits import SymKA
from qiskit_qgnn.circuits.templates import window_pub
from qiskit_qgnn.ibm.catalogue import fake_backend
from qiskit_qgnn.simulator import probabilities
from qiskit_qgnn.transpile import Device, Profile, generate_pass_manager, load_profile
from qiskit_qgnn.transpile.folding import FoldRzz
from qiskit_qgnn.transpile.profile import default_profile_name
from qiskit_qgnn.transpile.regions import Chip
from tests.reference.circuits import measured_distribution
from tests.reference.graphs import bits

fake = cache(fake_backend)


@cache
def manager(name, profile=None):
    return generate_pass_manager(fake(name, fractional_gates=profile == "heron-fractional"), profile)


def assert_runs_on(routed, backend):
    assert is_isa_circuit(routed, backend.target) == ""
    for gate in routed.data:
        if len(gate.qubits) == 2 and gate.name != "barrier":
            assert (
                backend.target[gate.name][tuple(routed.find_bit(qubit).index for qubit in gate.qubits)].error
                < 0.5
            )


@pytest.mark.parametrize("name", ["fake_fez", "fake_berlin"])
@pytest.mark.parametrize("n", range(4, 21))
def test_gate_count_depth_and_distribution(name, n, rng):
    layers = 2 if n <= 17 else 1
    graph, angles = nx.gnp_random_graph(n, 0.5, seed=n), rng.normal(size=3 + 7 * layers)
    routed = manager(name).run(symka(graph, layers).measure_all(inplace=False))
    assert routed.count_ops()["cz"] <= layers * (3 * n * (n - 1) // 2 - (n - 1))
    assert routed.depth(lambda gate: gate.name == "cz") <= layers * (3 * n - 2)
    assert_runs_on(routed, fake(name))
    assert (
        abs(measured_distribution(routed.assign_parameters(angles)) - probabilities(graph, angles)).max()
        < 1e-10
    )


CIRCUITS = {
    "symka": lambda: symka(nx.bull_graph(), 3),
    "complete": lambda: symka(nx.complete_graph(4), 2),
    # With an even size and one layer, the network's permutation is not its own inverse.
    "six vertices": lambda: symka(nx.path_graph(6), 1),
    "one vertex": lambda: symka(nx.empty_graph(1), 2),
    "two vertices": lambda: symka(nx.path_graph(2), 2),
    "no non-edges": lambda: symka(nx.gnp_random_graph(7, 0.5, seed=1), 2, non_edges=False, start="plus"),
    "asymka": lambda: asymka(nx.bull_graph(), 1, 1),
    "any other": lambda: random_circuit(5, 5, max_operands=3, seed=4),
}
ROUTERS = {
    "heron": lambda circuit: manager("fake_torino").run(circuit),
    "fractional": lambda circuit: manager("fake_boston", "heron-fractional").run(circuit),
    "eagle": lambda circuit: manager("fake_sherbrooke").run(circuit),
    "level 3": lambda circuit: manager("fake_boston", Profile(optimisation={"level": 3})).run(circuit),
    "sabre": lambda circuit: manager("fake_fez", Profile(routing={"method": "sabre"})).run(circuit),
    "plugins": lambda circuit: transpile(
        circuit, fake("fake_fez"), layout_method="qgnn", routing_method="qgnn"
    ),
}


@pytest.mark.parametrize("router", ROUTERS)
@pytest.mark.parametrize("name", CIRCUITS)
@pytest.mark.parametrize("bind_first", [True, False])
def test_layout_serves_observables_on_any_circuit(router, name, bind_first, rng):
    circuit = CIRCUITS[name]()
    values = dict(zip(circuit.parameters, rng.uniform(-4, 4, circuit.num_parameters), strict=True))
    bound = circuit.assign_parameters(values)
    routed = ROUTERS[router](bound if bind_first else circuit).assign_parameters(values, strict=False)
    observable = SparsePauliOp.from_sparse_list(
        [(axis, [q], rng.normal()) for q in range(circuit.num_qubits) for axis in "XZ"], circuit.num_qubits
    )
    found = EstimatorV2().run([(routed, observable.apply_layout(routed.layout))]).result()[0].data.evs
    assert found == pytest.approx(Statevector(bound).expectation_value(observable).real, abs=1e-6)
    assert all(0 <= gate.params[0] <= np.pi / 2 for gate in routed.get_instructions("rzz"))


@pytest.mark.parametrize("level", range(4))
@pytest.mark.parametrize("bind", [True, False])
def test_the_plugins_reach_the_same_gate_count(level, bind, rng):
    graph, angles = nx.gnp_random_graph(8, 0.5, seed=1), rng.normal(size=17)
    circuit = symka(graph, 2).measure_all(inplace=False)
    circuit = circuit.assign_parameters(angles) if bind else circuit
    routed = transpile(
        circuit, fake("fake_torino"), layout_method="qgnn", routing_method="qgnn", optimization_level=level
    )
    assert routed.count_ops()["cz"] <= 2 * 77
    assert_runs_on(routed, fake("fake_torino"))
    assert measured_distribution(routed if bind else routed.assign_parameters(angles)) == pytest.approx(
        probabilities(graph, angles), abs=1e-6
    )


def test_the_plugins_keep_a_given_line_and_take_a_bare_coupling_map():
    options = {
        "coupling_map": CouplingMap.from_line(9),
        "basis_gates": ["cz", "u"],
        "initial_layout": [7, 6, 5, 4, 3],
    }
    routed = transpile(symka(nx.bull_graph(), 1), layout_method="qgnn", routing_method="qgnn", **options)
    assert (routed.layout.initial_index_layout(filter_ancillas=True), routed.count_ops()["cz"]) == (
        [7, 6, 5, 4, 3],
        26,
    )


def test_other_circuits_avoid_dead_edges_too():
    assert_runs_on(manager("fake_torino").run(asymka(nx.cycle_graph(20), 1, 1)), fake("fake_torino"))


@pytest.mark.parametrize("angle", [0, 0.3, np.pi / 2, -np.pi / 2, 2.0, np.pi, -0.4, -5.5, 9.0])
def test_folding_keeps_the_gate(angle):
    template, bound = symka(nx.path_graph(2), 1), QuantumCircuit(2)
    bound.rzz(angle, 0, 1)
    for circuit, values in ((bound, []), (template, np.full(10, angle))):
        folded = PassManager([FoldRzz()]).run(circuit).assign_parameters(values)
        assert Operator(folded) == Operator(circuit.assign_parameters(values))
        assert 0 <= folded.get_instructions("rzz")[0].params[0] <= np.pi / 2


def test_one_template_serves_every_graph_of_its_size(rng):
    device, angles = Device(fake("fake_boston", fractional_gates=True)), rng.uniform(-4, 4, 17)
    placements = set()
    for graph in (nx.bull_graph(), nx.complete_graph(5), nx.empty_graph(5)):
        pub = window_pub(SymKA(layers=2), angles, bits(graph))
        placements.add(placement := device.place(pub.skeleton))
        bound = placement.circuit.assign_parameters(placement.bind(pub.values)[0])
        assert_runs_on(bound, device.backend)
        assert measured_distribution(bound) == pytest.approx(probabilities(graph, angles), abs=1e-10)
    assert (len(placements), placement.circuit.count_ops()["rzz"]) == (1, 8)


def test_the_line_goes_around_a_bad_edge():
    target = GenericBackendV2(8, coupling_map=CouplingMap.from_ring(8), seed=1).target
    target["cx"][2, 3].error = 0.2
    assert list(Chip(target).region(8, True, frozenset()).qubits) in (
        [2, 1, 0, 7, 6, 5, 4, 3],
        [3, 4, 5, 6, 7, 0, 1, 2],
    )


def test_each_family_gets_its_profile():
    backends = [
        fake("fake_fez"),
        fake("fake_fez", fractional_gates=True),
        fake("fake_miami"),
        fake("fake_brisbane"),
        AerSimulator(),
    ]
    names = [default_profile_name(backend) for backend in backends]
    assert names == ["heron", "heron-fractional", "nighthawk", "eagle", "generic"]
    assert [load_profile(name).dynamical_decoupling.enable for name in names] == [True] * 4 + [False]
    assert [any(dict(load_profile(name).twirling).values()) for name in names] == [True] * 4 + [False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[optimisation]\nlevel = 7", "optimisation.level is 7"),
        ("[twirl]\ngates = true", "twirl: unknown key"),
        ("[routing]\nfractional_gates = true", "has no RZZ"),
        ("[routing]\nmax_gate_error = 1e-9", "no live edge"),
    ],
)
def test_a_bad_profile_is_named(text, message, write):
    with pytest.raises(InputError, match=message):
        generate_pass_manager(fake("fake_fez"), write("mine.toml", text))


@pytest.mark.parametrize("name", ["fake_torino", "fake_berlin"])
@pytest.mark.parametrize(
    ("n", "density", "layers"), [(5, 0.5, 1), (9, 0.9, 2), (12, 0.75, 3), (14, 0.8, 2), (10, 0.1, 3)]
)
def test_sparse_layers_keep_their_distribution_in_fewer_gates_than_the_network(name, n, density, layers, rng):
    circuit = symka(nx.gnp_random_graph(n, density, seed=n), layers, couplings="conflicts")
    angles = rng.normal(size=circuit.num_parameters)
    routed = manager(name).run(circuit.measure_all(inplace=False))
    assert routed.count_ops()["cz"] <= layers * (3 * n * (n - 1) // 2 - (n - 1))
    assert_runs_on(routed, fake(name))
    expected = Statevector(circuit.assign_parameters(angles)).probabilities()
    assert abs(measured_distribution(routed.assign_parameters(angles)) - expected).max() < 1e-10


def test_a_hundred_qubits_are_routed_to_the_same_clifford_state(rng):
    circuit = symka(nx.random_regular_graph(3, 100, seed=1), 3, non_edges=False)
    angles = rng.choice([1, 3], circuit.num_parameters) * np.pi / 2
    routed = manager("fake_boston").run(circuit)
    assert_runs_on(routed, fake("fake_boston"))
    expected = QuantumCircuit(routed.num_qubits).compose(
        circuit.assign_parameters(angles), routed.layout.final_index_layout()
    )
    assert StabilizerState(routed.assign_parameters(angles)).equiv(StabilizerState(expected))


def test_a_device_that_couples_all_pairs_gets_no_swap():
    routed = generate_pass_manager(GenericBackendV2(12, seed=1)).run(symka(nx.cycle_graph(12), 5))
    assert routed.count_ops()["cx"] == 5 * 2 * 66


@pytest.mark.parametrize(
    "make", [AerSimulator, BasicSimulator, lambda: AerSimulator(coupling_map=CouplingMap.from_line(6))]
)
def test_a_simulator_gets_a_pass_manager(make, rng):
    angles = rng.normal(size=10)
    routed = generate_pass_manager(make()).run(symka(nx.bull_graph(), 1).measure_all(inplace=False))
    assert measured_distribution(routed.assign_parameters(angles)) == pytest.approx(
        probabilities(nx.bull_graph(), angles)
    )
