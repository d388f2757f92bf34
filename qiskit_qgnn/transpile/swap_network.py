"""Route layers of RZZ gates along a line of qubits with an odd-even swap network.

In n steps every pair of n qubits meets once. RZZ and SWAP fuse into three CX, and the first and last
steps need no swap, so a layer costs 3n(n-1)/2 - (n-1) two-qubit gates at depth 3n - 2.
"""

from itertools import pairwise
from typing import Any

from qiskit.circuit.library import CXGate, RZGate, RZZGate, SwapGate
from qiskit.dagcircuit import DAGCircuit, DAGOpNode
from qiskit.transpiler import AnalysisPass, Layout, Target, TransformationPass

from qiskit_qgnn.circuits.layering import Layering
from qiskit_qgnn.transpile.lines import best_line

LINE = "qgnn_line"  # in the property set: the physical qubits of the network, in order

_DIAGONAL = {"rz", "p", "z", "s", "sdg", "t", "tdg", "id"}
_LEAST_COUPLED_SHARE = 0.25  # a sparser circuit is routed better by Sabre


def _split_layers(dag: DAGCircuit) -> tuple[Layering[DAGOpNode], list[DAGOpNode]] | None:
    """The layers and the final measurements, or None if the circuit holds anything else."""
    layers: Layering[DAGOpNode] = Layering(dag.num_qubits())
    index = {qubit: place for place, qubit in enumerate(dag.qubits)}
    measurements, measured = [], set()
    for node in dag.topological_op_nodes():
        qubits = [index[qubit] for qubit in node.qargs]
        if node.name == "measure":
            measurements.append(node)
            measured.update(qubits)
        elif node.name == "barrier":
            layers.add_local(qubits, node, is_diagonal=False)
        elif node.cargs or node.is_control_flow() or measured.intersection(qubits):
            return None
        elif node.name == "rzz":
            layers.add_coupling(qubits[0], qubits[1], node)
        elif len(qubits) == 1:
            layers.add_local(qubits, node, is_diagonal=node.name in _DIAGONAL)
        else:
            return None
    return layers, measurements


def _suits_network(dag: DAGCircuit) -> bool:
    if (split := _split_layers(dag)) is None:
        return False
    sizes, n = [len(pairs) for pairs in split[0].couplings if pairs], dag.num_qubits()
    return sum(sizes) >= _LEAST_COUPLED_SHARE * len(sizes) * n * (n - 1) / 2


class LineLayout(AnalysisPass):
    """Place a circuit of dense RZZ layers on the best line. Any other circuit is left for the next pass.

    A layout that the user gave is kept, and used for the network if it is a line.
    """

    def __init__(self, target: Target) -> None:
        super().__init__()
        self._target = target
        self._lines: dict[int, list[int] | None] = {}

    def run(self, dag: DAGCircuit) -> None:
        n = dag.num_qubits()
        if n == 0 or n > self._target.num_qubits or not _suits_network(dag):
            return
        if given := self.property_set["layout"]:
            chosen = [given[qubit] for qubit in dag.qubits]
            coupled = self._target.build_coupling_map().graph
            steps = pairwise(chosen)
            if all(coupled.has_edge(a, b) or coupled.has_edge(b, a) for a, b in steps):
                self.property_set[LINE] = chosen
            return
        if n not in self._lines:
            self._lines[n] = best_line(self._target, n)
        if line := self._lines[n]:
            self.property_set["layout"] = Layout(dict(zip(dag.qubits, line, strict=True)))
            self.property_set[LINE] = line


class SwapNetwork(TransformationPass):
    """Route a circuit that `LineLayout` placed, and record the permutation in `final_layout`."""

    def run(self, dag: DAGCircuit) -> DAGCircuit:
        split = _split_layers(dag)
        assert split is not None, "LineLayout accepts only circuits that split"
        layers, measurements = split
        line: list[int] = self.property_set[LINE]
        routed = dag.copy_empty_like()
        wires = [dag.qubits[qubit] for qubit in line]
        held = list(line)  # the wire on which the state at each place of the line began

        def place(nodes: list[DAGOpNode]) -> None:
            now_on = {dag.qubits[origin]: wire for origin, wire in zip(held, wires, strict=True)}
            for node in nodes:
                routed.apply_operation_back(
                    node.op, [now_on.get(q, q) for q in node.qargs], node.cargs, check=False
                )

        for local, couplings in zip(layers.local, layers.couplings, strict=True):
            place(local)
            angles = {
                pair: sum((node.params[0] for node in nodes[1:]), nodes[0].params[0])
                for pair, nodes in couplings.items()
            }
            _sweep(routed, wires, held, angles)
        place(measurements)

        moved = dict(zip(held, line, strict=True))
        layout = Layout({wire: moved.get(origin, origin) for origin, wire in enumerate(dag.qubits)})
        earlier = self.property_set["final_layout"]
        self.property_set["final_layout"] = layout if earlier is None else earlier.compose(layout, dag.qubits)
        return routed


def _sweep(dag: DAGCircuit, wires: list[Any], held: list[int], angles: dict[tuple[int, int], Any]) -> None:
    """Apply one layer of couplings, consuming `angles` and permuting `held`."""
    for step in range(len(held)):
        places = range(step % 2, len(held) - 1, 2)
        due = [angles.pop((min(held[at : at + 2]), max(held[at : at + 2])), None) for at in places]
        # A swap in the first step would only rename the start, and one in the last serves no later gate.
        swaps = step > 0 and bool(angles)
        for at, angle in zip(places, due, strict=True):
            a, b = wires[at], wires[at + 1]
            gates: list[tuple[Any, tuple[Any, ...]]] = []
            if swaps and angle is not None:
                gates = [(CXGate(), (a, b)), (RZGate(angle), (b,)), (CXGate(), (b, a)), (CXGate(), (a, b))]
            elif swaps or angle is not None:
                gates = [(SwapGate() if swaps else RZZGate(angle), (a, b))]
            for gate, qubits in gates:
                dag.apply_operation_back(gate, qubits, check=False)
            if swaps:
                held[at], held[at + 1] = held[at + 1], held[at]
