"""The engines without a state vector. They give marginals and vectors, at any width."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.circuits.forms import Form, forms_of
from qiskit_qgnn.execution.engine import Engine, Evaluation, Method, Reduce, Slopes
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.jobs.readings import Output
from qiskit_qgnn.models import Model
from qiskit_qgnn.simulator.layered.circuit import Simulation
from qiskit_qgnn.simulator.light_cones import LargeConeError, LightCones
from qiskit_qgnn.simulator.messages.passing import MAX_LAYERS, Messages
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError, TooLargeError

MAX_CONE_QUBITS = 24  # in one with a loop
_VERTICES_A_BATCH = 4096  # enough to hide Python's overhead, and few enough to stay near the cache


def light_cones(ansatz: Ansatz, form: Form, precision: str, most_qubits: int) -> Simulation:
    try:
        return LightCones(form.circuit, precision, most_qubits)
    except LargeConeError as error:
        raise TooLargeError(
            f"with the ansatz {ansatz.title!r}, qubit {error.args[0]:,} of this batch depends on over {most_qubits} "
            "vertices with a loop among them, which is too many for an exact answer; use the backend messages, which "
            "is approximate, or fewer layers: one layer of RZZ is exact at any size"
        ) from None


class StatelessEngine(Engine):
    """A subclass gives `simulation`."""

    takes_any_width = True

    def __init__(self, precision: str = "double") -> None:
        self.precision = precision

    def _runs(
        self, model: Model, windows: Sequence[Window], output: Output
    ) -> Iterator[tuple[Form, Simulation, list[Floats]]]:
        """The windows in order, some at a time, with their marginals."""
        if output != "marginals":
            raise InputError(
                f"{self.name} holds no state, so it gives marginals and no probabilities; use exact or aer"
            )
        first = vertices = 0
        for end, window in enumerate(windows, 1):
            vertices += len(window)
            if vertices < _VERTICES_A_BATCH and end < len(windows):
                continue
            for form in forms_of(model.ansatz, windows[first:end], model.all_angles):
                simulation = self.simulation(model.ansatz, form)
                marginals = (1 - simulation.vectors()[:, 2]) / 2
                yield form, simulation, [marginals[start:stop] for start, stop in pairwise(form.ends)]
            first = end
            vertices = 0

    def for_gradient(self, asked: Method | None) -> tuple[Engine, Method]:
        if asked not in (None, "adjoint"):
            raise InputError(f"{self.name} has the adjoint gradient; for {asked}, use aer")
        return self, "adjoint"

    def warm_up(self, model: Model, width: int) -> None:
        triangle_with_a_tail = Window.of_pairs(12, [(0, 1), (0, 2), (1, 2), (2, 3)], are_conflicts=True)
        self.marginals(model, [triangle_with_a_tail])

    def measure(
        self, model: Model, windows: Sequence[Window], output: Output, reduce: Reduce | None = None
    ) -> Evaluation:
        marginals = [each for *_, found in self._runs(model, windows, output) for each in found]
        if reduce is None:
            return Evaluation(marginals)
        return Evaluation([reduce(each[None], [position])[0] for position, each in enumerate(marginals)])

    def gradients(
        self,
        model: Model,
        windows: Sequence[Window],
        output: Output,
        slopes: Slopes,
        method: Method = "adjoint",
        rng: np.random.Generator | None = None,
    ) -> Evaluation:
        self.for_gradient(method)
        rows: list[Floats] = []
        for form, simulation, marginals in self._runs(model, windows, output):
            found = [slopes(each[None], [position]) for position, each in enumerate(marginals, len(rows))]
            weights = np.zeros((form.ends[-1], 3))
            weights[:, 2] = -np.concatenate([derivatives[0] for _, derivatives in found]) / 2
            gradients = form.gradient(simulation.slopes(weights)).angles
            rows.extend(np.column_stack([[losses[0] for losses, _ in found], gradients]))
        return Evaluation(rows)


class LightConeEngine(StatelessEngine):
    """Exact, or it refuses."""

    name = "light-cones"

    def simulation(self, ansatz: Ansatz, form: Form) -> Simulation:
        return light_cones(ansatz, form, self.precision, MAX_CONE_QUBITS)


class MessageEngine(StatelessEngine):
    """Exact where the coupled pairs form no loop near a vertex. Its time and memory are linear in those pairs."""

    name = "messages"
    is_cheap = True

    def simulation(self, ansatz: Ansatz, form: Form) -> Simulation:
        description = ansatz.layered()
        if description and description.coupled_kinds >= {"edge", "conflict"}:
            reason = "couples all pairs"
        elif form.circuit.num_layers > MAX_LAYERS:
            reason = (
                f"has {form.circuit.num_layers} layers of couplings, and messages serve up to {MAX_LAYERS}"
            )
        else:
            self.level += 1
            return Messages(form.circuit, self.precision)
        raise InputError(
            f"the ansatz {ansatz.title!r} {reason}; use another backend than messages, the model wide or "
            'wide-control, or an ansatz such as SymKA(couplings="conflicts", local=True)'
        )

    def finish(self) -> dict[str, Any]:
        if not self.level:
            return {}
        return {
            "notes": ("the marginals are from messages, which are approximate where conflicts form loops",)
        }
