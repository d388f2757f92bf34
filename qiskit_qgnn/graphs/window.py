"""What a guide and an ansatz see."""

from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError


class Window(tuple[int, ...]):
    """A small graph, and each vertex's features.

    It is a tuple with one integer for each vertex, whose set bits are the vertices compatible with it.
    `features` is a read-only array [vertex, feature]. Features that are all zero are the same as none.

        >>> path = Window([0b010, 0b101, 0b010])
        >>> [row.bit_count() for row in path]
        [1, 2, 1]
    """

    _packed = b""

    def __new__(cls, rows: Iterable[int], features: ArrayLike | None = None) -> "Window":
        window = super().__new__(cls, rows)
        if features is not None:
            values = np.asarray(features, dtype="<f8")
            if values.ndim != 2 or len(values) != len(window) or not np.isfinite(values).all():
                raise InputError(
                    f"the features have shape {values.shape}; give finite numbers, [vertex, feature]"
                )
            if values.any():
                vars(window)["_packed"] = (values + 0.0).tobytes()  # adding zero turns -0.0 into 0.0
        return window

    @classmethod
    def unchecked(cls, rows: Iterable[int], packed_features: bytes) -> "Window":
        """From the bytes of features that are known to be valid, as the search's are."""
        window = tuple.__new__(cls, rows)
        if packed_features:
            vars(window)["_packed"] = packed_features
        return window

    @classmethod
    def of(cls, rows: Iterable[int]) -> "Window":
        """The window itself, or plain bit rows as one."""
        return rows if isinstance(rows, Window) else cls(rows)

    @property
    def features(self) -> Floats:
        return np.frombuffer(self._packed, "<f8").reshape(
            len(self), len(self._packed) // (8 * len(self) or 1)
        )

    def __hash__(self) -> int:
        return tuple.__hash__(self) ^ hash(self._packed)  # that of no bytes is 0

    def __eq__(self, other: object) -> bool:
        return tuple.__eq__(self, other) is True and self._packed == getattr(other, "_packed", b"")

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise AttributeError("a Window cannot be changed; make a new one")

    def __reduce__(self) -> tuple[Any, ...]:
        return Window.unchecked, (tuple(self), self._packed)
