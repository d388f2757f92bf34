"""The shape of a dissipative network."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import model_validator

from qiskit_qgnn.support.errors import InputError, check_type
from qiskit_qgnn.support.memory import check_memory
from qiskit_qgnn.support.stored import Record, validate

Perceptron = Literal["generic", "can"]
LayerSpec = str | Sequence[int | str]


class Architecture(Record):
    """The shape of a network, in which each layer has fresh qubits and the layer before is then discarded.

    Attributes:
        widths: The qubits in each layer, from the input to the output.
        residual: For each layer, whether it gives the mean of its output and of its input padded with |0>.
        perceptron: The unitary that each qubit has on itself and on all qubits of the layer before. A "generic"
            one is any unitary. A "can" one is an XX, YY and ZZ rotation with each of those qubits.
    """

    widths: tuple[int, ...]
    residual: tuple[bool, ...]
    perceptron: Perceptron = "generic"

    @model_validator(mode="after")
    def _can_be_built(self) -> "Architecture":
        has_layers = len(self.widths) >= 2 and len(self.residual) == len(self.widths)
        if not has_layers or not all(1 <= width <= 30 for width in self.widths):
            raise ValueError("give an input and an output layer at least, each of 1 to 30 qubits")
        if self.residual[0] or self.residual[-1]:
            raise ValueError("only a hidden layer can be residual")
        for before, width, is_residual in self.steps:
            if is_residual and width < before:
                raise ValueError(
                    f"a residual layer carries its input along, so {width}r cannot follow {before} qubits"
                )
        return self

    @classmethod
    def parse(cls, layers: LayerSpec, perceptron: Perceptron = "generic") -> "Architecture":
        """The architecture that a short text or list describes.

        Args:
            layers: The qubits in each layer, as "2,3r,2" or [2, "3r", 2], where r marks a residual layer.
            perceptron: "generic" or "can".
        """
        check_type(
            "layers", layers, str | Sequence | np.ndarray, 'the qubits of each layer, such as "2,3r,2"'
        )
        words = re.split(r"[\s,]+", layers.strip("[] ")) if isinstance(layers, str) else map(str, layers)
        matches = [re.fullmatch(r"([0-9]{1,9})(r?)", word.lower()) for word in words]
        if not all(matches):
            raise InputError(
                f"layers is {layers!r}; give each layer's qubits, with r for a residual one, as in 2,3r,2"
            )
        widths = [int(match[1]) for match in matches if match]
        residual = [bool(match[2]) for match in matches if match]
        content = {"widths": widths, "residual": residual, "perceptron": perceptron}
        return validate(cls, content, f"layers {layers!r}")

    @property
    def steps(self) -> list[tuple[int, int, bool]]:
        """For each layer after the input: the qubits before it, its own, and whether it is residual."""
        return list(zip(self.widths[:-1], self.widths[1:], self.residual[1:], strict=True))

    @property
    def num_residual(self) -> int:
        """How many layers are residual."""
        return sum(self.residual)

    def check_fits(self, vertices: int, runs: int = 1, at_once: int = 1) -> None:
        """Raise `TooLargeError` if training would not fit in memory.

        Args:
            vertices: The states in each data set.
            runs: How many networks are kept.
            at_once: How many of them take a step side by side.
        """
        kept = 2 * vertices * (4 ** self.widths[0] + 4 ** self.widths[-1])
        working = 0
        for before, width, _ in self.steps:
            kept += 8 * width * 4**before
            working += (4 * 4**width + 8 * 2**width) * 4**before + 3 * vertices * 4**width
        needed = 16 * (runs * kept + at_once * working)
        check_memory(needed, f"the network {self}", "use narrower layers or fewer repeats")

    def __str__(self) -> str:
        layers = zip(self.widths, self.residual, strict=True)
        return ",".join(f"{width}r" if is_residual else str(width) for width, is_residual in layers)
