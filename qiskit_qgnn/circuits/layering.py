"""Sort a stream of gates into alternating layers: one-qubit gates, then ZZ couplings that all commute."""

from typing import Generic, TypeVar

Item = TypeVar("Item")


class Layering(Generic[Item]):
    """Running `local[0]`, `couplings[0]`, `local[1]` and so on equals running the gates as they were added."""

    def __init__(self, num_qubits: int) -> None:
        self.local: list[list[Item]] = [[]]
        self.couplings: list[dict[tuple[int, int], list[Item]]] = [{}]
        # A qubit's next coupling goes in layer `_layer`. Once it is in, other gates must go after it.
        self._layer = [0] * num_qubits
        self._coupled = [False] * num_qubits

    def _reach(self, layer: int) -> None:
        while len(self.local) <= layer:
            self.local.append([])
            self.couplings.append({})

    def add_coupling(self, first: int, second: int, item: Item) -> None:
        layer = max(self._layer[first], self._layer[second])
        self.couplings[layer].setdefault((min(first, second), max(first, second)), []).append(item)
        for qubit in (first, second):
            self._layer[qubit], self._coupled[qubit] = layer, True

    def add_local(self, qubits: list[int], item: Item, *, is_diagonal: bool) -> None:
        """Add a one-qubit gate or a barrier. A diagonal gate leaves the layer open for more couplings."""
        layer = max(self._layer[qubit] + self._coupled[qubit] for qubit in qubits)
        self._reach(layer)
        self.local[layer].append(item)
        if not is_diagonal:
            for qubit in qubits:
                self._layer[qubit], self._coupled[qubit] = layer, False
