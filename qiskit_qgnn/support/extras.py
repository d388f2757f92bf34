"""The optional libraries."""

from importlib import import_module
from types import ModuleType

from qiskit_qgnn.support.errors import InputError


def imported(name: str, needed_for: str) -> ModuleType:
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        if error.name != name:
            raise
        raise InputError(
            f"{needed_for} need {name.replace('_', '-')}; run pip install {name.replace('_', '-')}"
        ) from None
