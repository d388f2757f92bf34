"""Search many graphs with one guide."""

import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from qiskit_qgnn.graphs import BitGraph, Graph
from qiskit_qgnn.search.guides import CLASSICAL_GUIDES, Guide
from qiskit_qgnn.search.lockstep import Memo, drive, in_step
from qiskit_qgnn.search.recursion import Search
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import BudgetSpentError
from qiskit_qgnn.support.seeds import stream


@dataclass(frozen=True)
class Settings:
    """All that decides a search, beside its graph and its guide."""

    width: int
    runs: int
    seed: int


def run_searches(
    graphs: Sequence[Graph],
    guide: Guide,
    settings: Settings,
    after_level: Callable[[list[Search]], None] | None = None,
) -> list[Search]:
    """Run every graph's search to its end. If the guide's budget runs out, largest degree finishes the passes."""
    searches, copies = [], Counter[int]()
    for graph in graphs:
        # The stream follows the graph and not its place, so a batch gives what single calls give.
        key = zlib.crc32(graph.neighbours.data, zlib.crc32(graph.offsets.data))
        searches.append(Search(graph, guide, settings.width, stream(settings.seed, 1, key, copies[key])))
        copies[key] += 1
    memo, stopped = Memo(guide), False

    def score(windows: list[BitGraph]) -> list[Floats]:
        nonlocal stopped
        if not stopped:
            if after_level:
                after_level(searches)
            try:
                return memo.scores(windows)
            except BudgetSpentError as error:
                stopped = True
                for search in searches:
                    search.stopped = None if search.finished else str(error)
        return CLASSICAL_GUIDES["max-degree"].scores(windows)

    drive(in_step([search.run(settings.runs) for search in searches]), score)
    return searches
