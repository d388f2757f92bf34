"""Calls to IBM's service that end in bounded time, and whose errors hold no credential."""

import json
import math
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from qiskit_qgnn.ibm import internals, limits
from qiskit_qgnn.support.errors import InputError, JobError
from qiskit_qgnn.support.text import without_secrets

Reply = TypeVar("Reply")

RETRY_PAUSES = (5.0, 15.0, 45.0)  # together longer than the minute over which submissions are counted
CALL_SECONDS = 120.0
UPLOAD_SECONDS = 1000.0

_REFUSAL = re.compile(r"\b40[0-49] Client Error")  # 409 is the instance's limit


class Bill(NamedTuple):
    seconds: float
    resource_units: float | None


def read_usage(usage: dict[str, Any] | None, seconds: float | None) -> Bill | None:
    """IBM bills in resource units, which have no fixed rate. Their details give the seconds behind them."""
    usage = usage or {}
    quantities: list[Any] = [
        (detail.get("metric") or {}).get("value") for detail in usage.get("details") or ()
    ]
    if seconds is None and quantities and None not in quantities:
        seconds = max(quantities)
    if seconds is None and usage.get("value") == 0:
        seconds = 0.0
    return None if seconds is None else Bill(float(seconds), usage.get("value"))


def connect(name: str, *, fractional_gates: bool) -> Any:
    """The device of this name, through the user's saved account."""
    import qiskit_ibm_runtime
    from qiskit.providers.exceptions import QiskitBackendNotFoundError
    from qiskit_ibm_runtime.accounts import AccountNotFoundError

    def find() -> Any:
        service = qiskit_ibm_runtime.QiskitRuntimeService()
        try:
            backend = service.backend(name, use_fractional_gates=fractional_gates)
        except QiskitBackendNotFoundError:
            internals.list_devices(service)  # the name is at fault only if the list can be had
            raise
        _ = backend.target  # fetched here, within the time limit
        return backend

    try:
        return _within(CALL_SECONDS, find)
    except AccountNotFoundError:
        raise InputError(
            "no saved IBM Quantum account; save one with QiskitRuntimeService.save_account"
        ) from None
    except QiskitBackendNotFoundError:
        raise InputError(f"your IBM Quantum account reaches no device {name!r}; check the name") from None
    except Exception as error:
        # Only the kind of error: with no account loaded, there is no token to strike from its text.
        fractional = ", and that it has fractional gates" if fractional_gates else ""
        status = re.search(r"\b\d{3} (Client|Server) Error", str(error))
        cause = status[0] if status else type(error).__name__
        raise JobError(
            f"cannot open {name} ({cause}); try again, and check the connection and the saved account{fractional}"
        ) from None


def _with_solution_first(text: str) -> str:
    """The service's errors end in JSON, whose solution would be cut off."""
    with suppress(ValueError, LookupError, TypeError):
        error = json.JSONDecoder().raw_decode(text[text.index('{"') :])[0]["errors"][0]
        status = re.search(r"\b\d{3} \w+ Error", text)
        return f"{status[0] if status else 'error'}: {error['message'][:150]} {error.get('solution', '')}"
    return text


def _within(seconds: float, call: Callable[[], Reply]) -> Reply:
    """The client sets no read timeout, so a dead connection would otherwise hang for ever."""
    reply: Future[Reply] = Future()

    def run() -> None:
        try:
            reply.set_result(call())
        except BaseException as error:
            reply.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return reply.result(seconds)


