"""The compiled simulator as Qiskit's V2 primitives."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.primitives import (
    BitArray,
    DataBin,
    PrimitiveJob,
    PrimitiveResult,
    PubResult,
    SamplerPubResult,
    StatevectorEstimator,
    StatevectorSampler,
)
from qiskit.primitives.containers.estimator_pub import EstimatorPub, EstimatorPubLike
from qiskit.primitives.containers.sampler_pub import SamplerPub, SamplerPubLike
from qiskit.quantum_info import SparseObservable, SparsePauliOp
from scipy import sparse

from qiskit_qgnn.circuits.prepared import Prepared, precision_of, prepared
from qiskit_qgnn.simulator.batch import WIDEST_SHARED, Batch
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.errors import InputError, TooLargeError
from qiskit_qgnn.support.memory import check_memory
from qiskit_qgnn.support.seeds import Seed, resolve_seed, stream
from qiskit_qgnn.support.threads import map_threads, thread_count

__all__ = ["Estimator", "Sampler"]

_WITHOUT_PAULIS = str.maketrans("", "", "IXYZ")
_MOST_STRINGS = 2**16


def _finished(results: list[Any]) -> PrimitiveJob:
    """The work is done in the caller's thread, where Ctrl-C can stop it and a refusal is raised."""
    job = PrimitiveJob(PrimitiveResult, results, {"version": 2})
    job._submit()
    job.result()
    return job


def _rows(pub: Any) -> Floats:
    """[row, parameter]"""
    values = pub.parameter_values
    return values.as_array(pub.circuit.parameters).reshape(values.size, pub.circuit.num_parameters)


def _read_all(ready: Prepared, rows: Floats, precision: str, read: Callable[[Batch, int], Any]) -> list[Any]:
    """What `read` makes of each batch of states and its number."""
    batches = enumerate(ready.batches(rows))
    at_once = 4 * thread_count() if len(ready.qubits) <= WIDEST_SHARED else 1
    found = []
    while some := list(islice(batches, at_once)):
        found += map_threads(lambda each: read(ready.states(each[1], precision), each[0]), some)
    return found


def _as_paulis(observable: dict[str, float]) -> dict[str, float]:
    """A projector on one qubit is the sum of two Paulis."""
    count = sum(2 ** len(label.translate(_WITHOUT_PAULIS)) for label in observable)
    if count == len(observable):
        return observable
    if count > _MOST_STRINGS:
        raise TooLargeError(
            f"an observable's projectors make {count:,} Pauli strings, past the limit of {_MOST_STRINGS:,}; use Sampler"
        )
    paulis = SparsePauliOp.from_sparse_observable(SparseObservable.from_list([*observable.items()])).simplify(
        atol=0
    )
    return dict(zip(paulis.paulis.to_labels(), paulis.coeffs.real.tolist(), strict=True))


def _terms(observables: list[dict[str, float]], qubits: list[int]) -> tuple[Ints, Ints, Any]:
    """The distinct Pauli strings on these qubits, as `Batch` takes them, and the coefficients [observable, string]."""
    labels = "".join(label for each in observables for label in each)
    coefficients = np.array([value for each in observables for value in each.values()], float)
    letters = np.frombuffer(labels.encode(), "S1").reshape(
        len(coefficients), -1 if labels else 1 + max(qubits)
    )[:, ::-1]
    is_flipped = (letters == b"X") | (letters == b"Y")
    is_signed = (letters == b"Z") | (letters == b"Y")
    coefficients[np.delete(is_flipped, qubits, axis=1).any(axis=1)] = 0  # an idle qubit stays in |0>
    flips, signs = (each[:, qubits] @ (1 << np.arange(len(qubits))) for each in (is_flipped, is_signed))
    keys = np.column_stack([flips, np.bitwise_count(flips & signs) & 1, signs])
    distinct, columns = np.unique(keys, axis=0, return_inverse=True)
    ends = np.cumsum([0, *map(len, observables)])
    matrix = sparse.csr_array((coefficients, columns, ends), (len(observables), len(distinct)))
    return distinct[:, 0].copy(), distinct[:, 2].copy(), matrix


