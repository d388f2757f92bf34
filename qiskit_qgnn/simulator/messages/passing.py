"""Pass the messages of one circuit. They are exact where no loop of couplings lies within a qubit's light cone."""

from functools import partial

import numpy as np

from qiskit_qgnn.simulator.messages.gradients import Slopes, sweep_back
from qiskit_qgnn.simulator.messages.histories import count_slots, slot_sources
from qiskit_qgnn.simulator.messages.sweeps import Network, arcs_of, sweep
from qiskit_qgnn.support.arrays import Complexes, Floats, Ints
from qiskit_qgnn.support.deadline import check_deadline
from qiskit_qgnn.support.memory import check_memory
from qiskit_qgnn.support.threads import map_threads, thread_count

MAX_LAYERS = 8  # each one more takes four times the memory and the time
_WORK_A_CALL = 2**20  # in slots of messages: some milliseconds
_KETS = np.array([0, 1, 0, 1])
_BRAS = np.array([0, 1, 1, 0])


def turns_of(kets: Complexes, bras: Complexes) -> Complexes:
    """[..., next digit, digit] of a density matrix that is multiplied by `kets` [..., 2, 2] and by `bras` dagger."""
    return kets[..., _KETS[:, None], _KETS] * bras.conj()[..., _BRAS[:, None], _BRAS]


class Messages:
    """A circuit that turns each qubit from |0>, and then runs layers of RZZ, RZ and a turn of each qubit.

    Args:
        pairs: [pair, 2]: the coupled qubits, each pair once.
        couplings: [pair, layer]: the angles of RZZ.
        fields: [qubit, layer]: the angles of RZ.
        turns: [kind, 1 + layer, 4, 4], as `turns_of` gives them.
        kinds: [qubit]: which of the `turns` are its own.
        precision: "double" or "single", in which the messages are stored.

    Attributes:
        marginals: [qubit]: the probability of reading 1.
    """

    def __init__(
        self,
        pairs: Ints,
        couplings: Floats,
        fields: Floats,
        turns: Complexes,
        kinds: Ints,
        precision: str = "double",
    ) -> None:
        num_qubits, self._layers = fields.shape
        shape = 2 * len(pairs), count_slots(self._layers)
        dtype = np.dtype(np.complex128 if precision == "double" else np.complex64)
        self._check_fits(shape[0] * shape[1] * dtype.itemsize)
        self._network = network = Network(
            *arcs_of(np.ascontiguousarray(pairs, np.int64), num_qubits),
            phases=np.exp(-1j * np.ascontiguousarray(couplings)),
            spins=np.exp(-1j * np.column_stack([np.zeros(num_qubits), fields]).copy("C")),
            turns=np.ascontiguousarray(turns, complex),
            kinds=kinds.astype(np.int32),
            sources=slot_sources(self._layers),
            messages=np.empty(shape, dtype),
        )
        network.messages[:, 0] = 1
        self.marginals = np.empty(num_qubits)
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
        count = len(self.marginals)
        work_a_qubit = (1 + len(self._network.replies) // max(count, 1)) * 4**layer
        step = max(_WORK_A_CALL // work_a_qubit, 1)
        return [(first, min(first + step, count)) for first in range(0, count, step)]

    def _sweep(self, layer: int, span: tuple[int, int]) -> None:
        sweep(self._network, layer, *span, self.marginals)

    def gradients(self, weights: Floats) -> tuple[Floats, Floats, Complexes]:
        """Those of the sum of weights[qubit] times the marginals, in the couplings, the fields and the turns.

        A change d of the turns changes that sum by the real part of the sum of d times their gradient.
        """
        network = self._network
        self._check_fits(network.messages.nbytes)
        found = Slopes(
            couplings=np.zeros(network.phases.shape),
            fields=np.zeros(network.spins.shape),
            turns=np.zeros_like(network.turns),
            messages=np.zeros_like(network.messages),
        )
        for layer in range(self._layers, -1, -1):
            for span in self._spans(layer):
                sweep_back(network, layer, *span, np.ascontiguousarray(weights, float), found)
        return found.couplings, found.fields[:, 1:], found.turns
