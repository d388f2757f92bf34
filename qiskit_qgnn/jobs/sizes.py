"""Cut a level into jobs."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from qiskit_qgnn.circuits.templates import Pub


class Piece(NamedTuple):
    """Rows of one pub that go in one job."""

    position: int
    rows: slice
    pub: Pub


class Share(NamedTuple):
    """How much of one job's limits each row of a pub takes, and how much its circuit takes once."""

    a_row: float
    once: float = 0.0


def split_jobs(pubs: Sequence[Pub], share_of_job: Callable[[Pub], Share]) -> list[list[Piece]]:
    """The rows in order, in as few jobs as fit."""
    jobs: list[list[Piece]] = []
    room = 0.0
    for position, pub in enumerate(pubs):
        share, once = share_of_job(pub)
        start = 0
        while start < len(pub.values):
            if room < share + once - 1e-12:
                jobs.append([])
                room = 1.0
            room -= once
            count = max(1, min(len(pub.values) - start, int(room / share + 1e-9)))
            rows = slice(start, start + count)
            jobs[-1].append(Piece(position, rows, Pub(pub.skeleton, pub.values[rows])))
            start += count
            room -= count * share
    return jobs


def version_1_share(pub: Pub, shots: int) -> Share:
    """How format version 1 cut a level. Its jobs can be recognised only if the level is cut that way again."""
    instructions = 80 * len(pub.skeleton.gates) / pub.skeleton.num_qubits
    return Share(
        max(-(-shots // 64) * 64 / 5_000_000, pub.values.shape[1] / 3_000_000, instructions / 26_800_000)
    )