class Estimator(StatevectorEstimator):
    """Exact expectation values of any circuit of gates, without noise. A circuit is prepared once for all its values.

    It takes any Pauli observables, and broadcasts them against the parameter values. Qubits without a gate cost
    nothing, so a circuit may be transpiled for a large device. It refuses measurements, control flow, a reset of a
    qubit in use, and a state that would not fit in memory.

    Args:
        default_precision: The standard deviation of Gaussian noise that is added to each value, unless a pub or a
            call gives its own.
        seed: For that noise. With an integer, each call draws the same.
        single_precision: Whether to keep about six digits, in half the time and memory.
    """

    def __init__(
        self, *, default_precision: float = 0.0, seed: Seed = None, single_precision: bool = False
    ) -> None:
        super().__init__(default_precision=default_precision, seed=seed)
        self.single_precision = single_precision

    def run(self, pubs: Iterable[EstimatorPubLike], *, precision: float | None = None) -> PrimitiveJob:
        """A finished job, with a result for each of the `pubs`, at this `precision` unless a pub has its own."""
        coerced = [
            EstimatorPub.coerce(pub, self.default_precision if precision is None else precision)
            for pub in pubs
        ]
        circuits = [prepared(pub.circuit, drops_idle=True) for pub in coerced]
        rng = np.random.default_rng(self.seed)
        return _finished([self._result(*each, rng) for each in zip(coerced, circuits, strict=True)])

    def _result(self, pub: EstimatorPub, ready: Prepared, rng: np.random.Generator) -> PubResult:
        values = self._exact(pub, ready) if pub.size else np.zeros(pub.shape)
        if pub.precision:
            values += rng.normal(0, pub.precision, pub.shape)
        data = DataBin(evs=values, stds=np.full(pub.shape, float(pub.precision)), shape=pub.shape)
        return PubResult(data, {"target_precision": pub.precision, "circuit_metadata": pub.circuit.metadata})

    def _exact(self, pub: EstimatorPub, ready: Prepared) -> Floats:
        flips, signs, coefficients = _terms(
            list(map(_as_paulis, pub.observables.ravel().tolist())), ready.qubits
        )
        rows = _rows(pub)
        check_memory(16 * len(rows) * len(flips), "these parameter values and observables", "split the pub")
        precision = precision_of(self.single_precision)
        found = np.vstack(
            _read_all(ready, rows, precision, lambda states, _: states.pauli_expectations(flips, signs))
        )
        row_of, observable_of = (
            np.broadcast_to(np.arange(each.size).reshape(each.shape), pub.shape).ravel()
            for each in (pub.parameter_values, pub.observables)
        )
        terms = coefficients[observable_of].tocoo()
        products = terms.data * found[row_of[terms.row], terms.col]
        return np.bincount(terms.row, products, pub.size).astype(float).reshape(pub.shape)


def _without_measurements(circuit: QuantumCircuit) -> tuple[QuantumCircuit, dict[Any, int]]:
    """Also the qubit that each classical bit ends up holding."""
    gates = circuit.copy_empty_like()
    read: dict[Any, int] = {}
    measured: set[Any] = set()
    for instruction in circuit.data:
        if instruction.name == "measure":
            read[instruction.clbits[0]] = circuit.find_bit(instruction.qubits[0]).index
            measured.add(instruction.qubits[0])
        elif instruction.name in ("barrier", "delay") or measured.isdisjoint(instruction.qubits):
            gates._append(instruction)
        else:
            raise InputError(
                f"{instruction.name!r} follows a measurement of its qubit; measure only at the end"
            )
    if not read:
        raise InputError("the circuit measures nothing; add measure_all()")
    return gates, read


class Sampler(StatevectorSampler):
    """Shots from any circuit of gates with measurements at its end, without noise. It is otherwise as `Estimator`.

    Args:
        default_shots: Unless a pub or a call gives its own.
        seed: With an integer, each call draws the same. Within a call, each circuit has shots of its own.
        single_precision: As for `Estimator`.
    """

    def __init__(
        self, *, default_shots: int = 1024, seed: Seed = None, single_precision: bool = False
    ) -> None:
        super().__init__(default_shots=default_shots, seed=seed)
        self.single_precision = single_precision

    def run(self, pubs: Iterable[SamplerPubLike], *, shots: int | None = None) -> PrimitiveJob:
        """A finished job, with a result for each of the `pubs`, of so many `shots` unless a pub has its own."""
        coerced = [SamplerPub.coerce(pub, self.default_shots if shots is None else shots) for pub in pubs]
        parts = [_without_measurements(pub.circuit) for pub in coerced]
        circuits = [(prepared(gates, drops_idle=True), read) for gates, read in parts]
        seed = resolve_seed(self.seed)
        return _finished([self._result(pub, *circuits[at], (seed, at)) for at, pub in enumerate(coerced)])

    def _result(
        self, pub: SamplerPub, ready: Prepared, read: dict[Any, int], seeds: tuple[int, int]
    ) -> SamplerPubResult:
        registers = pub.circuit.cregs
        check_memory(pub.size * pub.shots * (32 + pub.circuit.num_clbits), "these shots", "ask for fewer")

        def draw(states: Batch, number: int) -> list[Ints]:
            rng = stream(*seeds, number)
            return [rng.permutation(states.samples(at, pub.shots, rng)) for at in range(states.count)]

        batches = _read_all(ready, _rows(pub), precision_of(self.single_precision), draw)
        outcomes = np.array([own for batch in batches for own in batch], np.int64).reshape(
            *pub.shape, pub.shots
        )
        place = {qubit: at for at, qubit in enumerate(ready.qubits)}
        arrays = {}
        for register in registers:
            packed = np.zeros((*outcomes.shape, (len(register) + 7) // 8), np.uint8)
            for at, bit in enumerate(register):
                if read.get(bit) in place:
                    packed[..., -1 - at // 8] |= (outcomes >> place[read[bit]] & 1).astype(np.uint8) << at % 8
            arrays[register.name] = BitArray(packed, len(register))
        metadata = {"shots": pub.shots, "circuit_metadata": pub.circuit.metadata}
        return SamplerPubResult(DataBin(**arrays, shape=pub.shape), metadata)
