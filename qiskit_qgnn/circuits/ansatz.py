"""What the rest of the package knows of a circuit family."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from qiskit_qgnn.circuits.gate_layers import gate_layers, layered_states
from qiskit_qgnn.circuits.layers import Layers, coupled_pairs
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.graphs.features import Context
from qiskit_qgnn.graphs.problems import QUADRATIC
from qiskit_qgnn.simulator.batch import Batch, HasMarginals, check_state_fits
from qiskit_qgnn.simulator.gates.gate import Gate
from qiskit_qgnn.simulator.gates.states import GateBatch, Program
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.stored import digest_of

Problems = Literal["sets", "quadratic", "any"]


def _probe(size: int, edges: list[tuple[int, int]], features: Floats | None = None) -> Window:
    pair_features = np.linspace(0.1, 0.9, 64 * len(edges)).reshape(-1, 64)
    return Window.of_pairs(size, sorted(edges), pair_features=pair_features, features=features)


# A path, a triangle with a tail and features, and a ring. Two ansätze that agree on these are taken to be the same.
_PROBES = (
    _probe(3, [(0, 1), (1, 2)]),
    _probe(4, [(0, 1), (0, 2), (1, 2), (2, 3)], np.linspace(-0.5, 0.5, 256).reshape(4, 64)),
    _probe(12, [(i, j) for j in range(12) for i in range(j) if j - i in (1, 3, 9, 11)]),
)


class Ansatz(ABC):
    """A rule that puts gates on any window, with angles that all windows share.

    A subclass gives `num_angles` and `gates`. It then trains, solves and runs on any backend.
    """

    @property
    @abstractmethod
    def num_angles(self) -> int:
        """How many angles the gates refer to."""

    @property
    def num_field_angles(self) -> int:
        """How many more angles, after those, turn the vertices' features into rotations."""
        return 0

    @property
    def reads_features(self) -> bool:
        """Whether a window's features can change its circuit."""
        return True

    @property
    def context(self) -> Context:
        """How a search chooses its windows, and which features it gives them."""
        return "crowding"

    @property
    def problems(self) -> Problems:
        """Those that it can guide: cliques, independent sets and covers; or max-cut and QUBO."""
        return "any"

    @property
    def reads_own_numbers(self) -> bool:
        """Whether a whole graph's window is to hold the edge weights and the features that the user gave."""
        return True

    def check_problem(self, problem: str) -> None:
        """Refuse a `problem` that it was not made for."""
        if self.problems == ("sets" if problem in QUADRATIC else "quadratic"):
            kinds = "cliques, independent sets and covers" if self.problems == "sets" else "max-cut and QUBO"
            raise InputError(
                f"the ansatz {self.title!r} is for {kinds}, and not for {problem}; choose another model"
            )

    def input_gradients(self, window: Window, angles: Floats, slopes: Floats) -> tuple[Floats, Floats]:
        """Those in the features of the `window` and of its pairs, given the `slopes` [rotation] at these `angles`."""
        raise InputError(
            f"the features have no gradient through the ansatz {self.title!r}; use custom_ansatz or a LayeredAnsatz"
        )

    @abstractmethod
    def gates(self, window: Window) -> list[Gate]:
        """The window's circuit in time order, with qubit i for vertex i."""

    def layered(self) -> Layers | None:
        """The description that its gates come from, if they come from one."""
        return None

    @property
    def title(self) -> str:
        """What files and messages call it."""
        return type(self).__name__

    def first_angles(self, rng: np.random.Generator) -> Floats:
        """[angle]: where training starts, drawn from `rng`. The field angles come last."""
        return rng.uniform(0, 0.3, self.num_angles)

    def count_gates(self, num_vertices: int, num_edges: int) -> int:
        """About how many gates a graph takes, to refuse a huge one before it is built."""
        return num_vertices + num_edges

    def count_pair_gates(self, window: Window) -> int:
        """How many of the window's `gates` act on two qubits."""
        description = self.layered()
        if description is None or len(description.coupled_kinds) > 1:
            return sum(len(gate.qubits) == 2 for gate in self.gates(window))
        pairs, _ = coupled_pairs(window, description.coupled_kind)
        return len(pairs) * sum(bool(layer.couplings) for layer in description.layers)

    def describe(self) -> dict[str, Any]:
        """What a file keeps of it: never code, but enough to tell it from another."""
        circuits = [
            (name, qubits, [(at, round(float(weight), 9)) for at, weight in terms], round(float(offset), 9))
            for probe in _PROBES
            for name, qubits, terms, offset in self.gates(probe)
        ]
        return {
            "name": "custom",
            "title": self.title,
            "num_angles": self.num_angles,
            "digest": digest_of(circuits),
        }

    def states(self, windows: Sequence[Window], angles: Floats, precision: str = "double") -> Batch:
        """The exact states of windows of one size, at the angles [angle], in "double" or "single" precision."""
        n = len(windows[0])
        check_state_fits(n, 1, precision)
        circuits = list(map(self.gates, windows))
        forms = [gate_layers(n, tuple(gate[:2] for gate in gates)) for gates in circuits]
        if all(form.is_quick for form in forms):
            return layered_states(circuits, forms, angles, precision)
        return GateBatch([Program.of(gates, n, angles) for gates in circuits], n, precision)

    def marginal_states(
        self, windows: Sequence[Window], angles: Floats, precision: str = "double"
    ) -> HasMarginals:
        """The same where only marginals are read, which may be far cheaper."""
        return self.states(windows, angles, precision)
