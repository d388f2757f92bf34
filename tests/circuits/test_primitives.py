"""Our primitives and `circuit_gradient`, against Qiskit's own simulator."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, transpile
from qiskit.circuit import Parameter
from qiskit.circuit.library import (
    PauliEvolutionGate,
    PermutationGate,
    RYGate,
    efficient_su2,
    phase_estimation,
    qaoa_ansatz,
    zz_feature_map,
)
from qiskit.circuit.random import random_circuit
from qiskit.primitives import BaseEstimatorV2, BaseSamplerV2, StatevectorEstimator
from qiskit.quantum_info import PauliList, SparseObservable, SparsePauliOp, Statevector, random_clifford

from qiskit_qgnn import InputError, solve
from qiskit_qgnn.circuits import circuit_gradient, circuit_statevector
from qiskit_qgnn.circuits.prepared import prepared
from qiskit_qgnn.ibm.catalogue import fake_backend
from qiskit_qgnn.primitives import Estimator, Sampler
from qiskit_qgnn.simulator import thread_limit
from qiskit_qgnn.simulator.layered.states import SideBySide
from tests.reference.clique_circuits import finite_differences


def cost(size):
    edges = nx.random_regular_graph(3, size, seed=1).edges
    return SparsePauliOp.from_sparse_list([("ZZ", edge, np.cos(at)) for at, edge in enumerate(edges)], size)


def observable(size, rng):
    z, x = rng.random((2, 12, size)) < 0.5
    x[:6] = x[0]  # strings that share their flips share a pass
    return SparsePauliOp(PauliList.from_symplectic(z, x), rng.normal(size=12))


def evolution():
    circuit = QuantumCircuit(4)
    circuit.initialize([0.6, 0.8j], 1)
    circuit.append(PauliEvolutionGate(SparsePauliOp("XYZX"), Parameter("t")), range(4))
    return circuit


def chain():
    """Too deep for its width to run as layers."""
    circuit, angle = QuantumCircuit(13), Parameter("a")
    for qubit in range(12):
        circuit.ry(angle * (qubit + 1), qubit)
        circuit.cx(qubit, qubit + 1)
    return circuit


CIRCUITS = {
    "qaoa": qaoa_ansatz(cost(12), 2),
    "su2": efficient_su2(3, reps=1),
    "products": zz_feature_map(3),
    "evolution": evolution(),
    "chain": chain(),
}


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")  # from the reference
@pytest.mark.parametrize("is_single", [False, True])
@pytest.mark.parametrize("name", CIRCUITS)
def test_states_values_and_gradients(name, is_single, rng):
    circuit, tolerance = CIRCUITS[name], 2e-3 if is_single else 1e-6
    values, options = rng.normal(size=circuit.num_parameters), {"single_precision": is_single}

    def state(at):
        return Statevector(circuit.assign_parameters(at))

    found = circuit_statevector(circuit, values, **options)
    assert found.dtype == (np.complex64 if is_single else complex)
    assert np.allclose(found, state(values).data, atol=tolerance / 100)
    pub = circuit, observable(circuit.num_qubits, rng) + SparsePauliOp("Z" * circuit.num_qubits), values
    (result,) = Estimator(**options).run([pub]).result()
    assert result.data.evs == pytest.approx(state(values).expectation_value(pub[1]).real, abs=tolerance / 10)
    diagonal = rng.normal(size=len(found))
    expected = finite_differences(lambda at: state(at).probabilities() @ diagonal, values)
    assert circuit_gradient(circuit, values, diagonal, **options)[1] == pytest.approx(expected, abs=tolerance)


def test_the_kernel_of_layers_takes_qaoa_and_leaves_a_chain():
    for circuit, is_layered in ((qaoa_ansatz(cost(14), 2), True), (chain(), False)):
        ready = prepared(circuit)
        states = ready.states(ready.angles.values(np.ones((1, circuit.num_parameters))), "double")
        assert isinstance(states, SideBySide) == is_layered


@settings(max_examples=40)
@given(st.integers(1, 6), st.integers(0, 10**6))
def test_any_standard_gates(size, seed):
    circuit, operator = random_circuit(size, 4, seed=seed), observable(size, np.random.default_rng(seed))
    assert np.allclose(circuit_statevector(circuit), Statevector(circuit).data)
    (result,) = Estimator().run([(circuit, operator)]).result()
    assert result.data.evs == pytest.approx(Statevector(circuit).expectation_value(operator).real, abs=1e-9)


@pytest.mark.parametrize(
    ("of_values", "of_observables"), [((), ()), ((3,), ()), ((3,), (3,)), ((2, 1, 3), (4, 1))]
)
def test_broadcasting_is_that_of_qiskit(of_values, of_observables, rng):
    observables = np.empty(of_observables, object)
    for at in np.ndindex(of_observables):
        observables[at] = observable(3, rng)
    circuit = CIRCUITS["su2"]
    pubs = [
        (circuit, observables.tolist(), rng.normal(size=(*of_values, 12))),
        (
            circuit,
            ["ZII", {"IXY": 2, "III": 1}],
            dict(zip(circuit.parameters[::-1], range(12), strict=True)),
        ),
    ]
    assert isinstance(Estimator(), BaseEstimatorV2)
    for ours, theirs in zip(
        Estimator().run(pubs).result(), StatevectorEstimator().run(pubs).result(), strict=True
    ):
        assert (ours.data.shape, ours.metadata) == (theirs.data.shape, theirs.metadata)
        assert np.allclose(ours.data.evs, theirs.data.evs)


def test_projectors():
    circuit = CIRCUITS["su2"].assign_parameters(range(12))
    turned = circuit.copy()
    turned.h(1)
    (result,) = Estimator().run([(circuit, SparseObservable("1+I"))]).result()
    assert result.data.evs == pytest.approx(Statevector(turned).probabilities([1, 2])[0b10])


def test_precision_adds_seeded_noise():
    pub = CIRCUITS["products"], "IIZ", np.ones((2000, 3))
    (exact,) = Estimator().run([pub]).result()
    estimator = Estimator(default_precision=0.5, seed=1)
    first, second = estimator.run([pub, (*pub, 0.01)], precision=0.1).result()
    assert [np.std(each.data.evs - exact.data.evs) for each in (first, second)] == pytest.approx(
        [0.1, 0.01], rel=0.1
    )
    assert np.array_equal(estimator.run([pub], precision=0.1).result()[0].data.evs, first.data.evs)
    assert estimator.run([pub]).result()[0].data.stds[0] == 0.5


def test_a_circuit_that_was_transpiled_for_a_large_device(rng):
    circuit, operator, values = qaoa_ansatz(cost(4), 1), observable(4, rng), [0.4, 0.7]
    laid_out = transpile(circuit, fake_backend("fake_boston"), seed_transpiler=1)
    idle = next(at for at in range(156) if at not in laid_out.layout.final_index_layout())
    on_idle = SparsePauliOp.from_sparse_list([("Z", [idle], 2), ("X", [idle], 5)], 156)
    (result,) = (
        Estimator().run([(laid_out, operator.apply_layout(laid_out.layout) + on_idle, values)]).result()
    )
    assert result.data.evs == pytest.approx(
        2 + Statevector(circuit.assign_parameters(values)).expectation_value(operator).real
    )


def test_a_circuit_that_is_changed_is_prepared_again():
    circuit = QuantumCircuit(1)
    circuit.ry(1.0, 0)
    for change in (
        lambda: None,
        lambda: circuit.h(0),
        lambda: circuit.data.__setitem__(0, circuit.data[0].replace(params=[1 + 1e-11])),
        lambda: setattr(circuit, "global_phase", 1),
    ):
        change()
        assert np.allclose(circuit_statevector(circuit), Statevector(circuit).data, rtol=0, atol=1e-14)


def test_shots_follow_the_state_in_every_register_and_row(rng):
    circuit = QuantumCircuit(
        QuantumRegister(4), wide := ClassicalRegister(10, "wide"), one := ClassicalRegister(1, "one")
    )
    circuit.compose(CIRCUITS["su2"], [0, 1, 3], inplace=True)
    rows, gates = rng.normal(size=(2, 1, 12)), circuit.copy()
    circuit.measure([3, 0, 2, 1, 3], [wide[9], wide[1], wide[4], one[0], wide[0]])
    (result,) = Sampler(seed=1).run([(circuit, rows)], shots=20_000).result()
    assert isinstance(Sampler(), BaseSamplerV2)
    assert result.data.wide.shape == (2, 1)
    for at, (row,) in enumerate(rows):
        bits = result.data.wide[at, 0].to_bool_array("little")
        assert np.array_equal(bits[:, 0], bits[:, 9])
        assert not bits[:, 2:9].any()
        outcomes = bits[:, 1] + 2 * result.data.one[at, 0].array[:, 0] + 4 * bits[:, 9]
        expected = Statevector(gates.assign_parameters(row)).probabilities([0, 1, 3])
        for half in np.split(outcomes, 2):  # the shots are in no order
            assert np.bincount(half, minlength=8) / 10_000 == pytest.approx(expected, abs=0.025)


def test_a_seed_repeats_its_shots_on_any_threads_and_no_row_repeats_another():
    circuit = CIRCUITS["qaoa"].measure_all(inplace=False)
    pub, sampler = (circuit, np.ones((40, 4))), Sampler(default_shots=50, seed=1)
    with thread_limit(2):
        first, second, few = (each.data.meas.array for each in sampler.run([pub, pub, (*pub, 3)]).result())
    assert np.array_equal(sampler.run([pub]).result()[0].data.meas.array, first)
    assert len({row.tobytes() for row in (*first, *second)}) == 80
    assert few.shape == (40, 3, 2)


def spoiled(change):
    circuit = QuantumCircuit(2, 1)
    circuit.h(0)
    change(circuit)
    circuit.measure(1, 0)
    return circuit


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Sampler().run([spoiled(lambda it: (it.measure(0, 0), it.x(0)))]), "follows a measurement"),
        (lambda: Sampler().run([spoiled(lambda it: it.reset(0))]), "'reset' is no gate"),
        (
            lambda: Sampler().run([spoiled(lambda it: it.if_test((0, 1), QuantumCircuit(1), [0], []))]),
            "no gate",
        ),
        (lambda: Sampler().run([QuantumCircuit(1)]), "measures nothing"),
        (lambda: Sampler().run([spoiled(lambda _: None)], shots=10**13), "ask for fewer"),
        (lambda: Estimator().run([(spoiled(lambda _: None), "ZZ")]), "'measure' is no gate"),
        (lambda: Estimator().run([(qaoa_ansatz(cost(60)), cost(60), [1, 1])]), "simulating 60 qubits"),
        (lambda: Estimator().run([(CIRCUITS["products"], "ZZZ", [1, np.nan, 1])]), "NaN|no real number"),
    ],
)
def test_what_they_cannot_run_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("primitive", [Sampler, Estimator])
def test_they_serve_as_a_free_backend(primitive):
    result = solve(nx.gnp_random_graph(12, 0.5, seed=192), backend=primitive(), runs=1, seed=1)
    assert (result.size, result.is_billed) == (5, False)


@pytest.mark.parametrize(
    "operation",
    [
        PermutationGate([1, 2, 0]),
        RYGate(0.7).control(2, ctrl_state=1, annotated=True),
        random_clifford(3, seed=1),
        phase_estimation(2, RYGate(0.3).definition).to_instruction(),
        PauliEvolutionGate(SparsePauliOp(["XXI", "YYI", "ZZX"], [1, 2, 3]), 0.4),
    ],
    ids=lambda operation: operation.name,
)
def test_operations_that_are_no_standard_gates(operation):
    circuit = random_circuit(3, 3, seed=2)
    circuit.append(operation, [2, 0, 1])
    assert Statevector(circuit).equiv(circuit_statevector(circuit))


@pytest.mark.parametrize(
    "operator",
    [
        SparsePauliOp(["X", "Z"]),
        [SparsePauliOp("X"), SparsePauliOp("Z")],
        SparseObservable.from_list([("X", 1), ("0", 1)]),
    ],
)
@pytest.mark.parametrize("controls", [0, 1])
def test_an_evolution_that_its_gates_only_approximate_is_refused(operator, controls):
    gate = PauliEvolutionGate(operator, 1.0)
    circuit = QuantumCircuit(1 + controls)
    circuit.append(gate.control(annotated=True) if controls else gate, circuit.qubits)
    with pytest.raises(InputError, match="do not commute"):
        circuit_statevector(circuit)
    chosen = transpile(circuit, basis_gates=["u", "cx"])
    assert circuit_statevector(chosen) == pytest.approx(Statevector(chosen).data)


def test_a_diagonal_may_be_an_operator_or_complex():
    operator = cost(4)
    circuit = qaoa_ansatz(operator)
    expected = Statevector(circuit.assign_parameters([0.3, 0.5])).expectation_value(operator).real
    for diagonal in (operator, operator.to_matrix().diagonal()):
        assert circuit_gradient(circuit, [0.3, 0.5], diagonal)[0] == pytest.approx(expected)
    with pytest.raises(InputError, match="I and Z alone"):
        circuit_gradient(circuit, [0.3, 0.5], SparsePauliOp("XZZZ"))
