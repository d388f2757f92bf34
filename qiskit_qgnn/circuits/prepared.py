"""A Qiskit circuit that is taken apart once, and then run at any values of its parameters."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from qiskit_qgnn.circuits.conversion import NotLinearError, bound_value, known_gates, linear_terms
from qiskit_qgnn.circuits.gate_layers import gate_layers
from qiskit_qgnn.simulator.batch import Batch, check_state_fits, states_a_batch
from qiskit_qgnn.simulator.gates.fusion import Blocks, Runs, fuse
from qiskit_qgnn.simulator.gates.gate import Gate
from qiskit_qgnn.simulator.gates.states import GateBatch, Operators, Program
from qiskit_qgnn.simulator.layered.states import SideBySide
from qiskit_qgnn.support.arrays import Complexes, Floats
from qiskit_qgnn.support.errors import InputError

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

_NUMBERS_A_BATCH = (
    2**21
)  # of the circuits themselves, which in a deep and narrow one outnumber the amplitudes


class _Angles:
    """Expressions in the parameters. The linear ones are one sparse product, and any other is bound row by row."""

    def __init__(self, expressions: list[Any], parameters: list[Any]) -> None:
        from scipy import sparse

        self._places = {parameter: at for at, parameter in enumerate(parameters)}
        self._offsets = np.zeros(len(expressions))
        self._others: dict[int, Any] = {}
        entries: list[tuple[float, int, int]] = []
        for at, expression in enumerate(expressions):
            try:
                terms, self._offsets[at] = linear_terms(expression, self._places, "")
            except NotLinearError:
                self._others[at] = expression
            else:
                entries += [(weight, at, place) for place, weight in terms]
        weights, *places = np.reshape(entries, (-1, 3)).T
        shape = len(expressions), len(parameters)
        self._weights = sparse.csr_array((weights, np.array(places, int)), shape)
        self._transposed = self._weights.T

    def _bound(self, expression: Any, row: Floats) -> float:
        try:
            return bound_value(expression, self._places, row)
        except (TypeError, ArithmeticError):
            raise InputError(
                f"the angle {expression} is no real number at these values; give others"
            ) from None

    def values(self, rows: Floats) -> Floats:
        """[row, expression], from rows[row, parameter]."""
        values = (self._weights @ rows.T).T + self._offsets
        for at, expression in self._others.items():
            values[:, at] = [self._bound(expression, row) for row in rows]
        if not np.isfinite(values).all():
            raise InputError("an angle is NaN or infinite; give finite values")
        return values

    def gradient(self, slopes: Floats, row: Floats) -> Floats:
        """[parameter], from slopes[expression]."""
        gradient = self._transposed @ slopes
        for at, expression in self._others.items():
            for each in expression.parameters:
                gradient[self._places[each]] += slopes[at] * self._bound(expression.gradient(each), row)
        return gradient


class Prepared:
    """It runs on the kernel for layers, unless its two-qubit gates come so few at a time that the other is quicker.

    Attributes:
        qubits: The circuit's own numbers of those that it simulates. With `drops_idle`, they are those with a gate.
        angles: Those of its rotations.
    """

    def __init__(self, circuit: QuantumCircuit, *, drops_idle: bool = False) -> None:
        gates, phases = known_gates(circuit, is_exact=True)
        used = (
            {qubit for _, qubits, _ in gates for qubit in qubits} if drops_idle else range(circuit.num_qubits)
        )
        self.qubits = sorted(used) or [0]
        check_state_fits(len(self.qubits), 1, "single")
        place = {qubit: at for at, qubit in enumerate(self.qubits)}
        shapes = tuple((name, tuple(map(place.__getitem__, qubits))) for name, qubits, _ in gates)
        parameters = list(circuit.parameters)
        rotations = [angle for *_, angle in gates if angle is not None]
        self.angles = _Angles(rotations, parameters)
        self._phases = _Angles(phases, parameters)
        self._layers = gate_layers(len(self.qubits), shapes)
        if not self._layers.is_quick:
            own = iter(range(len(rotations)))
            numbered = [
                Gate(*shape, () if gate[2] is None else ((next(own), 1),))
                for shape, gate in zip(shapes, gates, strict=True)
            ]
            self._operations, blocks, runs = fuse(numbered, len(self.qubits))
            self._parts = Blocks(blocks, len(rotations)), Runs(runs, len(self.qubits), len(rotations))

    def states(self, values: Floats, precision: str) -> Batch:
        """At the `angles` values[row, rotation], in which its gradients are too."""
        layers = self._layers
        if not layers.is_quick:
            bounds = np.array([0, len(self._operations)])
            programs = [Program(Operators(*self._parts, row), self._operations, bounds) for row in values]
            return GateBatch(programs, len(self.qubits), precision)
        return SideBySide(
            layers.circuit(values),
            len(values),
            lambda slopes: layers.in_values(slopes, values),
            precision,
            trains_start=layers.trains_start,
            is_mirrored=layers.is_mirrored,
        )

    def batches(self, rows: Floats) -> Iterator[Floats]:
        """The `angles` at rows[row, parameter], for as many rows at a time as make one batch of states."""
        size = len(self.qubits)
        numbers = size * size * (1 + self._layers.num_layers)
        step = max(min(states_a_batch(size), _NUMBERS_A_BATCH // numbers), 1)
        for first in range(0, len(rows), step):
            yield self.angles.values(rows[first : first + step])

    def amplitudes(self, row: Floats, precision: str) -> Complexes:
        phase = self._phases.values(row[None]).sum() + (self._layers.phase if self._layers.is_quick else 0)
        return self.states(self.angles.values(row[None]), precision).amplitudes(phase)[0]


_recent: deque[tuple[list[Any], Prepared]] = deque(maxlen=8)


def prepared(circuit: QuantumCircuit, *, drops_idle: bool = False) -> Prepared:
    """An optimiser brings the same circuit again and again, so the last few are kept. A changed one is not found."""
    content: list[Any] = [drops_idle, circuit.qubits[:], circuit.global_phase, *circuit.data]
    for kept, found in tuple(_recent):
        if kept == content:
            return found
    found = Prepared(circuit, drops_idle=drops_idle)
    if all(
        each.is_standard_gate() or each.name == "barrier" for each in content[3:]
    ):  # any other may change in place
        _recent.append((content, found))
    return found


def _row(circuit: QuantumCircuit, values: ArrayLike) -> Floats:
    if isinstance(values, Mapping):
        raise InputError("the values are a mapping; give a list, in the order of circuit.parameters")
    row = np.asarray(values, dtype=float)
    if row.shape != (circuit.num_parameters,) or not np.isfinite(row).all() or not circuit.num_qubits:
        raise InputError(
            f"got values of shape {row.shape}; give a circuit with qubits, and a finite number for each "
            f"of its {circuit.num_parameters} parameters"
        )
    return row


def _weights(diagonal: Any, num_qubits: int) -> Floats:
    from qiskit.quantum_info import SparsePauliOp

    if isinstance(diagonal, SparsePauliOp):
        if diagonal.paulis.x.any() or diagonal.num_qubits != num_qubits:
            raise InputError(f"the operator is no diagonal on {num_qubits} qubits; give one in I and Z alone")
        check_state_fits(num_qubits, 3)
        diagonal = diagonal.to_matrix(sparse=True).diagonal()
    weights = np.asarray(diagonal)
    if weights.dtype.kind == "c" and not weights.imag.any():
        weights = weights.real
    if weights.shape != (2**num_qubits,) or weights.dtype.kind not in "biuf":
        raise InputError(
            f"the diagonal has shape {weights.shape} and type {weights.dtype}; give {2**num_qubits:,} real numbers"
        )
    return weights


def precision_of(single_precision: bool) -> str:
    return "single" if single_precision else "double"


def circuit_statevector(
    circuit: QuantumCircuit, values: ArrayLike = (), *, single_precision: bool = False
) -> Complexes:
    """[2**n]: the amplitudes of any circuit of standard gates, with its parameters bound to `values` [parameter].

    `single_precision` keeps about six digits, in half the time and memory.
    """
    row = _row(circuit, values)
    return prepared(circuit).amplitudes(row, precision_of(single_precision))


def circuit_gradient(
    circuit: QuantumCircuit, values: ArrayLike, diagonal: ArrayLike, *, single_precision: bool = False
) -> tuple[float, Floats]:
    """`diagonal @ probabilities` for a diagonal [2**n], and its gradient [parameter] by the adjoint method.

    The diagonal may also be a `SparsePauliOp` in I and Z, which is expanded in each call.
    `circuit`, `values` and `single_precision` are as for `circuit_statevector`.
    """
    weights = _weights(diagonal, circuit.num_qubits)
    row = _row(circuit, values)
    ready = prepared(circuit)
    states = ready.states(ready.angles.values(row[None]), precision_of(single_precision))
    (expectation,), (slopes,) = states.expectations_and_gradients(weights[None])
    return float(expectation), ready.angles.gradient(slopes, row)
