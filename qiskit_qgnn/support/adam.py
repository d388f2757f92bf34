"""Adam, as a pure step so that a checkpoint of its state resumes exactly, and its falling rate."""

import math
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.support.arrays import Floats


def cosine_rate(first: float, final: float, step: int, steps: int) -> float:
    return final + (first - final) * (1 + math.cos(math.pi * step / steps)) / 2


class Adam(NamedTuple):
    angles: Floats
    mean: Floats
    mean_square: Floats
    steps: int

    @classmethod
    def start(cls, angles: Floats) -> "Adam":
        return cls(angles, np.zeros_like(angles), np.zeros_like(angles), 0)

    def descend(self, gradient: Floats, learning_rate: float) -> "Adam":
        steps = self.steps + 1
        mean = 0.9 * self.mean + 0.1 * gradient
        mean_square = 0.999 * self.mean_square + 0.001 * gradient**2
        direction = mean / (1 - 0.9**steps) / (np.sqrt(mean_square / (1 - 0.999**steps)) + 1e-8)
        return Adam(self.angles - learning_rate * direction, mean, mean_square, steps)
