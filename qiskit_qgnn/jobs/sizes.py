"""Cut a level into jobs."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from qiskit_qgnn.circuits.templates import Pub


class Piece(NamedTuple):
    """Rows of one pub that go in one job."""

    position: int
    rows: slice
    pub: Pub


def split_jobs(pubs: Sequence[Pub], share_of_job: Callable[[Pub], float]) -> list[list[Piece]]:
    """The rows in order, in as few jobs as fit, where each row of a pub fills that share of a job."""
    jobs: list[list[Piece]] = []
    room = 0.0
    for position, pub in enumerate(pubs):
        share, start = share_of_job(pub), 0
        while start < len(pub.values):
            if room < share:
                jobs.append([])
                room = 1.0
            count = max(1, min(len(pub.values) - start, int(room / share)))
            rows = slice(start, start + count)
            jobs[-1].append(Piece(position, rows, Pub(pub.skeleton, pub.values[rows])))
            start += count
            room -= count * share
    return jobs


def version_1_share(pub: Pub, shots: int) -> float:
    """How format version 1 cut a level. Its jobs can be recognised only if the level is cut that way again."""
    instructions = 80 * len(pub.skeleton.gates) / pub.skeleton.num_qubits
    return max(-(-shots // 64) * 64 / 5_000_000, pub.values.shape[1] / 3_000_000, instructions / 26_800_000)
