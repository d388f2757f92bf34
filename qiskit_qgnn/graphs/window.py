"""What a guide and an ansatz see."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.errors import InputError

WORD_VERTICES = 63  # up to here a bit row is one machine word


def _table(name: str, given: ArrayLike | None, length: int) -> Floats:
    """A read-only copy, or no column at all."""
    values = np.zeros((length, 0)) if given is None else np.asarray(given, "<f8")
    if values.ndim != 2 or len(values) != length or not np.isfinite(values).all():
        raise InputError(f"the {name} have shape {values.shape}; give {length:,} rows of finite numbers")
    return _frozen(values + 0.0)  # adding zero turns -0.0 into 0.0


def _frozen(array: Any) -> Any:
    array.flags.writeable = False
    return array


@lru_cache(maxsize=WORD_VERTICES)
def _no_features(size: int) -> Floats:
    return _frozen(np.zeros((size, 0)))


class Window(Sequence[int]):
    """A graph of any size as a circuit's input: a frozen record of arrays.

    Two vertices that can both be chosen form an *edge*, and any other two a *conflict*. A window lists one of
    the two kinds. It also reads as a sequence of bit rows: bit j of `window[i]` is 1 if i and j form an edge.

    Args:
        rows: A bit row for each vertex. For a large graph, or numbers on the pairs, use `of_pairs`.
        features: [vertex, feature], in the order of the search's own features. All zeros are the same as none.

    Attributes:
        size: The number of vertices.
        are_conflicts: Whether `pairs` lists the conflicts, and not the edges.
        own_features: [vertex, feature], as the user gave them, or None.

    >>> path = Window([0b010, 0b101, 0b010])
    >>> path.edges.tolist(), path.conflicts.tolist(), bin(path[1])
    ([[0, 1], [1, 2]], [[0, 2]], '0b101')
    """

    size: int
    are_conflicts = False
    own_features: Floats | None = None
    _rows: tuple[int, ...] | None = None
    _search_features = b""  # as bytes, since the search makes and hashes millions of windows
    _key: Any

    def __init__(self, rows: Iterable[int], features: ArrayLike | None = None) -> None:
        rows = tuple(rows)
        self._fill(rows, b"" if features is None else _table("features", features, len(rows)).tobytes())

    @classmethod
    def unchecked(cls, rows: Ints, features: Floats | None) -> "Window":
        """From the arrays of the search's kernels, which are known to be valid."""
        window = cls.__new__(cls)
        window._fill(tuple(rows.tolist()), b"" if features is None else features.tobytes())
        return window

    @classmethod
    def of_checked_pairs(cls, size: int, conflicts: Ints, values: Floats, own_features: Floats) -> "Window":
        """As `of_pairs`, from the arrays of the search's kernels, which are known to be valid."""
        window = cls.__new__(cls)
        arrays = {"pairs": conflicts, "pair_values": values, "own_features": own_features}
        key = size, *(_frozen(array).tobytes() for array in arrays.values())
        vars(window).update(arrays, size=size, are_conflicts=True, _key=key)
        return window

    def _fill(self, rows: tuple[int, ...], features: bytes) -> None:
        if features != bytes(len(features)):
            vars(self).update(size=len(rows), _rows=rows, _search_features=features, _key=(rows, features))
        else:
            vars(self).update(size=len(rows), _rows=rows, _key=rows)

    @classmethod
    def of_pairs(
        cls,
        size: int,
        pairs: ArrayLike,
        *,
        are_conflicts: bool = False,
        pair_values: ArrayLike | None = None,
        pair_features: ArrayLike | None = None,
        features: ArrayLike | None = None,
        own_features: ArrayLike | None = None,
    ) -> "Window":
        """The window of these pairs, in time and memory that grow with their number alone.

        Args:
            size: The number of vertices.
            pairs: [pair, 2], each pair once, with the smaller vertex first, in increasing order.
            are_conflicts: Whether they are the conflicts, and not the edges.
            pair_values: [pair]. By default 1. NaN stands for a value that is not known.
            pair_features: [pair, feature].
            features: [vertex, feature], as for `Window`.
            own_features: [vertex, feature], which circuits then read in place of `features`.
        """
        listed = _frozen(np.array(pairs, np.int64).reshape(-1, 2))
        first, second = listed.T
        is_in_order = (np.diff(first * size + second) > 0).all()
        if not (is_in_order and ((first >= 0) & (first < second) & (second < size)).all()):
            raise InputError(f"give each pair (i, j) once, with 0 <= i < j < {size}, in increasing order")
        values = np.ones(len(listed)) if pair_values is None else np.array(pair_values, float)
        if values.shape != (len(listed),):
            raise InputError(f"the pair values have shape {values.shape}; give {len(listed):,} numbers")
        search_features = _table("features", features, size)
        arrays = {
            "pairs": listed,
            "pair_values": _frozen(values),
            "pair_features": _table("pair features", pair_features, len(listed)),
        }
        if own_features is not None:
            arrays["own_features"] = _table("features", own_features, size)
        window = cls.__new__(cls)
        packed = search_features.tobytes() if search_features.any() else b""
        key = size, are_conflicts, packed, *(array.tobytes() for array in arrays.values())
        vars(window).update(arrays, size=size, are_conflicts=are_conflicts, _search_features=packed, _key=key)
        if size <= WORD_VERTICES:
            rows = window._edge_matrix() @ (1 << np.arange(size))
            vars(window)["_rows"] = tuple(rows.tolist())
        return window

    @classmethod
    def of(cls, rows: Iterable[int]) -> "Window":
        """The window itself, or plain bit rows as one."""
        return rows if isinstance(rows, Window) else cls(rows)

    @cached_property
    def pairs(self) -> Ints:
        """[pair, 2]: the listed pairs, with the smaller vertex first, in increasing order."""
        edges = [(i, j) for i, row in enumerate(self) for j in range(i + 1, self.size) if row >> j & 1]
        return _frozen(np.array(edges, np.int64).reshape(-1, 2))

    @cached_property
    def pair_values(self) -> Floats:
        """[pair]: a number for each of `pairs`, such as an edge's weight."""
        return _frozen(np.ones(len(self.pairs)))

    @cached_property
    def pair_features(self) -> Floats:
        """[pair, feature], for each of `pairs`."""
        return _table("pair features", None, len(self.pairs))

    @property
    def search_features(self) -> Floats:
        """[vertex, feature]: what the weights and the search say of each vertex. No column if all are zero."""
        if not self._search_features:
            return _no_features(self.size)
        columns = len(self._search_features) // (8 * self.size or 1)
        return np.frombuffer(self._search_features, "<f8").reshape(self.size, columns)

    @property
    def features(self) -> Floats:
        """[vertex, feature]: the user's own if there are any, and otherwise the search's."""
        return self.search_features if self.own_features is None else self.own_features

    @property
    def edges(self) -> Ints:
        """[edge, 2], ordered as `pairs` is."""
        return np.argwhere(np.triu(self._edge_matrix())) if self.are_conflicts else self.pairs

    @property
    def conflicts(self) -> Ints:
        """[conflict, 2], ordered as `pairs` is."""
        return self.pairs if self.are_conflicts else np.argwhere(np.triu(~self._edge_matrix(), 1))

    @property
    def degrees(self) -> Ints:
        """[vertex]: how many edges each has."""
        if self._rows:
            return np.array([row.bit_count() for row in self._rows])
        listed = np.bincount(self.pairs.reshape(-1), minlength=self.size)
        return self.size - 1 - listed if self.are_conflicts else listed

    @property
    def rows(self) -> tuple[int, ...]:
        """All the bit rows."""
        return self._rows or tuple(map(self._row, range(self.size)))

    def among(self, vertices: Sequence[int]) -> "Window":
        """The window of these vertices alone, which are in increasing order, with all their numbers."""
        kept = np.asarray(vertices, np.int64)
        starts = self._first_pairs[kept]
        counts = self._first_pairs[kept + 1] - starts
        listed = np.repeat(starts + counts - counts.cumsum(), counts) + np.arange(counts.sum())
        places = kept.searchsorted(self.pairs[listed]).clip(max=len(kept) - 1)
        is_inside = kept[places[:, 1]] == self.pairs[listed, 1]
        return Window.of_pairs(
            len(kept),
            places[is_inside],
            are_conflicts=self.are_conflicts,
            pair_values=self.pair_values[listed[is_inside]],
            pair_features=self.pair_features[listed[is_inside]],
            features=self.search_features[kept],
            own_features=None if self.own_features is None else self.own_features[kept],
        )

    @cached_property
    def _first_pairs(self) -> Ints:
        """[vertex + 1]: where the pairs that each vertex leads start."""
        return self.pairs[:, 0].searchsorted(np.arange(self.size + 1))

    def _edge_matrix(self) -> Any:
        is_edge = np.full((self.size, self.size), self.are_conflicts)
        first, second = self.pairs.T
        is_edge[first, second] = is_edge[second, first] = not self.are_conflicts
        np.fill_diagonal(is_edge, False)
        return is_edge

    @cached_property
    def _row(self) -> Callable[[int], int]:
        """Each row is made when first read, since all the rows of a large window would fill the memory."""
        listed = Graph.from_edges(range(self.size), self.pairs)
        size = self.size
        are_conflicts = self.are_conflicts

        @cache
        def row(vertex: int) -> int:
            is_edge = np.full(size, are_conflicts)
            is_edge[
                listed.neighbours[listed.offsets[vertex] : listed.offsets[vertex + 1]]
            ] = not are_conflicts
            is_edge[vertex] = False
            return int.from_bytes(np.packbits(is_edge, bitorder="little").tobytes(), "little")

        return row

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_row"}

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: Any) -> Any:
        if self._rows is None and not isinstance(index, slice):
            return self._row(range(self.size)[index])
        return self.rows[index]

    def __iter__(self) -> Iterator[int]:
        return iter(self.rows)

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        """Equal if made from the same numbers. Plain bit rows are a window without features."""
        return self._key == getattr(other, "_key", other)

    def __repr__(self) -> str:
        return (
            f"Window({list(self)})" if self.size <= WORD_VERTICES else f"<Window of {self.size:,} vertices>"
        )

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise AttributeError("a Window cannot be changed; make a new one")
