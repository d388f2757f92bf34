"""Quantum states as density matrices, from arrays or Qiskit's classes."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from qiskit_qgnn.support.arrays import Complexes, Floats
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.memory import check_memory

_TOLERANCE = 1e-5  # allows states that were saved in single precision


def dagger(matrices: Complexes) -> Complexes:
    return matrices.conj().swapaxes(-1, -2)


def as_density_matrix(state: Any, name: str = "the state") -> Complexes:
    """A checked density matrix from a vector, a matrix, a `Statevector` or a `DensityMatrix`."""
    try:
        array = np.asarray(state, dtype=complex)
    except (TypeError, ValueError):
        raise InputError(f"{name} is not an array of numbers, a Statevector or a DensityMatrix") from None
    size = len(array) if array.ndim else 0
    if array.shape not in ((size,), (size, size)) or size < 2 or size & (size - 1):
        raise InputError(
            f"{name} has shape {array.shape}; n qubits need a vector of 2**n or a square matrix of that side"
        )
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or infinity")
    check_memory(64 * size**2, f"{name} as a density matrix", "use fewer qubits")
    matrix = np.outer(array, array.conj()) if array.ndim == 1 else array
    if abs((trace := matrix.trace()) - 1) > _TOLERANCE:
        raise InputError(
            f"{name} has {'squared norm' if array.ndim == 1 else 'trace'} {trace.real:.6g}; normalise it to 1"
        )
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
    if (mixed := ~is_pure(targets) & targets.any(axis=(-1, -2))).any():
        weights, vectors = np.linalg.eigh(targets[mixed])
        roots = vectors * np.sqrt(weights.clip(0))[:, None, :]
        values[mixed] = (
            np.sqrt(np.linalg.eigvalsh(dagger(roots) @ outputs[mixed] @ roots).clip(0)).sum(axis=1) ** 2
        )
    return values


def random_states(count: int, num_qubits: int, rng: np.random.Generator) -> Complexes:
    """[state, amplitude]: normalised complex Gaussian vectors, which are uniform on the sphere."""
    vectors = rng.normal(size=(count, 2**num_qubits, 2)) @ np.array([1, 1j])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def random_isometries(count: int, rows: int, columns: int, rng: np.random.Generator) -> Complexes:
    """The first columns of Haar-random unitaries."""
    q, r = np.linalg.qr(rng.normal(size=(count, rows, columns, 2)) @ np.array([1, 1j]))
    return q * np.exp(1j * np.angle(r.diagonal(axis1=1, axis2=2)))[:, None, :]
