"""scikit-learn estimators whose inputs are graphs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.linear_model import Ridge
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from qiskit_qgnn.circuits import Ansatz, ConvAnsatz
from qiskit_qgnn.execution import BackendOptions
from qiskit_qgnn.execution.engine import Method
from qiskit_qgnn.graphs.convert import is_one_graph
from qiskit_qgnn.jobs.tariff import Estimate
from qiskit_qgnn.learning.encoder import Encoder
from qiskit_qgnn.learning.layer import Inputs, Layer, first_angles
from qiskit_qgnn.learning.pooling import Discriminant, Pool, Pooling, ridge_loss
from qiskit_qgnn.learning.runner import Runner, check_ansatz
from qiskit_qgnn.support.adam import Adam, cosine_rate
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError, Interrupted, check_choice, check_count, check_type
from qiskit_qgnn.support.options import as_options
from qiskit_qgnn.support.progress import OnProgress, Progress
from qiskit_qgnn.support.seeds import Seed, stream
from qiskit_qgnn.support.stored import PathName

_OF_BACKEND = "backend", "shots", "run_dir", "max_qpu_seconds", "max_shots", "confirm"


def _listed(graphs: Any) -> list[Any]:
    if is_one_graph(graphs):
        raise InputError(f"got a {type(graphs).__name__}; give a column of graphs, or put it in a list")
    return list(graphs)


class GraphEstimator(BaseEstimator, ABC):
    """A few circuits give each vertex's X, Y and Z. Those are pooled over the graph, and read out by a linear model.

    A graph may be anything that `solve` takes, of any size. Vertices and edges of a networkx graph give their
    features in the attribute `features`, and those of `read_tudataset` carry theirs. PyTorch Geometric's
    `Data` works too.

    Args:
        layers: Of couplings. An output depends on the vertices within that many edges.
        circuits: How many there are, each with its own angles.
        is_coupled: False gives the control, which has no two-qubit gate.
        ansatz: In place of `ConvAnsatz`. It gets each connected part of a graph on its own.
        pooling: "sum" or "mean" over the vertices, or "both". With "both", a classifier sums a graph as if it were no
            larger than those of its training. For a count on graphs of a new size, take "sum".
        alpha: The penalty on the readout's squared weights. A higher one gives a model that bears more noise.
        steps: Of Adam on the angles. At each, the readout is solved exactly for that batch.
        batch_size: The most graphs in a step.
        learning_rate: The length of the first step. It falls to a tenth.
        gradient: On Aer or a device, "spsa", which is the default, or "parameter-shift".
        backend: As for `solve`, as are the next five. The default is exact, or refuses. Change it with `set_params`
            to run a fitted model elsewhere.
        shots: See `BackendOptions`.
        run_dir: Likewise.
        max_qpu_seconds: Likewise. Estimators with the same seed share one budget.
        max_shots: Likewise.
        confirm: Likewise.
        seed: For the first angles, the batches and the shots.
        progress: Called after each step.

    Attributes:
        ansatz_: The ansatz that was fitted, and `angles_` [circuit, angle] its angles.
        readout_: The linear model: ridge regression, or for classes a linear discriminant.
        loss_curve_: The loss at each step.
    """

    _settings: Any

    def __init__(
        self,
        layers: int = 2,
        circuits: int = 4,
        *,
        is_coupled: bool = True,
        ansatz: Ansatz | None = None,
        pooling: Pooling = "both",
        alpha: float = 0.003,
        steps: int = 60,
        batch_size: int = 256,
        learning_rate: float = 0.1,
        gradient: Method | None = None,
        backend: Any = "light-cones",
        shots: int | None = None,
        run_dir: PathName | None = None,
        max_qpu_seconds: float | None = None,
        max_shots: int | None = None,
        confirm: Callable[[Estimate], bool] | None = None,
        seed: Seed = None,
        progress: OnProgress | None = None,
    ) -> None:
        self.layers = layers
        self.circuits = circuits
        self.is_coupled = is_coupled
        self.ansatz = ansatz
        self.pooling = pooling
        self.alpha = alpha
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.gradient = gradient
        self.backend = backend
        self.shots = shots
        self.run_dir = run_dir
        self.max_qpu_seconds = max_qpu_seconds
        self.max_shots = max_shots
        self.confirm = confirm
        self.seed = seed
        self.progress = progress

    @abstractmethod
    def _targets(self, labels: NDArray[Any]) -> Floats:
        """[graph, column]: what the steps fit."""

    @abstractmethod
    def _new_readout(self, count: int) -> Any:
        """For so many graphs, with the same penalty as the steps."""

    def _check(self) -> None:
        check_count("circuits", self.circuits, 1, 1000)
        check_count("steps", self.steps, 0)
        check_count("batch_size", self.batch_size, 2)
        check_type("is_coupled", self.is_coupled, bool | np.bool_, "True or False")
        check_choice("pooling", self.pooling, get_args(Pooling))
        if not (self.alpha > 0 and self.learning_rate > 0):
            raise InputError(
                f"alpha is {self.alpha} and learning_rate {self.learning_rate}; give both above 0"
            )
        if self.ansatz is not None and (self.layers != 2 or not self.is_coupled):
            raise InputError("an ansatz has its own gates; leave out layers and is_coupled")

    def _runner(self) -> Runner:
        """The last one, until its settings change, so that a rehearsal's budget lasts too."""
        options = {name: getattr(self, name) for name in _OF_BACKEND}
        gradient = None if hasattr(self, "readout_") else self.gradient  # predictions need none
        settings = options, self.seed
        if self._settings != settings:
            self._last_runner = Runner(
                as_options(BackendOptions, options), self.seed, gradient, on_shots="spsa"
            )
            self._settings = settings
        return self._last_runner

    def _prepared(self, inputs: Sequence[Inputs]) -> tuple[Layer, Pool]:
        pool = Pool(
            [len(own.features) for own in inputs], self._pooling, self._typical_size, self._largest_size
        )
        return Layer(self.ansatz_, Inputs.joined(inputs), self._runner()), pool

    def _pooled(self, inputs: Sequence[Inputs]) -> Floats:
        batches = (
            self._prepared(inputs[at : at + self.batch_size]) for at in range(0, len(inputs), self.batch_size)
        )
        return np.vstack([pool.forward(layer.forward(self.angles_)) for layer, pool in batches])

    def fit(self, graphs: Sequence[Any], labels: ArrayLike) -> Self:
        """Train on these `graphs`, each with one of the `labels`.

        Ctrl-C raises `Interrupted`. Its `results` hold this estimator, with the readout of the last batch.
        """
        self._check()
        graphs = _listed(graphs)
        labels = np.array(np.asarray(labels).tolist())  # a column of objects gets its own type
        if labels.dtype == object:
            raise InputError("a label is missing, or is no number or text; give one for each graph")
        if labels.shape[:1] != (len(graphs),):
            raise InputError(
                f"there are {len(graphs):,} graphs, and labels of shape {labels.shape}; give one each"
            )
        self.__dict__.pop("readout_", None)  # a fit that fails leaves nothing to predict with
        self._settings = None  # and each has a runner of its own, with a fresh seed if none is given
        self._encoder = encoder = Encoder(graphs, scales=self.ansatz is None)
        widths = encoder.num_features, encoder.num_edge_features
        self.ansatz_ = self.ansatz or ConvAnsatz(*widths, self.layers, self.is_coupled)
        check_ansatz(self.ansatz_, *widths)
        inputs = encoder(graphs)
        self._pooling = self.pooling
        sizes = [len(own.features) for own in inputs]
        self._typical_size = max(float(np.mean(sizes)), 1)
        # Far past the sizes that it has seen, a sum's small weight would decide the class alone.
        is_capped = is_classifier(self) and self.pooling == "both"
        self._largest_size = max(*sizes, 1) if is_capped else np.inf
        self._train(inputs, labels)
        self.readout_ = self._new_readout(len(labels)).fit(self._pooled(inputs), labels)
        return self

    def _train(self, inputs: list[Inputs], labels: NDArray[Any]) -> None:
        targets = self._targets(labels)
        runner = self._runner()
        rng = stream(runner.seed, 0)
        self.angles_ = first_angles(self.ansatz_, self.circuits, rng)
        self.loss_curve_: list[float] = []
        adam = Adam.start(self.angles_)
        batch = np.arange(len(inputs))
        last = None
        try:
            for step in range(self.steps):
                if len(inputs) > self.batch_size:
                    batch = rng.choice(len(inputs), self.batch_size, replace=False)
                if len(batch) < len(inputs) or not step:
                    layer, pool = self._prepared([inputs[at] for at in batch])
                forecast = partial(runner.levels, layer.circuits(adam.angles), self.steps)
                pooled = pool.forward(layer.forward(adam.angles, forecast))
                last = adam.angles, pooled, labels[batch]
                loss, slopes = ridge_loss(pooled, targets[batch], self.alpha)
                gradient, _, _ = layer.backward(adam.angles, pool.backward(slopes))
                adam = adam.descend(
                    gradient, cosine_rate(self.learning_rate, self.learning_rate / 10, step, self.steps)
                )
                self.loss_curve_.append(loss)
                if self.progress:
                    self.progress(Progress(step + 1, self.steps, f"loss {loss:.4f}"))
        except KeyboardInterrupt:
            if last is None:
                raise
            self.angles_ = last[0]
            self.readout_ = self._new_readout(len(last[1])).fit(*last[1:])
            raise Interrupted([self]) from None
        self.angles_ = adam.angles

    def transform(self, graphs: Sequence[Any]) -> Floats:
        """[graph, column]: the pooled outputs of the circuits on these `graphs`, which the readout reads."""
        check_is_fitted(self, "readout_")
        return self._pooled(self._encoder(_listed(graphs)))

    def predict(self, graphs: Sequence[Any]) -> NDArray[Any]:
        """A label for each of the `graphs`."""
        pooled = self.transform(graphs)
        return self.readout_.predict(pooled)


