"""Quantum states on the vertices of a graph, some of them labelled with target states."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse

from qiskit_qgnn.dissipative.states import as_density_matrices, closest_state, fidelities, random_states
from qiskit_qgnn.graphs.attributes import value_named
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.errors import InputError, check_count, check_type
from qiskit_qgnn.support.seeds import Seed


class StateGraph:
    """A data set for a dissipative network: an input state on each vertex of a graph, and some target states.

    Args:
        inputs: One state for each vertex: vectors, columns, density matrices, or Qiskit's or QuTiP's objects.
        targets: The wanted output of each vertex, or None where it is unknown.
        labelled: The positions of the vertices whose targets training may see. By default, all that have
            one. The other vertices with a target are the test set.
        graph: A networkx graph with its "weight"s, or a symmetric dense or sparse matrix of weights. Vertices
            that are integers meet the states in increasing order, and any others in the order of `list(graph)`.
            By default there are no edges.

    Attributes:
        inputs: Density matrices, as [vertex, row, column]. So are `targets`, with zeros for an unknown one.
        labelled: Sorted positions, as are `known`, the vertices that have a target.
        weights: The edges' weights, as a sparse matrix [vertex, vertex].
    """

    def __init__(
        self,
        inputs: Iterable[Any],
        targets: Iterable[Any],
        labelled: Iterable[int] | None = None,
        graph: Any = None,
    ) -> None:
        self.inputs = as_density_matrices(inputs, "input")
        self.targets = as_density_matrices(targets, "target")
        if len(self.targets) != len(self.inputs) or not self.inputs.any(axis=(1, 2)).all():
            raise InputError(
                f"got {len(self.inputs)} inputs and {len(self.targets)} targets; "
                "each vertex needs an input, and a target or None"
            )
        self.known = np.flatnonzero(self.targets.any(axis=(1, 2)))
        self.labelled = self._checked_labels(self.known if labelled is None else labelled)
        self.weights = _as_weights(graph, len(self.inputs))

    def _checked_labels(self, labelled: Iterable[int]) -> Ints:
        check_type(
            "labelled", labelled, Iterable, "their positions, or draw that many by with_labelled(count)"
        )
        chosen = np.array(list(labelled))
        # Three or more zeros and ones cannot be distinct positions, so they are a mask too.
        is_mask = chosen.dtype == bool or (len(chosen) > 2 and np.isin(chosen, (0, 1)).all())
        if is_mask and chosen.shape == (len(self.inputs),):
            chosen = np.flatnonzero(chosen)
        if not len(chosen):
            raise InputError("no vertex is labelled; label at least one, or there is nothing to learn")
        if chosen.ndim != 1 or chosen.dtype.kind not in "iu" or not np.isin(chosen, self.known).all():
            raise InputError(
                f"labelled must list positions from 0 to {len(self.inputs) - 1} that have a target"
            )
        if len(np.unique(chosen)) < len(chosen):
            raise InputError(
                "labelled repeats a position; give each once, or a mask with one value for each vertex"
            )
        return np.sort(chosen)

    @property
    def test(self) -> Ints:
        """The positions of the vertices whose targets are known and hidden from training."""
        return np.setdiff1d(self.known, self.labelled)

    @property
    def num_qubits(self) -> tuple[int, int]:
        """The qubits of an input, and of a target."""
        return self.inputs.shape[1].bit_length() - 1, self.targets.shape[1].bit_length() - 1

    def with_labelled(self, count: int, *, seed: Seed = None) -> StateGraph:
        """A copy in which the labelled vertices are drawn at random from those with a target.

        Args:
            count: How many to label.
            seed: For the draw.
        """
        check_count("labelled", count, 1, len(self.known))
        changed = copy.copy(self)
        changed.labelled = np.sort(np.random.default_rng(seed).permutation(self.known)[:count])
        return changed

    def with_noisy_labels(self, count: int, *, seed: Seed = None) -> StateGraph:
        """A copy in which some labelled vertices have random pure states as targets. The test targets stay true.

        Args:
            count: How many targets to replace.
            seed: For the vertices and the states.
        """
        check_count("the number of noisy labels", count, 0, len(self.labelled))
        rng = np.random.default_rng(seed)
        vectors = random_states(count, self.num_qubits[1], rng)
        chosen = rng.permutation(self.labelled)[:count]
        changed = copy.copy(self)
        changed.targets = self.targets.copy()
        changed.targets[chosen] = vectors[:, :, None] * vectors[:, None, :].conj()
        return changed

    def constant_baseline(self) -> float:
        """The test fidelity of always giving the state closest to the labels, or NaN with no test vertex."""
        if not len(self.test):
            return float("nan")
        targets = self.targets[self.test]
        best = closest_state(self.targets[self.labelled])
        return float(fidelities(np.broadcast_to(best, targets.shape), targets).mean())

    def __repr__(self) -> str:
        return f"StateGraph(vertices={len(self.inputs)}, edges={self.weights.nnz // 2}, labelled={len(self.labelled)})"


def _adjacency_matrix(graph: Any) -> sparse.csr_array:
    from networkx import to_scipy_sparse_array

    weighted = graph.copy()
    for *_, attributes in weighted.edges(data=True):
        weight = value_named(attributes, "weight")
        attributes["weight"] = 1 if weight is None else weight
    is_numbered = all(isinstance(vertex, Integral) for vertex in graph)
    return to_scipy_sparse_array(weighted, sorted(graph) if is_numbered else None)


def _as_weights(graph: Any, n: int) -> sparse.csr_array:
    if graph is None:
        return sparse.csr_array((n, n))
    if hasattr(graph, "to_networkx"):
        graph = graph.to_networkx()
    try:
        if hasattr(graph, "adjacency"):
            graph = _adjacency_matrix(graph)
        weights = sparse.coo_array(graph if sparse.issparse(graph) else np.asarray(graph), dtype=float)
    except Exception:
        raise InputError("the graph must be a networkx graph or a matrix, with numbers as weights") from None
    if weights.shape != (n, n):
        raise InputError(
            f"the graph has shape {weights.shape} and there are {n} states; give one vertex for each"
        )
    are_usable = np.isfinite(weights.data).all() and (weights.data >= 0).all()
    if not are_usable or abs(weights - weights.T).max() > 1e-9:
        raise InputError("the graph's weights must be symmetric, finite and not negative")
    return sparse.csr_array(sparse.triu(weights, 1) + sparse.tril(weights, -1))


def closeness_graph(states: Iterable[Any], least_fidelity: float) -> sparse.csr_array:
    """A sparse matrix [state, state] with 1 for each pair of close states, to give `StateGraph` as its graph.

    Args:
        states: In any form that `StateGraph` takes. A graph built from targets leaks them to training.
        least_fidelity: The fidelity, from 0 to 1, at which two states are joined.
    """
    matrices = as_density_matrices(states, "state")
    check_count("the number of states to compare in pairs", len(matrices), 1, 20_000)
    if not 0 <= least_fidelity <= 1:
        raise InputError(f"least_fidelity is {least_fidelity!r}; give a number from 0 to 1")
    close = (
        fidelities(np.broadcast_to(matrix, matrices.shape), matrices) >= least_fidelity - 1e-12
        for matrix in matrices
    )
    upper = sparse.triu(sparse.vstack([sparse.csr_array(row[None], dtype=float) for row in close]), 1)
    return sparse.csr_array(upper + upper.T)
