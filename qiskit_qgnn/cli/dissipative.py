"""qgnn dissipative train."""

import json
import math
import shutil
import statistics
import time
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from qiskit_qgnn.cli import outputs, shared
from qiskit_qgnn.support.errors import InputError, Interrupted, check_count
from qiskit_qgnn.support.progress import Progress

_SEED_FILE = "seed"


def train(
    context: Context,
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
    start: Annotated[Path | None, Option(help="A saved network to train further.")] = None,
    learning_rate: Annotated[float | None, Option(help="The length of a step.")] = None,
    noisy_labels: Annotated[int, Option(help="Replace this many labels with random states.")] = 0,
    seed: shared.Seed = None,
    as_json: shared.Json = False,
    out: Annotated[Path | None, Option(help="Save the first repeat's network in this .json file.")] = None,
    overwrite: outputs.Overwrite = False,
    backend: shared.BackendName = "exact",
    shots: shared.Shots = None,
    profile: shared.Profile = None,
    mode: shared.Mode = "job",
    run_dir: shared.RunDir = None,
    max_qpu_seconds: shared.Budget = None,
    max_shots: shared.MaxShots = None,
    dry_run: shared.DryRun = False,
    yes: shared.Yes = False,
) -> None:
    """Train a residual dissipative network, and report its test fidelity beside a constant output's.

    With --out or a journal, the same command carries on after Ctrl-C.
    """
    from qiskit_qgnn import dissipative
    from qiskit_qgnn.execution import BackendOptions, engine_for
    from qiskit_qgnn.support.options import as_options
    from qiskit_qgnn.support.seeds import resolve_seed, stream
    from qiskit_qgnn.support.stored import write_atomically

    check_count("--repeats", repeats, 1, 10_000)
    where = shared.backend_options(context)
    engine = engine_for(as_options(BackendOptions, where))
    is_exact = engine.name == "exact"
    if not is_exact and (repeats > 1 or perceptron not in (None, "can") or convention != "normalised"):
        raise InputError(
            "training on shots makes one normalised CAN network; leave out --repeats, --perceptron and --convention"
        )
    if is_exact and (shots or dry_run):
        raise InputError("exact training takes no shots and costs nothing; choose --backend aer or a device")
    if overwrite and not out:
        raise InputError("--overwrite applies to --out; leave it out")
    is_stored = run_dir is not None or engine.is_paid

    with ExitStack() as stack:
        kept = None  # a folder beside the output, for all that the same command needs to carry on
        if out and dry_run:
            outputs.check_output(out, overwrite)
        elif out:
            kept = stack.enter_context(outputs.claimed(out, overwrite))
        if seed is None:
            seed = 0 if is_stored else _earlier_seed(kept)
        seed = resolve_seed(seed)
        shape = dissipative.Architecture.parse(layers)
        shape.check_fits(vertices or 8, repeats)
        ends = shape.widths[0], shape.widths[-1]
        data_sets = [
            each.with_noisy_labels(noisy_labels, seed=stream(seed, 1, at))
            for at, each in enumerate(_data_sets(data, vertices, labelled, ends, repeats, seed))
        ]
        given = {"gamma": _gamma(gamma), "epochs": epochs, "learning_rate": learning_rate, "start": start}
        options: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
        options["seed"] = resolve_seed(stream(seed, 2))
        if dry_run:
            estimate = dissipative.estimate_fit(layers, data_sets[0], **options, **where)
            print(json.dumps(asdict(estimate)) if as_json else estimate)
            return

        def report_progress(at: Progress) -> None:
            if kept and not (kept / _SEED_FILE).exists():
                write_atomically(kept / _SEED_FILE, str(seed))
            display.update(at)

        options["progress"] = report_progress
        started = time.perf_counter()
        stop = None
        try:
            with shared.watched("training", yes, resumes=bool(kept or is_stored)) as (display, watching):
                if is_exact:
                    options |= {"perceptron": perceptron, "convention": convention}
                    options["checkpoint"] = kept and kept / "state.npz"
                    networks = dissipative.fit_many(layers, data_sets, **options)
                else:
                    options |= {**where, **watching, "run_dir": run_dir if is_stored else kept}
                    networks = [dissipative.fit_on_shots(layers, data_sets[0], **options)]
        except Interrupted as interrupted:
            networks = interrupted.results
            stop = interrupted
        seconds = time.perf_counter() - started
        report = {"layers": str(shape), "data": data, "seed": seed, "train_seconds": seconds}
        _print({**report, **_summary(networks, data_sets), "stopped": stop and "interrupted"}, as_json)
        if stop:
            raise stop
        if out and kept:
            networks[0].save(out)
            shutil.rmtree(kept, ignore_errors=True)


def _earlier_seed(kept: Path | None) -> int | None:
    text = (kept / _SEED_FILE).read_text(errors="replace") if kept and (kept / _SEED_FILE).exists() else ""
    return int(text) if text.isdecimal() else None


def _gamma(text: str) -> float | None:
    try:
        return None if text.lower() == "auto" else float(text)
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
        vertices = 8 if vertices is None else vertices
        labelled = 3 if labelled is None else labelled
        return [DATA_SETS[name](vertices, labelled, qubits=qubits, seed=rng) for rng in streams]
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
    constants = (data.constant_baseline() for data in data_sets)
    return {
        "vertices": len(data_sets[0].inputs),
        "labelled": len(data_sets[0].labelled),
        "repeats": len(networks),
        "gammas": [network.gamma for network in networks],
        "labelled_fidelity": statistics.fmean(labelled) if labelled else None,
        "test_fidelity": statistics.fmean(scores) if scores else None,
        "test_fidelity_sem": statistics.stdev(scores) / math.sqrt(len(scores)) if len(scores) > 1 else None,
        "constant_baseline": statistics.fmean(constants) if scores else None,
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
    with_graph_term = [gamma for gamma in report["gammas"] if gamma]
    error = "" if report["test_fidelity_sem"] is None else f" ± {shown['test_fidelity_sem']} (standard error)"
    print(
        f"network            {report['layers']}, on {report['vertices']:,} vertices "
        f"with {report['labelled']:,} labelled\n"
        f"test fidelity      {shown['test_fidelity']}{error}\n"
        f"constant baseline  {shown['constant_baseline']}\n"
        f"labelled fidelity  {shown['labelled_fidelity']}\n"
        f"graph term         used in {len(with_graph_term)} of {report['repeats']} repeats\n"
        f"cost               {report['train_seconds']:.1f} s, seed {report['seed']}"
    )
