"""Do a journal's jobs in this process, each charged at its estimate."""

from collections.abc import Sequence

from qiskit_qgnn.circuits.templates import Pub
from qiskit_qgnn.execution.runner import PrimitiveRunner
from qiskit_qgnn.jobs.budget import Budget
from qiskit_qgnn.jobs.journal import Job, Journal
from qiskit_qgnn.jobs.journalled import Level, Order
from qiskit_qgnn.jobs.sizes import Share
from qiskit_qgnn.jobs.tariff import Tariff
from qiskit_qgnn.transpile.packing import Packing


class LocalSender:
    def __init__(
        self, runner: PrimitiveRunner, tariff: Tariff | None, journal: Journal, budget: Budget
    ) -> None:
        self._runner = runner
        self._tariff = tariff or Tariff(name="", shots=0)
        self._journal = journal
        self._budget = budget

    def pack(self, pubs: Sequence[Pub]) -> Packing:
        return self._runner.pack(pubs)

    def share_of_job(self, pub: Pub) -> Share:
        return self._tariff.share_of_job(pub)

    def finish(self, jobs: Sequence[Job]) -> None:
        """A job that a crash cut off has left nothing, so it is simply planned again."""
        for job in jobs:
            self._budget.drop(job.tag)

    def send(self, orders: Sequence[Order], level: Level) -> None:
        costs = [self._tariff.cost(order.pubs) for order in orders]
        self._budget.check(costs)
        for at, (order, cost) in enumerate(zip(orders, costs, strict=True)):
            parts = self._runner.describe(order.pubs)
            with self._journal.waiting():
                readings = self._runner.run_packed(level._replace(pubs=order.pubs, seed=level.seed + at))
            job = self._journal.plan(order.digest, parts, order.entries)
            self._budget.charge(job.tag, cost)
            self._journal.store(job, readings)

    def close(self) -> None:
        """Nothing stays open."""
