"""Pass the messages of one circuit. They are exact where no loop of couplings lies within a qubit's light cone."""

from functools import partial

import numpy as np

from qiskit_qgnn.simulator.layered.circuit import Layered, Slopes
from qiskit_qgnn.simulator.messages.gradients import sweep_back
from qiskit_qgnn.simulator.messages.histories import count_slots, slot_sources
from qiskit_qgnn.simulator.messages.sweeps import Network, arcs_of, sweep
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.deadline import check_deadline
from qiskit_qgnn.support.memory import check_memory
from qiskit_qgnn.support.threads import map_threads, thread_count

MAX_LAYERS = 8  # each one more takes four times the memory and the time
_WORK_A_CALL = 2**20  # in slots of messages: some milliseconds


class Messages:
    """A `Simulation`. The messages are stored in this `precision`, "double" or "single"."""

    def __init__(self, circuit: Layered, precision: str = "double") -> None:
        self._circuit = circuit
        pairs, couplings, turns = circuit
        num_qubits = len(turns)
        self._layers = circuit.num_layers
        shape = 2 * len(pairs), count_slots(self._layers)
        dtype = np.dtype(np.complex128 if precision == "double" else np.complex64)
        self._check_fits(shape[0] * shape[1] * dtype.itemsize)
        self._network = network = Network(
            *arcs_of(np.ascontiguousarray(pairs, np.int64), num_qubits),
            phases=np.exp(-1j * np.ascontiguousarray(couplings)),
            turns=np.ascontiguousarray(turns, complex),
            sources=slot_sources(self._layers),
            messages=np.empty(shape, dtype),
        )
        network.messages[:, 0] = 1
        self._vectors = np.empty((num_qubits, 3))
        threads = thread_count()
        for layer in range(self._layers + 1):
            spans = self._spans(layer)
            for at in range(0, len(spans), threads):
                check_deadline()
                map_threads(partial(self._sweep, layer), spans[at : at + threads])

    def _check_fits(self, num_bytes: int) -> None:
        check_memory(num_bytes, f"passing the messages of {self._layers} layers", "use a smaller width")

    def _spans(self, layer: int) -> list[tuple[int, int]]:
        """Runs of qubits that are each one short call, so that Ctrl-C and a time limit get their turn."""
        count = len(self._vectors)
        work_a_qubit = (1 + len(self._network.replies) // max(count, 1)) * 4**layer
        step = max(_WORK_A_CALL // work_a_qubit, 1)
        return [(first, min(first + step, count)) for first in range(0, count, step)]

    def _sweep(self, layer: int, span: tuple[int, int]) -> None:
        sweep(self._network, layer, *span, self._vectors)

    def vectors(self) -> Floats:
        return self._vectors

    def slopes(self, weights: Floats) -> Slopes:
        self._check_fits(self._network.messages.nbytes)
        circuit, on_marginals = self._circuit.aimed(weights)
        network = self._network._replace(turns=circuit.turns)  # no message depends on a last turn
        in_messages = np.zeros_like(network.messages)
        found = Slopes.none(circuit)
        for layer in range(self._layers, -1, -1):
            for span in self._spans(layer):
                sweep_back(network, layer, *span, on_marginals, in_messages, found)
        return found
