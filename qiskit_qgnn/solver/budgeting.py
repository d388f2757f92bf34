"""Fit a search on a device to its budget, and say what that took from it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from qiskit_qgnn.execution.pricing import Pricing
from qiskit_qgnn.graphs.problems import QUADRATIC
from qiskit_qgnn.jobs.budget import NOTHING, Cost
from qiskit_qgnn.search import Settings
from qiskit_qgnn.support.text import plural

_BUDGET_SHARE = 0.8  # that the forecast may take, since the guide's own path may be longer
_ADVICE_MARGIN = 1.15  # so that the advice holds for another seed too
_LEAST_SAVING = 0.9  # a coarser search must cost less than this share of the finer one
_RUNS = (32, 16, 8, 4, 2)
# Fewer windows save circuits, and more picks a level save jobs. Each step finds the optimum a little less often.
# A pace is the candidates and the windows for each pick.
PACES = ((48, 3), (48, 1), (24, 1), (12, 1), (12, 0.5), (6, 0.5), (6, 0.25))
LOCAL_PACES = (
    (128, 1),
    (64, 1),
    (48, 1),
    (32, 1),
    (24, 1),
    (12, 1),
    (6, 1),
)  # a wide window gives many picks
_QUADRATIC_PACES = ((32, 1), (16, 1), (10, 1), (6, 1), (4, 1), (2, 1))


def _paces(settings: Settings) -> tuple[tuple[int, float], ...]:
    if settings.problem in QUADRATIC:
        return _QUADRATIC_PACES
    return LOCAL_PACES if settings.is_local else PACES


def _share(cost: Cost, budget: Cost) -> float:
    return max(cost.seconds / max(budget.seconds, 1e-9), cost.shots / max(budget.shots, 1e-9))


def _fits(cost: Cost, budget: Cost) -> bool:
    return _share(cost, budget) <= _BUDGET_SHARE


def _advised(needed: float, spent: float) -> int:
    """A budget that leaves room for this need, rounded up to two digits."""
    budget = spent + _ADVICE_MARGIN * needed / _BUDGET_SHARE
    step = 10 ** max(len(str(int(budget))) - 2, 0)
    return math.ceil(budget / step) * step


@dataclass(frozen=True)
class Shortfall:
    """How a budget made a search coarser.

    Attributes:
        change: In words.
        budget: The one that the search was planned for.
        needed: The forecast of the search without that change.
        needed_for_all_runs: The same with the most runs, if their number was left to the budget.
    """

    change: str
    budget: Cost
    needed: Cost
    needed_for_all_runs: Cost | None = None

    @classmethod
    def from_stored(
        cls, change: str, budget: list, needed: list, needed_for_all_runs: list | None
    ) -> "Shortfall":
        for_all_runs = Cost(*needed_for_all_runs) if needed_for_all_runs else None
        return cls(change, Cost(*budget), Cost(*needed), for_all_runs)

    def is_met_by(self, budget: Cost) -> bool:
        return _fits(self.needed, budget)

    def _options_for(self, needed: Cost, spent: Cost) -> str:
        options = []
        if needed.seconds > _BUDGET_SHARE * self.budget.seconds:
            options.append(f"max_qpu_seconds={_advised(needed.seconds, spent.seconds)}")
        if needed.shots > _BUDGET_SHARE * self.budget.shots:
            options.append(f"max_shots={_advised(needed.shots, spent.shots)}")
        return " and ".join(options)

    def note(self, pricing: Pricing, spent: Cost) -> str:
        """`spent` is what a higher budget for the same run must cover as well."""
        note = f"the budget made the search coarser, with {self.change}; "
        if not pricing.has_budget:
            note = (
                f"a rehearsal plans as the device does, for {self.budget.seconds:g} QPU seconds, and {note}"
            )
        note += f"{self._options_for(self.needed, spent)} would not"
        if self.needed_for_all_runs:
            for_all_runs = self._options_for(self.needed_for_all_runs, spent)
            note += f", and {for_all_runs} would also leave room for {_RUNS[0]} runs"
        return note


class Plan(NamedTuple):
    settings: Settings
    shortfall: Shortfall | None = None

    def notes(self, pricing: Pricing | None, spent: Cost = NOTHING) -> tuple[str, ...]:
        return (self.shortfall.note(pricing, spent),) if self.shortfall and pricing else ()


def fit_one_window(settings: Settings, budget: Cost, cost_of: Callable[[Settings], Cost]) -> Plan:
    """One pass, and more only where that is not proved, if the budget has room for them."""
    if settings.runs or _fits(cost_of(settings), budget):
        return Plan(settings)
    shortfall = Shortfall("no further run where the first is not proved", budget, cost_of(settings))
    return Plan(replace(settings, runs=1), shortfall)


def fit_many_windows(settings: Settings, budget: Cost, cost_of: Callable[[Settings], Cost]) -> Plan:
    """The finest pace at which two runs fit, and then the most runs."""
    finest, *others = (
        replace(settings, vertices_a_pick=vertices, windows_a_pick=windows, runs=settings.runs or _RUNS[-1])
        for vertices, windows in _paces(settings)
    )
    chosen = finest
    for coarser in others:
        share = _share(cost_of(chosen), budget)
        if share <= _BUDGET_SHARE:
            break
        # It saves nothing in a clique search, and little where each window takes its own shots.
        if _share(cost_of(coarser), budget) < _LEAST_SAVING * share:
            chosen = coarser
    changes = []
    if chosen.windows_a_pick != finest.windows_a_pick:
        changes.append(
            f"{plural(round(1 / chosen.windows_a_pick), 'pick')} for each window in place of three windows a pick"
        )
    if chosen.vertices_a_pick != finest.vertices_a_pick:
        changes.append(
            f"one more pick a level for every {chosen.vertices_a_pick} candidates in place of every "
            f"{finest.vertices_a_pick}"
        )
    if not settings.runs:
        runs = next((runs for runs in _RUNS if _fits(cost_of(replace(chosen, runs=runs)), budget)), 1)
        chosen = replace(chosen, runs=runs)
        if runs == 1:
            changes.append("a single run")
    if not changes:
        return Plan(chosen)
    for_all_runs = None if settings.runs else cost_of(replace(finest, runs=_RUNS[0]))
    return Plan(chosen, Shortfall(" and ".join(changes), budget, cost_of(finest), for_all_runs))
