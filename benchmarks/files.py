"""Solve a folder of public graphs with each guide.

The folder's index.csv has the columns file, graphs, vertices, edges, problem and optimum, and its weighted.csv
has file and heaviest_clique. For a file of many graphs the numbers are sums. A false bound stops the run.
"""

import argparse
import csv
import statistics
import time
from pathlib import Path

import networkx as nx
from common import GUIDES, chils_weight, print_header, print_row, public_files

from qiskit_qgnn import read_graphs, solve, solve_many

HARD = """
    C125-9 brock200-2 brock200-3 brock200-4 es60fst02 es60fst04 gen200_p0-9_44 keller4 sloane_1dc_128 sloane_1zc_128
"""


def defaults(folder: Path) -> None:
    files = public_files(folder)
    print_header(
        "Guide",
        f"Own answer optimal, of {len(files)}",
        "Best optimal",
        "Best proved",
        "Seconds",
        "Own misses",
    )
    for name, guide in GUIDES.items():
        missed, best, proved, started = [], 0, 0, time.perf_counter()
        for row, graphs in files:
            results, optimum = (
                solve_many(graphs, problem=row["problem"], guide=guide, seed=1),
                int(row["optimum"]),
            )
            assert (
                sum(each.best.size for each in results)
                <= optimum
                <= sum(each.upper_bound for each in results)
            ), row
            missed += [Path(row["file"]).name] * (sum(each.size for each in results) < optimum)
            best += sum(each.best.size for each in results) == optimum
            proved += all(each.best.optimal for each in results)
        print_row(
            name,
            len(files) - len(missed),
            best,
            proved,
            f"{time.perf_counter() - started:.0f}",
            ", ".join(missed),
        )


def one_pass(folder: Path) -> None:
    files = public_files(folder, "qoblib/")
    graphs, options = (
        [graph for _, (graph,) in files],
        {"problem": "independent-set", "runs": 1, "rounds": 0, "check": False},
    )
    print_header("Guide", f"QOBLIB optima in one pass, of {len(files)}", "Seeds 1 to 5")
    for name, guide in GUIDES.items():
        runs = (solve_many(graphs, guide=guide, seed=seed, **options) for seed in range(1, 6))
        counts = [
            sum(each.size == int(row["optimum"]) for each, (row, _) in zip(run, files, strict=True))
            for run in runs
        ]
        print_row(name, f"{statistics.fmean(counts):.1f}", ", ".join(map(str, counts)))


def windows_to_optimum(folder: Path, most: int = 3000) -> None:
    """The median over five seeds of the distinct windows scored until an optimal answer is found."""
    from qiskit_qgnn import load_model
    from qiskit_qgnn.execution.exact import ExactEngine
    from qiskit_qgnn.search import CLASSICAL_GUIDES, Oversight, Settings, quantum_guide, run_searches

    models = {"quantum": "default", "control": "control"}
    guides = {
        name: quantum_guide(load_model(model), ExactEngine(precision="single"))
        for name, model in models.items()
    }
    guides |= {name: CLASSICAL_GUIDES[name] for name in ("beliefs", "max-triangles", "max-degree")}
    print_header("File", *guides)
    ends: list[int] = []
    for name in HARD.split():
        ((row, graphs),), cells = public_files(folder, f"qoblib/{name}.gph"), []

        def end_at_optimum(outcomes, optimum=int(row["optimum"])):
            search = outcomes[0].own
            if search.answers.worth == optimum or len(search.asked) > most:
                search.rounds = 0
                ends.append(len(search.asked))

        for guide in guides.values():
            counts = []
            for seed in range(1, 6):
                ends.clear()
                settings = Settings(
                    "independent-set", 16, runs=1, rounds=20 * most, time_limit=None, seed=seed
                )
                ((_, search, *_),), _ = run_searches(graphs, guide, settings, (), Oversight(end_at_optimum))
                counts.append(ends[0] if ends and search.answers.worth == int(row["optimum"]) else most + 1)
            cells.append(f"{median:,}" if (median := statistics.median(counts)) <= most else f"over {most:,}")
        print_row(name, *cells)


def weighted(folder: Path) -> None:
    with (folder / "weighted.csv").open() as index:
        files = [
            (read_graphs(folder / row["file"])[0], int(row["heaviest_clique"]))
            for row in csv.DictReader(index)
        ]
    print_header("Guide", f"Own answer optimal, of {len(files)}", "Mean share of the optimum", "Best optimal")
    for name, guide in GUIDES.items():
        pairs = [(solve(graph, guide=guide, seed=1), optimum) for graph, optimum in files]
        shares = [result.weight / optimum if optimum else 1 for result, optimum in pairs]
        best = sum(result.best.weight == optimum for result, optimum in pairs)
        print_row(name, shares.count(1), f"{statistics.fmean(shares):.5f}", best)
    (docking,) = read_graphs(folder / "dimacs/tace-as-docking.clq")
    found = [
        sum(each.size == 8 for each in solve(docking, top=19, seed=seed).alternatives) for seed in range(1, 6)
    ]
    print(f"\nOf the docking graph's 19 maximum cliques, top=19 gives {found} with seeds 1 to 5.\n")
    print_header(
        "File", "Optimum", "Own answer", "Seconds, with the proof", "networkx, seconds", "CHILS in 1 s"
    )
    for graph, optimum in (each for each in files if each[0].num_edges > 5000):
        result, started = solve(graph, seed=1), time.perf_counter()
        is_quick = graph.num_edges < 0.8 * graph.num_vertices**2 / 2  # denser ones take it minutes
        exact = (
            is_quick and nx.max_weight_clique(graph.to_networkx()) and f"{time.perf_counter() - started:.1f}"
        )
        conflicts = nx.complement(graph.to_networkx())
        print_row(
            Path(graph.name).name,
            optimum,
            result.weight,
            f"{result.seconds:.1f}",
            exact or "not run",
            chils_weight(conflicts, graph.weights.tolist(), 1),
        )


if __name__ == "__main__":
    tables = {
        each.__name__.replace("_", "-"): each for each in (defaults, one_pass, windows_to_optimum, weighted)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("table", choices=tables)
    given = parser.parse_args()
    solve(nx.petersen_graph(), time_limit=0)  # compiles the kernels
    tables[given.table](given.folder)
