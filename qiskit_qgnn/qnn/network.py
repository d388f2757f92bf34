"""The network: a circuit's marginals, a readout, and their gradients on any engine."""

from typing import Any

import numpy as np
from qiskit_machine_learning.neural_networks import NeuralNetwork

from qiskit_qgnn.circuits import Ansatz, SymKA
from qiskit_qgnn.execution import BackendOptions
from qiskit_qgnn.execution.vectors import Circuits
from qiskit_qgnn.learning.runner import Runner, check_ansatz
from qiskit_qgnn.qnn.connector import mend_input_gradients
from qiskit_qgnn.qnn.encoding import MAX_VERTICES, decode
from qiskit_qgnn.qnn.readouts import READOUTS, Outputs, Readout, ReadoutName
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError, check_choice, check_count
from qiskit_qgnn.support.options import as_options, shows_options
from qiskit_qgnn.support.seeds import Seed, resolve_seed
from qiskit_qgnn.support.stored import validate


class GraphQNN(NeuralNetwork):
    """One weight vector serves every graph of up to `num_vertices` vertices. The input is `encode(graph, ...)`.

    The weights are the ansatz's angles, its field angles, and then the readout's. Padding takes no qubit,
    and its own outputs are 0. With `input_gradients`, features have their gradient and edges have 0.

    Args:
        num_vertices: The size of the largest graph.
        layers: SymKA's depth. By default 5.
        sampler: None for the exact simulator and adjoint gradients. Otherwise any backend that `solve` takes,
            with parameter-shift gradients. Circuits are laid out for its device, and read back by vertex.
        num_features: How many features each vertex has.
        readout: "classes" gives the graph's class probabilities, for `NeuralNetworkClassifier`, and "value"
            a real number, for `NeuralNetworkRegressor`. "vertex-classes" and "vertex-values" give the same for
            each vertex. "vertices" gives each vertex's probability of reading 1 and "count" their sum; those two
            have no weights of their own, and are no classifier's output.
        num_classes: By default 2.
        ansatz: In place of SymKA. With a trained readout, SymKA has no gates on non-edges, so that a vertex's
            output depends on its surroundings and not on the graph's size.
        seed: For the shots.
        **options: Those of `BackendOptions`. On hardware, one journal and budget cover the network's whole life.
    """

    def __init__(
        self,
        num_vertices: int,
        layers: int | None = None,
        sampler: Any = None,
        *,
        num_features: int = 0,
        readout: ReadoutName = "vertices",
        num_classes: int | None = None,
        ansatz: Ansatz | None = None,
        seed: Seed = None,
        **options: Any,
    ) -> None:
        check_count("num_vertices", num_vertices, 2, MAX_VERTICES)
        check_count("num_features", num_features, 0, 900)
        check_choice("readout", readout, READOUTS)
        if num_classes is not None:
            check_count("num_classes", num_classes, 2, 1000)
            if not readout.endswith("classes"):
                raise InputError(
                    f"the readout {readout!r} gives no classes; leave out num_classes, or choose classes"
                )
        if ansatz is not None and layers is not None:
            raise InputError("an ansatz has its own depth; leave out layers")
        self.num_vertices = num_vertices
        self.num_features = num_features
        self._readout = Readout(readout, num_classes or 2)
        shape = {"layers": 5 if layers is None else layers, "non_edges": not self._readout.is_trained}
        self.ansatz = ansatz or validate(SymKA, {**shape, "num_features": num_features}, "GraphQNN")
        check_ansatz(self.ansatz, num_features)
        self._num_angles = self.ansatz.num_angles + self.ansatz.num_field_angles
        num_inputs = num_vertices * (num_vertices - 1) // 2 + num_vertices * num_features
        super().__init__(
            num_inputs, self._num_angles + self._readout.num_weights, False, self._readout.shape(num_vertices)
        )

        if sampler is not None and options.setdefault("backend", sampler) is not sampler:
            raise InputError("sampler and backend both say where the circuits run; give one of them")
        name = {"vertices": num_vertices, "layers": getattr(self.ansatz, "layers", None)}
        self._runner = Runner(as_options(BackendOptions, options), resolve_seed(seed), name=name)
        self._last: tuple[bytes, list[Floats]] = b"", []

    def initial_weights(self, seed: Seed = None) -> Floats:
        """[weight]: a start for an optimiser, drawn with `seed`, from which the circuit is far from scrambled."""
        weights = np.random.default_rng(seed).normal(0, 0.25, self.num_weights)
        weights[0] += 1
        return weights

    def _read(
        self, input_data: Floats | None, weights: Floats | None, *, reuse: bool
    ) -> tuple[Circuits, list[Outputs]]:
        if input_data is None or weights is None:
            raise InputError("GraphQNN needs weights, and an input that encode(graph) made")
        angles, own = np.split(np.asarray(weights, float), [self._num_angles])
        if not np.isfinite(angles).all():
            raise InputError("an angle is NaN or infinite; give finite angles")
        windows = [decode(row, self.num_vertices) for row in input_data]
        circuits = Circuits(self.ansatz, angles[None], windows, only_z=True)
        key = np.asarray(input_data).tobytes() + np.asarray(weights).tobytes()
        if not (reuse and key == self._last[0]):  # an optimiser asks for the gradient where it has just been
            marginals = (1 - self._runner.vectors(circuits)[0, :, 2]) / 2
            self._last = key, np.split(marginals, np.cumsum(list(map(len, windows)))[:-1])
        return circuits, [self._readout.apply(marginals, own) for marginals in self._last[1]]

    def _forward(self, input_data: Floats | None, weights: Floats | None) -> Floats:
        *_, outputs = self._read(input_data, weights, reuse=False)
        padded = np.zeros((len(outputs), np.prod(self.output_shape)))
        for row, own in zip(padded, outputs, strict=True):
            row[: len(own.values)] = own.values
        return padded.reshape(-1, *self.output_shape)

    def _backward(self, input_data: Floats | None, weights: Floats | None) -> tuple[Floats | None, Floats]:
        if self.input_gradients and not self.num_features:
            raise InputError(
                "a graph's edges are 0 or 1, so they have no gradient; leave input_gradients off"
            )
        if self.input_gradients and len(self.output_shape) > 1:
            mend_input_gradients()
        circuits, outputs = self._read(input_data, weights, reuse=True)
        shape = len(outputs), np.prod(self.output_shape)
        in_weights = np.zeros((*shape, self.num_weights))
        in_inputs = np.zeros((*shape, self.num_inputs if self.input_gradients else 0))
        first_feature = self.num_inputs - self.num_vertices * self.num_features
        for at, (own, found) in enumerate(zip(outputs, self._jacobians(circuits, outputs), strict=True)):
            in_angles, in_features = np.hsplit(found, [self._num_angles])
            in_weights[at, : len(found)] = np.hstack([in_angles, own.by_weight])
            in_inputs[at, : len(found), first_feature : first_feature + in_features.shape[1]] = in_features
        full = len(outputs), *self.output_shape, -1
        return in_inputs.reshape(full) if self.input_gradients else None, in_weights.reshape(full)

    def _jacobians(self, circuits: Circuits, outputs: list[Outputs]) -> list[Floats]:
        """For each graph, [output, column]: the derivatives in the angles and then, if asked for, in its features."""
        pullback = self._runner.pullback(circuits, with_inputs=self.input_gradients)
        # One sweep serves a row of every graph: an output or, where those are more, a marginal.
        by_marginal = [own.by_marginal for own in outputs]
        mixes = [own if len(own) <= own.shape[1] else np.eye(own.shape[1]) for own in by_marginal]
        count = max(map(len, mixes))
        all_rows = np.hstack([np.pad(mix, [(0, count - len(mix)), (0, 0)]) for mix in mixes])
        gradients = [pullback(np.outer(row, [0, 0, -0.5])[None])[0] for row in all_rows]
        parts: list[Any] = [np.array([each.angles for each in gradients]).swapaxes(0, 1)]
        if self.input_gradients:
            in_features = np.array([np.ravel(each.features) for each in gradients])
            parts.append(
                np.hsplit(in_features, np.cumsum([each.features.size for each in circuits.windows])[:-1])
            )
        found = [np.hstack(own)[: len(mix)] for mix, *own in zip(mixes, *parts, strict=True)]
        return [
            rows if mix is own else own @ rows
            for own, mix, rows in zip(by_marginal, mixes, found, strict=True)
        ]


shows_options(BackendOptions)(GraphQNN.__init__)
