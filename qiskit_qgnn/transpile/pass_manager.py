"""A standard pass manager for a backend and a profile."""

from qiskit.circuit.equivalence_library import SessionEquivalenceLibrary
from qiskit.providers import BackendV2
from qiskit.transpiler import PassManager, PassManagerConfig, StagedPassManager, generate_preset_pass_manager
from qiskit.transpiler.passes import BasisTranslator, Optimize1qGatesDecomposition
from qiskit.transpiler.preset_passmanagers import generate_unroll_3q

from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.stored import PathName
from qiskit_qgnn.transpile.folding import FoldRzz
from qiskit_qgnn.transpile.lines import live_target
from qiskit_qgnn.transpile.plugins import layout_stage, routing_stage
from qiskit_qgnn.transpile.profile import Profile, default_profile_name, load_profile


def generate_pass_manager(backend: BackendV2, profile: PathName | Profile | None = None) -> StagedPassManager:
    """A pass manager that puts a builder's circuit, bound or not and measured or not, on the device.

    SymKA goes through a fused swap network on the best line of live qubits. Any other circuit is routed
    by Sabre, around the dead edges too. The result's `layout` serves `apply_layout`, and classical bit i
    is still vertex i. Native RZZ angles are legal however the circuit is bound later.

    Args:
        backend: A real or fake device.
        profile: A shipped name, a TOML file or a `Profile`. By default, the one for the backend's family.
    """
    if not isinstance(backend, BackendV2):
        raise InputError(
            f"backend is {backend!r}; pass a BackendV2, such as FakeBoston() or service.backend(name)"
        )
    chosen = load_profile(profile or default_profile_name(backend))
    routing, level = chosen.routing, chosen.optimisation.level
    if routing.fractional_gates and "rzz" not in backend.target.operation_names:
        raise InputError(
            f"the profile asks for fractional gates and {backend.name} has no RZZ; "
            "choose another profile, or get the backend with use_fractional_gates=True"
        )
    target = live_target(backend.target, routing.max_gate_error, routing.fractional_gates)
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
        manager.init = generate_unroll_3q(
            target
        )  # the higher levels' own start would merge RZZ into unitaries
        manager.layout, manager.routing = layout_stage(config, level), routing_stage(config, level)
    if "rzz" in target.operation_names:
        translate = BasisTranslator(SessionEquivalenceLibrary, None, target=target)
        manager.post_optimization = PassManager(
            [FoldRzz(), translate, Optimize1qGatesDecomposition(target=target)]
        )
    return manager
