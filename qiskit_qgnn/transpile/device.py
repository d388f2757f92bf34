"""A device, and the one transpiled template that it keeps for each skeleton."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from typing import Any

import numpy as np
from qiskit.circuit import ClassicalRegister, Parameter, ParameterExpression, ParameterVector, QuantumCircuit
from qiskit.providers import BackendV2
from qiskit.transpiler import Target, TranspilerError

from qiskit_qgnn.circuits.templates import Pub, Skeleton
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.deadline import check_deadline
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.stored import PathName
from qiskit_qgnn.transpile.calibration import duration_of, error_of, live_target
from qiskit_qgnn.transpile.packing import Packed, Packing, Seat, coupling_layers, pack, unpacked
from qiskit_qgnn.transpile.pass_manager import generate_pass_manager
from qiskit_qgnn.transpile.passes import ROUTE
from qiskit_qgnn.transpile.profile import Profile, default_profile_name, load_profile
from qiskit_qgnn.transpile.regions import Chip

_KEPT_PLACEMENTS = 256


@dataclass(frozen=True, eq=False)
class Placement:
    """A template on the device's qubits.

    Attributes:
        circuit: In the device's own gates. Every RZZ angle is a plain parameter, so it can be checked.
        sources: For each parameter of `circuit`, its value in terms of the template's own.
        read_qubits: The physical qubit that ends up holding each bit of the output.
        two_qubit_gates: Their number.
        fidelity: The product of one minus the calibrated error, over its gates and readouts.
        seconds: The length of one shot.
        num_values: How many values a row of the template has.
        parts: The placements that it joins, if any. It then has no `sources` of its own.
    """

    circuit: QuantumCircuit
    sources: tuple[ParameterExpression, ...]
    read_qubits: tuple[int, ...]
    two_qubit_gates: int
    fidelity: float
    seconds: float
    num_values: int
    parts: tuple["Placement", ...] = ()

    def bind(self, values: Floats) -> Floats:
        """Rows of the template's values as rows for `circuit`."""
        if self.parts:
            own = np.hsplit(values, np.cumsum([part.num_values for part in self.parts])[:-1])
            return np.hstack([part.bind(rows) for part, rows in zip(self.parts, own, strict=True)])
        bound = np.empty((len(values), len(self.sources)))
        for column, source in enumerate(self.sources):
            if isinstance(source, Parameter):
                bound[:, column] = values[:, source.index]
                continue
            parameters = list(source.parameters)
            distinct, where = np.unique(
                values[:, [each.index for each in parameters]], axis=0, return_inverse=True
            )
            results = [source.bind_all(dict(zip(parameters, row, strict=True))) for row in distinct.tolist()]
            bound[:, column] = np.real(results)[where.reshape(-1)]
        return bound


def _is_linear(angle: ParameterExpression) -> bool:
    try:
        return not any(isinstance(angle.gradient(each), ParameterExpression) for each in angle.parameters)
    except RuntimeError:  # a sign has no derivative
        return False


def _name_folded_angles(circuit: QuantumCircuit) -> tuple[ParameterExpression, ...]:
    """Give each folding expression a parameter of its own, since a service need not evaluate tan or sign."""
    places = [
        place
        for place, instruction in enumerate(circuit.data)
        if instruction.is_parameterized() and not _is_linear(instruction.params[0])
    ]
    sources = {}
    for place, parameter in zip(places, ParameterVector("fold", len(places)), strict=True):
        instruction = circuit.data[place]
        sources[parameter] = instruction.params[0]
        circuit.data[place] = instruction.replace(operation=instruction.operation.base_class(parameter))
    return tuple(sources.get(parameter, parameter) for parameter in circuit.parameters)


def _side_by_side(parts: list[Placement]) -> Placement:
    circuit = QuantumCircuit(parts[0].circuit.num_qubits)
    circuit.add_register(ClassicalRegister(sum(len(part.read_qubits) for part in parts), "meas"))
    parameters = iter(ParameterVector("p", sum(len(part.sources) for part in parts)))
    bits = iter(circuit.clbits)
    for part in parts:
        renamed = part.circuit.assign_parameters([next(parameters) for _ in part.sources])
        circuit.compose(renamed, clbits=[next(bits) for _ in part.read_qubits], inplace=True, copy=False)
    return Placement(
        circuit,
        (),
        tuple(qubit for part in parts for qubit in part.read_qubits),
        sum(part.two_qubit_gates for part in parts),
        math.prod(part.fidelity for part in parts),
        max(part.seconds for part in parts),
        sum(part.num_values for part in parts),
        tuple(parts),
    )


