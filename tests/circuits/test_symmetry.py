import networkx as nx
import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.quantum_info import Pauli, SparsePauliOp, Statevector

from qiskit_qgnn import asymka, symka
from qiskit_qgnn.circuits import (
    BITS,
    BW,
    KW,
    GroupElement,
    check_semi_symmetry,
    symmetric_group,
    vertex_permutation,
)


@pytest.mark.parametrize("n", [1, 4, 5])
def test_observables_match_their_definitions(n):
    weights = np.array([state.bit_count() for state in range(2**n)])
    for observable, expected in (
        (BITS, np.ones(2**n)),
        (KW, weights),
        (BW, 1.0 * (weights < n / 2) - (weights > n / 2)),
    ):
        assert observable.diagonal(n) == pytest.approx(expected)
        assert observable.operator(n).to_matrix() == pytest.approx(np.diag(expected))


@pytest.mark.parametrize("group", [symmetric_group(4), [vertex_permutation([1, 2, 3, 0])]])
def test_symka_is_semi_symmetric_and_its_controls_are_not(group, rng):
    angles = rng.normal(size=49)

    def check(state="++++", builder=symka, observable=None):
        def circuit(graph):
            built = builder(graph, 2)
            return built.assign_parameters(angles[: built.num_parameters])

        return check_semi_symmetry(
            Statevector.from_label(state),
            circuit,
            observable or KW.operator(4),
            inputs=[nx.lollipop_graph(3, 1)],
            group=group,
        )

    good = check()
    assert (good.state, good.circuit, good.observable, good.is_semi_symmetric) == (
        "invariant",
        "equivariant",
        "invariant",
        True,
    )
    assert good.largest_loss_change < 1e-10
    for part, report in (
        ("state", check("0+0+")),
        ("circuit", check(builder=asymka)),
        ("observable", check(observable=SparsePauliOp("ZIII"))),
    ):
        assert (getattr(report, part), report.is_semi_symmetric) == ("neither", False)
        assert report.largest_loss_change > 1e-3


def test_another_group_acts_on_other_data():
    def rotation(angle):
        circuit = QuantumCircuit(1)
        circuit.rz(angle, 0)
        return circuit

    negate = GroupElement(lambda angle: -angle, Pauli("X"))
    report = check_semi_symmetry(
        Statevector.from_label("+"), rotation, Pauli("X"), inputs=[0.3, 2.0], group=[negate]
    )
    assert (report.circuit, report.is_semi_symmetric) == ("equivariant", True)
