"""A circuit as a PyTorch graph layer."""

import math
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
import torch
from torch import Tensor

from qiskit_qgnn.circuits import Ansatz, ConvAnsatz
from qiskit_qgnn.execution import BackendOptions
from qiskit_qgnn.execution.engine import Method
from qiskit_qgnn.learning.layer import Layer, first_angles, of_arcs
from qiskit_qgnn.learning.runner import Runner, check_ansatz
from qiskit_qgnn.support.errors import InputError, check_count
from qiskit_qgnn.support.options import as_options, shows_options
from qiskit_qgnn.support.seeds import Seed

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

__all__ = ["QuantumConv"]


def _array(tensor: Tensor) -> Any:
    return tensor.detach().to("cpu", torch.float64).numpy()


class _Vectors(torch.autograd.Function):
    """`means` turns the rows of `edge_attr` into those of the layer's pairs."""

    @staticmethod
    def forward(
        context: Any, layer: Layer, means: Any, angles: Tensor, x: Tensor, edge_attr: Tensor
    ) -> Tensor:
        context.parts = layer, means
        context.save_for_backward(angles, x, edge_attr)
        return torch.from_numpy(layer.forward(_array(angles))).to(angles.device, torch.result_type(angles, x))

    @staticmethod
    def backward(context: Any, weights: Tensor) -> tuple[Tensor | None, ...]:
        with_inputs = any(context.needs_input_grad[3:])
        return None, None, *_Gradients.apply(*context.parts, with_inputs, weights, *context.saved_tensors)


class _Gradients(torch.autograd.Function):
    """A function of its own, so that a second derivative fails and does not pass for zero."""

    @staticmethod
    def forward(_: Any, layer: Layer, means: Any, with_inputs: bool, weights: Tensor, *given: Tensor) -> Any:
        in_angles, in_x, in_pairs = layer.backward(_array(given[0]), _array(weights), with_inputs=with_inputs)
        found = in_angles, in_x, means.T @ in_pairs
        return tuple(torch.from_numpy(own).to(like) for own, like in zip(found, given, strict=True))

    @staticmethod
    def backward(*_: Any) -> NoReturn:
        raise NotImplementedError(
            "QuantumConv has first derivatives alone; keep its gradient out of the loss"
        )


class QuantumConv(torch.nn.Module):
    """A graph layer with one qubit for each vertex, which follows the conventions of PyTorch Geometric.

    The vertices' features set the fields of a `ConvAnsatz`, and the edges' features its couplings. The output's
    columns are each qubit's expected X, Y and Z. Past three, there are more circuits, each with its own angles.

    Args:
        in_channels: How many features a vertex has.
        out_channels: How many columns the output has.
        layers: Of couplings. An output depends on the vertices within that many edges.
        edge_dim: How many features an edge has, if any.
        ansatz: In place of `ConvAnsatz`. It gets each connected part of the input on its own.
        gradient: On Aer or a device, "parameter-shift", which is the default, or "spsa".
        seed: For the shots. The first angles come from torch's own generator.
        **options: Those of `BackendOptions`. The default backend is "light-cones", which is exact or refuses.

    Attributes:
        angles: [circuit, angle]: its parameters.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        layers: int = 2,
        edge_dim: int | None = None,
        *,
        ansatz: Ansatz | None = None,
        gradient: Method | None = None,
        seed: Seed = None,
        **options: Any,
    ) -> None:
        super().__init__()
        check_count("in_channels", in_channels, 0)
        check_count("out_channels", out_channels, 1, 30_000)
        if ansatz is not None and layers != 2:
            raise InputError("an ansatz has its own depth; leave out layers")
        self.in_channels = in_channels
        self.out_channels = out_channels
        self.edge_dim = edge_dim
        self.ansatz = ansatz or ConvAnsatz(in_channels, edge_dim or 0, layers)
        check_ansatz(self.ansatz, in_channels, edge_dim or 0)
        count = self.ansatz.num_angles + self.ansatz.num_field_angles
        self.angles = torch.nn.Parameter(torch.empty(math.ceil(out_channels / 3), count))
        self.reset_parameters()
        self.run_on(gradient=gradient, seed=seed, **options)

    def reset_parameters(self) -> None:
        """Draw new angles."""
        rng = np.random.default_rng(int(torch.randint(2**62, ())))
        with torch.no_grad():
            self.angles.copy_(torch.from_numpy(first_angles(self.ansatz, len(self.angles), rng)))

    def run_on(
        self,
        backend: Any = "light-cones",
        *,
        gradient: Method | None = None,
        seed: Seed = None,
        **options: Any,
    ) -> "QuantumConv":
        """Keep the angles, and run on this `backend` from now on. `gradient`, `seed` and `options` are as above."""
        self._runner = Runner(as_options(BackendOptions, {"backend": backend, **options}), seed, gradient)
        return self

    def _layer(self, x: Tensor, edge_index: Tensor, edge_attr: Tensor | None) -> tuple[Layer, Any, Tensor]:
        """Also the means of `of_arcs`, and `edge_attr` with two axes."""
        if not _is_dense(x) or x.shape[1:] != (self.in_channels,):
            raise InputError(f"x is {_described(x)}; give a tensor [vertex, {self.in_channels}]")
        if not _is_dense(edge_index) or edge_index.shape[:-1] != (2,) or edge_index.is_floating_point():
            raise InputError(f"edge_index is {_described(edge_index)}; give a tensor of integers [2, edge]")
        count = edge_index.shape[1]
        rows = x.new_zeros(count, 0) if edge_attr is None else edge_attr
        if _is_dense(rows) and rows.ndim == 1:
            rows = rows[:, None]
        if not _is_dense(rows) or rows.shape != (count, self.edge_dim or 0):
            raise InputError(
                f"edge_attr is {_described(edge_attr)}, and edge_dim is {self.edge_dim}; make them agree"
            )
        inputs, means = of_arcs(_array(x), edge_index.cpu().numpy(), _array(rows))
        return Layer(self.ansatz, inputs, self._runner), means, rows

    def forward(self, x: Tensor, edge_index: Tensor, edge_attr: Tensor | None = None) -> Tensor:
        """[vertex, out_channels], from `x` [vertex, in_channels] and `edge_index` [2, edge].

        `edge_attr` is [edge, edge_dim]. Two vertices are coupled once, however often and whichever way they are
        listed, by the mean of those rows. A loop has no gate.
        """
        layer, means, rows = self._layer(x, edge_index, edge_attr)
        return _Vectors.apply(layer, means, self.angles, x, rows).flatten(1)[:, : self.out_channels]

    def circuits(
        self, x: Tensor, edge_index: Tensor, edge_attr: Tensor | None = None
    ) -> list["QuantumCircuit"]:
        """A Qiskit circuit for each row of `angles`, from `x`, `edge_index` and `edge_attr` as in `forward`."""
        layer, _, _ = self._layer(x, edge_index, edge_attr)
        return list(map(layer.circuit, _array(self.angles)))

    def extra_repr(self) -> str:
        channels = f"{self.in_channels}, {self.out_channels}"
        return f"{channels}, ansatz={self.ansatz.title}, backend={self._runner.engine.name}"


def _is_dense(given: Any) -> bool:
    return isinstance(given, Tensor) and given.layout == torch.strided


def _described(given: Any) -> str:
    if _is_dense(given):
        return f"a tensor of shape {list(given.shape)}"
    return "sparse" if isinstance(given, Tensor) else f"of type {type(given).__name__}, and no tensor"


shows_options(BackendOptions)(QuantumConv.__init__)
