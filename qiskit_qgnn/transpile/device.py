"""A device, and the one transpiled template that it keeps for each skeleton."""

import math
from collections.abc import Sequence
from datetime import UTC
from functools import cache, cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import rustworkx as rx
from qiskit.circuit import QuantumCircuit
from qiskit.providers import BackendV2
from qiskit.transpiler import Target, TranspilerError

from qiskit_qgnn.circuits.templates import Pub, Skeleton
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.deadline import check_deadline
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.stored import PathName
from qiskit_qgnn.transpile.calibration import (
    decay_rate,
    duration_of,
    error_of,
    live_target,
    placed_pair_gates,
)
from qiskit_qgnn.transpile.packing import Packed, Packing, Seat, coupling_layers, pack, unpacked
from qiskit_qgnn.transpile.pass_manager import generate_pass_manager
from qiskit_qgnn.transpile.passes import ROUTE
from qiskit_qgnn.transpile.placement import Placement, name_folded_angles, side_by_side
from qiskit_qgnn.transpile.profile import Profile, default_profile_name, load_profile
from qiskit_qgnn.transpile.protection import Decoupler, with_flips
from qiskit_qgnn.transpile.regions import Chip

_KEPT_PLACEMENTS = 256
_WITH_NEIGHBOURS = 1.2  # a marginal loses this many times its own qubit's share, as fitted to rehearsals


class _Tally(NamedTuple):
    fidelity: float  # of the gates alone
    shrinkage: float  # the share of its Bloch vector that each gate takes from each of its qubits, summed
    two_qubit_gates: int
    seconds: float
    depths: tuple[int, int]
    measured: dict[int, int]  # the qubit of each classical bit


def _most_steps(skeleton: Skeleton) -> float:
    """A bound on the two-qubit depth once it is routed."""
    layers = coupling_layers(skeleton)
    return layers[0] * 4 * skeleton.num_qubits if layers else math.inf


