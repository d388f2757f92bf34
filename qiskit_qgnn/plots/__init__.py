"""Pictures, each a function that returns a matplotlib figure and needs no screen.

A notebook shows it. In a script, call its `savefig`, or `save_figure`. Each takes `ax`, to draw in your own
axes: one for each of its panels.
"""

from qiskit_qgnn.plots.chip import plot_chip
from qiskit_qgnn.plots.cliques import plot_clique
from qiskit_qgnn.plots.curves import Curve, Panel, plot_panels
from qiskit_qgnn.plots.cuts import plot_cut
from qiskit_qgnn.plots.figures import check_plot_path, save_figure
from qiskit_qgnn.plots.reports import plot_report
from qiskit_qgnn.plots.scores import plot_marginals, plot_steps
from qiskit_qgnn.plots.training import plot_accuracy, plot_fidelity, plot_training

__all__ = [
    "Curve",
    "Panel",
    "check_plot_path",
    "plot_accuracy",
    "plot_chip",
    "plot_clique",
    "plot_cut",
    "plot_fidelity",
    "plot_marginals",
    "plot_panels",
    "plot_report",
    "plot_steps",
    "plot_training",
    "save_figure",
]
