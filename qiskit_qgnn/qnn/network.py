"""The network: a circuit's marginals, a readout, and their gradients on any engine."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from qiskit_machine_learning.neural_networks import NeuralNetwork

from qiskit_qgnn.circuits import Ansatz, SymKA
from qiskit_qgnn.execution import BackendOptions, Consent, Engine, engine_for
from qiskit_qgnn.execution.pub_engine import PubEngine, plain_pubs
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.models import Model
from qiskit_qgnn.qnn.connector import mend_input_gradients
from qiskit_qgnn.qnn.encoding import MAX_VERTICES, decode
from qiskit_qgnn.qnn.readouts import READOUTS, Outputs, Readout, ReadoutName
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError, check_choice, check_count, check_type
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
        check_type("ansatz", ansatz, Ansatz | None, "an Ansatz, such as custom_ansatz returns")
        if num_classes is not None:
            check_count("num_classes", num_classes, 2, 1000)
            if not readout.endswith("classes"):
                raise InputError(
                    f"the readout {readout!r} gives no classes; leave out num_classes, or choose classes"
                )
        if ansatz is not None and layers is not None:
            raise InputError("an ansatz has its own depth; leave out layers")
        if ansatz and ansatz.context == "beliefs":
            raise InputError("this ansatz reads the beliefs of a search; give one without with_beliefs")
        has_other_fields = ansatz and ansatz.num_field_angles and ansatz != ansatz.with_features(num_features)
        if has_other_fields or (ansatz and num_features and not ansatz.reads_features):
            raise InputError(
                f"num_features is {num_features}, and the ansatz reads another number; give it the same"
            )
        self.num_vertices = num_vertices
        self.num_features = num_features
        self._readout = Readout(readout, num_classes or 2)
        shape = {"layers": 5 if layers is None else layers, "non_edges": not self._readout.is_trained}
        self.ansatz = ansatz or validate(SymKA, {**shape, "num_features": num_features}, "GraphQNN")
        self._num_angles = self.ansatz.num_angles + self.ansatz.num_field_angles
        num_inputs = num_vertices * (num_vertices - 1) // 2 + num_vertices * num_features
        super().__init__(
            num_inputs, self._num_angles + self._readout.num_weights, False, self._readout.shape(num_vertices)
        )

        if sampler is not None and options.setdefault("backend", sampler) is not sampler:
            raise InputError("sampler and backend both say where the circuits run; give one of them")
        chosen = as_options(BackendOptions, options)
        self._engine = engine_for(chosen)
        if isinstance(self._engine, PubEngine):
            self._engine.keep_budget_between_tasks()
        elif chosen.shots:
            raise InputError('the exact network takes no shots; pass sampler="aer"')
        self._seed = resolve_seed(seed)
        self._level = 0
        self._last: tuple[bytes, list[Floats]] = b"", []

    def initial_weights(self, seed: Seed = None) -> Floats:
        """[weight]: a start for an optimiser, drawn with `seed`, from which the circuit is far from scrambled."""
        weights = np.random.default_rng(seed).normal(0, 0.25, self.num_weights)
        weights[0] += 1
        return weights

    @contextmanager
    def _running(self, model: Model, windows: list[Window]) -> Iterator[Engine]:
        """Nothing stays open between calls, so a network can be copied and saved."""
        # An optimiser's calls cannot be foreseen, so each network has a journal of its own, named by its seed.
        task = {
            "kind": "qnn",
            "vertices": self.num_vertices,
            "layers": getattr(self.ansatz, "layers", None),
            "seed": self._seed,
        }
        with self._engine.open(lambda: task):
            self._engine.begin(self._seed, Consent(lambda: [(plain_pubs(model, windows), 1)]))
            self._engine.level = self._level
            yield self._engine
            self._level = self._engine.level

    def _read(
        self, input_data: Floats | None, weights: Floats | None, *, reuse: bool
    ) -> tuple[Model, list[Window], list[Outputs]]:
        if input_data is None or weights is None:
            raise InputError("GraphQNN needs weights, and an input that encode(graph) made")
        model = Model.of_all_angles(self.ansatz, weights[: self._num_angles])
        windows = [decode(row, self.num_vertices) for row in input_data]
        key = np.asarray(input_data).tobytes() + np.asarray(weights).tobytes()
        if not (reuse and key == self._last[0]):  # an optimiser asks for the gradient where it has just been
            with self._running(model, windows) as engine:
                self._last = key, list(engine.marginals(model, windows))
        own = np.asarray(weights[self._num_angles :], float)
        return model, windows, [self._readout.apply(marginals, own) for marginals in self._last[1]]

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
        model, windows, outputs = self._read(input_data, weights, reuse=True)
        probe, probed = self._with_own_fields(model, windows) if self.input_gradients else (model, windows)
        with self._running(probe, probed) as engine:
            # The smaller of the two: a row for each output, or for each marginal.
            are_few = [len(each.values) <= len(window) for each, window in zip(outputs, windows, strict=True)]
            mixes = [
                each.by_marginal if few else np.eye(len(window))
                for each, few, window in zip(outputs, are_few, windows, strict=True)
            ]
            jacobians = engine.jacobians(probe, probed, mixes)
        shape = len(windows), np.prod(self.output_shape)
        in_weights = np.zeros((*shape, self.num_weights))
        in_inputs = np.zeros((*shape, self.num_inputs if self.input_gradients else 0))
        for at, (own, few, found) in enumerate(zip(outputs, are_few, jacobians, strict=True)):
            rows = len(own.values)
            in_angles = found if few else own.by_marginal @ found
            if self.input_gradients:
                in_angles, in_features = self._split_off_features(model, in_angles)
                in_inputs[at, :rows, -in_features.shape[1] :] = in_features
            in_weights[at, :rows] = np.hstack([in_angles, own.by_weight])
        full = len(windows), *self.output_shape, -1
        return in_inputs.reshape(full) if self.input_gradients else None, in_weights.reshape(full)

    def _with_own_fields(self, model: Model, windows: list[Window]) -> tuple[Model, list[Window]]:
        """The same circuits with one more feature for each vertex, whose zero angles reveal its field's gradient."""
        count = self.num_features + self.num_vertices
        ansatz = self.ansatz.with_features(count)
        assert model.field_angles is not None
        probe = Model(
            ansatz, model.angles, field_angles=np.pad(model.field_angles, [(0, 0), (0, self.num_vertices)])
        )
        probed = []
        for window in windows:
            features = np.eye(len(window), count, self.num_features)
            features[:, : window.features.shape[1]] = window.features
            probed.append(Window.of_pairs(len(window), window.pairs, own_features=features))
        return probe, probed

    def _split_off_features(self, model: Model, probed: Floats) -> tuple[Floats, Floats]:
        """From the gradient in the probe's angles, that in the model's and that in the features."""
        rows = len(probed)
        count = self.ansatz.num_angles
        in_field_angles, in_fields = np.dsplit(
            probed[:, count:].reshape(rows, model.layers, -1), [self.num_features]
        )
        assert model.field_angles is not None
        in_features = np.einsum("olv,lf->ovf", in_fields, model.field_angles)
        return np.hstack([probed[:, :count], in_field_angles.reshape(rows, -1)]), in_features.reshape(
            rows, -1
        )


shows_options(BackendOptions)(GraphQNN.__init__)
