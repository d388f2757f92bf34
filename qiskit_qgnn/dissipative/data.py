"""Quantum states on the vertices of a graph, some of them labelled with target states."""

from __future__ import annotations

import copy
import zipfile
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from qiskit_qgnn.dissipative.states import as_density_matrices, fidelities, random_isometries, random_states
from qiskit_qgnn.support.arrays import Complexes, Ints
from qiskit_qgnn.support.errors import InputError, check_choice, check_count
from qiskit_qgnn.support.memory import check_memory
from qiskit_qgnn.support.seeds import Seed
from qiskit_qgnn.support.stored import PathName

MAX_VERTICES = 1_000_000


class StateGraph:
    """A data set for a dissipative network.

    Args:
        inputs: One state for each vertex: vectors, density matrices, or Qiskit's classes for either.
        targets: The wanted output of each vertex, or None where it is unknown.
        labelled: The positions of the vertices whose targets training may see. By default, all that have
            one. The other vertices with a target are the test set.
        graph: A networkx graph, in its own vertex order and with its "weight"s, or a symmetric dense or
            sparse matrix of weights. By default there are no edges.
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
        """The vertices whose targets are known and hidden from training."""
        return np.setdiff1d(self.known, self.labelled)

    @property
    def num_qubits(self) -> tuple[int, int]:
        """Of an input, and of a target."""
        return self.inputs.shape[1].bit_length() - 1, self.targets.shape[1].bit_length() - 1

    def with_labelled(self, count: int, *, seed: Seed = None) -> StateGraph:
        """A copy in which this many of the known vertices, drawn at random, are labelled."""
        check_count("labelled", count, 1, len(self.known))
        changed = copy.copy(self)
        changed.labelled = np.sort(np.random.default_rng(seed).permutation(self.known)[:count])
        return changed

    def with_noisy_labels(self, count: int, *, seed: Seed = None) -> StateGraph:
        """A copy in which this many labels are replaced by random states. The test targets stay true."""
        check_count("the number of noisy labels", count, 0, len(self.labelled))
        rng, changed = np.random.default_rng(seed), copy.copy(self)
        vectors, changed.targets = random_states(count, self.num_qubits[1], rng), self.targets.copy()
        changed.targets[rng.permutation(self.labelled)[:count]] = (
            vectors[:, :, None] * vectors[:, None, :].conj()
        )
        return changed

    def constant_baseline(self) -> float:
        """The test fidelity of ignoring the input and always giving the pure state closest to the labels."""
        if not len(self.test):
            return float("nan")
        best = np.linalg.eigh(self.targets[self.labelled].mean(axis=0))[1][:, -1]
        return float(np.mean((best.conj() @ self.targets[self.test] @ best).real))

    def __repr__(self) -> str:
        return f"StateGraph(vertices={len(self.inputs)}, edges={self.weights.nnz // 2}, labelled={len(self.labelled)})"


def _as_weights(graph: Any, n: int) -> sparse.csr_array:
    if hasattr(graph, "to_networkx"):
        graph = graph.to_networkx()
    try:
        if hasattr(graph, "adjacency"):
            from networkx import to_scipy_sparse_array

            graph = to_scipy_sparse_array(graph)
        weights = sparse.coo_array(
            (n, n) if graph is None else graph if sparse.issparse(graph) else np.asarray(graph), dtype=float
        )
    except Exception:
        raise InputError("the graph must be a networkx graph or a matrix, with numbers as weights") from None
    if weights.shape != (n, n):
        raise InputError(
            f"the graph has shape {weights.shape} and there are {n} states; give one vertex for each"
        )
    if (
        not (np.isfinite(weights.data).all() and (weights.data >= 0).all())
        or abs(weights - weights.T).max() > 1e-9
    ):
        raise InputError("the graph's weights must be symmetric, finite and not negative")
    return sparse.csr_array(sparse.triu(weights, 1) + sparse.tril(weights, -1))


def closeness_graph(states: Iterable[Any], least_fidelity: float) -> sparse.csr_array:
    """Join each pair of states whose fidelity is at least this. Built from targets, it leaks them to training."""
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


def _check_sizes(vertices: int, qubits: tuple[int, int]) -> None:
    check_count("vertices", vertices, 2, MAX_VERTICES)
    for count in qubits:
        check_count("the number of qubits", count, 1, 30)
    check_memory(
        48 * vertices * (4 ** qubits[0] + 4 ** qubits[1]), "this data set", "use fewer vertices or qubits"
    )


def _path(vertices: int) -> sparse.csr_array:
    return sparse.diags_array([np.ones(vertices - 1)] * 2, offsets=[-1, 1], format="csr")


def _between_two_states(places: Any, qubits: int) -> Complexes:
    """(1 - x)|0> + x|1>, normalised."""
    vectors = np.zeros((len(places), 2**qubits), complex)
    vectors[:, 0], vectors[:, 1] = 1 - places, places
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def line(
    vertices: int = 8, labelled: int = 3, *, qubits: tuple[int, int] = (3, 1), seed: Seed = None
) -> StateGraph:
    """Beer's line: the targets run from |0> to |1> along a path, and the random inputs say nothing about them."""
    _check_sizes(vertices, qubits)
    rng, targets = np.random.default_rng(seed), _between_two_states(np.linspace(0, 1, vertices), qubits[1])
    return StateGraph(random_states(vertices, qubits[0], rng), targets, graph=_path(vertices)).with_labelled(
        labelled, seed=rng
    )


