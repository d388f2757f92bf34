"""Time `read_graphs` on five million numbered edges beside `pandas.read_csv`."""

import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from common import print_header, print_row

from qiskit_qgnn import read_graphs

EDGES, VERTICES = 5_000_000, 1_000_000
LAYOUTS = {
    "Commas, with a header": (",", "source,target\n"),
    "Blanks": (" ", ""),
    "Tabs, under SNAP's comments": ("\t", f"# Nodes: {VERTICES} Edges: {EDGES}\n# FromNodeId\tToNodeId\n"),
}


def write(path: Path, separator: str, top: str) -> None:
    edges = pd.DataFrame(np.random.default_rng(1).integers(VERTICES, size=(EDGES, 2)))
    path.write_text(top + edges.to_csv(sep=separator, header=False, index=False))


def seconds(read: Callable[[], object]) -> float:
    started = time.perf_counter()
    read()
    return time.perf_counter() - started


def measure(path: Path, separator: str, skipped: int) -> tuple[float, float, float]:
    """Our peak memory in MB, and each reader's best of seven turns, since page faults vary widely."""
    assert read_graphs(path)[0].num_edges > 0.999 * EDGES
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    readers = (
        lambda: read_graphs(path),
        lambda: pd.read_csv(path, sep=separator, skiprows=skipped, header=None),
    )
    return peak, *np.min([list(map(seconds, readers)) for _ in range(7)], axis=0)


if __name__ == "__main__":
    print_header("File", "Ours, s", "pandas, s", "Ratio", "Our peak, MB")
    pool = multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1)
    with tempfile.TemporaryDirectory() as folder, pool:
        path = Path(folder, "edges.txt")
        for name, (separator, top) in LAYOUTS.items():
            pool.apply(write, (path, separator, top))
            peak, ours, theirs = pool.apply(measure, (path, separator, top.count("\n")))
            print_row(name, f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.1f}", f"{peak:,.0f}")
