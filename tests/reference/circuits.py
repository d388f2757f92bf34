"""Run circuits that were transpiled for a large device on only the qubits that they use."""

import networkx as nx
from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator


def _operations(circuit):
    gates = (each for each in circuit.data if each.name not in ("barrier", "delay"))
    return [(each, [circuit.find_bit(qubit).index for qubit in each.qubits]) for each in gates]


def _on(circuit, operations, qubits):
    small = QuantumCircuit(len(qubits))
    small.add_register(*circuit.cregs)
    for gate, own in operations:
        if own[0] in qubits:
            small._append(gate.replace(qubits=[small.qubits[qubits.index(qubit)] for qubit in own]))
    return small


def _groups(operations):
    links = nx.Graph(
        [(own[0], own[-1]) for gate, own in operations if len(own) > 1 or gate.name == "measure"]
    )
    return [sorted(group) for group in nx.connected_components(links)]


def used_part(circuit):
    operations = _operations(circuit)
    return _on(circuit, operations, sorted(qubit for group in _groups(operations) for qubit in group))


def separate_parts(circuit):
    operations = _operations(circuit)
    return [_on(circuit, operations, group) for group in _groups(operations)]


def measured_distribution(routed):
    small = used_part(routed)
    measures = small.get_instructions("measure")
    read = {small.find_bit(each.clbits[0]).index: small.find_bit(each.qubits[0]).index for each in measures}
    small.remove_final_measurements()
    small.save_probabilities([read[bit] for bit in sorted(read)])
    return AerSimulator(method="statevector").run(small).result().data()["probabilities"]
