"""How a model or a network trained, and how well it does."""

from collections import defaultdict
from collections.abc import Sequence
from numbers import Real

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qiskit_qgnn.dissipative import Network
from qiskit_qgnn.plots.curves import Curve, Panel, plot_panels
from qiskit_qgnn.support.errors import InputError, check_choice, check_type
from qiskit_qgnn.training import Score, TrainingProgress


def plot_accuracy(
    scores: Sequence[Score], metrics: Sequence[str] | None = None, *, ax: Axes | None = None
) -> Figure:
    """Accuracy by size, from `evaluate`. By default it shows the final answers and the baselines."""
    known = dict.fromkeys(score.metric for score in scores)
    for metric in metrics or ():
        check_choice("a metric", metric, known)
    by_metric = defaultdict(list)
    for score in scores:
        is_headline = score.is_baseline or score.metric in (
            "R top",
            "R sample",
            "expectation",
            "calibrated",
            "best found",
        )
        is_headline &= not score.metric.startswith("share of best")
        if score.metric in metrics if metrics else is_headline:
            by_metric[score.metric].append(score)
    curves = [
        Curve(
            name,
            [row.vertices for row in rows],
            [row.mean for row in rows],
            [row.low for row in rows],
            [row.high for row in rows],
            rows[0].is_baseline,
        )
        for name, rows in by_metric.items()
    ]
    return plot_panels(
        [Panel("Accuracy by size, with 95% intervals", "vertices", "chance of a right answer", curves)], ax=ax
    )


def plot_training(progress: TrainingProgress, *, ax: Sequence[Axes] | None = None) -> Figure:
    """The loss and the gradient's size at each step of a stage, from the last report to `train`'s `progress`."""
    check_type(
        "progress", progress, TrainingProgress, "the last report that train passed to its progress function"
    )
    history = progress.fit.history
    steps = range(1, len(history) + 1)
    losses = Curve("training", steps, [step.loss for step in history])
    sizes = Curve("training", steps, [step.gradient_size for step in history])
    return plot_panels(
        [
            Panel("Loss", "step", "loss of the batch", [losses]),
            Panel("Gradient", "step", "mean absolute derivative", [sizes], log_y=min(sizes.y) > 0),
        ],
        ax=ax,
    )


def plot_fidelity(network: Network, baseline: float | None = None, *, ax: Axes | None = None) -> Figure:
    """A dissipative network's fidelities at each epoch, beside the data's `constant_baseline()` if it is given."""
    check_type("network", network, Network, "what dissipative.fit returned")
    check_type("baseline", baseline, Real | None, "a number, such as data.constant_baseline()")
    curves = [
        Curve(f"{name} vertices", range(len(values)), values)
        for name in ("labelled", "test")
        if (values := network.history.get(f"{name}_fidelity"))
    ]
    if not curves:
        raise InputError("this network has no history; pass one that fit returned")
    if baseline is not None:
        curves.append(Curve("constant output", [0, curves[0].x[-1]], [baseline] * 2, is_baseline=True))
    return plot_panels([Panel(f"Training {network.architecture}", "epoch", "fidelity", curves)], ax=ax)
