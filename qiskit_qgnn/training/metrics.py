"""How good a circuit's raw output is. The paper defines only "distribution" and "argmax"; the rest are ours."""

from collections.abc import Sequence
from math import comb

import numpy as np

from qiskit_qgnn.circuits.observables import Observable, ObservableName, hamming_weights
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.training.example import Example

METRICS: dict[ObservableName, tuple[str, ...]] = {
    "bits": ("distribution", "argmax", "sureness", "approximation"),
    "kw": ("distribution", "argmax", "sureness", "approximation", "expectation"),
    "bw": ("approximation", "expectation"),
}
_TIE = 1e-5  # relative; wide enough for single precision


def _ranked(chances: Floats, right: list[int]) -> dict[str, float]:
    of_right = chances[right]
    of_wrong = np.delete(chances, right)
    top_wrong = of_wrong.max(initial=0)
    tied = max(of_right.max(), top_wrong) * (1 - _TIE)
    tied_right = np.count_nonzero(of_right >= tied)
    return {
        "distribution": float(of_right.sum()),
        "argmax": float(tied_right / (tied_right + np.count_nonzero(of_wrong >= tied))),
        "sureness": float(of_right[of_right > top_wrong * (1 + _TIE)].sum()),
    }


def raw_clique_number(observable: ObservableName, probabilities: Floats) -> float:
    """A Kw or Bw model's estimate, before calibration and rounding."""
    n = len(probabilities).bit_length() - 1
    readout = Observable(observable)
    return float(readout.clique_number(np.einsum("s,s->", probabilities, readout.diagonal(n)), n))


def size_metrics(estimate: float, example: Example) -> dict[str, float]:
    estimate = min(max(estimate, 1.0), len(example.graph))
    size = example.clique_number
    return {
        "approximation": min(estimate, size) / max(estimate, size),
        "expectation": float(round(estimate) == size),
    }


def output_metrics(observable: ObservableName, probabilities: Floats, example: Example) -> dict[str, float]:
    """One graph's metrics by name, each from 0 to 1, where higher is better.

    - distribution: the chance that one sample is right.
    - argmax: whether the likeliest outcome is right. A tie counts by its share of right outcomes.
    - sureness: the chance of a right outcome that is likelier than every wrong one.
    - approximation: for Bits, a sample's expected size over the clique number, where a non-clique counts 0.
      For Kw and Bw, the smaller of the estimate and the clique number over the larger.
    - expectation: for Kw and Bw, whether the rounded expectation is the clique number.

    An outcome is a set of vertices for Bits, and a count for Kw. Bw has only the last two metrics.

    Args:
        observable: "bits", "kw" or "bw".
        probabilities: Of the 2**n basis states, in Qiskit's order.
        example: The graph of n vertices, with its maximum cliques.
    """
    if observable == "bits":
        cliques = example.all_cliques
        ratio = float((probabilities[cliques] * np.bitwise_count(cliques)).sum()) / example.clique_number
        return {**_ranked(probabilities, list(example.cliques)), "approximation": ratio}
    found = size_metrics(raw_clique_number(observable, probabilities), example)
    if observable == "kw":
        counts = np.bincount(hamming_weights(len(example.graph)), probabilities).astype(float)
        found |= _ranked(counts, [example.clique_number])
    return found


def mean_metrics(
    observable: ObservableName, names: Sequence[str], outputs: Floats, examples: Sequence[Example]
) -> Floats:
    """For each of outputs[graph, basis state], the mean of the named metrics."""
    rows = (output_metrics(observable, *pair) for pair in zip(outputs, examples, strict=True))
    return np.array([[row[name] for name in names] for row in rows]).mean(axis=1)


def random_guess(observable: ObservableName, example: Example) -> float:
    """The chance that a uniformly random bit string is right.

    Args:
        observable: For "bits" it must be a maximum clique, and otherwise have as many 1s as one has vertices.
        example: The graph, with its maximum cliques.
    """
    n = len(example.graph)
    return (len(example.cliques) if observable == "bits" else comb(n, example.clique_number)) / 2**n
