"""Vertex weights: how a user gives them, and the whole numbers that a search compares."""

import math
from collections.abc import Hashable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.support.errors import InputError, TooLargeError

MAX_TOTAL = 2**63 - 2

USUAL = "weight"
"""The name under which an input carries its weights. An input that has none under it is unweighted."""

Weight = str | Mapping[Any, Any] | Sequence[float] | NDArray[Any] | None


def checked_weights(labels: Sequence[Hashable], values: Sequence[Any] | NDArray[Any]) -> NDArray[Any]:
    """One finite number for each vertex, as integers if all of them are."""
    if len(values) != len(labels):
        raise InputError(
            f"got {len(values):,} weights for {len(labels):,} vertices; give one for each, in their order"
        )
    if not (isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind in "if"):
        for label, value in zip(labels, values, strict=True):
            if value is None:
                raise InputError(
                    f"the vertex {label!r} has no weight; give every vertex one, or use no weights"
                )
            if isinstance(value, bool | np.bool_) or not isinstance(value, Real):
                raise InputError(
                    f"the vertex {label!r} has the weight {value!r}; give a plain number, such as 1200.5"
                )
            if isinstance(value, Integral) and abs(int(value)) > MAX_TOTAL:
                raise TooLargeError(
                    f"the vertex {label!r} has the weight {value:,}, past the limit of {MAX_TOTAL:,}"
                )
        values = np.array(values, np.int64 if all(isinstance(value, Integral) for value in values) else float)
    weights = values.astype(np.int64 if values.dtype.kind == "i" else float)
    for at in np.flatnonzero(~np.isfinite(weights))[:1]:
        raise InputError(f"the vertex {labels[at]!r} has the weight {weights[at]}; give a finite number")
    if len(weights) and np.abs(weights).max() > np.finfo(float).max / len(weights):
        raise TooLargeError(
            "the weights could add up to more than a float holds; divide them by a common factor"
        )
    return weights


def named_weights(labels: Sequence[Hashable], name: str, values: Sequence[Any]) -> NDArray[Any] | None:
    """From what each vertex holds under a name, with None where it holds nothing."""
    if any(value is not None for value in values):
        return checked_weights(labels, values)
    if name != USUAL and len(labels):
        raise InputError(f"no vertex has a weight named {name!r}; check the name, or use no weights")
    return None


def given_weights(labels: Sequence[Hashable], weight: Any) -> NDArray[Any]:
    """From a mapping or a pandas Series by label, or from a sequence in the vertices' order."""
    if hasattr(weight, "items"):
        by_label: dict[Any, Any] = {}
        for label, value in weight.items():
            if label in by_label:
                raise InputError(
                    f"the weights name {label!r} twice; give each vertex one, as groupby(level=0) can"
                )
            by_label[label] = value
        weights = checked_weights(labels, [by_label.pop(label, None) for label in labels])
        for stranger in by_label:
            raise InputError(f"the weights name {stranger!r}, which is no vertex of the graph; leave it out")
        return weights
    if not isinstance(weight, Sequence | np.ndarray):
        raise InputError(f"weight is {weight!r}; give an attribute's name, a mapping, a sequence or None")
    return checked_weights(labels, weight)


def total_weight(graph: Graph, positions: Sequence[int]) -> int | float:
    """Exact for integers, and correctly rounded for floats."""
    if graph.weights is None:
        return len(positions)
    values = graph.weights[positions].tolist()
    return sum(values) if graph.weights.dtype.kind == "i" else math.fsum(values)


def exact_sum(values: NDArray[Any]) -> int | float:
    """An exact integer if all the values are whole, and otherwise correctly rounded."""
    if (values != np.floor(values)).any():
        return math.fsum(values)
    is_safe = abs(values.astype(float)).sum() < 2**52
    return int(values.sum()) if is_safe else sum(map(int, values.tolist()))
