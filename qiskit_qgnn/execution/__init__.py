"""Run circuits wherever the `backend` option says. No other part asks which backend that is."""

from typing import Any

from qiskit_qgnn.execution.engine import Consent, Engine, Evaluation
from qiskit_qgnn.execution.exact import ExactEngine
from qiskit_qgnn.execution.options import NO_DEVICE, NO_JOBS, NO_MODE, BackendOptions
from qiskit_qgnn.execution.pub_engine import NEEDS_SHOTS, PubEngine
from qiskit_qgnn.execution.stateless import LightConeEngine, MessageEngine
from qiskit_qgnn.support.errors import InputError

__all__ = ["BackendOptions", "Consent", "Engine", "Evaluation", "engine_for", "shot_engine_for"]

_STATELESS = {"messages": MessageEngine, "light-cones": LightConeEngine}


def engine_for(options: BackendOptions, *, precision: str = "double", scheduler: Any = None) -> Engine:
    """The engine that the options name. It refuses each of them that it could not honour."""
    given = options.backend
    if isinstance(given, str) and given == "exact":
        options.refuse_unused("exact", NO_JOBS | NO_DEVICE | NO_MODE)
        return ExactEngine(shots=options.shots, scheduler=scheduler, precision=precision)
    if isinstance(given, str) and given in _STATELESS:
        options.refuse_unused(given, {"shots": "takes no shots"} | NO_JOBS | NO_DEVICE | NO_MODE)
        given = _STATELESS[given](precision)
    elif isinstance(given, Engine):
        unused = dict.fromkeys(
            ["shots", *NO_JOBS, *NO_DEVICE, *NO_MODE], "is an engine with settings of its own"
        )
        options.refuse_unused(given.name, unused)
    engine = given if isinstance(given, Engine) else PubEngine(options)
    if scheduler is not None:
        raise InputError(f"a scheduler shares out the exact backend's work, not that of {engine.name}")
    return engine


def shot_engine_for(options: BackendOptions) -> PubEngine:
    """The same, for circuits that no model made."""
    engine = engine_for(options)
    if not isinstance(engine, PubEngine):
        raise InputError(NEEDS_SHOTS)
    return engine