class Device:
    """A backend with its profile. A template is transpiled once, and serves every row of values."""

    def __init__(self, backend: BackendV2, profile: PathName | Profile | None = None) -> None:
        self.backend = backend
        self.profile = load_profile(profile or default_profile_name(backend))
        self._manager = generate_pass_manager(backend, self.profile)
        self.place = lru_cache(maxsize=_KEPT_PLACEMENTS)(self._place)
        self.gate_error = cache(partial(error_of, backend.target))
        self.duration = cache(partial(duration_of, backend.target))

    @cached_property
    def _chip(self) -> Chip:
        routing = self.profile.routing
        return Chip(live_target(self.backend.target, routing.max_gate_error, routing.fractional_gates))

    @property
    def packs(self) -> bool:
        """Only this package's own routing keeps a circuit within a region."""
        return self.profile.packing.enable and self.profile.routing.method == "swap-network"

    def pack(self, pubs: Sequence[Pub]) -> Packing:
        return pack(pubs, self._chip, self.profile.packing.idle_qubits) if self.packs else unpacked(pubs)

    def parts(self, skeleton: Skeleton | Packed, measured: bool = True) -> list[Placement]:
        """The placement of each circuit that runs side by side."""
        return [
            self.place(each, measured)
            for each in (skeleton.seats if isinstance(skeleton, Packed) else [skeleton])
        ]

    def shot_seconds(self, skeleton: Skeleton | Packed, measured: bool, least: float) -> float:
        """The length of a shot, or `least` if that is more. A bound often shows so without transpiling."""
        skeletons = [seat.skeleton for seat in skeleton.seats] if isinstance(skeleton, Packed) else [skeleton]
        steps = [
            (layers[0] if (layers := coupling_layers(each)) else math.inf) * 4 * each.num_qubits
            for each in skeletons
        ]
        if max(steps) * self._step_seconds < least:
            return least
        return max(least, *(part.seconds for part in self.parts(skeleton, measured)))

    @cached_property
    def _step_seconds(self) -> float:
        """Twice the slowest two-qubit gate, which allows for the one-qubit gates around it."""
        target = self.backend.target
        return 2 * max(
            (
                duration_of(target, name, on)
                for name in target
                for on in target[name] or ()
                if on and len(on) == 2
            ),
            default=0,
        )

    def _place(self, what: Skeleton | Seat | Packed, measured: bool = True, /) -> Placement:
        if isinstance(what, Packed):
            return _side_by_side(self.parts(what))
        if isinstance(what, Skeleton):
            return self._transpile(what, measured, {})
        _, pairs = coupling_layers(what.skeleton) or (0, [])
        placement = self._transpile(what.skeleton, measured, {ROUTE: self._chip.route(pairs, what.region)})
        assert set(placement.read_qubits) <= set(what.region.qubits), "or it would overlap its neighbours"
        return placement

    def _transpile(self, skeleton: Skeleton, measured: bool, known: dict[str, Any]) -> Placement:
        check_deadline()
        template = skeleton.template(measured)
        template.metadata = known
        try:
            circuit = self._manager.run(template)
        except TranspilerError as error:
            raise InputError(
                f"a circuit of {skeleton.num_qubits} qubits cannot run on {self.backend.name}: {error.message}"
            ) from None
        circuit.global_phase, circuit.metadata = 0, {}
        sources = _name_folded_angles(circuit) if "rzz" in circuit.count_ops() else tuple(circuit.parameters)
        ends = circuit.layout.final_index_layout() if circuit.layout else list(range(skeleton.num_qubits))
        read_qubits = [ends[qubit] for qubit in skeleton.read_qubits]
        target, fidelity, two_qubit_gates = self.backend.target, 1.0, 0
        place_of = {qubit: at for at, qubit in enumerate(circuit.qubits)}
        busy_until = [0.0] * circuit.num_qubits
        for instruction in circuit.data:
            if instruction.name == "barrier":
                continue
            qubits = tuple(map(place_of.__getitem__, instruction.qubits))
            if instruction.name == "measure":  # an optimiser may measure before a swap
                read_qubits[circuit.find_bit(instruction.clbits[0]).index] = qubits[0]
            else:
                fidelity *= 1 - self.gate_error(instruction.name, qubits)
            two_qubit_gates += len(qubits) == 2
            duration = self.duration(instruction.name, qubits)
            end = max(busy_until[qubit] for qubit in qubits) + duration
            for qubit in qubits:
                busy_until[qubit] = end
        fidelity *= math.prod(1 - error_of(target, "measure", (qubit,)) for qubit in read_qubits)
        return Placement(
            circuit,
            sources,
            tuple(read_qubits),
            two_qubit_gates,
            fidelity,
            max(busy_until),
            template.num_parameters,
        )

    @cached_property
    def _properties(self) -> Any:
        """IBM's calibration, which tells a qubit's two readout errors apart. Other backends have none."""
        return getattr(self.backend, "properties", lambda: None)()

    def readout_errors(self, *, is_twirled: bool) -> Floats:
        return readout_errors(self.backend.target, self._properties, is_twirled)


def readout_errors(target: Target, properties: Any, is_twirled: bool) -> Floats:
    """[qubit, prepared bit]: the calibrated chance of reading the other bit. Twirling averages the two."""
    errors = np.array([[error_of(target, "measure", (qubit,))] * 2 for qubit in range(target.num_qubits)])
    for qubit in range(min(len(errors), len(properties.qubits)) if properties else 0):
        measured = properties.qubit_property(qubit)
        if {"prob_meas1_prep0", "prob_meas0_prep1"} <= measured.keys():
            errors[qubit] = measured["prob_meas1_prep0"][0], measured["prob_meas0_prep1"][0]
    return np.repeat(errors.mean(axis=1, keepdims=True), 2, axis=1) if is_twirled else errors
