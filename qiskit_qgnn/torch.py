"""A circuit as a PyTorch graph layer."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from qiskit_qgnn.circuits import Ansatz, ConvAnsatz
from qiskit_qgnn.circuits.templates import window_pub
from qiskit_qgnn.execution import BackendOptions
from qiskit_qgnn.execution.engine import Method
from qiskit_qgnn.learning.layer import Inputs, Layer, first_angles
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
    @staticmethod
    def forward(context: Any, layer: Layer, angles: Tensor, x: Tensor, pair_features: Tensor) -> Tensor:
        context.layer = layer
        context.save_for_backward(angles, x, pair_features)
        return torch.from_numpy(layer.forward(_array(angles))).to(angles.device, torch.result_type(angles, x))

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, weights: Tensor) -> tuple[Tensor | None, ...]:
        given = context.saved_tensors
        are_needed = context.needs_input_grad[1:]
        found = context.layer.backward(_array(given[0]), _array(weights), with_inputs=any(are_needed[1:]))
        parts = zip(found, given, are_needed, strict=True)
        return None, *(
            torch.from_numpy(own).to(like) if is_needed else None for own, like, is_needed in parts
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

    def _inputs(self, x: Tensor, edge_index: Tensor, edge_attr: Tensor | None) -> tuple[Inputs, Tensor]:
        """Also the pairs' features, through which their gradient reaches `edge_attr`."""
        if not isinstance(x, Tensor) or x.shape[1:] != (self.in_channels,):
            raise InputError(f"x is {_described(x)}; give a tensor [vertex, {self.in_channels}]")
        is_list = isinstance(edge_index, Tensor) and edge_index.layout == torch.strided
        if not is_list or edge_index.shape[:-1] != (2,) or edge_index.is_floating_point():
            raise InputError(
                f"edge_index is {_described(edge_index)}; give a dense tensor of integers [2, edge]"
            )
        first, second = np.sort(edge_index.cpu().numpy().astype(np.int64), axis=0)
        if len(first) and not 0 <= first.min() <= second.max() < len(x):
            raise InputError(f"edge_index names vertices {first.min()} to {second.max()}; x has {len(x):,}")
        shape = len(first), self.edge_dim or 0
        of_arcs = x.new_zeros(len(first), 0) if edge_attr is None else edge_attr
        of_arcs = of_arcs[:, None] if of_arcs.ndim == 1 else of_arcs
        if of_arcs.shape != shape:
            raise InputError(
                f"edge_attr is {_described(edge_attr)}, and edge_dim is {self.edge_dim}; make them agree"
            )
        arcs = np.flatnonzero(first != second)  # ZZ on one qubit does nothing
        keys, places, counts = np.unique(
            first[arcs] * len(x) + second[arcs], return_inverse=True, return_counts=True
        )
        of_arcs = of_arcs.to("cpu", torch.float64)
        totals = of_arcs.new_zeros(len(keys), shape[1]).index_add(0, torch.from_numpy(places), of_arcs[arcs])
        of_pairs = totals / torch.from_numpy(counts)[:, None]
        pairs = np.column_stack(np.divmod(keys, max(len(x), 1)))
        return Inputs(_array(x), pairs, _array(of_pairs), np.ones(len(pairs))), of_pairs

    def forward(self, x: Tensor, edge_index: Tensor, edge_attr: Tensor | None = None) -> Tensor:
        """[vertex, out_channels], from `x` [vertex, in_channels] and `edge_index` [2, edge].

        `edge_attr` is [edge, edge_dim]. Two vertices are coupled once, however often and whichever way they are
        listed, by the mean of those rows. A loop has no gate.
        """
        inputs, pair_features = self._inputs(x, edge_index, edge_attr)
        vectors = _Vectors.apply(Layer(self.ansatz, inputs, self._runner), self.angles, x, pair_features)
        return vectors.flatten(1)[:, : self.out_channels]

    def circuits(
        self, x: Tensor, edge_index: Tensor, edge_attr: Tensor | None = None
    ) -> list["QuantumCircuit"]:
        """A Qiskit circuit for each row of `angles`, from `x`, `edge_index` and `edge_attr` as in `forward`."""
        inputs, _ = self._inputs(x, edge_index, edge_attr)
        window = inputs.window(slice(None), slice(None), inputs.pairs)
        pubs = [window_pub(self.ansatz, angles, window) for angles in _array(self.angles)]
        return [skeleton.template().assign_parameters(values[0]) for skeleton, values in pubs]

    def extra_repr(self) -> str:
        channels = f"{self.in_channels}, {self.out_channels}"
        return f"{channels}, ansatz={self.ansatz.title}, backend={self._runner.engine.name}"


def _described(given: Any) -> str:
    return (
        f"a tensor of shape {list(given.shape)}" if isinstance(given, Tensor) else f"a {type(given).__name__}"
    )


shows_options(BackendOptions)(QuantumConv.__init__)
