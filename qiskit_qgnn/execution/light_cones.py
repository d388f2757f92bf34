"""The engine that simulates each vertex's light cone: exact marginals at any width, or a refusal.

After p layers, a marginal depends only on the vertices within p coupled pairs of its own, its *light cone*. Where
that holds no loop, messages are exact. Any other cone is simulated as a window of its own.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.circuits.layers import coupled_pairs
from qiskit_qgnn.execution.exact import ExactEngine
from qiskit_qgnn.execution.messages import MessageEngine, why_no_messages
from qiskit_qgnn.execution.stateless import StatelessEngine
from qiskit_qgnn.graphs import Graph, Window
from qiskit_qgnn.graphs.balls import TREE, balls
from qiskit_qgnn.models import Model
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.errors import TooLargeError

MAX_QUBITS = 24  # in a cone with a loop
_MOST_LAYERS_BY_MESSAGES = 5  # deeper ones cost more than a small cone's state


class _Cone(NamedTuple):
    """A window that is the light cone of the `vertices` of a larger one, which have these `places` in it."""

    window: Window
    vertices: Ints
    places: Ints


def _reach(ansatz: Ansatz, window: Window) -> tuple[Ints, int] | None:
    """The coupled pairs and the layers, or None if a gate depends on pairs that it does not couple."""
    description = ansatz.layered()
    if description is None or len(description.coupled_kinds) > 1:
        return None
    kind = description.coupled_kind
    lists_conflicts = kind == "conflict" or (kind == "value" and window.are_conflicts)
    if kind and ("edges" if lists_conflicts else "conflicts") in description.field_kinds:
        return None
    return coupled_pairs(window, kind)[0], len(description.layers)


def _refusal(ansatz: Ansatz, cause: str) -> TooLargeError:
    return TooLargeError(
        f"with the ansatz {ansatz.title!r}, {cause}, and a light cone may have {MAX_QUBITS}; "
        "use the backend messages, which is approximate, a smaller width or fewer layers"
    )


def _cones(ansatz: Ansatz, window: Window) -> tuple[list[_Cone], Ints]:
    """Those that need a state, and the vertices for which messages are exact."""
    everything = np.arange(len(window))
    reach = _reach(ansatz, window)
    if reach is None:
        if len(window) > MAX_QUBITS:
            raise _refusal(ansatz, f"each marginal depends on all {len(window):,} vertices")
        return [_Cone(window, everything, everything)], everything[:0]
    pairs, layers = reach
    coupled = Graph.from_edges(range(len(window)), pairs)
    skips_trees = layers <= _MOST_LAYERS_BY_MESSAGES and not why_no_messages(ansatz)
    sizes, members = balls(coupled.offsets, coupled.neighbours, layers, MAX_QUBITS, skips_trees)
    if sizes.max() > MAX_QUBITS:
        raise _refusal(
            ansatz, f"the marginal of qubit {sizes.argmax():,} depends on over {MAX_QUBITS} vertices"
        )
    sharing = defaultdict(list)
    for vertex in np.flatnonzero(sizes != TREE).tolist():
        sharing[tuple(sorted(members[vertex, : sizes[vertex]].tolist()))].append(vertex)
    cones = [
        _Cone(window.among(ball), np.array(vertices), np.searchsorted(ball, vertices))
        for ball, vertices in sharing.items()
    ]
    return cones, np.flatnonzero(sizes == TREE)


class _Cones:
    """All the light cones of some windows. Each is found, or refused, before any is simulated."""

    def __init__(self, model: Model, windows: Sequence[Window], precision: str) -> None:
        self._model = model
        self._windows = windows
        self._exact = ExactEngine(precision=precision)
        self._messages = MessageEngine(precision)
        found = [_cones(model.ansatz, window) for window in windows]
        self._cones = [(position, cone) for position, (cones, _) in enumerate(found) for cone in cones]
        self._trees = [(position, trees) for position, (_, trees) in enumerate(found) if len(trees)]

    def marginals(self) -> list[Floats]:
        marginals: list[Floats] = [np.empty(len(window)) for window in self._windows]
        by_states = self._exact.marginals(self._model, [cone.window for _, cone in self._cones])
        for (position, cone), found in zip(self._cones, by_states, strict=True):
            marginals[position][cone.vertices] = found[cone.places]
        if self._trees:
            by_messages = self._messages.marginals(self._model, [self._windows[at] for at, _ in self._trees])
            for (position, trees), found in zip(self._trees, by_messages, strict=True):
                marginals[position][trees] = found[trees]
        return marginals

    def marginal_gradients(self, weights: Sequence[Floats]) -> Floats:
        """[window, angle]: that of the sum of its weights[vertex] times its marginals."""
        gradients = np.zeros((len(self._windows), len(self._model.all_angles)))
        by_states = [
            (position, cone.window, cone.places, weights[position][cone.vertices])
            for position, cone in self._cones
        ]
        by_messages = [
            (position, self._windows[position], trees, weights[position][trees])
            for position, trees in self._trees
        ]
        for engine, parts in ((self._exact, by_states), (self._messages, by_messages)):
            if not parts:
                continue
            positions, windows, places, own_weights = zip(*parts, strict=True)
            mixes: list[Floats] = [np.zeros((1, len(window))) for window in windows]
            for mix, at, own in zip(mixes, places, own_weights, strict=True):
                mix[0, at] = own
            np.add.at(
                gradients, list(positions), np.vstack(engine.jacobians(self._model, windows, mixes).values)
            )
        return gradients


class LightConeEngine(StatelessEngine):
    name = "light-cones"

    def batches(self, model: Model, windows: Sequence[Window]) -> Iterator[_Cones]:
        yield _Cones(model, windows, self.precision)
