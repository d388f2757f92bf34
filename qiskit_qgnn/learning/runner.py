"""An engine for a model's whole life, with one journal and one budget."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.execution import BackendOptions, Consent, Engine, engine_for
from qiskit_qgnn.execution.engine import Method
from qiskit_qgnn.execution.measured_vectors import Shifted, vector_pubs
from qiskit_qgnn.execution.pub_engine import PubEngine
from qiskit_qgnn.execution.vectors import Circuits, Pullback
from qiskit_qgnn.jobs.tariff import Repeated
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError, check_choice, check_type
from qiskit_qgnn.support.seeds import Seed, resolve_seed

Forecast = Callable[[], list[Repeated]]


def check_ansatz(ansatz: Ansatz, num_features: int, num_edge_features: int = 0) -> None:
    """Refuse one that would not read these features."""
    check_type("ansatz", ansatz, Ansatz, "an Ansatz, such as custom_ansatz returns")
    if ansatz.context == "beliefs":
        raise InputError("this ansatz reads the beliefs of a search; give one without with_beliefs")
    description = ansatz.layered()
    columns = {kind for kind in description.field_kinds if isinstance(kind, int)} if description else set()
    counts_them = ansatz.num_field_angles or hasattr(ansatz, "num_features")
    reads_others = description and counts_them and columns != set(range(num_features))
    if reads_others or (num_features and not ansatz.reads_features):
        raise InputError(
            f"num_features is {num_features}, and the ansatz reads another number; give it the same"
        )
    of_edges = {kind for kind in description.coupled_kinds if isinstance(kind, int)} if description else set()
    if description and description.coupled_kinds and of_edges != set(range(num_edge_features)):
        raise InputError(
            f"edges have {num_edge_features} features, and the ansatz reads {len(of_edges)}; give it the same"
        )


class Runner:
    """Nothing stays open between calls, so a model can be copied and saved.

    Args:
        options: Where the circuits run.
        seed: For the shots. An optimiser's calls cannot be foreseen, so it names the journal too. Without one, all
            that is paid for has the seed 0, so that the layers of a model and its copies share a budget.
        gradient: The method. By default the adjoint one where there are no circuits to run, and else `on_shots`.
        on_shots: See `gradient`.
        name: What else names the journal.
    """

    def __init__(
        self,
        options: BackendOptions,
        seed: Seed,
        gradient: Method | None = None,
        *,
        on_shots: Method = "parameter-shift",
        name: dict[str, Any] | None = None,
    ) -> None:
        self.engine = engine_for(options)
        if isinstance(self.engine, PubEngine):
            self.engine.keep_budget_between_tasks()
            self._method = gradient or on_shots
            check_choice("gradient on this backend", self._method, ("parameter-shift", "spsa"))
        elif options.shots:
            raise InputError('the exact backend takes no shots in learning; pass backend="aer"')
        elif gradient not in (None, "adjoint"):
            raise InputError(f"{self.engine.name} has the adjoint gradient; for {gradient}, use aer")
        else:
            self._method = "adjoint"
        is_stored = self.engine.is_paid or options.run_dir is not None
        self.seed = resolve_seed(0 if seed is None and is_stored else seed)
        self._task = {"kind": "qnn", **(name or {}), "seed": self.seed}
        self._level = 0

    @contextmanager
    def _running(self, forecast: Forecast) -> Iterator[Engine]:
        with self.engine.open(lambda: self._task):
            self.engine.begin(self.seed, Consent(forecast))
            self.engine.level = self._level
            yield self.engine
            self._level = self.engine.level

    def levels(self, circuits: Circuits, steps: int = 0, *, with_inputs: bool = False) -> list[Repeated]:
        """Those of so many steps of training, and of one more forward pass."""
        levels: list[Repeated] = [(vector_pubs(circuits), 1 + steps)]
        if steps:
            levels.append(
                (Shifted(circuits, self._method, with_inputs, np.random.default_rng(0)).pubs, steps)
            )
        return levels

    def vectors(self, circuits: Circuits, forecast: Forecast | None = None) -> Floats:
        """[head, vertex, axis]. The `forecast` is what a user is asked to approve, and by default this call."""
        with self._running(forecast or (lambda: self.levels(circuits))) as engine:
            return engine.vectors(circuits)

    def pullback(self, circuits: Circuits, *, with_inputs: bool) -> Pullback:
        with self._running(lambda: self.levels(circuits, 1, with_inputs=with_inputs)[1:]) as engine:
            return engine.pullback(circuits, self._method, with_inputs=with_inputs)
