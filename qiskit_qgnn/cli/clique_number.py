"""qgnn clique-number."""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Context, Option

from qiskit_qgnn.cli import shared


def clique_number(
    context: Context,
    paths: shared.Paths,
    model: Annotated[str, Option(help="A Kw or Bw model's name or file.")] = "clique-number",
    format: shared.Format = None,
    columns: shared.Columns = None,
    header: shared.Header = None,
    threshold: shared.Threshold = None,
    as_json: shared.Json = False,
    backend: shared.BackendName = "exact",
    shots: shared.Shots = None,
    seed: shared.Seed = None,
    profile: shared.Profile = None,
    mode: shared.Mode = "job",
    run_dir: shared.RunDir = None,
    max_qpu_seconds: shared.Budget = None,
    max_shots: shared.MaxShots = None,
    yes: shared.Yes = False,
) -> int:
    """Estimate the size of each graph's largest clique from one circuit, beside classical bounds."""
    from qiskit_qgnn import clique_numbers

    graphs, status = shared.read_inputs(context, paths, weight="none")
    options = shared.backend_options(context)
    with shared.watched("estimating", yes) as (_, watching):
        found = clique_numbers(graphs, model=model, seed=seed, **options, **watching)
    for each in found:
        print(json.dumps(asdict(each)) if as_json else each)
    return status
