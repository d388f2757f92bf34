"""A Qiskit primitive's results, as the readings of each circuit that ran."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from qiskit_qgnn.jobs.flips import flip_patterns
from qiskit_qgnn.jobs.readings import Origin, Reading


def origin_of(part: dict[str, Any], job_id: str | None = None) -> Origin:
    qubits = part.get("qubits")
    known = {name: part.get(name) for name in ("two_qubit_gates", "depth", "two_qubit_depth", "fidelity")}
    return Origin(qubits=qubits and tuple(qubits), job_id=job_id, **known)


def read_results(results: Sequence[Any], parts: Sequence[dict[str, Any]]) -> list[list[Reading]]:
    """[part][row]. A part names its pub and its first bit, unless it is from format version 1 and has its own pub."""
    return [_read(results[part.get("pub", at)], part) for at, part in enumerate(parts)]


def _flipped_back(bits: Any) -> Any:
    """From the shots of each row and pattern of flips, the shots of each row."""
    rows, count = bits.shape
    patterns = np.packbits(flip_patterns(count, bits.num_bits), axis=1, bitorder="little")[:, ::-1]
    shots = bits.array ^ patterns[:, None, :]
    return type(bits)(shots.reshape(rows, -1, shots.shape[-1]), bits.num_bits)


def _read(result: Any, part: dict[str, Any]) -> list[Reading]:
    from qiskit.primitives import BitArray

    errors, origin = np.asarray(part["readout_errors"]), origin_of(part)
    if "evs" in result.data:
        shots = int(result.metadata.get("shots") or 0)  # a simulator's precision is added noise, and no shots
        return [Reading("parities", row, errors, shots, origin) for row in np.asarray(result.data.evs, float)]
    bits = result.data.meas
    if isinstance(bits, BitArray):
        if part.get("flip_patterns", 1) > 1:
            bits = _flipped_back(bits)
        if bits.num_bits > len(errors):
            bits = bits.slice_bits(range(part["first_bit"], part["first_bit"] + len(errors)))
        return [Reading("shots", row[:, ::-1], errors, bits.num_shots, origin) for row in bits.array]
    # qiskit-machine-learning's exact sampler returns probabilities in place of shots.
    exact = np.zeros((*bits.shape, 2 ** len(errors)))
    for row, probabilities in zip(exact, bits.get_probabilities(), strict=True):
        row[[int(key, 2) for key in probabilities]] = list(probabilities.values())
    return [Reading("exact", row, errors, 0, origin) for row in exact]
