"""What the search, training and the networks need from a backend."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.circuits.forms import Form
from qiskit_qgnn.execution.folders import Task
from qiskit_qgnn.execution.pricing import Pricing
from qiskit_qgnn.execution.vectors import Circuits, Pullback, simulated_pullback, simulated_vectors
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.jobs.journal import Journal
from qiskit_qgnn.jobs.readings import Output, Reading
from qiskit_qgnn.jobs.tariff import Estimate, Repeated
from qiskit_qgnn.models import Model
from qiskit_qgnn.simulator.layered.circuit import Simulation
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError

Method = Literal["adjoint", "parameter-shift", "sampled-shift", "spsa"]

Reduce = Callable[[Floats, list[int]], Any]
"""From the outputs [window, vertex or basis state] of windows of one size, and their positions, a value for each."""
Slopes = Callable[[Floats, list[int]], tuple[Floats, Floats]]
"""From the same, each window's loss and its derivative in the outputs."""


class Consent(NamedTuple):
    """What the user is asked before a paid job: the price of the forecast levels, with these notes."""

    forecast: Callable[[], Iterable[Repeated]]
    notes: Sequence[str] = ()
    on_approval: Callable[[], None] = lambda: None


@dataclass(frozen=True)
class Evaluation(Sequence[Any]):
    """A value for each window, and what is behind them. It reads as the list of its values.

    Attributes:
        values: In the order of the windows.
        readings: The raw data of each circuit that was sampled or sent to a primitive.
    """

    values: Sequence[Any]
    readings: Sequence[Reading] = ()

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Any:
        return self.values[index]

    @property
    def shots(self) -> int:
        """Of all the circuits together."""
        return sum(reading.shots for reading in self.readings)

    @property
    def jobs(self) -> list[str]:
        """The ids of the journalled jobs."""
        return list(dict.fromkeys(each.origin.job_id for each in self.readings if each.origin.job_id))

    @property
    def qubits(self) -> list[int]:
        """The physical qubits that were read."""
        return sorted({qubit for each in self.readings for qubit in each.origin.qubits or ()})


