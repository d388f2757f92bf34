"""The ansatz of the learning layer, whose fields and couplings come from a graph's own features."""

from dataclasses import dataclass

import numpy as np

from qiskit_qgnn.circuits.layered import LayeredAnsatz
from qiskit_qgnn.circuits.layers import Layer, Layers, Term
from qiskit_qgnn.graphs.features import Context
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import check_count


@dataclass(frozen=True)
class ConvAnsatz(LayeredAnsatz):
    """From |+>, each qubit gets RZ(field) and RX. Then each layer has RZZ(coupling) on each edge, and those two again.

    A field is one angle plus one for each of the vertex's features times that feature, and a coupling is the same of
    the edge's features. The angles go layer by layer: the coupling's, the field's, and that of RX.

    Attributes:
        num_features: Of a vertex, and `num_edge_features` of an edge.
        layers: How many have couplings. A qubit then feels the vertices within that many edges.
        is_coupled: False leaves out the two-qubit gates and their angles.
    """

    num_features: int = 0
    num_edge_features: int = 0
    layers: int = 2
    is_coupled: bool = True

    def __post_init__(self) -> None:
        check_count("the number of vertex features", self.num_features, 0, 100_000)
        check_count("the number of edge features", self.num_edge_features, 0, 100_000)
        check_count("layers", self.layers, 1, 100)

    @property
    def num_angles(self) -> int:
        couplings = self.layers * (1 + self.num_edge_features) if self.is_coupled else 0
        return couplings + (1 + self.layers) * (2 + self.num_features)

    @property
    def context(self) -> Context:
        return "local"

    @property
    def title(self) -> str:
        return "conv"

    def description(self) -> Layers:
        positions = iter(range(self.num_angles))

        def terms(*kinds: str | int) -> tuple[Term, ...]:
            return tuple(Term(kind, next(positions)) for kind in kinds)

        layers = []
        for number in range(1 + self.layers):
            couplings = terms("edge", *range(self.num_edge_features)) if number and self.is_coupled else ()
            layers.append(Layer(couplings, terms("one", *range(self.num_features)), terms("rx")))
        return Layers("plus", tuple(layers))

    def first_angles(self, rng: np.random.Generator) -> Floats:
        """The couplings are weak, since strong ones shrink every output of a vertex with many edges."""
        angles = np.empty(self.num_angles)
        for layer in self.description().layers:
            for terms, spread in ((layer.couplings, 0.4), (layer.fields, 1.0), (layer.rotations, 1.0)):
                for term in terms:
                    count = 1 if isinstance(term.of, str) else len(terms) - 1
                    angles[term.angle] = rng.normal(0, spread / np.sqrt(count))
        return angles
