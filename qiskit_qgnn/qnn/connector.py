"""A correction to qiskit-machine-learning's `TorchConnector`, for networks whose output has two axes.

For the input's gradient it sums over the output's first axis alone. torch then raises, or, where the batch is as
long as the second axis, silently sums over the batch. No shape that a network returns can avoid this.
"""

import sys
from functools import cache
from string import ascii_lowercase
from types import ModuleType

_CONNECTOR = "qiskit_machine_learning.connectors.torch_connector"


def mend_input_gradients() -> None:
    if _CONNECTOR in sys.modules:  # importing it would load torch, which the caller may not use
        _mend(sys.modules[_CONNECTOR])


@cache
def _mend(connector: ModuleType) -> None:
    theirs = connector._get_einsum_signature

    def signature(n_dimensions: int, for_weights: bool = False) -> str:
        if for_weights:
            return theirs(n_dimensions, for_weights)
        axes = ascii_lowercase[:n_dimensions]  # the batch, the output's axes, and the input
        return f"{axes[:-1]},{axes}->{axes[0]}{axes[-1]}"

    connector._get_einsum_signature = signature  # type: ignore[attr-defined]
