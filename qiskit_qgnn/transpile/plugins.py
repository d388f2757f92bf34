"""The layout and routing stages that Qiskit finds under the name "qgnn"."""

import copy
from typing import Any

from qiskit.passmanager import ConditionalController
from qiskit.transpiler import PassManager, PassManagerConfig, Target
from qiskit.transpiler.passes import SetLayout
from qiskit.transpiler.preset_passmanagers import generate_embed_passmanager
from qiskit.transpiler.preset_passmanagers.plugin import PassManagerStagePlugin, PassManagerStagePluginManager

from qiskit_qgnn.transpile.calibration import live_target
from qiskit_qgnn.transpile.passes import ROUTE, FollowRoute, RegionLayout
from qiskit_qgnn.transpile.profile import Routing


def without_dead_edges(config: PassManagerConfig) -> PassManagerConfig:
    live = copy.copy(config)
    if config.target is None or config.target.build_coupling_map() is None:
        live.target = Target.from_configuration(["u", "cx", "measure"], coupling_map=config.coupling_map)
    else:
        live.target = live_target(config.target, Routing().max_gate_error, fractional_gates=False)
        live.coupling_map = live.target.build_coupling_map()
    return live


def _or_else_default(stage: str, own: list[Any], config: PassManagerConfig, level: int | None) -> list[Any]:
    """`own` for a circuit that has a route, and Qiskit's own stage for any other."""
    default = PassManagerStagePluginManager().get_passmanager_stage(stage, "default", config, level)
    return [
        ConditionalController(own, condition=lambda found: found[ROUTE] is not None),
        ConditionalController(default.to_flow_controller(), condition=lambda found: found[ROUTE] is None),
    ]


def layout_stage(config: PassManagerConfig, level: int | None) -> PassManager:
    embed = generate_embed_passmanager(config.target).to_flow_controller()
    choose = [SetLayout(config.initial_layout), RegionLayout(config.target)]
    return PassManager(choose + _or_else_default("layout", [embed], config, level))


def routing_stage(config: PassManagerConfig, level: int | None) -> PassManager:
    return PassManager(_or_else_default("routing", [FollowRoute()], config, level))


class LayoutPlugin(PassManagerStagePlugin):
    """`layout_method="qgnn"`: the device's best live line or patch."""

    def pass_manager(
        self, pass_manager_config: PassManagerConfig, optimization_level: int | None = None
    ) -> PassManager:
        return layout_stage(without_dead_edges(pass_manager_config), optimization_level)


class RoutingPlugin(PassManagerStagePlugin):
    """`routing_method="qgnn"`: fused swaps, on the qubits that the layout plugin chose."""

    def pass_manager(
        self, pass_manager_config: PassManagerConfig, optimization_level: int | None = None
    ) -> PassManager:
        if pass_manager_config.coupling_map is None:
            return PassManager()
        return routing_stage(without_dead_edges(pass_manager_config), optimization_level)
