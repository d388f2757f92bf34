"""Get a level's jobs done, and store them in the journal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from qiskit_qgnn.circuits.templates import Pub
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.jobs.budget import Budget
from qiskit_qgnn.jobs.journal import Entry, Job, Journal
from qiskit_qgnn.jobs.readings import Output
from qiskit_qgnn.jobs.tariff import Tariff


class Level(NamedTuple):
    """Circuits that can run together. Their randomness depends on the seed and the level's number alone."""

    pubs: Sequence[Pub]
    output: Output
    number: int
    seed: int
    windows: Sequence[Sequence[Window | None]] = ()  # [pub][row], where they are known
    is_local: bool = False  # whether these are marginals of a local model, which a rehearsal may approximate


class Order(NamedTuple):
    """One job's circuits, and entries[part][row] for the journal."""

    pubs: list[Pub]
    entries: list[list[Entry]]
    digest: str


@dataclass
class Sender:
    """Does the jobs in this process, each charged at its estimate. A subclass sends them to a service.

    `runner` is the engine's `PrimitiveRunner`. `approve` asks the user before a paid job, once, and may raise.
    """

    runner: Any
    tariff: Tariff
    journal: Journal
    budget: Budget
    approve: Callable[[], None]
    on_wait: Callable[[str], None]

    def pack(self, pubs: Sequence[Pub]) -> tuple[list[Pub], list[list[list[tuple[int, int]]]]]:
        """The pubs to send, and for each [part][row], the pub and the row that it came from."""
        return self.runner.pack(pubs)

    def finish(self, jobs: Sequence[Job]) -> None:
        """Bring jobs that an earlier process left to their end. A local one has left nothing to collect."""
        for job in jobs:
            self.budget.drop(job.tag)

    def send(self, orders: Sequence[Order], level: Level) -> None:
        """Run all the orders, or raise `BudgetSpentError` and run none."""
        costs = [self.tariff.cost(order.pubs) for order in orders]
        self.budget.check(costs)
        for at, (order, cost) in enumerate(zip(orders, costs, strict=True)):
            parts = self.runner.describe(order.pubs)
            with self.journal.waiting():
                readings = self.runner.run_packed(level._replace(pubs=order.pubs, seed=level.seed + at))
            job = self.journal.plan(order.digest, parts, order.entries)
            self.budget.charge(job.tag, cost)
            self.journal.store(job, readings)

    def close(self) -> None:
        """End whatever stays open between levels."""
