"""Accuracy and cost on a fake device, with 2,000 shots. No real device is used."""

import argparse
import statistics
from pathlib import Path

from common import (
    GUIDES,
    TEST_SEED,
    TUNING_SEED,
    draw_graphs,
    one_pass_rate,
    print_header,
    print_row,
    public_files,
    random_graphs,
    rate,
)

from qiskit_qgnn import estimate, solve, solve_many
from qiskit_qgnn.transpile import load_profile
from qiskit_qgnn.transpile.profile import Packing

CLASSICAL = ("beliefs", "max-triangles", "max-degree")
INDEPENDENT = {"problem": "independent-set"}


def accuracy(given: argparse.Namespace) -> None:
    """One pass. The classical guides get the device's own width and windows."""
    seed = {"first_seed": TUNING_SEED} if given.tuning else {}
    cases = {
        "Independent set, 60 vertices, density 0.12": (
            draw_graphs(random_graphs(60, 0.12), given.graphs, **seed),
            INDEPENDENT,
        ),
        "Clique, 10 vertices, hard": (
            draw_graphs(random_graphs(10, 0.5), 2 * given.graphs, hard=True, **seed),
            {},
        ),
    }
    print_header("Device", "Graphs", "Count", "quantum", "control", *CLASSICAL, "Jobs", "QPU seconds")
    for name, (graphs, options) in cases.items():
        if given.only in name:
            options = {**options, "backend": given.backend, "max_qpu_seconds": given.budget}
            results = solve_many(graphs, model=given.model, runs=1, rounds=0, seed=1, **options)
            assert all(each.best.optimal for each in results)
            # The control has no gate to route, so it would be given wider windows than the circuit.
            options["width"] = results[0].width
            print_row(
                given.backend,
                name,
                len(graphs),
                rate(sum(each.optimal for each in results), len(graphs)),
                one_pass_rate(graphs, guide="control", **options),
                *(one_pass_rate(graphs, guide=each, model=results[0].model, **options) for each in CLASSICAL),
                results[0].jobs,
                f"{results[0].qpu_seconds:,.0f}",
            )


def alone(given: argparse.Namespace) -> None:
    """One pass over each graph in a call of its own, within 60 QPU seconds."""
    graphs = draw_graphs(random_graphs(60, 0.12), given.graphs, TUNING_SEED if given.tuning else TEST_SEED)
    options = {
        **INDEPENDENT,
        "backend": given.backend,
        "max_qpu_seconds": 60,
        "runs": 1,
        "rounds": 0,
        "seed": 1,
    }
    print_header("Guide", f"Optimal, of {len(graphs)}", "Jobs, median", "QPU seconds, median", "Most")
    for name in ("quantum", "control", "beliefs", "enumeration"):
        model = {"model": given.model} if name == "quantum" else {}
        results = [solve(graph, guide=GUIDES[name], **model, **options) for graph in graphs]
        assert all(each.best.optimal and not each.stopped for each in results)
        seconds = [each.qpu_seconds for each in results]
        print_row(
            name,
            rate(sum(each.optimal for each in results), len(graphs)),
            statistics.median(each.jobs for each in results),
            f"{statistics.median(seconds):.1f}",
            f"{max(seconds):.1f}",
        )


def budget(given: argparse.Namespace) -> None:
    """Twelve graphs in one call, with default settings but for the budget."""
    graphs = draw_graphs(random_graphs(60, 0.12), 12)
    print_header("Budget", "Optimal, of 12", "control", *CLASSICAL, "Runs", "QPU seconds", "Called coarser")
    for seconds in given.budgets:
        options = {**INDEPENDENT, "backend": given.backend, "max_qpu_seconds": seconds, "seed": 1}
        results = solve_many(graphs, **options)
        others = (solve_many(graphs, guide=guide, **options) for guide in ("control", *CLASSICAL))
        print_row(
            seconds,
            *(sum(each.optimal for each in found) for found in (results, *others)),
            max(len(each.runs) for each in results),
            f"{results[0].qpu_seconds:,.0f}",
            next((note for note in results[0].notes if "coarser" in note), "no"),
        )


def packing(given: argparse.Namespace) -> None:
    graphs, heron = draw_graphs(random_graphs(12, 0.5), 100), load_profile("heron")
    print_header("100 graphs of 12 vertices, one run", "Optimal", "Jobs", "QPU seconds")
    for name, profile in (
        ("packed", heron),
        ("unpacked", heron.model_copy(update={"packing": Packing(enable=False)})),
    ):
        results = solve_many(
            graphs, backend=given.backend, profile=profile, runs=1, seed=1, max_qpu_seconds=1000
        )
        print_row(
            name,
            rate(sum(each.optimal for each in results), 100),
            results[0].jobs,
            f"{results[0].qpu_seconds:.1f}",
        )
    jobs = [solve(graph, backend=given.backend, seed=1, max_qpu_seconds=60).jobs for graph in graphs[:30]]
    print(
        f"\nAlone and with default settings, {sum(each <= 1 for each in jobs)} of 30 take one job, "
        f"and {sum(each <= 2 for each in jobs)} at most two."
    )


def qoblib(given: argparse.Namespace) -> None:
    """Default settings and 60 QPU seconds for each file."""
    options, rows = {**INDEPENDENT, "backend": given.backend, "max_qpu_seconds": 60, "seed": 1}, []
    print_header(
        "File", "Optimum", "quantum", "control", *CLASSICAL, "Jobs", "Qubits in use, one run", "QPU seconds"
    )
    for row, (graph,) in public_files(given.folder, "qoblib/"):
        result, optimum = solve(graph, **options), int(row["optimum"])
        sizes = [
            result.size,
            *(solve(graph, guide=guide, **options).size for guide in ("control", *CLASSICAL)),
        ]
        qubits = estimate(graph, **{**options, "runs": 1}).qubits_in_use
        print_row(Path(row["file"]).stem, optimum, *sizes, result.jobs, qubits, f"{result.qpu_seconds:.1f}")
        rows.append([*(size == optimum for size in sizes), result.jobs, qubits, result.qpu_seconds])
    columns = list(zip(*rows, strict=True))
    print_row(
        "Optimal, and medians",
        len(rows),
        *map(sum, columns[:5]),
        *(f"{statistics.median(each):.3g}" for each in columns[5:]),
    )


if __name__ == "__main__":
    tables = {each.__name__: each for each in (accuracy, alone, budget, packing, qoblib)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("folder", type=Path, nargs="?", help="public graphs, as for files.py")
    parser.add_argument("--backend", default="fake_boston")
    parser.add_argument("--model", help="by default, the one that solve chooses")
    parser.add_argument("--graphs", type=int, default=100)
    parser.add_argument("--budget", type=float, default=1e6, help="in QPU seconds, for all graphs together")
    parser.add_argument("--budgets", type=int, nargs="+", default=[30, 60, 170], help="for the budget table")
    parser.add_argument("--only", default="", help="the rows whose name holds this")
    parser.add_argument("--tuning", action="store_true", help="use other graphs, for choosing among models")
    given = parser.parse_args()
    tables[given.table](given)
