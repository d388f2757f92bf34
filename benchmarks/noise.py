"""One pass under a fake device's noise, with 2,000 shots, on graphs where largest degree can fail."""

import argparse

from common import (
    TUNING_SEED,
    clique_numbers,
    draw_graphs,
    one_pass_rate,
    print_header,
    print_row,
    random_graphs,
)

from qiskit_qgnn import estimate
from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.training import load_recipe, train


def by_size(backend: str, sizes: list[int], count: int) -> None:
    print_header(
        "Vertices", "Graphs", "Expected fidelity", backend, "No noise", "max-triangles", "max-degree"
    )
    for n in sizes:
        graphs = draw_graphs(random_graphs(n, 0.5), count, hard=True)
        best, circuit = clique_numbers(graphs), {"model": "hardware", "shots": 2000}
        fidelity = estimate(graphs[:3], backend=backend, width=n, runs=1).fidelity
        choices = [
            {"backend": backend, **circuit},
            circuit,
            {"guide": "max-triangles"},
            {"guide": "max-degree"},
        ]
        print_row(
            n, count, f"{fidelity:.2g}", *(one_pass_rate(graphs, best, width=n, **each) for each in choices)
        )


def by_depth(backend: str, sizes: list[int], count: int, depths: list[int]) -> None:
    """Train the hardware recipe at each depth. The graphs are for tuning, apart from those of `by_size`."""
    graphs = [
        graph for n in sizes for graph in draw_graphs(random_graphs(n, 0.5), count, TUNING_SEED, hard=True)
    ]
    best = clique_numbers(graphs)
    print_header("Layers", backend, "No noise")
    for layers in depths:
        model = train(load_recipe("hardware").model_copy(update={"ansatz": Ansatz(layers=layers)}))
        options = {"model": model, "shots": 2000, "width": max(sizes)}
        print_row(
            layers,
            one_pass_rate(graphs, best, backend=backend, **options),
            one_pass_rate(graphs, best, **options),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="fake_boston")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 12, 14])
    parser.add_argument("--graphs", type=int, default=100, help="of each size")
    parser.add_argument("--depths", type=int, nargs="+", help="compare these numbers of layers")
    given = parser.parse_args()
    if given.depths:
        by_depth(given.backend, given.sizes, given.graphs, given.depths)
    else:
        by_size(given.backend, given.sizes, given.graphs)
