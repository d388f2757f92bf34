"""Pictures, each a function that returns a matplotlib figure and needs no screen."""

from qiskit_qgnn.plots.cliques import plot_clique
from qiskit_qgnn.plots.figures import check_plot_path, save_figure

__all__ = ["check_plot_path", "plot_clique", "save_figure"]
