"""From a graph's marginals to a network's outputs.

A trained readout is linear in a few sums of z = 2 * marginal - 1, with a softmax for classes. It is kept
this small so that what a network learns about a graph is the circuit's work.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from qiskit_qgnn.support.arrays import Floats

ReadoutName = Literal["vertices", "count", "classes", "value", "vertex-classes", "vertex-values"]
READOUTS = ("vertices", "count", "classes", "value", "vertex-classes", "vertex-values")

_GAIN = 4.0  # so that weights of about 1, where the optimisers start, can give a confident class
_TYPICAL_SIZE = 8


class Outputs(NamedTuple):
    """Flat values without padding, and their derivatives: [output, vertex] and [output, weight of the readout]."""

    values: Floats
    by_marginal: Floats
    by_weight: Floats


def _terms(z: Floats, is_for_graph: bool) -> tuple[Floats, Floats]:
    """[item, term], and its derivative [item, term, vertex] in z. The items are the vertices, or the one graph."""
    n = len(z)
    if is_for_graph:
        terms = [1, z.mean(), (z**2).mean(), (z**3).mean(), z.sum() / _TYPICAL_SIZE]
        slopes = [0 * z, np.full(n, 1 / n), 2 * z / n, 3 * z**2 / n, np.full(n, 1 / _TYPICAL_SIZE)]
        return np.array([terms]), np.array([slopes])
    return np.column_stack([np.ones(n), z]), np.stack([np.zeros((n, n)), np.eye(n)], axis=1)


@dataclass(frozen=True)
class Readout:
    name: ReadoutName
    num_classes: int

    @property
    def is_for_graph(self) -> bool:
        return self.name in ("count", "classes", "value")

    @property
    def is_trained(self) -> bool:
        return self.name not in ("vertices", "count")

    @property
    def _width(self) -> int:
        return self.num_classes if self.name.endswith("classes") else 1

    @property
    def num_weights(self) -> int:
        return self.is_trained * self._width * (5 if self.is_for_graph else 2)

    def shape(self, num_vertices: int) -> tuple[int, ...]:
        if self.is_for_graph:
            return (self._width,)
        return (num_vertices, self._width) if self.name == "vertex-classes" else (num_vertices,)

    def apply(self, marginals: Floats, weights: Floats) -> Outputs:
        n = len(marginals)
        if not self.is_trained:
            mix = np.ones((1, n)) if self.is_for_graph else np.eye(n)
            return Outputs(mix @ marginals, mix, np.zeros((len(mix), 0)))
        terms, slopes = _terms(2 * marginals - 1, self.is_for_graph)
        matrix = _GAIN * weights.reshape(self._width, -1)
        values = terms @ matrix.T
        chain = np.ones((len(terms), 1, 1))  # [item, output, linear value]
        if self.name.endswith("classes"):
            values = np.exp(values - values.max(axis=1, keepdims=True))
            values /= values.sum(axis=1, keepdims=True)
            chain = values[:, :, None] * (np.eye(self._width) - values[:, None, :])
        by_marginal = 2 * np.einsum("iol,lt,itv->iov", chain, matrix, slopes)
        by_weight = _GAIN * np.einsum("iol,it->iolt", chain, terms)
        return Outputs(values.ravel(), by_marginal.reshape(-1, n), by_weight.reshape(values.size, -1))