class Device:
    """A backend with its profile. A template is transpiled once, and serves every row of values.

    With `protects`, templates get the profile's measurement twirling and decoupling.
    """

    def __init__(
        self, backend: BackendV2, profile: PathName | Profile | None = None, *, protects: bool = False
    ) -> None:
        self.backend = backend
        self.profile = load_profile(profile or default_profile_name(backend))
        decoupling = self.profile.dynamical_decoupling
        self.flips = protects and self.profile.twirling.measurements
        decouples = protects and decoupling.enable
        self._decoupler = Decoupler(backend.target, decoupling.sequence) if decouples else None
        self._manager = generate_pass_manager(backend, self.profile)
        self.place = lru_cache(maxsize=_KEPT_PLACEMENTS)(self._place)
        self.gate_error = cache(partial(error_of, backend.target))
        self.duration = cache(partial(duration_of, backend.target))

    @cached_property
    def _live_target(self) -> Target:
        routing = self.profile.routing
        return live_target(self.backend.target, routing.max_gate_error, routing.fractional_gates)

    @cached_property
    def _chip(self) -> Chip:
        return Chip(self._live_target)

    @cached_property
    def connected_qubits(self) -> int:
        """The most live qubits that couplers join."""
        coupling = self._live_target.build_coupling_map()
        if coupling is None:
            return int(self.backend.num_qubits)
        return max(map(len, rx.weakly_connected_components(coupling.graph)))

    @property
    def packs(self) -> bool:
        """Only this package's own routing keeps a circuit within a region."""
        return self.profile.packing.enable and self.profile.routing.method == "swap-network"

    def pack(self, pubs: Sequence[Pub]) -> Packing:
        return pack(pubs, self._chip, self.profile.packing.idle_qubits) if self.packs else unpacked(pubs)

    def parts(self, skeleton: Skeleton | Packed, measured: bool = True) -> list[Placement]:
        """The placement of each circuit that runs side by side."""
        seats = skeleton.seats if isinstance(skeleton, Packed) else [skeleton]
        return [self.place(each, measured) for each in seats]

    def shot_seconds(self, skeleton: Skeleton | Packed, measured: bool, least: float) -> float:
        """The length of a shot, or `least` if that is more. A bound often shows so without transpiling."""
        skeletons = [seat.skeleton for seat in skeleton.seats] if isinstance(skeleton, Packed) else [skeleton]
        if max(map(_most_steps, skeletons)) * self._step_seconds < least:
            return least
        return max(least, *(part.seconds for part in self.parts(skeleton, measured)))

    @cached_property
    def _step_seconds(self) -> float:
        """Twice the slowest two-qubit gate, which allows for the one-qubit gates around it."""
        return 2 * max((self.duration(*gate) for gate in placed_pair_gates(self.backend.target)), default=0)

    def _place(self, what: Skeleton | Seat | Packed, measured: bool = True, /) -> Placement:
        if isinstance(what, Packed):
            return side_by_side(self.parts(what), self.backend.target.dt if self._decoupler else None)
        if isinstance(what, Skeleton):
            return self._transpile(what, measured, {})
        _, pairs = coupling_layers(what.skeleton) or (0, [])
        route = self._chip.route(what.skeleton.num_qubits, tuple(pairs), what.region)
        placement = self._transpile(what.skeleton, measured, {ROUTE: route})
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
        circuit.global_phase = 0
        circuit.metadata = {}
        sources = name_folded_angles(circuit) if "rzz" in circuit.count_ops() else tuple(circuit.parameters)
        ends = circuit.layout.final_index_layout() if circuit.layout else list(range(skeleton.num_qubits))
        read_qubits = [ends[qubit] for qubit in skeleton.read_qubits]
        flip_columns = range(len(sources), len(sources) + circuit.num_clbits) if self.flips else ()
        if self.flips:
            circuit = with_flips(circuit)
        if self._decoupler:
            circuit = self._decoupler.run(circuit)
        tally = self._tally(circuit)
        for bit, qubit in tally.measured.items():  # an optimiser may measure before a swap
            read_qubits[bit] = qubit
        readouts = math.prod(1 - self.gate_error("measure", (qubit,)) for qubit in read_qubits)
        decay = tally.seconds * sum(decay_rate(self.backend.target, qubit) for qubit in read_qubits)
        return Placement(
            circuit=circuit,
            sources=sources,
            read_qubits=tuple(read_qubits),
            two_qubit_gates=tally.two_qubit_gates,
            fidelity=tally.fidelity * readouts,
            signal=math.exp(-_WITH_NEIGHBOURS * (tally.shrinkage + decay) / skeleton.num_qubits),
            seconds=tally.seconds,
            num_values=template.num_parameters,
            depths=tally.depths,
            flip_columns=tuple(flip_columns),
        )

    def _tally(self, circuit: QuantumCircuit) -> _Tally:
        place_of = {qubit: at for at, qubit in enumerate(circuit.qubits)}
        fidelity = 1.0
        shrinkage = 0.0
        two_qubit_gates = 0
        measured = {}
        reached = [(0.0, 0, 0)] * circuit.num_qubits  # each qubit's time, depth and two-qubit depth so far
        for instruction in circuit.data:
            name = instruction.name
            if name in ("rz", "delay"):
                continue
            qubits = tuple(map(place_of.__getitem__, instruction.qubits))
            seconds, depth, pair_depth = map(max, zip(*(reached[qubit] for qubit in qubits), strict=True))
            if name == "measure":
                measured[circuit.find_bit(instruction.clbits[0]).index] = qubits[0]
            elif name != "barrier":
                error = self.gate_error(name, qubits)
                fidelity *= 1 - error
                shrinkage += len(qubits) * error / (1 - 0.5 ** len(qubits))
                depth += 1
                if len(qubits) == 2:
                    two_qubit_gates += 1
                    pair_depth += 1
            for qubit in qubits:
                reached[qubit] = seconds + self.duration(name, qubits), depth, pair_depth
        seconds, depth, pair_depth = map(max, zip(*reached, strict=True))
        return _Tally(fidelity, shrinkage, two_qubit_gates, seconds, (int(depth), int(pair_depth)), measured)

    @property
    def calibrated_at(self) -> str | None:
        """The time of the calibration that its circuits were placed by, if the backend gives one."""
        moment = getattr(self._properties, "last_update_date", None)
        return moment.astimezone(UTC).isoformat(timespec="seconds") if moment else None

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
