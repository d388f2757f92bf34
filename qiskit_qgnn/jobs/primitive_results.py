"""A Qiskit primitive's results, as the readings of each circuit that ran."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from qiskit_qgnn.jobs.flips import flip_patterns
from qiskit_qgnn.jobs.readings import Origin, Reading
from qiskit_qgnn.support.errors import JobError


class MissingDataError(JobError):
    """A job ended well, and yet its results lack a circuit's data."""


def origin_of(part: dict[str, Any], job_id: str | None = None) -> Origin:
    qubits = part.get("qubits")
    known = {name: part.get(name) for name in ("two_qubit_gates", "depth", "two_qubit_depth", "fidelity")}
    return Origin(qubits=qubits and tuple(qubits), job_id=job_id, **known)


def read_results(results: Sequence[Any], parts: Sequence[dict[str, Any]]) -> list[list[Reading]]:
    """[part][row], from each pub's result, or its list of counts.

    A part names its pub and its first bit, unless it is from format version 1 and has its own pub.
    """
    try:
        readings = [_read(results[part.get("pub", at)], part) for at, part in enumerate(parts)]
    except (LookupError, AttributeError, TypeError) as error:
        raise MissingDataError(
            f"the backend's results lack a circuit's data ({type(error).__name__})"
        ) from error
    for part, rows in zip(parts, readings, strict=True):
        is_whole = len(rows) == part.get("rows", len(rows))
        if not (is_whole and all(len(row.data) and np.isfinite(row.data).all() for row in rows)):
            raise MissingDataError("the backend returned no shots, or no value, for a circuit")
    return readings


def _of_counts(counts: Mapping[Any, int], errors: Any, origin: Origin) -> Reading:
    """The shots in any order. Their number is the counts' own, since a vendor may round or discard some."""
    states = [
        key if isinstance(key, int) else int(key.replace(" ", ""), 0 if "x" in key else 2) for key in counts
    ]
    if any(state >> len(errors) for state in states):
        raise MissingDataError(f"the backend returned more than the {len(errors)} bits that were measured")
    texts = [key.replace(" ", "") for key in counts if isinstance(key, str) and "x" not in key]
    if any(text[0] == "0" and 1 < len(text) < len(errors) for text in texts):  # padded, and yet too short
        raise MissingDataError(f"the backend returned fewer than the {len(errors)} bits that were measured")
    width = (len(errors) + 7) // 8
    packed = np.frombuffer(b"".join(state.to_bytes(width, "little") for state in states), np.uint8)
    shots = np.repeat(packed.reshape(-1, width), [int(count) for count in counts.values()], axis=0)
    return Reading("shots", shots, errors, len(shots), origin)


def _flipped_back(bits: Any) -> Any:
    """From the shots of each row and pattern of flips, the shots of each row."""
    rows, count = bits.shape
    patterns = np.packbits(flip_patterns(count, bits.num_bits), axis=1, bitorder="little")[:, ::-1]
    shots = bits.array ^ patterns[:, None, :]
    return type(bits)(shots.reshape(rows, -1, shots.shape[-1]), bits.num_bits)


def _read(result: Any, part: dict[str, Any]) -> list[Reading]:
    from qiskit.primitives import BitArray

    errors, origin = np.asarray(part["readout_errors"]), origin_of(part)
    if isinstance(result, list):
        return [_of_counts(counts, errors, origin) for counts in result]
    if "evs" in result.data:
        shots = int(result.metadata.get("shots") or 0)  # a simulator's precision is added noise, and no shots
        return [Reading("parities", row, errors, shots, origin) for row in np.asarray(result.data.evs, float)]
    if "shares" in result.data:
        own = result.data.shares[:, part["first_bit"] : part["first_bit"] + len(errors)]
        return [Reading("shares", row, errors, result.metadata["shots"], origin) for row in own]
    bits = result.data.meas
    if isinstance(bits, BitArray):
        if part.get("flip_patterns", 1) > 1:
            bits = _flipped_back(bits)
        if bits.num_bits < len(errors):
            raise MissingDataError(f"the backend returned {bits.num_bits} of the {len(errors)} measured bits")
        if bits.num_bits > len(errors):
            bits = bits.slice_bits(range(part["first_bit"], part["first_bit"] + len(errors)))
        return [Reading("shots", row[:, ::-1], errors, bits.num_shots, origin) for row in bits.array]
    # qiskit-machine-learning's exact sampler returns probabilities in place of shots.
    exact = np.zeros((*bits.shape, 2 ** len(errors)))
    for row, probabilities in zip(exact, bits.get_probabilities(), strict=True):
        row[[int(key, 2) for key in probabilities]] = list(probabilities.values())
    return [Reading("exact", row, errors, 0, origin) for row in exact]
