"""The options of a search, and the defaults that depend on its backend."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field, PlainValidator, SkipValidation, dataclasses

from qiskit_qgnn.execution import BackendOptions
from qiskit_qgnn.graphs.problems import Problem
from qiskit_qgnn.graphs.weights import USUAL, Weight
from qiskit_qgnn.models import Model
from qiskit_qgnn.search import CLASSICAL_GUIDES, Guide
from qiskit_qgnn.search.guides import Pick
from qiskit_qgnn.support.errors import check_choice
from qiskit_qgnn.support.options import CHECKED
from qiskit_qgnn.support.progress import Progress
from qiskit_qgnn.support.seeds import Seed
from qiskit_qgnn.support.stored import PathName

MAX_RUNS = 100_000
MAX_TOP = 1000
MODEL_GUIDES = ("qaoa", "control")


def _known_guide(guide: Any) -> Any:
    if not isinstance(guide, Guide):
        check_choice("its name", guide, ["quantum", *CLASSICAL_GUIDES, *MODEL_GUIDES])
    return guide


@dataclass(frozen=True)
class SolveProgress(Progress):
    """Where a search stands between two levels. `done` and `total` count graphs.

    Attributes:
        circuits: How many have run.
        best_size: That of the best answer on any of the graphs, or 0 in max-cut and a QUBO.
    """

    circuits: int = 0
    best_size: int = 0


@dataclasses.dataclass(frozen=True, kw_only=True, config=CHECKED)
class SolveOptions(BackendOptions):
    """The keyword options of `solve`, `solve_many` and `estimate`, beside those of `BackendOptions`.

    Attributes:
        problem: "clique", "independent-set", "vertex-cover", "max-cut", or "qubo" for what `solve_qubo` takes.
        weight: The vertices' weights: an attribute's name, a mapping, a sequence in the vertices' order, or
            None to count vertices. By default those that the input carries, if any. In max-cut, the name of the
            edges' attribute, or None to count edges.
        top: How many of the best distinct answers to list in the result's `alternatives`. The exact check
            lists them too, where it can.
        check: Whether a classical exact search of about a second tightens the bound and fills `best`.
        model: A shipped name, a file or a `Model`. By default "default"; a hardware model on a device; and "wide"
            on the backends "messages" and "light-cones".
        guide: "quantum", "beliefs", "max-degree", "max-triangles", "degree", "uniform", your own `Guide`, or
            "qaoa" or "control" for the quantum guide with that model.
        pick: "top" or "sample". By default "top", except that "degree" and "uniform" sample.
        runs: Passes of the recursion. By default 8; 1 for a large independent set; and on a device as many
            up to 32 as the budget allows.
        rounds: Improvement rounds after each pass. By default 150; 25 above 1,000 vertices or on a primitive;
            none if the graph fits one window or on a device; and no limit under a time limit. Among sparse
            conflicts, a classical walk then follows each round.
        time_limit: Seconds after which the best answer so far is returned, unless it is proved sooner.
        width: The most qubits in a circuit. By default 16; 12 on a device; 10 for more than 2,000 vertices
            with sparse conflicts; and fewer if the model or the device needs it. A local model such as "wide"
            gets the whole graph on "messages" and "light-cones", and all that a device can bear.
        seed: The same seed gives the same result. By default a fresh one, which the result records.
        scheduler: A Dask scheduler's address or a `Client`, to share out the exact backend's circuits.
        progress: Called between levels, at most ten times a second.
    """

    problem: Problem = "clique"
    weight: SkipValidation[Weight] = USUAL
    top: int = Field(default=1, ge=1, le=MAX_TOP)
    check: bool = True
    model: SkipValidation[PathName | Model | None] = None
    guide: Annotated[str | Guide, PlainValidator(_known_guide)] = "quantum"
    pick: Pick | None = None
    runs: int | None = Field(default=None, ge=1, le=MAX_RUNS)
    rounds: int | None = Field(default=None, ge=0)
    time_limit: float | None = Field(default=None, ge=0)
    width: int | None = Field(default=None, ge=2)
    seed: SkipValidation[Seed] = None
    scheduler: Any = None
    progress: Callable[[SolveProgress], None] | None = None

    def deciding(self) -> dict[str, Any]:
        """The plain options that decide the answer, for the journal."""
        names = "problem", "pick", "time_limit", "top", "check", "runs", "rounds", "width", "seed"
        return {name: getattr(self, name) for name in names}


@dataclasses.dataclass(frozen=True, kw_only=True, config=CHECKED)
class EstimateOptions(SolveOptions):
    validate: bool = False
