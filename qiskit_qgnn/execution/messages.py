"""The engine that passes messages: approximate marginals at any width."""

from collections.abc import Iterator, Sequence
from typing import Any

from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.circuits.by_messages import WindowMessages
from qiskit_qgnn.execution.stateless import StatelessEngine
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.models import Model
from qiskit_qgnn.simulator.messages.passing import MAX_LAYERS
from qiskit_qgnn.support.errors import InputError

_HISTORIES_A_BATCH = 2**20  # enough to hide Python's overhead, and few enough to stay near the cache


def why_no_messages(ansatz: Ansatz) -> str | None:
    description = ansatz.layered()
    if description is None:
        return "is not made of layers of RZZ"
    if len(description.coupled_kinds) > 1:
        return "couples more than one kind of pair"
    if len(description.layers) > MAX_LAYERS:
        return f"has {len(description.layers)} layers, and messages serve up to {MAX_LAYERS}"
    return None


class MessageEngine(StatelessEngine):
    """Exact where the coupled pairs form no loop near a vertex. Its time and memory are linear in those pairs."""

    name = "messages"
    is_cheap = True

    def batches(self, model: Model, windows: Sequence[Window]) -> Iterator[WindowMessages]:
        if reason := why_no_messages(model.ansatz):
            raise InputError(
                f"the ansatz {model.ansatz.title!r} {reason}; use another backend than messages, the model wide or "
                'wide-control, or an ansatz such as SymKA(couplings="conflicts", local=True)'
            )
        if windows:
            self.level += 1
        description = model.ansatz.layered()
        assert description is not None
        most_vertices = _HISTORIES_A_BATCH // 4 ** len(description.layers)
        first = vertices = 0
        for end, window in enumerate(windows, 1):
            vertices += len(window)
            if vertices >= most_vertices or end == len(windows):
                yield WindowMessages(description, windows[first:end], model.all_angles, self.precision)
                first = end
                vertices = 0

    def finish(self) -> dict[str, Any]:
        if not self.level:
            return {}
        return {
            "notes": ("the marginals are from messages, which are approximate where conflicts form loops",)
        }
