"""A loopback HTTP server that IonQ's own client takes for the service. It gives probabilities, and no shots."""

import json
import os
import re
import threading
from http.server import ThreadingHTTPServer

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.quantum_info import Statevector
from qiskit_ionq import GPI2Gate, GPIGate, IonQProvider, MSGate, ZZGate

from tests.loopback import JsonHandler

TOKEN = "made-up-key-0123456789"
_NAMES = {
    "zz": "rzz",
    "xx": "rxx",
    "yy": "ryy",
    "v": "sx",
    "vi": "sxdg",
    "not": "x",
    "si": "sdg",
    "ti": "tdg",
}
_NATIVE = {"gpi": GPIGate, "gpi2": GPI2Gate, "ms": MSGate, "zz": ZZGate}


def client_environment(url):
    """The client asks the host in its environment for each backend's size, whatever URL it is given."""
    proxies = {name: "" for name in os.environ if name.lower().endswith("_proxy")}
    return {"QISKIT_IONQ_API_URL": url, "QISKIT_IONQ_API_TOKEN": TOKEN, **proxies}


def connect(name="qpu.aria-1", **options):
    from qiskit_ionq import helpers

    helpers.dotenv_values = dict  # or it would look for a file of credentials
    url = os.environ["QISKIT_IONQ_API_URL"]
    assert url.startswith("http://127.0.0.1:")
    return IonQProvider(TOKEN, url).get_backend(name, **options)


def _gate(description, is_native):
    if is_native:
        angles = [
            *description.get("phases", []),
            *(description[key] for key in ("phase", "angle") if key in description),
        ]
        return _NATIVE[description["gate"]](*angles)
    kind = get_standard_gate_name_mapping()[_NAMES.get(description["gate"], description["gate"])].base_class
    gate = kind(description["rotation"]) if "rotation" in description else kind()
    return gate.control() if "controls" in description else gate


def _probabilities(gates, content, shots, rng):
    circuit = QuantumCircuit(content["qubits"])
    for each in gates:
        targets = each.get("targets") or [each["target"]]
        circuit.append(_gate(each, content["gateset"] == "native"), [*each.get("controls", []), *targets])
    chances = Statevector(circuit).probabilities()
    if shots:
        chances = rng.multinomial(shots, chances) / shots
    return {str(state): chance for state, chance in enumerate(chances.tolist()) if chance}


class IonqStandIn(ThreadingHTTPServer):
    """`on_submit(number, store)` and `on_poll(job)` may return a reply that replaces the usual one."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), JsonHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/v0.4"
        self.jobs, self.submissions = [], 0
        self.on_submit = lambda number, store: None
        self.on_poll = lambda job: None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        """Tests kill clients in the middle of a request."""

    def billed_shots(self):
        return sum(job["shots"] * len(job["input"]["circuits"]) for job in self.jobs)

    def reply(self, method, path, query, body):
        def store():
            self.jobs.append({**json.loads(body), "id": f"job-{len(self.jobs)}", "status": "completed"})
            return 200, {"id": self.jobs[-1]["id"], "status": "submitted"}

        if path.startswith("/v0.4/backends/"):
            return 200, {"qubits": 25}
        if (method, path) == ("POST", "/v0.4/jobs"):
            self.submissions += 1
            return self.on_submit(self.submissions, store) or store()
        found = re.fullmatch(r"/v0\.4/jobs/job-(\d+)(/results)?", path)
        job = self.jobs[int(found[1])]
        circuits = job["input"]["circuits"]
        if found[2]:
            rng = np.random.default_rng(len(json.dumps(circuits)))
            shots = job["backend"] != "simulator" and job["shots"]
            results = (_probabilities(each["circuit"], job["input"], shots, rng) for each in circuits)
            return 200, {f"child-{at}": each for at, each in enumerate(results)}
        return self.on_poll(job) or (
            200,
            {
                **{key: job[key] for key in ("id", "status", "type", "metadata")},
                "stats": {"qubits": job["input"]["qubits"], "circuits": len(circuits)},
                "results": {"probabilities": {"url": f"/v0.4/jobs/{job['id']}/results"}},
                "execution_duration_ms": 1,
            },
        )
