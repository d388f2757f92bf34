"""How a model or a network trained, and how well it does."""

from collections.abc import Sequence
from numbers import Real

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qiskit_qgnn.dissipative import Network
from qiskit_qgnn.plots.curves import Curve, Panel, plot_panels
from qiskit_qgnn.support.errors import InputError, check_choice, check_type
from qiskit_qgnn.training import Score, TrainingProgress

_FINAL_ANSWERS = ("R top", "R sample", "expectation", "calibrated", "best found")


def plot_accuracy(
    scores: Sequence[Score], metrics: Sequence[str] | None = None, *, ax: Axes | None = None
) -> Figure:
    """A figure of accuracy against the number of vertices, with 95% intervals.

    Args:
        scores: What `evaluate` returned.
        metrics: The names of those to draw. By default, the final answers and the baselines.
        ax: Your own axes to draw in.
    """
    known = dict.fromkeys(score.metric for score in scores)
    for metric in metrics or ():
        check_choice("a metric", metric, known)
    curves = []
    for metric in known:
        rows = [score for score in scores if score.metric == metric]
        is_baseline = rows[0].is_baseline
        is_headline = metric in _FINAL_ANSWERS or (is_baseline and not metric.startswith("share of best"))
        is_shown = metric in metrics if metrics else is_headline
        if is_shown:
            x, y, low, high = zip(*((row.vertices, row.mean, row.low, row.high) for row in rows), strict=True)
            curves.append(Curve(metric, x, y, low=low, high=high, is_baseline=is_baseline))
    panel = Panel("Accuracy by size, with 95% intervals", "vertices", "chance of a right answer", curves)
    return plot_panels([panel], ax=ax)


def plot_training(progress: TrainingProgress, *, ax: Sequence[Axes] | None = None) -> Figure:
    """A figure of the loss and the gradient's size at each step of one stage of training.

    Args:
        progress: The last report that `train` passed to its `progress` function.
        ax: Two axes of your own to draw in.
    """
    check_type(
        "progress", progress, TrainingProgress, "the last report that train passed to its progress function"
    )
    history = progress.fit.history
    steps = range(1, len(history) + 1)
    losses = Curve("training", steps, [step.loss for step in history])
    sizes = Curve("training", steps, [step.gradient_size for step in history])
    loss = Panel("Loss", "step", "loss of the batch", [losses])
    gradient = Panel("Gradient", "step", "mean absolute derivative", [sizes], log_y=min(sizes.y) > 0)
    return plot_panels([loss, gradient], ax=ax)


def plot_fidelity(network: Network, baseline: float | None = None, *, ax: Axes | None = None) -> Figure:
    """A figure of a dissipative network's labelled and test fidelity at each epoch.

    Args:
        network: What `dissipative.fit` returned.
        baseline: A fidelity to draw as a level line, such as the data's `constant_baseline()`.
        ax: Your own axes to draw in.
    """
    check_type("network", network, Network, "what dissipative.fit returned")
    check_type("baseline", baseline, Real | None, "a number, such as data.constant_baseline()")
    curves = []
    for name in ("labelled", "test"):
        values = network.history.get(f"{name}_fidelity")
        if values:
            curves.append(Curve(f"{name} vertices", range(len(values)), values))
    if not curves:
        raise InputError("this network has no history; pass one that fit returned")
    if baseline is not None:
        curves.append(Curve("constant output", [0, curves[0].x[-1]], [baseline] * 2, is_baseline=True))
    return plot_panels([Panel(f"Training {network.architecture}", "epoch", "fidelity", curves)], ax=ax)
