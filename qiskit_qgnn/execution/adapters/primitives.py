"""What each known kind of primitive runs on, how many shots it takes, and how it is given a fresh seed.

A primitive with a fixed seed repeats its shots in every call, and neighbouring Aer seeds give the same shots
shifted by one. So each level gets a copy of the primitive with its own widely spaced seed. Few of these
classes can be reseeded through a public attribute without changing the user's object.
"""

import copy
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, Literal

import numpy as np
from qiskit.exceptions import QiskitError
from qiskit.primitives import (
    BackendEstimatorV2,
    BackendSamplerV2,
    BaseSamplerV2,
    StatevectorEstimator,
    StatevectorSampler,
)
from qiskit.providers import BackendV2
from qiskit_aer import AerSimulator
from qiskit_aer.primitives import EstimatorV2, SamplerV2

from qiskit_qgnn.execution.options import DEFAULT_SHOTS
from qiskit_qgnn.execution.rehearsal import MOST_LOCAL_QUBITS, RehearsalSampler
from qiskit_qgnn.ibm import catalogue
from qiskit_qgnn.jobs.primitive_results import MissingDataError
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.transpile import Device

Correction = Literal["none", "plain", "twirled"]


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))


class Primitive:
    """A primitive of an unknown kind, which is called as it is."""

    repeats_between_pubs = False  # whether one seed gives every pub of a call the same noise
    can_reset = True
    averages_readout = False  # whether it stands in for measurement twirling by itself

    def __init__(self, primitive: Any) -> None:
        self.primitive, self.samples = primitive, isinstance(primitive, BaseSamplerV2)

    @cached_property
    def machine(self) -> Any:
        """The backend whose gates and qubits it needs, if it says."""
        found = getattr(self.primitive, "backend", None)
        found = found() if callable(found) else found
        return found if isinstance(found, BackendV2) else None

    def own_shots(self) -> int | None:
        return getattr(self.primitive, "default_shots", None)

    def check_for_any_vendor(self) -> None:
        """Refuse a setting that is known to go wrong on a backend which is not one of the local simulators."""

    def shots_of_precision(self) -> int | None:
        """The shots that an Estimator's own precision stands for."""
        holders = self.primitive, getattr(self.primitive, "options", None)
        precision = next(filter(None, (getattr(each, "default_precision", None) for each in holders)), None)
        return precision and round(precision**-2)

    def reseeded(self, rng: np.random.Generator) -> Any:
        return self.primitive

    def local_options(self) -> dict[str, Any]:
        """More run options, for the marginals of a local model."""
        return {}

    def submit(
        self,
        pubs: list[Any],
        run_options: dict[str, Any],
        *,
        rng: np.random.Generator | None = None,
        name: str = "",
    ) -> Any:
        """Start a job. Only a simulator gets an `rng`. `name` is for the job, where the backend keeps one."""
        return (self.reseeded(rng) if rng else self.primitive).run(pubs, **run_options)

    def results(self, job: Any, rows: list[int]) -> Sequence[Any]:
        """Wait for the job, and give each pub's result. `rows` says how many each pub had."""
        return job.result()

    @property
    def retrieve(self) -> Callable[[Any], Any] | None:
        """What finds a job again by its id, if anything can."""
        return None

    def dense_qubits(self, num_qubits: int) -> int:
        """The size of the state vector that a circuit takes in this process, in qubits, or 0 for none."""
        if not isinstance(self.machine, AerSimulator):
            return 0
        copies = {"automatic": 1, "statevector": 1, "density_matrix": 2}
        return num_qubits * copies.get(self._aer_method(), 0)

    def _aer_method(self) -> str:
        return self.machine.options.method

    def correction(self, device: Device) -> Correction:
        """Which readout errors its results carry."""
        return "plain"

    def runtime_options(self) -> Any:
        """The options of IBM's runtime that decide the cost, if it has them."""
        return None


class _Statevector(Primitive):
    can_reset = False  # it draws one outcome of a reset for all its shots

    def own_shots(self) -> int | None:
        return None  # a subclass may be exact, so it is left to choose

    def reseeded(self, rng: np.random.Generator) -> Any:
        fresh = copy.copy(self.primitive)
        _seed(rng)  # drawn for every kind, so that stored runs repeat
        fresh._seed = rng  # an integer would be reused for every row of a pub
        return fresh

    def dense_qubits(self, num_qubits: int) -> int:
        return num_qubits


class _AerSampler(Primitive):
    @cached_property
    def machine(self) -> Any:
        noise = self.primitive.options.run_options.get("noise_model")
        if noise is None:
            return self.primitive._backend
        noisy = copy.deepcopy(self.primitive._backend)
        noisy.set_options(noise_model=noise)
        return noisy

    def _aer_method(self) -> str:
        return self.primitive.options.run_options.get("method", self.machine.options.method)

    def reseeded(self, rng: np.random.Generator) -> Any:
        fresh = copy.copy(self.primitive)
        fresh._seed = _seed(rng)
        return fresh


