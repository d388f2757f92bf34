"""Check a model's symmetry under any group action (Definition 4.1 and Proposition 4.2), by dense matrices."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np

from qiskit_qgnn.graphs import Graph, GraphLike, as_graph
from qiskit_qgnn.support.arrays import Complexes
from qiskit_qgnn.support.errors import InputError, check_count

MAX_QUBITS = 10

Symmetry = Literal["invariant", "equivariant", "neither"]


class GroupElement(NamedTuple):
    """How one element will `act` on an input, and its `unitary` on the qubits: anything that `Operator` takes."""

    act: Callable[[Any], Any]
    unitary: Any


@dataclass(frozen=True)
class SymmetryReport:
    """The symmetry of each part, and the most that the group changed an expectation."""

    state: Symmetry
    circuit: Symmetry
    observable: Symmetry
    largest_loss_change: float

    @property
    def is_semi_symmetric(self) -> bool:
        """Every part is equivariant or invariant, so the loss is invariant."""
        return "neither" not in (self.state, self.circuit, self.observable)


def vertex_permutation(new_places: Sequence[int]) -> GroupElement:
    """Move vertex i, and qubit i, to `new_places[i]`."""
    from qiskit.circuit.library import PermutationGate

    places = np.array(new_places)
    if sorted(new_places) != list(range(len(places))):
        raise InputError(f"{list(new_places)} is not a permutation of 0 to {len(places) - 1}")

    def act(graph: GraphLike) -> Graph:
        converted = as_graph(graph)
        weights = None if converted.weights is None else converted.weights[np.argsort(places)]
        return replace(Graph.from_edges(range(len(places)), places[converted.edges()]), weights=weights)

    return GroupElement(act, PermutationGate(np.argsort(places)))


def symmetric_group(num_vertices: int) -> list[GroupElement]:
    """Generators of all relabellings of `num_vertices` vertices: the swaps of neighbouring vertices."""
    order = list(range(num_vertices))
    return [vertex_permutation([*order[:at], at + 1, at, *order[at + 2 :]]) for at in order[:-1]]


def check_semi_symmetry(
    state: Any,
    circuit: Any,
    observable: Any,
    *,
    inputs: Iterable[Any],
    group: Iterable[GroupElement],
    tolerance: float = 1e-9,
) -> SymmetryReport:
    """Classify a model's parts on the given inputs and group elements. It is a test on those, not a proof.

    Args:
        state: What `DensityMatrix` takes, or a function from an input to that.
        circuit: Likewise for `Operator`. It is compared up to a global phase.
        observable: Likewise for `Operator`.
        inputs: Such as graphs.
        group: The elements to try.
        tolerance: The largest difference between two matrices' entries that counts as none.

    Returns:
        For each part, "invariant" if f(g x) = f(x) = U f(x) U^dagger, "equivariant" if f(g x) is only the last,
        or "neither".
    """
    from qiskit.quantum_info import DensityMatrix, Operator

    def matrix(part: Any, item: Any, kind: Any) -> Complexes:
        value = part(item) if callable(part) and not hasattr(part, "num_qubits") else part
        check_count(
            "the number of qubits in a symmetry check", getattr(value, "num_qubits", None) or 1, 1, MAX_QUBITS
        )
        return np.asarray(kind(value).data)

    parts = ((state, DensityMatrix), (circuit, Operator), (observable, Operator))
    cases = list(product(inputs, group))
    if not cases:
        raise InputError("there is nothing to check; give at least one input and one group element")
    moved_gap = np.zeros(3)
    fixed_gap = np.zeros(3)
    loss_change = 0.0
    for item, element in cases:
        before, after = ([matrix(part, at, kind) for part, kind in parts] for at in (item, element.act(item)))
        turn = Operator(element.unitary).data
        if len({each.shape for each in (*before, turn)}) > 1:
            raise InputError(
                "the state, circuit, observable and group must all act on the same number of qubits"
            )
        for at in range(3):
            moved_gap[at] = max(
                moved_gap[at], _gap(after[at], turn @ before[at] @ turn.conj().T, any_phase=at == 1)
            )
            fixed_gap[at] = max(fixed_gap[at], _gap(after[at], before[at], any_phase=at == 1))
        losses = [
            np.trace(measured @ unitary @ rho @ unitary.conj().T)
            for rho, unitary, measured in (before, after)
        ]
        loss_change = max(loss_change, float(abs(losses[0] - losses[1])))
    verdicts: list[Symmetry] = [
        "neither" if moved > tolerance else "equivariant" if fixed > tolerance else "invariant"
        for moved, fixed in zip(moved_gap, fixed_gap, strict=True)
    ]
    return SymmetryReport(verdicts[0], verdicts[1], verdicts[2], loss_change)


def _gap(first: Complexes, second: Complexes, *, any_phase: bool) -> float:
    phase = np.exp(1j * np.angle(np.vdot(second, first))) if any_phase else 1
    return float(abs(first - phase * second).max())
