"""The service's limits. Its client checks almost none of them, so they are checked here before sending."""

import json
from typing import Any

import numpy as np

from qiskit_qgnn.circuits.templates import Pub
from qiskit_qgnn.ibm.internals import isa_problem
from qiskit_qgnn.support.errors import InputError

MAX_EXECUTIONS = 5_000_000  # circuits times shots; IBM's pages give 10 million now, and gave 5
MAX_VALUES = 3_000_000  # angles; keeps a job within the smaller documented payload, 50 MB
MAX_PAYLOAD_BYTES = 300_000_000
MAX_INSTRUCTIONS_A_QUBIT = 26_800_000
MAX_JOB_SECONDS = 3 * 3600
SUBMISSIONS_A_MINUTE = 5
RATE_SECONDS = 61.0  # the minute, and one second for clocks that differ
MAX_TAGS, MAX_TAG_LENGTH = 8, 86

_INSTRUCTIONS_A_GATE = 40  # on each qubit of a routed coupling: three CZ and the rotations between them
# For each gate of a skeleton once it is routed, with a wide margin: as we send it, and as the client twirls it.
_BYTES_A_GATE, _BYTES_A_TWIRLED_GATE = 400, 5000


def share_of_job(pub: Pub, executions: int, patterns: int) -> float:
    """How much of a job's limits on size one row of the pub takes, sent once for each pattern of flips."""
    if executions > MAX_EXECUTIONS:
        raise InputError(f"a circuit takes {executions:,} shots; a job takes at most {MAX_EXECUTIONS:,}")
    instructions = 2 * _INSTRUCTIONS_A_GATE * len(pub.skeleton.gates) / pub.skeleton.num_qubits
    return max(
        executions / MAX_EXECUTIONS,
        patterns * pub.values.shape[1] / MAX_VALUES,
        instructions / MAX_INSTRUCTIONS_A_QUBIT,
    )


def share_of_payload(pub: Pub, *, is_twirled_by_client: bool) -> float:
    """How much of a job's payload the pub's circuit takes, however many rows it has."""
    bytes_a_gate = _BYTES_A_TWIRLED_GATE if is_twirled_by_client else _BYTES_A_GATE
    return bytes_a_gate * len(pub.skeleton.gates) / MAX_PAYLOAD_BYTES


def check_payload(inputs: dict[str, Any]) -> None:
    if (size := len(json.dumps(inputs))) > MAX_PAYLOAD_BYTES:
        raise InputError(
            f"a job would send {size / 1e6:,.1f} MB, and the service takes {MAX_PAYLOAD_BYTES / 1e6:,g}; "
            "use smaller circuits, or no gate twirling"
        )


def check_tags(tags: list[str]) -> None:
    """The user's tags must leave room for the one by which a job is found again."""
    if len(tags) >= MAX_TAGS or any(len(tag) > MAX_TAG_LENGTH for tag in tags):
        raise InputError(
            f"the primitive has {len(tags)} job tags of up to {max(map(len, tags))} characters; "
            f"give at most {MAX_TAGS - 1}, of up to {MAX_TAG_LENGTH}"
        )


def check_pub(pub: tuple[Any, ...], backend: Any) -> None:
    """Refuse a prepared pub that the device would reject only after its time in the queue."""
    circuit, values = pub[0], pub[-1].reshape(-1, pub[-1].shape[-1])
    if problem := isa_problem(circuit, backend):
        raise InputError(f"the circuit cannot run on {backend.name}: {problem}")
    if not np.isfinite(values).all():
        raise InputError("an angle is NaN or infinite; check the model")
    column = {parameter: place for place, parameter in enumerate(circuit.parameters)}
    for instruction in circuit.get_instructions("rzz"):
        (angle,) = instruction.params
        angles = values[:, column[angle]] if angle in column else np.array([angle], dtype=float)
        if angles.min() < 0 or angles.max() > np.pi / 2:
            raise InputError(
                f"RZZ angles from {angles.min()} to {angles.max()}; {backend.name} takes 0 to pi/2"
            )
