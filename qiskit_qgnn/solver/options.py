"""The options of a search, and the defaults that depend on its backend."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from qiskit_qgnn.execution import BackendOptions
from qiskit_qgnn.graphs.problems import PROBLEMS, Problem
from qiskit_qgnn.graphs.weights import USUAL, Weight
from qiskit_qgnn.models import Model
from qiskit_qgnn.search import CLASSICAL_GUIDES, Guide
from qiskit_qgnn.search.guides import PICKS, Pick
from qiskit_qgnn.search.lists import MAX_WIDTH
from qiskit_qgnn.support.errors import check_choice, check_count, check_seconds, check_type
from qiskit_qgnn.support.progress import Progress
from qiskit_qgnn.support.seeds import Seed
from qiskit_qgnn.support.stored import PathName

MAX_RUNS = 100_000
MAX_TOP = 1000
MODEL_GUIDES = ("qaoa", "control")


@dataclass(frozen=True)
class SolveProgress(Progress):
    """Where a search stands between two levels. `done` and `total` count graphs."""

    circuits: int = 0
    best_size: int = 0


@dataclass(frozen=True, kw_only=True)
class SolveOptions(BackendOptions):
    """The keyword options of `solve`, `solve_many` and `estimate`, beside those of `BackendOptions`.

    Attributes:
        problem: "clique", "independent-set" or "vertex-cover".
        weight: The vertices' weights: an attribute's name, a mapping, a sequence in the vertices' order, or
            None to count vertices. By default those that the input carries, if any.
        top: How many of the best distinct answers to list in the result's `alternatives`. The exact check
            lists them too, where it can.
        check: Whether a classical exact search of about a second tightens the bound and fills `best`.
        model: A shipped name, a file or a `Model`. By default "default", or a hardware model on a device.
        guide: "quantum", "max-degree", "max-triangles", "degree", "uniform", your own `Guide`, or "qaoa" or
            "control" for the quantum guide with that model.
        pick: "top" or "sample". By default "top", except that "degree" and "uniform" sample.
        runs: Passes of the recursion. By default 8; 1 for a large independent set; and on a device as many
            up to 32 as the budget allows.
        rounds: Improvement rounds after each pass. By default 150; 25 above 1,000 vertices or on a primitive;
            none if the graph fits one window or on a device; and no limit under a time limit. Among sparse
            conflicts, a classical walk then follows each round.
        time_limit: Seconds after which the best answer so far is returned, unless it is proved sooner.
        width: The most qubits in a circuit. By default 16; 12 on a device; 10 for more than 2,000 vertices
            with sparse conflicts; and fewer if the model or the device needs it.
        seed: The same seed gives the same result. By default a fresh one, which the result records.
        scheduler: A Dask scheduler's address or a `Client`, to share out the exact backend's circuits.
        progress: Called between levels, at most ten times a second.
    """

    problem: Problem = "clique"
    weight: Weight = USUAL
    top: int = 1
    check: bool = True
    model: PathName | Model | None = None
    guide: str | Guide = "quantum"
    pick: Pick | None = None
    runs: int | None = None
    rounds: int | None = None
    time_limit: float | None = None
    width: int | None = None
    seed: Seed = None
    scheduler: Any = None
    progress: Callable[[SolveProgress], None] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("problem", self.problem, PROBLEMS)
        if not isinstance(self.guide, Guide):
            check_choice("guide", self.guide, ["quantum", *CLASSICAL_GUIDES, *MODEL_GUIDES])
        check_count("top", self.top, 1, MAX_TOP)
        check_type("check", self.check, bool, "True or False")
        if self.pick is not None:
            check_choice("pick", self.pick, PICKS)
        if self.runs is not None:
            check_count("runs", self.runs, 1, MAX_RUNS)
        if self.rounds is not None:
            check_count("rounds", self.rounds, 0)
        if self.time_limit is not None:
            check_seconds("time_limit", self.time_limit)
        if self.width is not None:
            check_count("width", self.width, 2, MAX_WIDTH)

    def deciding(self) -> dict[str, Any]:
        """The plain options that decide the answer, for the journal."""
        counts = {name: getattr(self, name) for name in ("runs", "rounds", "width", "seed")}
        plain = {name: None if value is None else int(value) for name, value in counts.items()}
        return {
            "problem": self.problem,
            "pick": self.pick,
            "time_limit": self.time_limit and float(self.time_limit),
            "top": int(self.top),
            "check": self.check,
            **plain,
        }


@dataclass(frozen=True, kw_only=True)
class EstimateOptions(SolveOptions):
    """The keyword options of `estimate`.

    Attributes:
        validate: Whether to send the first job to IBM's service, which checks it without running it on the device.
    """

    validate: bool = False
