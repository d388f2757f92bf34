import csv
import os
import signal

import networkx as nx
import numpy as np
import pytest
from distributed import Client, LocalCluster
from qiskit.circuit.library import CRXGate, RZZGate

from qiskit_qgnn import solve_many
from qiskit_qgnn.cli import main
from qiskit_qgnn.simulator import thread_limit
from qiskit_qgnn.studies import STUDIES, run_study
from qiskit_qgnn.studies.symmetry import edge_axioms


def read_table(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_every_quick_study_writes_its_table_and_plot(tmp_path):
    with thread_limit(1):
        assert main(["study", "all", "--out", str(tmp_path), "--quick"]) == 0
    for name in STUDIES:
        assert np.isfinite([float(row["mean"]) for row in read_table(tmp_path / f"{name}.csv")]).all()
        assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    for row in read_table(tmp_path / "equivariance.csv"):
        if row["series"] == "symka-5":
            assert abs(float(row["mean"])) < 1e-5
    # Of the 11 graphs on 4 vertices, only these can mislead a uniform pick: an edge and two lone vertices (1/2),
    # a path or a triangle and a lone vertex (3/4 each), and a triangle with a tail (1/4 * 2/3 + 1/2).
    (uniform,) = (
        row
        for row in read_table(tmp_path / "recursion.csv")
        if (row["panel"], row["series"], row["vertices"]) == ("R top", "uniform", "4")
    )
    assert float(uniform["mean"]) == pytest.approx((7 + 1 / 2 + 3 / 4 + 3 / 4 + 2 / 3) / 11, abs=1e-5)


def test_a_study_resumes_where_it_stopped(tmp_path):
    def interrupt(at):
        if at.done == 5:
            raise KeyboardInterrupt

    totals = []
    with thread_limit(1):
        with pytest.raises(KeyboardInterrupt):
            run_study("gradient-variance", tmp_path / "broken", quick=True, progress=interrupt)
        resumed, _ = run_study(
            "gradient-variance", tmp_path / "broken", quick=True, progress=lambda at: totals.append(at.total)
        )
        whole, _ = run_study("gradient-variance", tmp_path / "whole", quick=True)
    assert (totals, resumed.read_text()) == ([7] * 7, whole.read_text())


def test_dask_with_a_worker_killed_gives_the_local_numbers(tmp_path):
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        workers = list(client.run(os.getpid).values())

        def kill_one(at):
            if at.done == 2 and len(workers) == 2:
                os.kill(workers.pop(), signal.SIGKILL)

        shared, _ = run_study(
            "training-dynamics",
            tmp_path / "dask",
            quick=True,
            scheduler=cluster.scheduler_address,
            progress=kill_one,
        )
        graphs = [nx.gnp_random_graph(20, 0.5, seed=seed) for seed in range(12)]
        assert solve_many(graphs, shots=200, rounds=1, seed=1, scheduler=client) == solve_many(
            graphs, shots=200, rounds=1, seed=1
        )
    with thread_limit(2):
        local, _ = run_study("training-dynamics", tmp_path / "local", quick=True)
    assert (len(workers), shared.read_text()) == (1, local.read_text())


def test_edge_axioms_hold_for_rzz_and_fail_for_a_controlled_rotation():
    assert list(edge_axioms(RZZGate(1.0).to_matrix()).values()) == pytest.approx([1, 1, np.cos(0.5)])
    assert edge_axioms(CRXGate(2.0).to_matrix())["the same from both ends"] < 0.9
