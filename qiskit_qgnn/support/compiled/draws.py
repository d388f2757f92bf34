"""Quick random bits for annealing."""

import numpy as np

from qiskit_qgnn.support.compiled import inlined


@inlined
def next_state(state: int) -> int:
    """Knuth's linear generator, whose high bits are the good ones. Signed overflow would be undefined in a kernel."""
    wrapped = np.uint64(state) * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(wrapped)  # type: ignore[return-value]
