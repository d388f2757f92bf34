"""The service's limits. Its client checks almost none of them, so they are checked here before sending."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from qiskit_qgnn.circuits import Pub
from qiskit_qgnn.support.errors import InputError

MAX_EXECUTIONS = 5_000_000  # circuits times shots; IBM's pages give 10 million now, and gave 5
MAX_VALUES = 3_000_000  # angles; keeps a job within the smaller documented payload, 50 MB
MAX_INSTRUCTIONS_A_QUBIT = 26_800_000
MAX_JOB_SECONDS = 3 * 3600
SUBMISSIONS_A_MINUTE = 5

_INSTRUCTIONS_A_GATE = 40  # on each qubit of a routed coupling: three CZ and the rotations between them


def executions(shots: int) -> int:
    """The most shots that are really taken: twirling rounds them up to whole randomisations."""
    return -(-shots // 64) * 64


def split_jobs(pubs: Sequence[Pub], shots: int) -> list[list[tuple[int, Pub]]]:
    """The rows in order, in as few jobs as the limits allow. Each piece names the pub that it came from."""
    if executions(shots) > MAX_EXECUTIONS:
        raise InputError(f"shots is {shots:,}; a job takes at most {MAX_EXECUTIONS:,}")
    jobs: list[list[tuple[int, Pub]]] = []
    room = 0.0
    for position, (skeleton, values) in enumerate(pubs):
        share = max(
            executions(shots) / MAX_EXECUTIONS,
            values.shape[1] / MAX_VALUES,
            2 * _INSTRUCTIONS_A_GATE * len(skeleton.gates) / skeleton.num_qubits / MAX_INSTRUCTIONS_A_QUBIT,
        )
        while len(values):
            if room < share:
                jobs.append([])
                room = 1.0
            rows = max(1, min(len(values), int(room / share)))
            jobs[-1].append((position, Pub(skeleton, values[:rows])))
            values, room = values[rows:], room - rows * share
    return jobs


def check_pub(pub: tuple[Any, ...], backend: Any) -> None:
    """Refuse a prepared pub that the device would reject only after its time in the queue."""
    from qiskit_ibm_runtime.utils.utils import is_isa_circuit

    circuit, values = pub[0], pub[-1].reshape(-1, pub[-1].shape[-1])
    if problem := is_isa_circuit(circuit, backend.target):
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
