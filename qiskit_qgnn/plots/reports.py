"""What a device measured, beside what the same circuits give without noise."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qiskit_qgnn.jobs.records import CircuitRecord, Signal
from qiskit_qgnn.plots.figures import BLUE, GREY, ORANGE, label_bars, panels
from qiskit_qgnn.solver import Report, Result
from qiskit_qgnn.support.errors import InputError, check_type
from qiskit_qgnn.support.text import plural, printable

_MOST_BARS = 24


def plot_report(run: Report | Result, *, ax: Sequence[Axes] | None = None) -> Figure:
    """A figure of the first circuit vertex by vertex, and of all the measured marginals against the ideal ones.

    Args:
        run: What `report` or `solve` returned.
        ax: Two axes of your own to draw in.
    """
    check_type("run", run, Report | Result, "what report or solve returned")
    circuits = run.circuits if isinstance(run, Report) else run.trace
    if not circuits:
        raise InputError("the run has no finished circuit to draw")
    figure, (bars, cloud) = panels(ax, 1, 2, (10, 3.9), width_ratios=(3, 2))
    where = run.title if isinstance(run, Report) else run.engine or run.guide
    _draw_circuit(bars, circuits[0], printable(where))
    _draw_agreement(cloud, [each for each in circuits if each.ideal])
    for axes in (bars, cloud):
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def _draw_circuit(axes: Axes, circuit: CircuitRecord, where: str) -> None:
    shown = circuit.highest(_MOST_BARS)
    measured = np.array(circuit.marginals)[shown]
    places = np.arange(len(measured))
    labels = [circuit.window[at] for at in shown] if circuit.window else shown
    errors = 1.96 * np.sqrt(abs(measured * (1 - measured)) / circuit.shots) if circuit.shots else None
    if circuit.ideal:
        axes.bar(places - 0.2, np.array(circuit.ideal)[shown], 0.4, color=GREY, label="ideal")
    axes.bar(places + 0.2, measured, 0.4, yerr=errors, color=BLUE, label="measured, with 95% interval")
    if circuit.pick in labels:
        at = list(labels).index(circuit.pick)
        axes.bar(at + 0.2, measured[at], 0.4, color=ORANGE, label="pick")
    label_bars(axes, labels)
    if len(shown) < len(circuit.marginals):
        axes.set_xlabel(f"the {len(shown)} highest of {len(circuit.marginals):,} vertices")
    axes.set_ylim(0, 1.12)
    cost = f"{circuit.shots:,} shots"
    if circuit.two_qubit_gates is not None:
        cost = f"{plural(circuit.two_qubit_gates, 'two-qubit gate')}, {cost}"
    axes.set_title(f"{where}\nFirst circuit: {cost}", fontsize=11, parse_math=False)
    axes.legend(frameon=False, ncols=3, fontsize=9, loc="upper center")


def _draw_agreement(axes: Axes, circuits: list[CircuitRecord]) -> None:
    axes.plot([0, 1], [0, 1], color="#333333", linestyle="--", linewidth=0.8)
    ideal = [value for each in circuits for value in each.ideal or ()]
    measured = [value for each in circuits for value in each.marginals]
    alpha = min(0.8, 0.1 + 100 / (len(ideal) + 1))
    axes.scatter(ideal, measured, s=16, color=BLUE, alpha=alpha, linewidths=0)
    signal = Signal.of(circuits)
    title = "No ideal values"
    if signal:
        title = f"{plural(signal.circuits, 'circuit')}, agreement {signal.agreement:.2f}"
    axes.set(xlabel="ideal", ylabel="measured", xlim=(0, 1), ylim=(0, 1), aspect="equal")
    axes.set_title(title, fontsize=11)