def clusters(
    vertices: int = 8, labelled: int = 3, *, qubits: tuple[int, int] = (3, 1), seed: Seed = None
) -> StateGraph:
    """Beer's connected clusters: targets near |0>, targets near |1>, and one between them that joins the two."""
    _check_sizes(vertices, qubits)
    check_count("vertices", vertices, 4, 2000)
    places = (
        np.concatenate([np.linspace(0, 3, vertices // 2), np.linspace(13, 15, (vertices - 1) // 2), [8]]) / 15
    )
    rng, targets = np.random.default_rng(seed), _between_two_states(places, qubits[1])
    data = StateGraph(random_states(vertices, qubits[0], rng), targets, graph=closeness_graph(targets, 0.65))
    return data.with_labelled(labelled, seed=rng)


def unitary(
    vertices: int = 8, labelled: int = 4, *, qubits: tuple[int, int] = (2, 2), seed: Seed = None
) -> StateGraph:
    """The paper's pairs: random inputs, and their images under one random unitary. Its path is no help."""
    _check_sizes(vertices, qubits)
    if qubits[0] != qubits[1]:
        raise InputError(
            f"a unitary keeps the number of qubits, not {qubits[0]} to {qubits[1]}; make both ends equal"
        )
    rng = np.random.default_rng(seed)
    inputs = random_states(vertices, qubits[0], rng)
    (hidden,) = random_isometries(1, 2 ** qubits[0], 2 ** qubits[0], rng)
    return StateGraph(inputs, inputs @ hidden.T, graph=_path(vertices)).with_labelled(labelled, seed=rng)


DATA_SETS = {"line": line, "clusters": clusters, "unitary": unitary}


def read_data(path: PathName) -> StateGraph:
    """A NumPy .npz file with `inputs` and `targets`, and what else `StateGraph` takes.

    That is `labelled`, and `adjacency` or `edges` with optional `weights`. A target that is all NaN
    or all zero is unknown.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            check_memory(
                8 * sum(entry.file_size for entry in archive.infolist()), "reading it", "use fewer states"
            )
        with np.load(path) as file:
            arrays = {name.lower(): file[name] for name in file.files}
        for name in arrays:
            check_choice(
                "an array's name", name, ["inputs", "targets", "labelled", "adjacency", "edges", "weights"]
            )
        if not {"inputs", "targets"} <= arrays.keys():
            raise InputError("it needs the arrays inputs and targets")
        graph = arrays.get("adjacency")
        if "edges" in arrays:
            graph = _from_edges(arrays["edges"], arrays.get("weights"), len(arrays["inputs"]))
        targets = [target if np.nan_to_num(target).any() else None for target in arrays["targets"]]
        return StateGraph(arrays["inputs"], targets, arrays.get("labelled"), graph)
    except (OSError, ValueError, TypeError, EOFError, MemoryError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def _from_edges(edges: Ints, weights: Any, n: int) -> sparse.csr_array:
    if edges.ndim != 2 or edges.shape[1] != 2 or not np.isin(edges, np.arange(n)).all():
        raise InputError(f"edges must have one row for each edge, of two positions from 0 to {n - 1}")
    if weights is not None and weights.shape != (len(edges),):
        raise InputError(f"weights has shape {weights.shape}; give one for each of the {len(edges)} edges")
    pairs, first = np.unique(np.sort(edges.astype(int), axis=1), axis=0, return_index=True)
    upper = sparse.csr_array(
        (np.ones(len(pairs)) if weights is None else weights[first], tuple(pairs.T)), shape=(n, n)
    )
    return upper + upper.T
