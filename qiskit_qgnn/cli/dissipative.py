"""qgnn dissipative train."""

import json
import math
import statistics
import time
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from qiskit_qgnn.cli import shared
from qiskit_qgnn.support.errors import InputError, Interrupted, check_count


def train(
    layers: Annotated[str, Option(help="The qubits in each layer, with r for a residual one, as in 2,3r,2.")],
    data: Annotated[str, Option(help="line, clusters, unitary, or a .npz file.")],
    vertices: Annotated[int | None, Option(help="By default 8, or those of the file.")] = None,
    labelled: Annotated[
        int | None, Option(help="How many, drawn for each repeat. By default 3, or the file's own.")
    ] = None,
    gamma: Annotated[str, Option(help="The graph term's weight, 0 or less, or auto.")] = "auto",
    epochs: Annotated[
        int | None, Option(help="By default 300; 750 for the paper's convention; 30 on shots.")
    ] = None,
    repeats: Annotated[int, Option(help="Networks to train, each on fresh data from a fresh start.")] = 1,
    convention: Annotated[str, Option(help="normalised or paper.")] = "normalised",
    perceptron: Annotated[
        str | None, Option(help="generic or can. By default generic, and can on shots.")
    ] = None,
    learning_rate: Annotated[float | None, Option(help="The length of a step.")] = None,
    noisy_labels: Annotated[int, Option(help="Replace this many labels with random states.")] = 0,
    seed: shared.Seed = None,
    as_json: shared.Json = False,
    out: Annotated[Path | None, Option(help="Save the first repeat's network in this .json file.")] = None,
    backend: shared.BackendName = "exact",
    shots: shared.Shots = None,
    profile: shared.Profile = None,
    mode: shared.Mode = "job",
    run_dir: shared.RunDir = None,
    max_qpu_seconds: shared.Budget = None,
    yes: shared.Yes = False,
) -> None:
    """Train a residual dissipative network, and report its test fidelity beside a constant output's."""
    from qiskit_qgnn import dissipative
    from qiskit_qgnn.support.seeds import resolve_seed, stream

    check_count("--repeats", repeats, 1, 10_000)
    shared.check_model_path(out)
    # A run with a journal must ask for the same circuits when it is repeated.
    seed = resolve_seed(0 if seed is None and (run_dir or backend.startswith("ibm_")) else seed)
    shape = dissipative.Architecture.parse(layers)
    shape.check_fits(vertices or 8, repeats)
    ends = shape.widths[0], shape.widths[-1]
    data_sets = [
        each.with_noisy_labels(noisy_labels, seed=stream(seed, 1, at))
        for at, each in enumerate(_data_sets(data, vertices, labelled, ends, repeats, seed))
    ]
    given = {"gamma": _gamma(gamma), "epochs": epochs, "learning_rate": learning_rate}
    options: dict[str, Any] = {name: value for name, value in given.items() if value not in (None, "auto")}
    options["seed"] = resolve_seed(stream(seed, 2))
    if backend != "exact" and (repeats > 1 or perceptron == "generic" or convention != "normalised"):
        raise InputError(
            "training on shots makes one normalised CAN network; leave out --repeats, --perceptron and --convention"
        )
    if backend == "exact" and (shots or run_dir):
        raise InputError(
            "exact training takes no shots and keeps no journal; choose --backend aer or a device"
        )

    started, stop = time.perf_counter(), None
    try:
        with shared.watched("training", yes) as (display, watching):
            if backend == "exact":
                networks = dissipative.fit_many(
                    layers,
                    data_sets,
                    perceptron=perceptron or "generic",
                    convention=convention,
                    progress=display.update,
                    **options,
                )
            else:
                where = shared.backend_options(backend, shots, profile, mode, run_dir, max_qpu_seconds)
                networks = [
                    dissipative.fit_on_shots(
                        layers, data_sets[0], progress=display.update, **options, **where, **watching
                    )
                ]
    except Interrupted as interrupted:
        networks, stop = interrupted.results, interrupted
    report = {
        "layers": str(shape),
        "data": data,
        "seed": seed,
        "train_seconds": time.perf_counter() - started,
    }
    _print({**report, **_summary(networks, data_sets), "stopped": stop and "interrupted"}, as_json)
    if out:
        networks[0].save(out)
    if stop:
        raise stop


def _gamma(text: str) -> float | str:
    try:
        return "auto" if text.lower() == "auto" else float(text)
    except ValueError:
        raise InputError(f"--gamma is {text!r}; give auto, or a number such as -0.5") from None


def _data_sets(
    name: str, vertices: int | None, labelled: int | None, qubits: tuple[int, int], repeats: int, seed: int
) -> list[Any]:
    from qiskit_qgnn.dissipative import read_data
    from qiskit_qgnn.dissipative.data_sets import DATA_SETS
    from qiskit_qgnn.support.seeds import stream

    streams = [stream(seed, 0, repeat) for repeat in range(repeats)]
    if name in DATA_SETS:
        counts = 8 if vertices is None else vertices, 3 if labelled is None else labelled
        return [DATA_SETS[name](*counts, qubits=qubits, seed=rng) for rng in streams]
    if not Path(name).is_file():
        raise InputError(f"--data is {name!r}; choose one of {', '.join(DATA_SETS)}, or give a .npz file")
    data = read_data(name)
    if vertices not in (None, len(data.inputs)):
        raise InputError(f"--vertices is {vertices} and {name} has {len(data.inputs)}; leave the option out")
    return [data if labelled is None else data.with_labelled(labelled, seed=rng) for rng in streams]


def _summary(networks: list[Any], data_sets: list[Any]) -> dict[str, Any]:
    """A figure that is undefined, such as the test fidelity with every vertex labelled, is None."""
    scores = [
        network.score(data) for network, data in zip(networks, data_sets, strict=True) if len(data.test)
    ]
    labelled = [history[-1] for network in networks if (history := network.history["labelled_fidelity"])]
    return {
        "vertices": len(data_sets[0].inputs),
        "labelled": len(data_sets[0].labelled),
        "repeats": len(networks),
        "gammas": [network.gamma for network in networks],
        "labelled_fidelity": statistics.fmean(labelled) if labelled else None,
        "test_fidelity": statistics.fmean(scores) if scores else None,
        "test_fidelity_sem": statistics.stdev(scores) / math.sqrt(len(scores)) if len(scores) > 1 else None,
        "constant_baseline": statistics.fmean(data.constant_baseline() for data in data_sets)
        if scores
        else None,
    }


def _print(report: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(report))
        return
    shown = {
        name: "undefined" if value is None else f"{value:.3f}"
        for name, value in report.items()
        if "fidelity" in name or "baseline" in name
    }
    error = "" if report["test_fidelity_sem"] is None else f" ± {shown['test_fidelity_sem']} (standard error)"
    print(
        f"network            {report['layers']}, on {report['vertices']:,} vertices "
        f"with {report['labelled']:,} labelled\n"
        f"test fidelity      {shown['test_fidelity']}{error}\n"
        f"constant baseline  {shown['constant_baseline']}\n"
        f"labelled fidelity  {shown['labelled_fidelity']}\n"
        f"graph term         used in {sum(map(bool, report['gammas']))} of {report['repeats']} repeats\n"
        f"cost               {report['train_seconds']:.1f} s, seed {report['seed']}"
    )
