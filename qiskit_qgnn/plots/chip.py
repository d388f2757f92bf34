"""Where a circuit ran on its device."""

from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from qiskit_qgnn.jobs.records import CircuitRecord
from qiskit_qgnn.plots.figures import GREY, ORANGE, panels
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError, check_type
from qiskit_qgnn.support.text import plural, printable


def _points(num_qubits: int, couplers: list[tuple[int, int]]) -> Floats:
    """[qubit, 2]: the lattice laid flat, with its long side across."""
    lattice = nx.empty_graph(num_qubits)
    lattice.add_edges_from(couplers)
    points = np.array(list(nx.kamada_kawai_layout(lattice, pos=nx.spectral_layout(lattice)).values()))
    return points @ np.linalg.svd(points, full_matrices=False)[2].T


def plot_chip(circuit: CircuitRecord, device: Any, *, ax: Axes | None = None) -> Figure:
    """A figure of the device's qubits. Each one that the circuit read is shaded by its vertex's score.

    Args:
        circuit: One of a result's `trace`, or of a report's `circuits`.
        device: The `BackendV2` that it ran on, or the name of a fake one.
        ax: Your own axes to draw in.
    """
    from qiskit.providers import BackendV2

    from qiskit_qgnn.ibm.catalogue import fake_backend

    check_type("circuit", circuit, CircuitRecord, "one record, such as result.trace[0]")
    if isinstance(device, str) and device.startswith("fake_"):
        device = fake_backend(device)
    check_type("device", device, BackendV2, "a BackendV2, or the name of a fake one")
    if device.coupling_map is None or not circuit.qubits or max(circuit.qubits) >= device.num_qubits:
        raise InputError(f"this circuit has no place on {device.name}; give the device that it ran on")
    couplers = list(device.coupling_map.get_edges())
    points = _points(device.num_qubits, couplers)
    figure, (axes,) = panels(ax, 1, 1, (7, 3.8))
    axes.add_collection(LineCollection([points[list(each)] for each in couplers], colors=GREY, zorder=0))
    axes.scatter(points[:, 0], points[:, 1], s=14, color=GREY, label="not read")
    read = points[list(circuit.qubits)]
    shades = axes.scatter(
        read[:, 0], read[:, 1], s=90, c=circuit.scores, cmap="Blues", edgecolors="#333333", linewidths=0.5
    )
    if circuit.window and circuit.pick is not None:
        pick = read[circuit.window.index(circuit.pick)]
        axes.scatter(
            pick[0], pick[1], s=220, facecolors="none", edgecolors=ORANGE, linewidths=2.5, label="pick"
        )
    figure.colorbar(shades, ax=axes, shrink=0.7, label="probability of reading 1")
    title = f"{printable(device.name)}: {len(read):,} of {plural(device.num_qubits, 'qubit')} hold a vertex"
    axes.set_title(title, fontsize=11, parse_math=False)
    axes.legend(frameon=False, ncols=2, fontsize=9, loc="upper center", bbox_to_anchor=(0.5, 0))
    axes.set_aspect("equal")
    axes.set_axis_off()
    return figure
