"""IBM's client against the tests' loopback stand-in: the time to prepare a packed level, and a session's bill."""

import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parents[1]))

import numpy as np
from common import draw_graphs, print_header, print_row, random_graphs
from ibm_quantum_schemas.common import CompressedTensorModel
from qiskit_ibm_runtime.executor_sampler import Sampler

import tests.loopback  # noqa: F401  (it refuses every other host)
from qiskit_qgnn import load_model, solve_many
from qiskit_qgnn.circuits.templates import group_rows
from qiskit_qgnn.execution import BackendOptions
from qiskit_qgnn.execution.backend import Backend
from qiskit_qgnn.execution.pub_engine import plain_pubs
from qiskit_qgnn.graphs import as_graph
from qiskit_qgnn.ibm.service import Service, connect
from qiskit_qgnn.search import Settings
from qiskit_qgnn.solver.forecasting import likely_levels
from tests.ibm.stand_in import DEVICE, StandIn, client_environment

CLIENTS_OWN = {
    "twirling": {"enable_gates": False, "enable_measure": True},
    "dynamical_decoupling": {"enable": True, "sequence_type": "XpXm", "skip_reset_qubits": True},
}


class InRealTime(StandIn):
    """A job lasts as long as it is billed for, and a session is billed by the clock. The shots are random bits."""

    def _run(self, job: Any) -> None:
        super()._run(job)
        time.sleep(job.seconds)

    def _run_item(self, item: Any, shots: int) -> dict[str, Any]:
        bits = np.random.default_rng(0).random((*item.shape, shots, item.circuit.num_clbits)) < 0.5
        return {"meas": CompressedTensorModel.from_numpy(bits)}

    def session_seconds(self, session: dict[str, Any]) -> float:
        sent = [job.sent_at for job in self.jobs if job.request.get("session_id") == session["id"]]
        return session.get("closed_at", time.monotonic()) - sent[0] if sent else 0


def preparation(name: str, backend: object, width: int) -> None:
    """From a level's windows to the content of its request: packing, routing, pulses, checks and encoding."""
    model = load_model("hardware")
    graphs = list(map(as_graph, draw_graphs(random_graphs(60, 0.12), 12)))
    settings = Settings("independent-set", width=width, runs=1, rounds=0, time_limit=None, seed=1)
    windows = likely_levels(graphs, settings, model)[0]
    runner = Backend.of(BackendOptions(backend=backend, shots=2000)).runner
    started = time.perf_counter()
    packed = runner.pack(group_rows(plain_pubs(model, windows))[0]).pubs
    inputs = Service(runner.primitive).encode(
        [runner.prepare(pub, "marginals") for pub in packed], runner.run_options
    )
    seconds, megabytes = time.perf_counter() - started, len(json.dumps(inputs)) / 1e6
    widths = [pub.skeleton.num_qubits for pub in packed]
    print_row(
        name,
        width,
        sum(widths),
        f"{len(packed)}, of up to {max(widths)} qubits",
        f"{seconds / len(packed):.2f}",
        f"{megabytes / len(packed):.2f}",
    )


def session(server: StandIn) -> None:
    graphs = draw_graphs(random_graphs(60, 0.12), 6)
    results = solve_many(graphs, problem="independent-set", backend=DEVICE, mode="session", seed=1)
    first = results[0]
    print(
        f"\nA session run of six such graphs, with default settings, took {first.jobs} jobs and was billed "
        f"{server.billed():.1f} of 60 seconds. The circuits made {sum(each.quantum_picks for each in results)} picks. "
        f"Stopped: {first.stopped or 'no'}."
    )


if __name__ == "__main__":
    server = InRealTime()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(client_environment(server.url, home))
        device = connect(DEVICE, fractional_gates=False)
        solve_many(draw_graphs(random_graphs(8, 0.5), 1), backend="fake_boston")  # compiles the kernels
        print_header(
            "Twirling and decoupling", "Width", "Qubits", "Circuits", "Seconds a circuit", "MB a circuit"
        )
        for width in (12, 25):
            preparation("Ours, the `heron` profile", device, width)
            preparation("IBM's client", Sampler(device, CLIENTS_OWN), width)
        session(server)
    server.shutdown()
