"""A standard pass manager for a backend and a profile."""

from qiskit import QuantumCircuit
from qiskit.circuit.equivalence_library import SessionEquivalenceLibrary
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.providers import BackendV2
from qiskit.transpiler import (
    PassManager,
    PassManagerConfig,
    StagedPassManager,
    Target,
    generate_preset_pass_manager,
)
from qiskit.transpiler.passes import BasisTranslator, Optimize1qGatesDecomposition
from qiskit.transpiler.preset_passmanagers import generate_unroll_3q

from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.stored import PathName
from qiskit_qgnn.transpile.calibration import live_target, placed_pair_gates
from qiskit_qgnn.transpile.folding import FoldRzz
from qiskit_qgnn.transpile.plugins import layout_stage, routing_stage
from qiskit_qgnn.transpile.profile import Profile, default_profile_name, load_profile


def _translation(backend: BackendV2, level: int) -> StagedPassManager:
    """For a backend where all pairs are coupled. A simulator's target may understate how many qubits it takes."""
    names = set(backend.target.operation_names) & set(get_standard_gate_name_mapping())
    if "rz" in names:  # IonQ's client renames a phase gate to Z, and its source calls that a bug
        names -= {"p", "cp"}
    return generate_preset_pass_manager(level, basis_gates=sorted(names), seed_transpiler=0)


def _coupled_target(backend: BackendV2) -> Target:
    """Aer has a coupling map, and yet its target's gates seem to serve every pair."""
    if placed_pair_gates(backend.target):
        return backend.target
    standard = get_standard_gate_name_mapping()
    names = [name for name, gate in standard.items() if name in backend.target and gate.num_qubits in (1, 2)]
    return Target.from_configuration(sorted(names), coupling_map=backend.coupling_map)


def _has_uniform_all_to_all_gates(backend: BackendV2) -> bool:
    """As an ion trap's target, which says of no gate where it runs or how well."""
    all_pairs = backend.num_qubits * (backend.num_qubits - 1)
    return backend.target.build_coupling_map() is None and len(backend.coupling_map.get_edges()) == all_pairs


def translated(circuit: QuantumCircuit, backend: BackendV2) -> QuantumCircuit:
    """The circuit in the gates of a backend without a coupling map. A noise model's errors are on those gates."""
    if set(circuit.count_ops()) <= {*backend.target.operation_names, "barrier"}:
        return circuit
    return _translation(backend, 1).run(circuit)


def generate_pass_manager(backend: BackendV2, profile: PathName | Profile | None = None) -> StagedPassManager:
    """A pass manager that puts a builder's circuit, bound or not and measured or not, on the device.

    Layers of RZZ, such as SymKA's, get the best live qubits and swaps fused with their gates. Any other
    circuit is routed by Sabre, around the dead edges too. The result's `layout` serves `apply_layout`, and
    classical bit i is still vertex i. Native RZZ angles are legal however the circuit is bound later.

    Args:
        backend: A real or fake device, or a simulator.
        profile: A shipped name, a TOML file or a `Profile`. By default, the one for the backend's family.
    """
    if not isinstance(backend, BackendV2):
        raise InputError(
            f"backend is {backend!r}; pass a BackendV2, such as FakeBoston() or service.backend(name)"
        )
    chosen = load_profile(profile or default_profile_name(backend))
    routing = chosen.routing
    level = chosen.optimisation.level
    if routing.fractional_gates and "rzz" not in backend.target.operation_names:
        raise InputError(
            f"the profile asks for fractional gates and {backend.name} has no RZZ; "
            "choose another profile, or get the backend with use_fractional_gates=True"
        )
    if backend.coupling_map is None:
        return _translation(backend, level)
    if _has_uniform_all_to_all_gates(backend):  # there is nothing to place or route
        if "rz" in backend.target:
            return _translation(backend, level)
        return generate_preset_pass_manager(level, target=backend.target, seed_transpiler=0)
    target = live_target(_coupled_target(backend), routing.max_gate_error, routing.fractional_gates)
    coupling = target.build_coupling_map()
    if coupling is None or not coupling.get_edges():
        if backend.num_qubits > 1 and target is not backend.target:
            raise InputError(
                f"{backend.name} has no live edge under this profile; raise routing.max_gate_error"
            )
        return generate_preset_pass_manager(level, target=target, seed_transpiler=0)

    # Naming a layout method also stops later stages from moving the circuit off its line.
    manager = generate_preset_pass_manager(level, target=target, layout_method="sabre", seed_transpiler=0)
    if routing.method == "swap-network":
        config = PassManagerConfig(target=target, coupling_map=coupling, seed_transpiler=0)
        # The higher levels' own start would merge RZZ into unitaries.
        manager.init = generate_unroll_3q(target)
        manager.layout = layout_stage(config, level)
        manager.routing = routing_stage(config, level)
    if "rzz" in target.operation_names and (routing.fractional_gates or target.gate_has_angle_bounds("rzz")):
        translate = BasisTranslator(SessionEquivalenceLibrary, None, target=target)
        merge = Optimize1qGatesDecomposition(target=target)
        manager.post_optimization = PassManager([FoldRzz(), translate, merge])
    return manager
