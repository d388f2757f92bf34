"""Time Res-HQCNN's training beside the literal version of the paper's equations, and by depth and graph size."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import sys
import time
from pathlib import Path

import numpy as np
from common import print_header, print_row

from qiskit_qgnn.dissipative import Network, fit, line
from qiskit_qgnn.support.seeds import stream

sys.path.append(str(Path(__file__).parents[1]))
from tests.reference.res_hqcnn import LiteralNetwork

PAPER = {"convention": "paper", "gamma": -0.5, "seed": 1}


def seconds_an_epoch(layers: str, vertices: int, epochs: int = 60) -> float:
    data, times = line(vertices, 3, qubits=(2, 2), seed=1), []
    for _ in range(5):
        started = time.perf_counter()
        fit(layers, data, epochs=epochs, **PAPER)
        times.append(time.perf_counter() - started)
    return min(times) / epochs


if __name__ == "__main__":
    print_header("Network, 750 epochs", "Ours, s", "Literal, s", "Ratio")
    for layers, labelled in (("2,3r,3r,2", 3), ("2,3r,3r,3r,2", 4)):
        data, start = line(8, labelled, qubits=(2, 2), seed=1), Network.random(layers, seed=stream(1, 0))
        started = time.perf_counter()
        network = fit(layers, data, epochs=750, **PAPER)
        ours, started = time.perf_counter() - started, time.perf_counter()
        literal = LiteralNetwork(start.architecture.widths, start.architecture.residual, start.weights)
        for _ in range(750):
            literal.update(data.inputs, data.targets, data.labelled, data.weights.toarray(), -0.5)
        theirs = time.perf_counter() - started
        gap = abs(
            network.predict(data.inputs[0]) - literal.output(data.inputs[0]) / 2 ** layers.count("r")
        ).max()
        np.testing.assert_array_less(gap, 1e-6)
        print_row(layers, f"{ours:.2f}", f"{theirs:.1f}", f"{theirs / ours:.0f}x")
    print()
    print_header("Hidden layers", "Vertices", "Milliseconds an epoch")
    for depth, vertices in (
        *((depth, 8) for depth in (2, 4, 8, 16)),
        *((2, vertices) for vertices in (125, 250, 500, 1000)),
    ):
        print_row(depth, vertices, f"{1000 * seconds_an_epoch('2,' + '3r,' * depth + '2', vertices):.2f}")