class AerCounts(_AerSampler):
    """Stands for a plain `SamplerV2` of Aer, which spends most of its time on the text of each shot."""

    def submit(
        self,
        pubs: list[Any],
        run_options: dict[str, Any],
        *,
        rng: np.random.Generator | None = None,
        name: str = "",
    ) -> Any:
        return self.machine.run(
            [circuit for circuit, _ in pubs],
            parameter_binds=[dict(zip(circuit.parameters, rows.T, strict=True)) for circuit, rows in pubs],
            shots=run_options["shots"],
            seed_simulator=rng and _seed(rng),
        )

    def results(self, job: Any, rows: list[int]) -> Sequence[Any]:
        result = job.result()
        if not result.success:
            raise MissingDataError(f"Aer failed: {result.status}")
        counts = (each.data.counts for each in result.results)
        return [list(islice(counts, count)) for count in rows]


class _AerEstimator(_AerSampler):
    repeats_between_pubs = True

    def reseeded(self, rng: np.random.Generator) -> Any:
        fresh = copy.copy(self.primitive)
        fresh._options = copy.copy(self.primitive.options)
        fresh._options.run_options = {**self.primitive.options.run_options, "seed_simulator": _seed(rng)}
        return fresh

    def correction(self, device: Device) -> Correction:
        return "none"  # it reads expectations without measuring


class _OnBackend(Primitive):
    def check_for_any_vendor(self) -> None:
        if self.samples:
            raise InputError(
                f"this {type(self.primitive).__name__} reads zeros where a backend gives only counts; "
                "pass the backend itself"
            )
        if not self.primitive.options.abelian_grouping:
            raise InputError("without abelian_grouping each qubit would take its own shots; turn it on")

    def own_shots(self) -> int | None:
        return self.primitive.options.default_shots if self.samples else None

    def reseeded(self, rng: np.random.Generator) -> Any:
        fresh = copy.copy(self.primitive)
        fresh._options = copy.copy(self.primitive.options)
        fresh._options.seed_simulator = _seed(rng)
        return fresh


class _Counts(_OnBackend):
    """Stands for a `BackendSamplerV2`, which needs each shot's memory, and reads zeros where there are only counts."""

    def check_for_any_vendor(self) -> None:
        """Counts are all that it needs."""

    def submit(
        self,
        pubs: list[Any],
        run_options: dict[str, Any],
        *,
        rng: np.random.Generator | None = None,
        name: str = "",
    ) -> Any:
        circuits = [circuit.assign_parameters(row) for circuit, rows in pubs for row in rows]
        for at, circuit in enumerate(circuits):
            circuit.name = f"{name or 'circuit'}-{at}"
        options = {**(self.primitive.options.run_options or {}), "shots": run_options["shots"]}
        if rng:
            options["seed_simulator"] = _seed(rng)
        most = self.machine.max_circuits or len(circuits)
        jobs = [self.machine.run(circuits[at : at + most], **options) for at in range(0, len(circuits), most)]
        return jobs[0] if len(jobs) == 1 else jobs  # a journal cuts its jobs to that limit beforehand

    def results(self, job: Any, rows: list[int]) -> Sequence[Any]:
        results = [each.result() for each in (job if isinstance(job, list) else [job])]
        try:
            counts = iter([result.get_counts(at) for result in results for at in range(len(result.results))])
        except QiskitError as error:
            raise MissingDataError(f"{self.machine.name} returned no counts for a circuit") from error
        return [list(islice(counts, count)) for count in rows]

    @property
    def retrieve(self) -> Callable[[Any], Any] | None:
        return getattr(self.machine, "retrieve_job", None)


class _Runtime(Primitive):
    repeats_between_pubs = True

    def own_shots(self) -> int | None:
        options = self.primitive.options
        if options.default_shots and "default_shots" in options.model_fields_set:
            return int(options.default_shots)
        if "default_precision" in options.model_fields_set:
            return round(options.default_precision**-2)
        return DEFAULT_SHOTS

    def reseeded(self, rng: np.random.Generator) -> Any:
        """Only in its local testing mode does one get here: jobs for a real device go through the journal."""
        fresh = copy.copy(self.primitive)
        fresh.options = copy.deepcopy(self.primitive.options)
        fresh.options.simulator.seed_simulator = _seed(rng)
        return fresh

    def correction(self, device: Device) -> Correction:
        options = self.runtime_options()
        if not self.samples and options.resilience.measure_mitigation:
            return "none"
        return "twirled" if options.twirling.enable_measure or device.flips else "plain"

    def runtime_options(self) -> Any:
        return self.primitive.finalize_options()


class _Rehearsal(Primitive):
    averages_readout = True

    def local_options(self) -> dict[str, Any]:
        return {"most_by_states": MOST_LOCAL_QUBITS}

    def reseeded(self, rng: np.random.Generator) -> Any:
        return self.primitive.with_rng(rng)

    def correction(self, device: Device) -> Correction:
        return "twirled" if device.profile.twirling.measurements else "plain"


_KINDS: list[tuple[Any, type[Primitive]]] = [
    (RehearsalSampler, _Rehearsal),
    (StatevectorSampler | StatevectorEstimator, _Statevector),
    (SamplerV2, _AerSampler),
    (EstimatorV2, _AerEstimator),
    (BackendSamplerV2 | BackendEstimatorV2, _OnBackend),
]


def adapt(primitive: Any) -> Primitive:
    if catalogue.is_runtime_primitive(primitive):
        return _Runtime(primitive)
    catalogue.refuse_deprecated(primitive)
    if type(primitive).run is BackendSamplerV2.run:
        return _Counts(primitive)
    return next((adapter for kind, adapter in _KINDS if isinstance(primitive, kind)), Primitive)(primitive)
