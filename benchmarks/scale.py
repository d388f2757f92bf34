"""Time and peak memory of `qgnn solve` on large sparse networks, each in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import print_header, print_row


def write_network(path: Path, vertices: int, edges: int) -> None:
    """Heavy-tailed degrees, as in social networks."""
    weights = np.arange(1, vertices + 1) ** -0.6
    np.savetxt(
        path, np.random.default_rng(1).choice(vertices, (edges, 2), p=weights / weights.sum()), fmt="%d"
    )


def run(path: Path, *options: str) -> tuple[dict, float, float]:
    started = time.perf_counter()
    command = [sys.executable, "-m", "qiskit_qgnn", "solve", str(path), "--json", "--seed", "1", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        result = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    return result, time.perf_counter() - started, usage.ru_maxrss / 1024


if __name__ == "__main__":
    independent = ("--problem", "independent-set")
    one_pass = (*independent, "--rounds", "0", "--no-check")
    # Smallest first, because a child's peak memory starts at that of this process.
    cases = [
        (3000, 30_000, (*independent, "--time-limit", "5")),
        (10_000, 100_000, one_pass),
        (10_000, 100_000, independent),
        (10_000, 100_000, ()),
        (100_000, 1_000_000, one_pass),
        (100_000, 1_000_000, independent),
        (100_000, 1_000_000, ()),
        (1_000_000, 10_000_000, one_pass),
        (1_000_000, 10_000_000, ()),
    ]
    print_header(
        "Vertices",
        "Edges",
        "Options",
        "Size",
        "Baseline",
        "Bound",
        "Search, s",
        "Whole command, s",
        "Peak, MiB",
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "network.txt")
        write_network(path, 100, 400)
        run(path, "--time-limit", "0")  # compiles the kernels
        for vertices, edges, options in cases:
            write_network(path, vertices, edges)
            result, seconds, peak = run(path, *options)
            found = result["size"], result["baseline"]["size"], result["upper_bound"]
            print_row(
                f"{vertices:,}",
                f"{edges:,}",
                " ".join(options),
                *found,
                f"{result['seconds']:.1f}",
                f"{seconds:.1f}",
                f"{peak:,.0f}",
            )
