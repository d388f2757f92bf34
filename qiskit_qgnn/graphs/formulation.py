"""A user's optimisation model, in its own variables and sense. Every answer is valued and checked against this."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qiskit_qgnn.graphs.graph import Graph, check_size
from qiskit_qgnn.graphs.weights import exact_sum
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.errors import InputError, TooLargeError

_LARGEST_NUMBER = 1e150  # so that no sum or square overflows
_TOLERANCE = 1e-9  # of the sizes of a constraint's terms, where they are not whole numbers


class Terms(NamedTuple):
    """A sparse matrix as its entries. Those in one place add up."""

    rows: Ints
    columns: Ints
    values: Floats

    @classmethod
    def of(cls, rows: ArrayLike = (), columns: ArrayLike = (), values: ArrayLike = ()) -> Terms:
        return cls(np.asarray(rows, np.int64), np.asarray(columns, np.int64), np.asarray(values, float))

    def times(self, vector: NDArray[Any], num_rows: int) -> Floats:
        return np.bincount(self.rows, self.values * vector[self.columns], num_rows).astype(float)


class Decoding(NamedTuple):
    """From the bits of the graph that it is solved as: x = constants + matrix * bits.

    Where x meets the constraints, and any slack bits are right, its value is `offset` + `sign` * the graph's.
    """

    matrix: Terms
    constants: Floats
    offset: float
    is_of_conflicts: bool


@dataclass(frozen=True, eq=False)
class Formulation:
    """The value of x is offset + linear * x + x * quadratic * x.

    Attributes:
        domains: [variable, 3]: its least and its greatest value, and the step between two. A spin has (-1, 1, 2).
        constraints: Row k times x must lie within limits[k], whose two ends may be infinite.
        decoding: None until it is posed as a graph.
    """

    variables: Sequence[Hashable]
    linear: Floats
    quadratic: Terms
    offset: float
    maximises: bool
    domains: Floats
    constraints: Terms
    limits: Floats
    decoding: Decoding | None = None

    @classmethod
    def of_qubo(cls, variables: Sequence[Hashable], quadratic: Terms, offset: float = 0.0) -> Formulation:
        """To minimise, over bits, with no constraint."""
        domains = np.tile([0.0, 1, 1], (len(variables), 1))
        return cls(
            variables,
            np.zeros(len(variables)),
            quadratic,
            offset,
            False,
            domains,
            Terms.of(),
            np.zeros((0, 2)),
        )

    def __post_init__(self) -> None:
        check_size(len(self.variables), len(self.quadratic.values) // 2 + len(self.constraints.values))
        check_numbers(
            np.concatenate([self.linear, self.quadratic.values, self.constraints.values, [self.offset]])
        )
        if np.isnan(self.limits).any():
            raise InputError("a constraint's right side is NaN; give finite numbers")

    @property
    def sign(self) -> int:
        return 1 if self.maximises else -1

    @property
    def has_penalties(self) -> bool:
        """Whether it was posed with penalties for constraints, or with several bits for an integer."""
        least, most, steps = self.domains.T
        is_plain = not len(self.limits) and (most - least == steps).all()
        return self.decoding is not None and not self.decoding.is_of_conflicts and not is_plain

    def as_graph(self, notes: tuple[str, ...] = ()) -> Graph:
        """Its variables alone, which carry it until it is posed."""
        return replace(Graph.from_edges(self.variables, []), formulation=self, notes=notes)

    def decoded(self, bits: Ints) -> Ints:
        assert self.decoding is not None
        x = self.decoding.constants + self.decoding.matrix.times(bits, len(self.variables))
        return np.rint(x).astype(np.int64)

    def value(self, x: Ints) -> int | float:
        rows, columns, values = self.quadratic
        is_set = x != 0
        used = np.flatnonzero(is_set[rows] & is_set[columns])
        products = values[used] * x[rows[used]] * x[columns[used]]
        return exact_sum(np.concatenate([[self.offset], self.linear * x, products]))

    def plain_bound(self) -> float:
        """The value with each term at its best, which no answer can beat."""
        rows, columns, values = self.quadratic
        ends = self.domains[:, :2].T
        products = [values * first[rows] * second[columns] for first in ends for second in ends]
        products.append(np.where(rows == columns, 0, products[0]))  # a square is least at 0
        gains = (self.sign * self.linear * ends).max(axis=0), (self.sign * np.array(products)).max(axis=0)
        return self.offset + self.sign * math.fsum(np.concatenate(gains))

    def is_feasible(self, x: Ints) -> bool:
        rows, columns, values = self.constraints
        count = len(self.limits)
        totals = self.constraints.times(x, count)
        slack = _TOLERANCE * np.bincount(rows, abs(values * x[columns]) * (values % 1 != 0), count)
        is_in_domain = ((self.domains[:, 0] <= x) & (x <= self.domains[:, 1])).all()
        return bool(
            is_in_domain
            and ((self.limits[:, 0] - slack <= totals) & (totals <= self.limits[:, 1] + slack)).all()
        )

    def stored(self) -> dict[str, Any]:
        """What a journal keeps of a posed one, but for the variables' names."""
        assert self.decoding is not None
        matrix, constants, offset, is_of_conflicts = self.decoding
        terms = {"quadratic": self.quadratic, "constraints": self.constraints, "matrix": matrix}
        arrays = {"linear": self.linear, "domains": self.domains, "constants": constants}
        return {
            **{name: [part.tolist() for part in each] for name, each in terms.items()},
            **{name: each.tolist() for name, each in arrays.items()},
            "limits": self.limits.clip(-1e300, 1e300).tolist(),  # JSON has no infinity
            "offsets": [self.offset, offset],
            "maximises": self.maximises,
            "is_of_conflicts": is_of_conflicts,
        }

    @classmethod
    def from_stored(cls, variables: Sequence[Hashable], stored: dict[str, Any]) -> Formulation:
        own_offset, posed_offset = stored["offsets"]
        return cls(
            variables,
            np.array(stored["linear"], float),
            Terms.of(*stored["quadratic"]),
            own_offset,
            stored["maximises"],
            np.reshape(stored["domains"], (-1, 3)),
            Terms.of(*stored["constraints"]),
            np.reshape(stored["limits"], (-1, 2)),
            Decoding(
                Terms.of(*stored["matrix"]),
                np.array(stored["constants"]),
                posed_offset,
                stored["is_of_conflicts"],
            ),
        )


def check_numbers(values: Floats) -> None:
    if not np.isfinite(values).all():
        raise InputError("a weight or coefficient is missing, NaN or infinite; give finite numbers")
    if abs(values).max(initial=0) > _LARGEST_NUMBER:
        raise TooLargeError(
            f"a weight or coefficient is past the limit of {_LARGEST_NUMBER:g}; divide them all alike"
        )
