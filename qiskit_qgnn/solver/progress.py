"""Tell the caller how a search is going."""

import time
from collections.abc import Callable, Sequence

from qiskit_qgnn.graphs.problems import QUADRATIC
from qiskit_qgnn.search.driver import Outcome
from qiskit_qgnn.solver.options import SolveProgress

_SECONDS_BETWEEN_REPORTS = 0.1


def with_progress(
    after_level: Callable[[Sequence[Outcome]], None], progress: Callable[[SolveProgress], None]
) -> Callable[[Sequence[Outcome]], None]:
    next_report = 0.0

    def report(outcomes: Sequence[Outcome]) -> None:
        nonlocal next_report
        after_level(outcomes)
        if time.monotonic() < next_report:
            return
        searches = [outcome.own for outcome in outcomes]
        circuits = sum(len(search.asked) for search in searches if search.guide.is_quantum)
        best = max(len(search.answers.best) for search in searches)
        if outcomes[0].instance.is_cover and best:
            best = min(each.instance.graph.num_vertices - len(each.own.answers.best) for each in outcomes)
        if outcomes[0].instance.problem in QUADRATIC:  # an answer sets every variable
            best = 0
        detail = f"{circuits:,} circuits"
        if len(searches) == 1 and best:
            detail += f", best size {best:,}"
        done = sum(search.finished for search in searches)
        progress(SolveProgress(done, len(searches), detail, circuits, best))
        next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS

    return report
