"""Max-cut and QUBO: one pass, the defaults, a time limit beside simulated annealing, and a fake device."""

import argparse
import csv
import time
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from common import TEST_SEED, draw_graphs, one_pass_rate, print_header, print_row
from dwave.samplers import SimulatedAnnealingSampler
from scipy import stats

from qiskit_qgnn import Graph, read_graphs, solve, solve_many

GUIDES = ("quantum", "control", "beliefs")
ONE_PASS = {"problem": "max-cut", "runs": 1, "rounds": 0, "check": False}


class File(NamedTuple):
    name: str
    graph: Graph
    problem: str
    optimum: int


def files(folder: Path) -> list[File]:
    """Those of the folder's index.csv, with their optima or best known values."""
    with (folder / "index.csv").open() as index:
        rows = list(csv.DictReader(index))
    found = []
    for row in rows:
        problem = "max-cut" if row["problem"] == "max-cut" else "qubo"
        (graph,) = read_graphs(folder / row["file"], problem=problem)
        found.append(File(row["file"], graph, problem, int(row["optimum"])))
    return found


def mean(values: Any) -> str:
    low, high = stats.t.interval(0.95, len(values) - 1, np.mean(values), stats.sem(values) + 1e-12)
    return f"{np.mean(values):.4f} ({low:.4f} to {min(high, 1):.4f})"


def one_pass(given: argparse.Namespace) -> None:
    """The files' interval is over their means of ten seeds."""
    cuts = [
        each for each in files(given.folder) if each.problem == "max-cut" and each.graph.num_vertices <= 250
    ]
    graphs, optima = [each.graph for each in cuts], np.array([each.optimum for each in cuts])
    contenders = {guide: {"guide": guide} for guide in GUIDES} | {
        "wide, on messages": {"backend": "messages"}
    }
    print_header("Problems", "Count", *contenders)
    shares = (
        np.mean(
            [[each.value for each in solve_many(graphs, seed=seed, **ONE_PASS, **own)] for seed in range(10)],
            0,
        )
        for own in contenders.values()
    )
    print_row("Biq Mac: share of the optimum", len(cuts), *(mean(each / optima) for each in shares))
    rng = np.random.default_rng(TEST_SEED)
    for n in (12, 24):
        dense = [np.triu(rng.normal(size=(n, n)), 1) for _ in range(500)]
        rates = (one_pass_rate(dense, problem="max-cut", **own) for own in contenders.values())
        print_row(f"Dense Gaussian, {n} spins: optimum found", len(dense), *rates)


def defaults(given: argparse.Namespace) -> None:
    small = [each for each in files(given.folder) if each.graph.num_vertices <= 250]
    print_header(
        "Guide", f"Own answer optimal, of {len(small)}", "Best optimal", "Proved", "Seconds", "Own misses"
    )
    for guide in given.guides:
        started = time.perf_counter()
        results = [solve(each.graph, problem=each.problem, guide=guide, seed=1) for each in small]
        pairs = list(zip(small, results, strict=True))
        misses = [file.name for file, result in pairs if result.value != file.optimum]
        print_row(
            guide,
            len(small) - len(misses),
            sum(result.best.value == file.optimum for file, result in pairs),
            sum(result.best.optimal for result in results),
            f"{time.perf_counter() - started:.0f}",
            ", ".join(misses),
        )


def annealed(graph: Graph, seconds: float) -> tuple[float, float]:
    """The best cut of dwave-samplers in this time, in 1, 4 or 16 anneals, whichever does best; and the time taken."""
    weights = graph.edge_weights
    couplings = dict(zip(map(tuple, graph.edges().tolist()), weights.tolist(), strict=True))

    def run(reads: int, sweeps: int) -> tuple[float, float]:
        started = time.perf_counter()
        found = SimulatedAnnealingSampler().sample_ising(
            {}, couplings, num_reads=reads, num_sweeps=sweeps, seed=1
        )
        return (weights.sum() - found.first.energy) / 2, time.perf_counter() - started

    setup = run(1, 1)[1]
    sweeps = int((seconds - setup) * 10_000 / (run(1, 10_000)[1] - setup))
    return max(run(reads, sweeps // reads) for reads in (1, 4, 16))


def gset(given: argparse.Namespace) -> None:
    """The time limit covers the baseline too, so a guide has about half of it."""
    print_header(
        "File", "Best known", "Annealing, 5 s", *GUIDES, "quantum, 2.5 s", "Seconds: annealing, quantum"
    )
    for file in (each for each in files(given.folder) if each.name.startswith("G")):
        peer, peer_seconds = annealed(file.graph, 5)
        options = {"problem": "max-cut", "seed": 1}
        results = [solve(file.graph, guide=guide, time_limit=5, **options) for guide in GUIDES]
        results.append(solve(file.graph, time_limit=2.5, **options))
        seconds = f"{peer_seconds:.1f}, {results[0].seconds:.1f}"
        print_row(
            file.name.split(".")[0], file.optimum, f"{peer:.0f}", *(each.value for each in results), seconds
        )


def device(given: argparse.Namespace) -> None:
    """One pass over each 3-regular graph of 120 vertices. The best known is that of a second's walk."""
    graphs = draw_graphs(lambda seed: nx.random_regular_graph(3, 120, seed=seed), given.graphs)
    known = [
        solve(graph, problem="max-cut", guide="beliefs", time_limit=1, check=False, seed=1).value
        for graph in graphs
    ]
    options = {**ONE_PASS, "backend": "fake_boston", "max_qpu_seconds": given.budget, "seed": 1}
    print_header(
        "Model", "Budget", "Share of the best known", "Best found", "Widest circuit", "QPU seconds, most"
    )
    for name in given.models:
        own = {"guide": name} if name == "beliefs" else {"model": name}
        results = [solve(graph, **options, **own) for graph in graphs]
        values = np.array([each.value for each in results])
        assert (values <= known).all()
        print_row(
            name,
            given.budget,
            mean(values / known),
            f"{(values == known).sum()} of {len(graphs)}",
            min(max((len(circuit.scores) for circuit in each.trace), default=0) for each in results),
            f"{max(each.qpu_seconds for each in results):.1f}",
        )


if __name__ == "__main__":
    tables = {each.__name__.replace("_", "-"): each for each in (one_pass, defaults, gset, device)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("folder", type=Path, nargs="?", help="public files, with an index.csv")
    parser.add_argument("--budget", type=int, default=60, help="in QPU seconds, for each graph")
    parser.add_argument("--graphs", type=int, default=10)
    parser.add_argument("--guides", nargs="+", default=GUIDES)
    parser.add_argument(
        "--models", nargs="+", default=["hardware", "control", "wide", "wide-control", "beliefs"]
    )
    given = parser.parse_args()
    tables[given.table](given)
