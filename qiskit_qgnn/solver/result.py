"""What a search found, and what it cost."""

from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from qiskit_qgnn.jobs.records import CircuitRecord, Signal, describe_cost
from qiskit_qgnn.support.text import plural, printable, readable

_MOST_LABELS_SHOWN = 100

Finder = Literal[
    "guide",
    "guide and a classical walk",
    "baseline",
    "exact check",
    "walk among the constraints",
    "repaired random bits",
    "repaired shots",
]


def plain_label(label: Any) -> Any:
    """The label as JSON can hold it. A part that it cannot hold becomes its text."""
    if isinstance(label, tuple):
        return tuple(map(plain_label, label))
    value = label.item() if isinstance(label, np.generic) else label
    return value if isinstance(value, int | float | str) else str(value)


@dataclass(frozen=True, slots=True)
class Step:
    """How one vertex of the answer was chosen.

    Attributes:
        vertex: Its label.
        by: "guide" for a pick from the guide's scores, and "classical" for any other.
        window: The labels of the vertices that the guide saw, and `scores` its score for each.
    """

    vertex: Hashable
    by: Literal["guide", "classical"]
    window: tuple[Hashable, ...] = ()
    scores: tuple[float, ...] = ()


@dataclass(frozen=True)
class Solution:
    """One answer.

    Attributes:
        vertices: Their labels, in the graph's order. `size` is their number.
        weight: Their total weight, or the size if there are no weights. In max-cut and a QUBO it is the `value`.
        x: There, each variable's own value, in the order of the result's `variables`. Otherwise None.
        feasible: False only if it breaks one of a model's constraints.
    """

    vertices: tuple[Hashable, ...]
    weight: int | float
    x: tuple[int, ...] | None = field(default=None, kw_only=True, repr=False)
    feasible: bool = field(default=True, kw_only=True, repr=False)

    @property
    def value(self) -> int | float:
        return self.weight

    @property
    def size(self) -> int:
        return len(self.vertices)

    def to_dict(self) -> dict[str, Any]:
        """Its size and attributes by name, as JSON can hold them."""
        labels = list(map(plain_label, self.vertices))
        shown = {"size": self.size, **vars(self), "vertices": labels}
        if self.x is None:
            del shown["x"], shown["feasible"]
            return shown
        return {**shown, "value": self.value}


@dataclass(frozen=True)
class Best(Solution):
    """A `Solution` that is among the best known.

    Attributes:
        optimal: True only when the bound proves that no answer is better.
        found_by: Who found it. A tie goes to the guide.
    """

    optimal: bool
    found_by: Finder


@dataclass(frozen=True)
class Baseline(Solution):
    """What a classical guide finds in the same search. Beliefs cost no circuit, so a budget never hurries them.

    Attributes:
        guide: "beliefs" where conflicts are sparse or there are weights, and otherwise "max-triangles".
    """

    guide: str


@dataclass(frozen=True)
class RunRecord(Solution):
    """The best answer of one run of the guide's search.

    Attributes:
        is_finished: False if its pass was cut short: by another run's proof, by a bound that showed it could not
            beat the best so far, or by a stop. It then holds the picks so far, and after a stop the greedy rule's.
    """

    is_finished: bool


@dataclass(frozen=True)
class RepairedAnswer(Solution):
    """A `Solution` that `repair` made.

    Attributes:
        shots: How many of the counts led to it.
    """

    shots: float


@dataclass(frozen=True)
class Repaired(Solution):
    """The best `Solution` from some bit strings, each repaired as by `repair`.

    Attributes:
        shots: How many strings there were, and `mean_weight` the mean over all their answers.
    """

    shots: int
    mean_weight: float


