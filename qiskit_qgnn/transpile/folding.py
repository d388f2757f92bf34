"""Keep native RZZ angles within [0, pi/2], the only range that IBM's devices accept."""

import math
from typing import Any

from qiskit.circuit import ParameterExpression, QuantumCircuit
from qiskit.converters import circuit_to_dag
from qiskit.dagcircuit import DAGCircuit
from qiskit.transpiler import TransformationPass


def _folded(angle: Any) -> QuantumCircuit:
    # RZZ(pi) is Z on both qubits, which removes whole multiples of pi, and X on one qubit flips the sign.
    if isinstance(angle, ParameterExpression):
        rest = angle.tan().arctan()
        sign = rest.sign()
    else:
        rest = math.remainder(angle, math.pi)
        sign = math.copysign(1, rest)
    flip, turns = (1 - sign) * (math.pi / 2), angle - rest
    circuit = QuantumCircuit(2, global_phase=turns / 2)
    circuit.rx(flip, 0)
    circuit.rzz(abs(rest), 0, 1)
    circuit.rx(-flip, 0)
    circuit.rz(turns, [0, 1])
    return circuit


class FoldRzz(TransformationPass):
    """Rewrite each RZZ that may be out of range. An unbound angle becomes an expression that folds when bound."""

    def run(self, dag: DAGCircuit) -> DAGCircuit:
        for node in dag.named_nodes("rzz"):
            (angle,) = node.params
            if isinstance(angle, ParameterExpression) or not 0 <= angle <= math.pi / 2:
                dag.substitute_node_with_dag(node, circuit_to_dag(_folded(angle)))
        return dag
