"""Names for the array types that appear in signatures, and maps on arrays over basis states."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Complexes = NDArray[np.complexfloating[Any, Any]]


def on_each_bit(rows: Floats, matrices: list[Floats]) -> Floats:
    """Apply a 2x2 matrix to each bit of rows[row, basis state], lowest first."""
    for bit, matrix in enumerate(matrices):
        rows = np.einsum("ab,hbl->hal", matrix, rows.reshape(-1, 2, 2**bit)).reshape(len(rows), -1)
    return rows


def walsh_transform(rows: Floats) -> Floats:
    """From a diagonal to its weights on the products of Z, or from their expectations to probabilities."""
    return on_each_bit(rows, [np.array([[0.5, 0.5], [0.5, -0.5]])] * (rows.shape[1].bit_length() - 1))
