"""Read a data set from a NumPy file."""

import zipfile
from typing import Any

import numpy as np
from scipy import sparse

from qiskit_qgnn.dissipative.data import StateGraph
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.errors import InputError, check_choice
from qiskit_qgnn.support.memory import check_memory
from qiskit_qgnn.support.stored import PathName

_ARRAYS = ("inputs", "targets", "labelled", "adjacency", "edges", "weights")


def read_data(path: PathName) -> StateGraph:
    """The data set in a NumPy .npz file.

    Args:
        path: It holds `inputs` and `targets`, as [vertex, amplitude] or [vertex, row, column]. A target that is
            all NaN or all zero is unknown. It may add `labelled`, and a graph: `adjacency` [vertex, vertex], or
            `edges` [edge, 2] with optional `weights` [edge].
    """
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
        check_memory(8 * size, "reading it", "use fewer states")
        with np.load(path) as file:
            arrays = {name.lower(): file[name] for name in file.files}
        for name in arrays:
            check_choice("an array's name", name, _ARRAYS)
        if not {"inputs", "targets"} <= arrays.keys():
            raise InputError("it needs the arrays inputs and targets")
        if "adjacency" in arrays and "edges" in arrays:
            raise InputError("it has both adjacency and edges; keep one")
        if "weights" in arrays and "edges" not in arrays:
            raise InputError(
                "it has weights and no edges for them; add edges, or put the weights in adjacency"
            )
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
    if weights is None:
        weights = np.ones(len(edges))
    if weights.shape != (len(edges),):
        raise InputError(f"weights has shape {weights.shape}; give one for each of the {len(edges)} edges")
    ordered = np.sort(edges.astype(int), axis=1)
    pairs, first, which = np.unique(ordered, axis=0, return_index=True, return_inverse=True)
    if not np.array_equal(weights[first][which.ravel()], weights, equal_nan=True):
        raise InputError("an edge is listed twice with different weights; keep one")
    upper = sparse.csr_array((weights[first], tuple(pairs.T)), shape=(n, n))
    return upper + upper.T
