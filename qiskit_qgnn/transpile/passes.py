"""The transpiler passes that place and route layers of RZZ gates."""

from functools import cached_property
from typing import Any

import rustworkx as rx
from qiskit.circuit.library import CXGate, RZGate, RZZGate, SwapGate
from qiskit.dagcircuit import DAGCircuit, DAGOpNode
from qiskit.transpiler import AnalysisPass, Layout, Target, TransformationPass

from qiskit_qgnn.circuits.layering import Layering
from qiskit_qgnn.transpile.regions import Chip
from qiskit_qgnn.transpile.routes import Move, Pair, Route

ROUTE = "qgnn_route"  # its key in the property set, and in a circuit's metadata

_DIAGONAL = {"rz", "p", "z", "s", "sdg", "t", "tdg", "id"}
_LEAST_SHARED, _LEAST_COUPLED = 0.75, 0.25  # of the route's pairs, or of all pairs, in a mean layer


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


def repeated_pairs(layers: Layering[Any], num_qubits: int) -> list[Pair] | None:
    """The pairs of a route that serves every layer, or None if the layers differ so much that Sabre does better."""
    sizes = [len(couplings) for couplings in layers.couplings if couplings]
    pairs = sorted({pair for couplings in layers.couplings for pair in couplings})
    enough = min(_LEAST_SHARED * len(pairs), _LEAST_COUPLED * num_qubits * (num_qubits - 1) / 2)
    return pairs if sum(sizes) >= len(sizes) * enough else None


def fits_without_swaps(pairs: list[Pair], num_qubits: int, target: Target) -> bool:
    """Whether the device couples every pair of a circuit with cycles, as one of trapped ions would."""
    if len(pairs) < num_qubits:
        return False
    needed = rx.PyGraph()
    needed.extend_from_edge_list(pairs)
    coupled = target.build_coupling_map().graph.to_undirected(multigraph=False)
    return rx.is_subgraph_isomorphic(coupled, needed, induced=False, id_order=False, call_limit=10_000)


class RegionLayout(AnalysisPass):
    """Place a circuit of RZZ layers, and plan its route. Any other circuit is left for the next pass.

    A layout that the user gave is kept, and so is a route that is in the circuit's metadata.
    """

    def __init__(self, target: Target) -> None:
        super().__init__()
        self._target = target

    @cached_property
    def _chip(self) -> Chip:
        return Chip(self._target)

    def run(self, dag: DAGCircuit) -> None:
        if route := dag.metadata.get(ROUTE) or self._plan(dag):
            self.property_set["layout"] = Layout(dict(zip(dag.qubits, route.start, strict=True)))
            self.property_set[ROUTE] = route

    def _plan(self, dag: DAGCircuit) -> Route | None:
        n, split = dag.num_qubits(), _split_layers(dag)
        pairs = split and repeated_pairs(split[0], n)
        if (
            not 0 < n <= self._target.num_qubits
            or pairs is None
            or fits_without_swaps(pairs, n, self._target)
        ):
            return None
        if given := self.property_set["layout"]:
            return self._chip.given_route(pairs, [given[qubit] for qubit in dag.qubits])
        return self._chip.best_route(n, pairs)


class FollowRoute(TransformationPass):
    """Route a circuit that `RegionLayout` placed, and record the permutation in `final_layout`."""

    def run(self, dag: DAGCircuit) -> DAGCircuit:
        split = _split_layers(dag)
        assert split is not None, "RegionLayout accepts only circuits that split"
        layers, measurements = split
        start, moves = self.property_set[ROUTE]
        routed, wires = dag.copy_empty_like(), dag.qubits
        began_on = list(range(len(wires)))  # for each qubit, where the state that it holds began

        def place(nodes: list[DAGOpNode]) -> None:
            now_on = {wires[origin]: wire for origin, wire in zip(began_on, wires, strict=True)}
            for node in nodes:
                routed.apply_operation_back(node.op, [now_on[q] for q in node.qargs], node.cargs, check=False)

        for local, couplings in zip(layers.local, layers.couplings, strict=True):
            place(local)
            if not couplings:
                continue
            for move in moves:
                qubits = sorted(start[vertex] for vertex in move.pair or ())
                nodes = couplings.pop(tuple(qubits), None)
                _apply(
                    routed,
                    move,
                    sum((node.params[0] for node in nodes[1:]), nodes[0].params[0]) if nodes else None,
                )
                if move.swaps:
                    began_on[move.first], began_on[move.second] = began_on[move.second], began_on[move.first]
            assert not couplings, "a route never drops a coupling"
            moves = moves[::-1]
        place(measurements)

        layout = Layout({wires[origin]: qubit for qubit, origin in enumerate(began_on)})
        earlier = self.property_set["final_layout"]
        self.property_set["final_layout"] = layout if earlier is None else earlier.compose(layout, dag.qubits)
        return routed


def _apply(dag: DAGCircuit, move: Move, angle: Any) -> None:
    a, b = dag.qubits[move.first], dag.qubits[move.second]
    gates: list[tuple[Any, tuple[Any, ...]]] = []
    if move.swaps and angle is not None:  # an RZZ and a swap fuse into three CX
        gates = [(CXGate(), (a, b)), (RZGate(angle), (b,)), (CXGate(), (b, a)), (CXGate(), (a, b))]
    elif move.swaps or angle is not None:
        gates = [(SwapGate() if move.swaps else RZZGate(angle), (a, b))]
    for gate, qubits in gates:
        dag.apply_operation_back(gate, qubits, check=False)
