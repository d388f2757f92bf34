"""A loopback HTTP server that IBM's own client takes for the service. It runs the jobs on Aer.

It rejects what the service would: gates off the target, RZZ angles out of range, too many or too long tags,
too quick submissions, and jobs in an expired session. It bills by the work, and ends a job at its cap.
Its shots depend only
on what was submitted, so an interrupted run can be compared with an unbroken one.
"""

import base64
import json
import math
import os
import re
import threading
import time
import zlib
from dataclasses import dataclass, field
from http.server import ThreadingHTTPServer
from pathlib import Path

import numpy as np
from ibm_quantum_schemas.common import CompressedTensorModel
from ibm_quantum_schemas.executor import version_2_0 as schema
from qiskit_aer.primitives import SamplerV2
from qiskit_ibm_runtime.fake_provider import FakeBoston, FakeKingston
from qiskit_ibm_runtime.fake_provider.executor.run_quantum_program import broadcast_sample
from qiskit_ibm_runtime.quantum_program.params_converters import QUANTUM_PROGRAM_PARAMS_CONVERTERS
from qiskit_ibm_runtime.utils.utils import is_isa_circuit

from qiskit_qgnn.ibm.catalogue import fake_backend
from tests.loopback import JsonHandler
from tests.reference.circuits import separate_parts

TOKEN = "made-up-token-0123456789"
CRN = "crn:v1:bluemix:public:quantum-computing:us-east:a/made-up:made-up::"
PAID_CRN = CRN.replace("made-up::", "paid::")
DEVICE, OPEN_DEVICE = "ibm_boston", "ibm_kingston"
SECONDS_A_JOB = 3  # the bill of a small job: two seconds and its shots, rounded up
UNITS_A_SECOND = 7
_FOR_WIDE_PARTS = {"method": "matrix_product_state", "matrix_product_state_max_bond_dimension": 8}


def client_environment(url, home):
    """Points every host that the client knows at the stand-in, with a made-up account and an empty home."""
    Path(home, "empty").touch()
    return {
        "HOME": str(home),
        "IBM_CREDENTIALS_FILE": str(Path(home, "empty")),
        "IAM_URL": url,
        "GLOBAL_SEARCH_URL": url,
        "GLOBAL_CATALOG_URL": url,
        "QISKIT_IBM_TOKEN": TOKEN,
        # The client takes a URL with this word as it is, and derives other hosts from any other.
        "QISKIT_IBM_URL": f"{url}/experimental",
        "QISKIT_IBM_INSTANCE": CRN,
        "QISKIT_IBM_CHANNEL": "ibm_quantum_platform",
        **{name: "" for name in os.environ if name.lower().endswith("_proxy")},
    }


@dataclass
class Job:
    id: str
    request: dict
    status: str = "Queued"
    result: str = ""
    runs: int = 0
    polls: int = 0
    bill_requests: int = 0
    seconds: int = 0
    sent_at: float = field(default_factory=time.monotonic)
    failure: dict = field(default_factory=dict)

    def describe(self):
        return {
            "id": self.id,
            "backend": self.request["backend"],
            "estimated_running_time_seconds": 2.5,
            "program": {"id": "executor"},
            "tags": self.request["tags"],
            "session_id": self.request.get("session_id"),
            "created": "2027-01-01T00:00:00Z",
            "private": bool(self.request.get("private")),
            "state": {"status": self.status, **self.failure},
        }


def _snapshot(fake, name):
    configuration, properties = (
        json.loads(Path(fake.dirname, file).read_text()) for file in (fake.conf_filename, fake.props_filename)
    )
    gates = [*configuration["basis_gates"], "rzz", "rx"]
    return {**configuration, "backend_name": name, "basis_gates": gates}, properties


def _instance(crn, name, plan):
    return {
        "crn": crn,
        "name": name,
        "tags": [],
        "service_plan_unique_id": plan,
        "doc": {"extensions": {"a": 1}},
    }


