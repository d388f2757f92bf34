"""Quantum states as density matrices, from arrays or Qiskit's classes."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from qiskit_qgnn.support.arrays import Complexes, Floats
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.memory import check_memory

_TOLERANCE = 1e-5  # allows states that were saved in single precision
_MOST_STEPS = 2000


def dagger(matrices: Complexes) -> Complexes:
    return matrices.conj().swapaxes(-1, -2)


def _as_array(state: Any) -> Complexes:
    """A column ket becomes a vector. QuTiP's objects give their array through `full`."""
    array = np.asarray(state.full() if hasattr(state, "full") else state, dtype=complex)
    return array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array


def as_density_matrix(state: Any, name: str = "the state") -> Complexes:
    """A checked density matrix from a vector, a column, a matrix, or Qiskit's or QuTiP's object for one."""
    try:
        array = _as_array(state)
    except (TypeError, ValueError):
        raise InputError(f"{name} is not an array of numbers, or a state of Qiskit or QuTiP") from None
    size = len(array) if array.ndim else 0
    if array.shape not in ((size,), (size, size)) or size < 2 or size & (size - 1):
        raise InputError(
            f"{name} has shape {array.shape}; n qubits need a vector of 2**n or a square matrix of that side"
        )
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or infinity")
    check_memory(64 * size**2, f"{name} as a density matrix", "use fewer qubits")
    matrix = np.outer(array, array.conj()) if array.ndim == 1 else array
    trace = matrix.trace()
    if abs(trace - 1) > _TOLERANCE:
        measure = "squared norm" if array.ndim == 1 else "trace"
        raise InputError(f"{name} has {measure} {trace.real:.6g}; normalise it to 1")
    if array.ndim == 2 and (
        abs(matrix - dagger(matrix)).max() > _TOLERANCE or np.linalg.eigvalsh(matrix)[0] < -_TOLERANCE
    ):
        raise InputError(f"{name} is not a density matrix, which is Hermitian and has no negative eigenvalue")
    return (matrix + dagger(matrix)) / (2 * trace.real)


def as_density_matrices(states: Iterable[Any], name: str) -> Complexes:
    """[state, row, column]. A state that is None becomes a matrix of zeros."""
    matrices = [
        None if state is None else as_density_matrix(state, f"{name} {at}") for at, state in enumerate(states)
    ]
    shapes = {matrix.shape for matrix in matrices if matrix is not None}
    if len(shapes) != 1:
        found = "have different numbers of qubits" if shapes else "are missing"
        raise InputError(f"the {name}s {found}; give one or more, all of one size")
    empty = np.zeros(shapes.pop(), complex)
    return np.array([empty if matrix is None else matrix for matrix in matrices])


def is_one_state(states: Any) -> bool:
    """Whether this is a single state and not several. The rows of a density matrix are never all unit vectors."""
    if hasattr(states, "dims") or (len(states) > 0 and np.isscalar(states[0])):
        return True
    if len(states) > 0 and all(np.shape(row) == (1,) for row in states):  # a column ket
        return True
    if any(hasattr(row, "dims") or np.shape(row) != (len(states),) for row in states):
        return False
    return bool(abs(np.trace(states) - 1) < _TOLERANCE and not np.allclose(np.linalg.norm(states, axis=1), 1))


def overlaps(first: Complexes, second: Complexes) -> Floats:
    """tr(first second), for Hermitian matrices."""
    return np.einsum("...ab,...ab->...", first, second.conj()).real


def is_pure(matrices: Complexes) -> Any:
    return overlaps(matrices, matrices) > 1 - _TOLERANCE


def fidelities(outputs: Complexes, targets: Complexes) -> Floats:
    """Uhlmann's squared fidelity, which for a pure target is the overlap."""
    values = np.array(overlaps(outputs, targets))
    mixed = ~is_pure(targets) & targets.any(axis=(-1, -2))
    if mixed.any():
        weights, vectors = np.linalg.eigh(targets[mixed])
        roots = vectors * np.sqrt(weights.clip(0))[:, None, :]
        spectrum = np.linalg.eigvalsh(dagger(roots) @ outputs[mixed] @ roots)
        values[mixed] = np.sqrt(spectrum.clip(0)).sum(axis=1) ** 2
    return values


def closest_state(targets: Complexes) -> Complexes:
    """The density matrix with the highest mean fidelity to these.

    Write it as A A†. The mean of |sqrt(target) A|² in the trace norm is that fidelity, and is convex in A. So
    moving A to its normalised gradient never lowers it, and from full rank leads to the highest.
    """
    weights, vectors = np.linalg.eigh(targets.mean(axis=0))
    if is_pure(targets).all():
        return np.outer(vectors[:, -1], vectors[:, -1].conj())
    factor = vectors * np.sqrt(weights.clip(0))
    weights, vectors = np.linalg.eigh(targets)
    roots = vectors * np.sqrt(weights.clip(0))[:, None, :]
    reached = 0.0
    for _ in range(_MOST_STEPS):
        left, singular_values, right = np.linalg.svd(dagger(roots) @ factor)
        root_fidelities = singular_values.sum(axis=1)
        fidelity = np.mean(root_fidelities**2)
        if fidelity - reached < 1e-14:
            break
        reached = fidelity
        factor = np.tensordot(root_fidelities, roots @ left @ right, axes=1)
        factor /= np.linalg.norm(factor)
    return factor @ dagger(factor)


def random_states(count: int, num_qubits: int, rng: np.random.Generator) -> Complexes:
    """[state, amplitude]: normalised complex Gaussian vectors, which are uniform on the sphere."""
    vectors = rng.normal(size=(count, 2**num_qubits, 2)) @ np.array([1, 1j])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def random_isometries(count: int, rows: int, columns: int, rng: np.random.Generator) -> Complexes:
    """The first columns of Haar-random unitaries."""
    q, r = np.linalg.qr(rng.normal(size=(count, rows, columns, 2)) @ np.array([1, 1j]))
    return q * np.exp(1j * np.angle(r.diagonal(axis1=1, axis2=2)))[:, None, :]