class Engine(ABC):
    """Runs a model on a batch of windows. Each call is one *level*, with a random stream of its own.

    Your own needs a `name` and `measure`, and can then be a `backend`. With `gradients` it also trains.

    Attributes:
        name: What a result says ran its circuits.
        seed: Of its randomness, together with `level`, which counts the calls.
        is_noisy: Whether results get a line on signal, and a search with equal scores beside them.
        is_cheap: Whether a search may ask for millions of circuits, and so make more rounds.
        is_paid: Whether its levels are billed.
        takes_any_width: Whether a search may give it a whole graph by default, where the model is local.
        pricing: What a level costs, where it is a job on a device. A search is then planned to fit a budget.
        journal: That of the open task, if it is kept in a folder.
        amplitudes_between_checks: Under a time limit, how much of a level runs before the clock is read.
    """

    name: str
    seed = 0
    level = 0
    is_noisy = False
    is_cheap = False
    is_paid = False
    takes_any_width = False
    pricing: Pricing | None = None
    journal: Journal | None = None
    amplitudes_between_checks: float = 2**16

    @abstractmethod
    def measure(
        self, model: Model, windows: Sequence[Window], output: Output, reduce: Reduce | None = None
    ) -> Evaluation:
        """Run the model on the windows. For each, the `output`: "marginals" [vertex] or "probabilities" [basis state].

        With `reduce`, each window's value is `reduce(outputs[None], [position])[0]`, which spares keeping them all.
        """

    def gradients(
        self,
        model: Model,
        windows: Sequence[Window],
        output: Output,
        slopes: Slopes,
        method: Method = "adjoint",
        rng: np.random.Generator | None = None,
    ) -> Evaluation:
        """The vector-Jacobian product. For each window, [1 + angle]: its loss, then the loss's gradient.

        `slopes(outputs[None], [position])` gives the loss [1], and its derivatives in those outputs. `method` is
        as for `train`, and draws from `rng`. The other arguments are those of `measure`.
        """
        raise InputError(
            f"the engine {self.name} has no gradient; give it the method gradients, or train on another"
        )

    def marginals(self, model: Model, windows: Sequence[Window]) -> Evaluation:
        """For each window, [vertex]: the probability of reading 1."""
        return self.measure(model, list(map(Window.of, windows)), "marginals")

    def probabilities(self, model: Model, windows: Sequence[Window]) -> Evaluation:
        """For each window, [basis state]: its probability, in Qiskit's order."""
        return self.measure(model, list(map(Window.of, windows)), "probabilities")

    def jacobians(self, model: Model, windows: Sequence[Window], mixes: Sequence[Floats]) -> Evaluation:
        """For each window, [row, angle]: the derivatives of its mix[row, vertex] times its marginals."""
        rows = [row for mix in mixes for row in mix]
        repeated = [window for window, mix in zip(windows, mixes, strict=True) for _ in mix]

        def slopes(_: Floats, positions: list[int]) -> tuple[Floats, Floats]:
            return np.zeros(len(positions)), np.array([rows[position] for position in positions])

        found = np.array(self.gradients(model, repeated, "marginals", slopes).values)[:, 1:]
        return Evaluation(np.split(found, np.cumsum([len(mix) for mix in mixes])[:-1]))

    def simulation(self, ansatz: Ansatz, form: Form) -> Simulation:
        """Of the circuit of a `form` of this `ansatz`. An engine that gives one gets the next two methods from it."""
        raise InputError(
            f"the engine {self.name} cannot run the circuits of learning; choose another backend"
        )

    def vectors(self, circuits: Circuits) -> Floats:
        """[head, vertex, axis]: each qubit's expected X, Y and Z in these `circuits`."""
        return simulated_vectors(circuits, self.simulation)

    def pullback(self, circuits: Circuits, method: Method, *, with_inputs: bool) -> Pullback:
        """The vector-Jacobian product of the `circuits`, by this `method`. `with_inputs` adds that in the features."""
        return simulated_pullback(circuits, self.simulation, with_inputs=with_inputs)

    def check_width(self, num_qubits: int) -> None:
        """Refuse now, with an `InputError`, a circuit that would be too wide later."""
        return None

    def warm_up(self, model: Model, width: int) -> None:
        """Do the work of a first call, such as compiling, before a time limit starts."""
        return None

    def for_gradient(self, asked: Method | None) -> tuple["Engine", Method]:
        """The engine that serves the method which was asked for, and that method or else the usual one."""
        return self, asked or "adjoint"

    def description(self) -> dict[str, Any]:
        """What decides its results, for a checkpoint or a journal."""
        return {"backend": self.name, "shots": None, "profile": None}

    def estimate(
        self, levels: Iterable[Repeated], notes: Sequence[str] = (), validate: bool = False
    ) -> Estimate:
        """What these levels would cost. With `validate`, the service checks the first job."""
        raise InputError(
            f"{self.name} uses no QPU time; to estimate a cost, choose a device such as fake_boston"
        )

    def begun_runs(self, describe: Callable[[], Task]) -> list[dict[str, Any]]:
        """The facts of each stored run that has sent jobs for this task, with whatever model."""
        return []

    def open(self, describe: Callable[[], Task], *, counts_jobs: bool = False) -> AbstractContextManager[Any]:
        """Hold what a task needs, such as its journal. `counts_jobs` has a rehearsal count them without one."""
        return nullcontext()

    def begin(self, seed: int, consent: Consent) -> None:
        """Call this in an open task, before its levels."""
        self.seed = seed
        self.level = 0

    def finish(self) -> dict[str, Any]:
        """Send no more jobs. Returns what the open task has spent, as fields of a `Result`."""
        return {}