class Service:
    """One device's side of the service, for a runtime Sampler or Estimator whose options every job takes."""

    def __init__(self, primitive: Any) -> None:
        self._primitive, self.backend = primitive, primitive.backend()
        self._service = self.backend.service

    def _redacted(self, text: str) -> str:
        token = (self._service.active_account() or {}).get("token")
        text = text.replace(token, "[hidden]") if token else text
        return without_secrets(text)[:500]

    def once(self, action: str, call: Callable[[], Reply], seconds: float | None = None) -> Reply:
        try:
            return _within(seconds or CALL_SECONDS, call)
        except Exception as error:
            cause = self._redacted(_with_solution_first(str(error))) or type(error).__name__
        # Raised outside the handler, so that the client's error is not even kept as its context.
        raise JobError(f"could not {action}: {cause}")

    def retried(self, action: str, call: Callable[[], Reply], seconds: float | None = None) -> Reply:
        """For calls that are safe to repeat."""
        for pause in RETRY_PAUSES:
            try:
                return self.once(action, call, seconds)
            except JobError as error:
                if is_refusal(error):
                    raise
            time.sleep(pause)
        return self.once(action, call, seconds)

    def encode(self, pubs: list[Any], run_options: dict[str, Any]) -> dict[str, Any]:
        """A job's content. This is local work, so it has no time-out."""
        for pub in pubs:
            limits.check_pub(pub, self.backend)
        inputs = internals.encode_job(self._primitive, pubs, run_options)
        limits.check_payload(inputs)
        return inputs

    @cached_property
    def _submitter(self) -> Any:
        return internals.client_without_retries(self.backend)

    def submit(
        self,
        inputs: dict[str, Any],
        tag: str,
        max_seconds: int,
        *,
        mode: Any = None,
        device: str | None = None,
    ) -> str:
        """Send a job in one request. If that fails it may still have arrived, so look the tag up afterwards."""
        environment = self._primitive.options.environment
        request = {
            "program_id": "executor",
            "backend_name": device or self.backend.name,
            "params": inputs,
            "image": environment.image,
            "log_level": environment.log_level,
            "session_id": mode and mode.session_id,
            "job_tags": [*(environment.job_tags or []), tag],
            "max_execution_time": min(max_seconds, environment.max_execution_time or max_seconds),
            "private": environment.private,
            "calibration_id": self.backend.calibration_id,
        }
        return str(
            self.once("submit a job", lambda: self._submitter.program_run(**request)["id"], UPLOAD_SECONDS)
        )

    def validate(self, inputs: dict[str, Any], max_seconds: int) -> str:
        """Have the service check a job on the device's mock, which runs nothing. Returns what it said."""
        mock = re.sub("^[^_]+", "mock", self.backend.name)
        if not self.retried("list the devices", lambda: self._service.backends(mock, include_mocks=True)):
            raise InputError(
                f"the service has no {mock} to check jobs for {self.backend.name}; leave out validate"
            )
        job_id = self.submit(inputs, "qgnn-validation", max_seconds, device=mock)
        job = self.retried("look for a job", lambda: self._service.job(job_id))
        self.once("wait for the check", lambda: job.wait_for_final_state(UPLOAD_SECONDS), UPLOAD_SECONDS)
        if self.status(job) != "DONE":
            raise JobError(f"the service's check refused the first job: {self.failure(job)}")
        seconds = self.retried("read the estimate", lambda: job.usage_estimation).get("quantum_seconds")
        verdict = "the service checked the first job without running it, and found no fault"
        return f"{verdict}; it expects {seconds:,.1f} QPU seconds for that job" if seconds else verdict

    def find(self, tag: str, job_id: str | None) -> list[Any]:
        """The jobs with this tag, oldest first, and the one with this id even if the search lags behind."""

        def search() -> list[Any]:
            found = self._service.jobs(
                job_tags=[tag], limit=50, descending=False, instance=internals.instance_of(self.backend)
            )
            missing = job_id and job_id not in [job.job_id() for job in found]
            return [*found, *self._by_id(job_id)] if missing else found

        return self.retried("look for a job", search)

    def _by_id(self, job_id: str | None) -> list[Any]:
        from qiskit_ibm_runtime.exceptions import RuntimeJobNotFound

        try:
            return [self._service.job(job_id)]
        except RuntimeJobNotFound:
            return []

    def status(self, job: Any) -> str:
        return str(self.retried("read a job's status", job.status))

    def failure(self, job: Any) -> str:
        return self._redacted(self.retried("read a job's error", job.error_message) or "")

    def bill(self, job_id: str) -> Bill | None:
        """None while the service is still counting, if it gives no seconds, or if it no longer has the job."""
        found = self.retried("read a job's usage", lambda: [job.metrics() for job in self._by_id(job_id)])
        usage = (found[0].get("usage") if found else None) or {}
        is_final = usage.get("status", "pending") != "pending"
        return read_usage(usage, usage.get("qpu_charge_time_seconds")) if is_final else None

    def outage(self) -> str | None:
        """Why the device is not taking jobs, if it is not."""
        status = self.retried("read the device's status", self.backend.status)
        return (
            None
            if status.operational
            else f"{self.backend.name} is offline ({self._redacted(status.status_msg)})"
        )

    def cancel(self, job: Any) -> None:
        from qiskit_ibm_runtime.exceptions import RuntimeInvalidStateError

        def cancel_unless_finished() -> None:
            try:
                job.cancel()
            except RuntimeInvalidStateError:
                return

        self.retried("cancel a duplicate job", cancel_unless_finished)

    def remaining_seconds(self, units_a_second: float | None) -> float:
        """What is left of the instance's quota. The client would only warn, and submit all the same."""
        usage = self.retried("read the quota", lambda: internals.instance_usage(self.backend))

        def left(unit: str) -> float:
            limit = usage.get(f"usage_limit_{unit}")
            limit = usage.get(f"usage_allocation_{unit}") or math.inf if limit is None else limit
            return max(limit - (usage.get(f"usage_consumed_{unit}") or 0), 0)

        if usage.get("usage_limit_reached") or not left("ru"):
            return 0.0
        return min(left("seconds"), left("ru") / units_a_second if units_a_second else math.inf)


def is_refusal(error: JobError) -> bool:
    """Whether the service turned the request down for good. The client gives the status only in its text."""
    return bool(_REFUSAL.search(str(error)))


def may_have_arrived(error: JobError) -> bool:
    """Only an answer of 4xx shows that a request made no job."""
    return not re.search(r"\b4(?!08)\d\d Client Error", str(error))
