"""AsymKA on the compiled kernels: its angles as 4x4 matrices, and the chain rule back."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from qiskit_qgnn.graphs import BitGraph
from qiskit_qgnn.simulator import pair_gates
from qiskit_qgnn.simulator.batch import Batch, allocate, checked_angles
from qiskit_qgnn.simulator.pair_gates import EDGE, KINDS, NON_EDGE, ROTATE_BOTH, ROTATE_FIRST
from qiskit_qgnn.support.arrays import Complexes, Floats

_I, _X, _Z = np.eye(2), np.array([[0, 1], [1, 0]]), np.diag([1, -1])
# A gate is exp(-i angle G / 2). The first qubit is the lower bit.
_X1, _X2, _Z1, _Z2 = np.kron(_I, _X), np.kron(_X, _I), np.kron(_I, _Z), np.kron(_Z, _I)
_SIM4 = [_X1, _X2, _Z1, _Z2, np.kron(np.diag([0, 1]), _X)]

_entries = cache(pair_gates.entry_table)


def fuse(generators: list[Floats], angles: Floats) -> tuple[Complexes, Complexes]:
    """For angles[block, gate]: each block's matrix, and [block, gate] its derivatives."""
    values, vectors = np.linalg.eigh(np.array(generators))
    gates = (vectors * np.exp(-0.5j * angles[..., None, None] * values[:, None, :])) @ vectors.transpose(
        0, 2, 1
    )
    so_far = gates.copy()
    for gate in range(1, len(generators)):
        so_far[:, gate] = gates[:, gate] @ so_far[:, gate - 1]
    pulled_back = so_far.conj().swapaxes(-1, -2) @ np.array(generators) @ so_far
    return so_far[:, -1], -0.5j * so_far[:, -1:] @ pulled_back


def pair_matrices(angles: Floats, inner_layers: int) -> Complexes:
    """[layer, edge or non-edge]: the matrix on a pair, for the full angle vector."""
    size = 5 * inner_layers
    blocks = angles[3:].reshape(-1, 2 * size + 3)[:, :-3].reshape(-1, size)
    return fuse(_SIM4 * inner_layers, blocks)[0].reshape(-1, 2, 4, 4)


class _Plan(NamedTuple):
    terms: Floats
    inverse_terms: Floats
    derivatives: list[tuple[Any, Any, Complexes]]  # matrices, their angles, and the derivatives in those


@lru_cache(maxsize=2)
def _make_plan(angles: tuple[float, ...], inner_layers: int, dtype: np.dtype) -> _Plan:
    size = 5 * inner_layers
    rotations = np.arange(0, len(angles), 2 * size + 3)[:, None] + np.arange(3)
    edges = rotations[1:, :1] - 2 * size + np.arange(size)
    matrices, derivatives = np.zeros((KINDS * len(rotations), 4, 4), complex), []
    for kind, generators, places in (
        (EDGE, _SIM4 * inner_layers, edges),
        (NON_EDGE, _SIM4 * inner_layers, edges + size),
        (ROTATE_BOTH, [_X1 + _X2, _Z1 + _Z2, _X1 + _X2], rotations),
        (ROTATE_FIRST, [_X1, _Z1, _X1], rotations),
    ):
        numbers = (KINDS * np.arange(len(rotations)) + kind)[-len(places) :]
        matrices[numbers], slopes = fuse(generators, np.array(angles)[places])
        derivatives.append((numbers, places, slopes.reshape(*places.shape, 16)))
    entries = _entries(2 if dtype.itemsize == 8 else 3)
    parts = np.stack([entries, entries + 16], axis=-2)

    def laid_out(of: Complexes) -> Floats:
        terms = (
            np.concatenate([of.real, of.imag], axis=1)
            .reshape(-1, 32)
            .astype(dtype)
            .take(parts.reshape(-1), axis=1)
        )
        aligned = allocate((terms.size,), dtype, None)
        aligned[:] = terms.reshape(-1)
        return aligned

    return _Plan(laid_out(matrices), laid_out(matrices.conj().swapaxes(1, 2)), derivatives)


class AsymkaBatch(Batch):
    """AsymKA's states, at its full vector of angles."""

    def __init__(
        self, graphs: Sequence[BitGraph], angles: ArrayLike, inner_layers: int, precision: str = "double"
    ) -> None:
        super().__init__(graphs, precision)
        values = checked_angles(angles, 10 * inner_layers + 3)
        self._num_angles, self._plan = len(values), _make_plan(values, inner_layers, self._dtype)
        self._layers = len(values) // (10 * inner_layers + 3)
        pair_gates.evolve(self._states, self._graphs, self._plan.terms, self._layers)

    def _gradients(self, costates: Floats) -> Floats:
        entries = _entries(2 if self._dtype.itemsize == 8 else 3)
        products = pair_gates.adjoint(
            self._states, costates, self._graphs, self._plan.inverse_terms, self._layers, entries
        ).view(complex)[..., 0]
        gradients = np.zeros((len(products), self._num_angles))
        for numbers, places, slopes in self._plan.derivatives:
            gradients[:, places] += 2 * (
                products[:, numbers].swapaxes(0, 1) @ slopes.swapaxes(1, 2)
            ).real.swapaxes(0, 1)
        return gradients