class GraphClassifier(ClassifierMixin, GraphEstimator):
    """Classifies graphs. The labels may be any numbers or texts. The arguments are those of `GraphEstimator`."""

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, in the order of `predict_proba`."""
        return self.readout_.classes_

    def _targets(self, labels: NDArray[Any]) -> Floats:
        check_classification_targets(labels)
        classes = np.unique(labels)
        if labels.ndim != 1 or len(classes) < 2:
            raise InputError("give one label for each graph, and at least two classes among them")
        return np.sqrt(2) * (labels[:, None] == classes)  # two classes are then as far apart as 1 and -1

    def _new_readout(self, count: int) -> Any:
        return Discriminant(self.alpha)

    def predict_proba(self, graphs: Sequence[Any]) -> Floats:
        """[graph, class]: the probability of each of `classes_`, for each of the `graphs`."""
        pooled = self.transform(graphs)
        return self.readout_.predict_proba(pooled)


class GraphRegressor(RegressorMixin, GraphEstimator):
    """Predicts a number, or a row of them, for each graph. The arguments are those of `GraphEstimator`."""

    def _targets(self, labels: NDArray[Any]) -> Floats:
        if labels.dtype.kind not in "biuf" or not np.isfinite(labels).all():
            raise InputError("a label is no finite number; give numbers, or use GraphClassifier")
        targets = labels.reshape(len(labels), -1).astype(float)
        spreads = targets.std(axis=0)
        return targets / np.where(spreads > 0, spreads, 1)

    def _new_readout(self, count: int) -> Any:
        return Ridge(self.alpha * count)