@readable
@dataclass(frozen=True, kw_only=True)
class Result:
    """The answer for one graph.

    Attributes:
        name: The file that the graph came from, if any.
        problem: "clique", "independent-set", "vertex-cover", "max-cut" or "qubo".
        num_vertices: Of the graph, as are `num_edges` and `is_weighted`.
        vertices: The answer of the search with the chosen guide, by label, checked against the graph. In
            max-cut they are one side, and in a QUBO the variables that are 1, or more.
        weight: Its total weight, or its size if there are no weights. `value` is the same, and the better name for
            a cut, or for a QUBO's objective, which is in the user's own sense and has the offset.
        x: In max-cut and a QUBO, each of the `variables`' own value. Otherwise both are None.
        feasible: False only if `x` breaks one of the model's constraints.
        optimal: True only when the bound proves it. False means that it is not known to be.
        best: The best answer known, which may be the baseline's, the exact check's or a repaired one.
        alternatives: The `top` best distinct answers known, from `best` down, each with who found it.
        alternatives_proved: True only when no answer outside them can be better than one of them.
        runs: A record of each run that made a pick.
        upper_bound: No answer has a higher value. None where the lowest is sought, as for a cover.
        lower_bound: There, no answer has a lower one. Otherwise None.
        guide: The name of the guide, and `model` that of its model, if any.
        engine: What ran its circuits.
        width: The most qubits that a circuit was allowed.
        circuits: Distinct circuits that were run for this graph.
        shots: Their shots in total, or 0 where none were taken.
        quantum_picks: Picks made from a circuit's output, over all runs.
        classical_picks: All other picks: forced moves, those of a classical guide or walk, and those from scores
            that beliefs had moved.
        seconds: The wall time of all the work, shared equally among graphs solved together.
        baseline: What the same search finds with the stronger classical guide for such a graph.
        uniform: On a noisy backend, what it finds if all scores are equal, as from a circuit with no signal.
        repaired: The best answer from the shots of the widest circuit, if it gave bit strings.
        repaired_random: The same from as many random bits.
        signal: On a noisy backend, how far the circuits followed the same circuits without noise.
        jobs: Those that the whole run has completed, if it keeps a journal or is a rehearsal.
        qpu_seconds: The whole run's: IBM's bill, or what a rehearsal would take. 0 on other vendors' devices.
        total_shots: Those of all its jobs, which count against `max_shots`. Windows side by side share theirs.
        is_billed: Whether the jobs went to a paid backend.
        run_dir: The folder of its journal.
        stopped: Why the search or its baseline ended early, if so. Classical picks finished the passes under way.
        seed: Repeats this result. With shots, solve the same graphs together again.
        notes: What was changed or ignored in the input, and what the circuits did not do.
        steps: How each vertex of the answer was chosen; for a cover, each vertex left out.
        trace: A record of each circuit. The exact backend keeps only the first 1,000.
    """

    name: str
    problem: str
    num_vertices: int
    num_edges: int
    is_weighted: bool
    vertices: tuple[Hashable, ...]
    weight: int | float
    x: tuple[int, ...] | None = field(default=None, repr=False)
    variables: tuple[Hashable, ...] | None = field(default=None, repr=False)
    feasible: bool = field(default=True, repr=False)
    optimal: bool
    best: Best
    alternatives: tuple[Best, ...]
    alternatives_proved: bool
    runs: tuple[RunRecord, ...] = field(repr=False)
    upper_bound: int | float | None
    lower_bound: int | float | None
    guide: str
    model: str | None = field(default=None, compare=False)
    engine: str | None = None
    width: int
    circuits: int
    shots: int
    quantum_picks: int
    classical_picks: int
    seconds: float = field(compare=False)
    baseline: Baseline
    uniform: Solution | None = None
    repaired: Repaired | None = None
    repaired_random: Repaired | None = None
    signal: Signal | None = None
    jobs: int = 0
    qpu_seconds: float = field(default=0.0, compare=False)
    total_shots: int = field(default=0, compare=False)
    is_billed: bool = False
    run_dir: str | None = field(default=None, compare=False)
    stopped: str | None = None
    seed: int
    notes: tuple[str, ...]
    steps: tuple[Step, ...] = field(repr=False)
    trace: Sequence[CircuitRecord] = field(default=(), repr=False, compare=False)

    @property
    def size(self) -> int:
        return len(self.vertices)

    @property
    def value(self) -> int | float:
        return self.weight

    def to_dict(self) -> dict[str, Any]:
        """What `qgnn solve --json` prints."""
        left_out = "steps", "trace", "x", "variables", "feasible"
        shown = {name: value for name, value in vars(self).items() if name not in left_out}
        if self.variables is not None:
            shown["variables"] = list(map(plain_label, self.variables))
        del shown["lower_bound" if self.lower_bound is None else "upper_bound"]
        return {
            "size": self.size,
            "optimal": self.optimal,
            **shown,
            **Solution(self.vertices, self.weight, x=self.x, feasible=self.feasible).to_dict(),
            "best": self.best.to_dict(),
            "alternatives": [each.to_dict() for each in self.alternatives],
            "runs": [each.to_dict() for each in self.runs],
            "baseline": self.baseline.to_dict(),
            "uniform": self.uniform and self.uniform.to_dict(),
            "repaired": self.repaired and self.repaired.to_dict(),
            "repaired_random": self.repaired_random and self.repaired_random.to_dict(),
            "signal": self.signal and asdict(self.signal),
        }

    def _worth(self, answer: "Solution | Result") -> str:
        if answer.x is not None:
            return f"value {_number(answer.value)}" + (
                "" if answer.feasible else ", which breaks a constraint"
            )
        size = f"size {answer.size:,}"
        return f"weight {_number(answer.weight)}, {size}" if self.is_weighted else size

    def _members(self, answer: "Solution | Result") -> str:
        if answer.x is None or self.variables is None or set(answer.x) <= {0, 1}:
            return _names(answer.vertices)
        return _names(
            [f"{_name(name)}={value}" for name, value in zip(self.variables, answer.x, strict=True)]
        )

    def _input_line(self) -> tuple[str, str]:
        if self.problem == "qubo":
            return "model", plural(len(self.variables or ()), "variable")
        return "graph", f"{plural(self.num_vertices, 'vertex', 'vertices')}, {plural(self.num_edges, 'edge')}"

    def _proof(self, is_optimal: bool) -> str:
        if is_optimal:
            return "proved optimal"
        if not self.best.feasible:
            return "so the model may have no answer"
        if self.lower_bound is None:
            return f"not proved optimal (at most {_number(self.upper_bound or 0)})"
        return f"not proved optimal (at least {_number(self.lower_bound or 0)})"

    def _answer_lines(self) -> list[tuple[str, str]]:
        of_model = "set to 1" if {*(self.x or ()), *(self.best.x or ())} <= {0, 1} else "variables"
        chosen = {"max-cut": "one side", "qubo": of_model}.get(self.problem, "vertices")
        own = f"{self._worth(self)}, {self._proof(self.optimal)}"
        if self.best.found_by == "guide and a classical walk":
            own += f", found by the {self.best.found_by}"
        if self.best.found_by in ("guide", "guide and a classical walk"):
            lines = [(self.problem, own), (chosen, self._members(self))]
        else:
            finder = f"found classically by the {self.best.found_by}"
            if self.best.found_by.startswith("repaired"):
                finder = f"from classically {self.best.found_by}"
            lines = [
                (self.problem, f"{self._worth(self.best)}, {self._proof(self.best.optimal)}, {finder}"),
                (chosen, self._members(self.best)),
                ("guide", f"{self._worth(self)} with the {self.guide} guide: {self._members(self)}"),
            ]
        for rank, each in enumerate(self.alternatives[1:], 2):
            text = f"{self._worth(each)}, by the {each.found_by}: {self._members(each)}"
            lines.append((f"answer {rank}", text))
        if len(self.alternatives) > 1:
            gap = "no better answer is" if self.alternatives_proved else "better answers may be"
            lines.append(("list", f"{gap} missing"))
        return lines

    def _runs_line(self) -> str:
        finished = [each for each in self.runs if each.is_finished]
        best = [each.weight for each in finished if each.feasible].count(self.best.weight)
        cut_short = len(self.runs) - len(finished)
        line = f"{best:,} of {len(self.runs):,} reached the best answer known"
        return f"{line}; {cut_short:,} cut short" if cut_short else line

    def _repaired_line(self) -> str:
        if not (self.repaired and self.repaired_random):
            return ""
        own, random = (
            f"{self._worth(each)} (mean {each.mean_weight:,.4g})"
            for each in (self.repaired, self.repaired_random)
        )
        return f"{own} from {plural(self.repaired.shots, 'shot')} of the widest circuit; {random} from random bits"

    def __str__(self) -> str:
        widest = f" of up to {min(self.width, self.num_vertices)} qubits" if self.circuits else ""
        cost = f"{plural(self.circuits, 'circuit')}{widest}, {self.shots:,} shots, {self.seconds:.2f} s"
        picks = f"{self.quantum_picks:,} quantum, {self.classical_picks:,} classical ({self.guide} guide)"
        bill = describe_cost(self.qpu_seconds, self.total_shots, self.is_billed)
        lines = [
            ("file", self.name),
            self._input_line(),
            *self._answer_lines(),
            ("runs", len(self.runs) > 1 and self._runs_line()),
            (
                "baseline",
                f"{self._worth(self.baseline)} with the {self.baseline.guide} guide in the same search",
            ),
            ("uniform", self.uniform and f"{self._worth(self.uniform)} with no signal in the same search"),
            ("repaired", self._repaired_line()),
            ("picks", picks),
            ("signal", self.signal),
            ("engine", self.engine and f"{self.engine}, with the model {self.model}"),
            ("cost", f"{cost}, seed {self.seed}"),
            ("jobs", self.jobs and f"{self.jobs:,}, {bill}"),
            ("journal", self.run_dir),
            ("stopped", self.stopped),
            ("notes", "; ".join(self.notes)),
        ]
        width = max(len(name) for name, _ in lines)
        return "\n".join(f"{name:<{width}}  {printable(text)}" for name, text in lines if text)


def _number(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:,.10g}"


def _name(label: Hashable) -> str:
    return f'"{label}"' if isinstance(label, str) and "," in label else str(label)


def _names(labels: Sequence[Hashable]) -> str:
    more = len(labels) - _MOST_LABELS_SHOWN
    shown = map(_name, labels[:_MOST_LABELS_SHOWN])
    return ", ".join(shown) + (f" and {more:,} more" if more > 0 else "")