class StandIn(ThreadingHTTPServer):
    """A job runs when its status is asked for a second time.

    `on_submit(number, store)` and `on_poll(job)` may return a reply that replaces the usual one.
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), JsonHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.target = fake_backend("fake_boston", fractional_gates=True).target
        self.configuration, self.properties = _snapshot(FakeBoston, DEVICE)
        self._open_device = _snapshot(FakeKingston, OPEN_DEVICE)
        self.reset()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reset(self):
        self.jobs, self.sessions, self.submissions, self.quota = [], [], 0, 600
        self.has_two_instances = False  # then only the paid one has DEVICE
        self.pending_bills, self.unlisted = 0, set()
        self.in_units, self.is_online, self.rate, self.job_properties = False, True, (1000, 60.0), None
        self.on_submit = lambda number, store: None
        self.on_poll = lambda job: None

    def session_seconds(self, session):
        """Its jobs take no time here, so they are added to the clock's time since the first of them."""
        jobs = [job for job in self.jobs if job.request.get("session_id") == session["id"]]
        idle = (
            session.get("closed_at", time.monotonic()) - jobs[0].sent_at
            if jobs and session["mode"] == "dedicated"
            else 0
        )
        return min(sum(job.seconds for job in jobs) + idle, session.get("max_ttl") or math.inf)

    def billed(self):
        return sum(map(self.session_seconds, self.sessions)) + sum(
            job.seconds for job in self.jobs if not job.request.get("session_id")
        )

    def handle_error(self, request, client_address):
        """Tests kill clients in the middle of a request."""

    def reply(self, method, path, query, body):
        if path == "/identity/token":
            now = int(time.time())
            parts = [{"alg": "none"}, {"iat": now, "exp": now + 3600}, {}]
            token = ".".join(
                base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts
            )
            return 200, {
                "access_token": token,
                "refresh_token": "",
                "expires_in": 3600,
                "expiration": now + 3600,
            }
        if path == "/v3/resources/search":
            paid = [_instance(PAID_CRN, "my-paid", "pay-as-you-go")] if self.has_two_instances else []
            return 200, {"items": [_instance(CRN, "my-open", "open"), *paid]}
        if pricing := {"/open": "free", "/pay-as-you-go": "paygo"}.get(path):
            return 200, {
                "overview_ui": {"en": {"display_name": path[1:]}},
                "metadata": {"pricing": {"type": pricing}},
            }
        path = path.removeprefix("/experimental")
        used, (unit, scale) = self.billed(), ("ru", UNITS_A_SECOND) if self.in_units else ("seconds", 1)
        devices = [{"name": OPEN_DEVICE}, {"name": "mock_kingston", "class": "mock"}]
        if self.instance == PAID_CRN or not self.has_two_instances:
            devices.append({"name": DEVICE})
        name = path.removeprefix("/backends/").partition("/")[0]
        configuration, properties = (
            (self.configuration, self.properties) if name == DEVICE else self._open_device
        )
        fixed = {
            "/backends": {"devices": devices},
            f"/backends/{name}/configuration": {**configuration, "backend_name": name},
            f"/backends/{name}/properties": properties,
            f"/backends/{name}/status": {
                "state": self.is_online,
                "status": "active" if self.is_online else "maintenance",
            },
            "/instances/usage": {
                f"usage_limit_{unit}": scale * self.quota,
                f"usage_consumed_{unit}": scale * used,
            },
        }
        if path.endswith("/properties") and query.get("updated_before") and self.job_properties:
            return 200, self.job_properties
        if path in fixed:
            return 200, fixed[path]
        if path == "/jobs" and method == "POST":
            return self._submit(json.loads(body))
        if path == "/jobs":
            found = [
                job.describe()
                for job in self.jobs
                if set(query["tags"]) <= set(job.request["tags"]) and job.id not in self.unlisted
            ]
            return 200, {"jobs": found, "count": len(found)}
        if match := re.fullmatch(r"/jobs/job-(\d+)/?(\w*)", path):
            return self._about_job(self.jobs[int(match[1])], match[2])
        if path == "/sessions":
            self.sessions.append(
                {**json.loads(body), "id": f"session-{len(self.sessions)}", "accepting_jobs": True}
            )
            return 200, self.sessions[-1]
        if match := re.fullmatch(r"/sessions/session-(\d+)", path):
            session = self.sessions[int(match[1])]
            session.update(json.loads(body or "{}"))
            if not session["accepting_jobs"]:
                session.setdefault("closed_at", time.monotonic())
            elapsed = self.session_seconds(session) if "closed_at" in session else None
            return 200, {**session, "backend_name": DEVICE, "state": "active", "elapsed_time": elapsed}
        return 404, {}

    def _submit(self, request):
        def store():
            self.jobs.append(Job(f"job-{len(self.jobs)}", request))
            return 200, {"id": self.jobs[-1].id, "backend": request["backend"]}

        self.submissions += 1
        most, seconds = self.rate
        if sum(time.monotonic() - job.sent_at < seconds for job in self.jobs) >= most:
            return 429, {}
        if len(request["tags"]) > 8 or max(map(len, request["tags"])) > 86:
            return 400, {"errors": [{"message": "too many or too long tags"}]}
        for session in (each for each in self.sessions if each["id"] == request.get("session_id")):
            if not session["accepting_jobs"] or self.session_seconds(session) >= (
                session.get("max_ttl") or math.inf
            ):
                return 400, {"errors": [{"message": "the session has expired"}]}
        return self.on_submit(self.submissions, store) or store()

    def _about_job(self, job, what):
        if what == "cancel":
            if job.status != "Queued":
                return 409, {}
            job.status = "Cancelled"
            return 200, {}
        if what == "results":
            result, job.result = job.result, "" if job.request.get("private") else job.result
            return 200 if result else 204, result
        if what == "metrics":
            job.bill_requests += 1
            status = "complete" if job.bill_requests > self.pending_bills else "pending"
            in_units = {
                "value": UNITS_A_SECOND * job.seconds,
                "details": [{"metric": {"value": job.seconds}}],
            }
            usage = in_units if self.in_units else {"qpu_charge_time_seconds": job.seconds}
            return 200, {"usage": {"status": status, **usage}}
        if replaced := self.on_poll(job):
            return replaced
        # One job at a time, as on a device, so that a duplicate waits behind its original.
        ahead = [other for other in self.jobs if other.status == "Queued"]
        job.polls += 1
        if ahead and ahead[0] is job and job.polls > 1:
            try:
                self._run(job)
            except ValueError as error:
                job.status, job.failure = "Failed", {"reason": str(error)}
        elif job.status == "Queued" and job.polls > 200:  # a test fails, and does not hang
            job.status, job.failure = "Failed", {"reason": "stuck behind a job that the client lost"}
        return 200, job.describe()

    def _run(self, job):
        params = job.request["params"]
        converter = QUANTUM_PROGRAM_PARAMS_CONVERTERS[params["schema_version"]]
        model = converter.model.model_validate(params)
        program, _ = converter.decoder(model)
        # IBM's rule of thumb: two seconds, and for each execution its delay and a tenth of a millisecond.
        executions = program.shots * sum(math.prod(item.shape) for item in program.items)
        seconds = math.ceil(2 + executions * ((params["options"].get("rep_delay") or 2.5e-4) + 1e-4))
        if not job.request["backend"].startswith("mock_"):
            job.runs, job.seconds = job.runs + 1, min(seconds, job.request["cost"])
        if seconds > job.request["cost"]:
            job.status, job.failure = "Cancelled", {"reason": "ran too long", "reason_code": 1305}
            return
        items = [self._run_item(item, program.shots) for item in program.items]
        job.result = schema.QuantumProgramResultModel(
            data=[{"results": item, "metadata": {}} for item in items],
            metadata={"chunk_timing": []},
            passthrough_data=model.quantum_program.passthrough_data,
            semantic_role=model.quantum_program.semantic_role,
        ).model_dump_json()
        job.status = "Completed"

    def _run_item(self, item, shots):
        if problem := is_isa_circuit(item.circuit, self.target):
            raise ValueError(problem)
        if hasattr(item, "samplex"):
            item.samplex.finalize()
            data = broadcast_sample(
                item.samplex, item.samplex_arguments, item.shape, np.random.default_rng(0)
            )
            values = data.pop("parameter_values")
        else:
            data, values = {}, item.circuit_arguments
        columns = {parameter: at for at, parameter in enumerate(item.circuit.parameters)}
        for gate in item.circuit.get_instructions("rzz"):
            if not (abs(values[..., columns[gate.params[0]]] - np.pi / 4) <= np.pi / 4 + 1e-6).all():
                raise ValueError("rzz angle out of range")
        seed = zlib.crc32(np.round(values, 5).tobytes()) // 2
        for at, part in enumerate(separate_parts(item.circuit)):
            own = values[..., [columns[parameter] for parameter in part.parameters]]
            options = {"backend_options": _FOR_WIDE_PARTS} if part.num_qubits > 24 else None
            (result,) = (
                SamplerV2(seed=seed + 10**6 * at, options=options).run([(part, own)], shots=shots).result()
            )
            for name, bits in result.data.items():
                data[name] = data.get(name, False) | bits.to_bool_array("little")
        return {name: CompressedTensorModel.from_numpy(array) for name, array in data.items()}
