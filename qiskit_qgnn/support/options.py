"""Keyword options that are declared once, checked as files are, and shown in the signature of each function."""

import inspect
from collections.abc import Callable
from difflib import get_close_matches
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, overload

import numpy as np
from pydantic import ConfigDict, ValidationError

from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.stored import cause_of

CHECKED = ConfigDict(strict=True, allow_inf_nan=False, arbitrary_types_allowed=True, defer_build=True)
"""For a pydantic dataclass of options. A field whose user has a better refusal is marked `SkipValidation`."""

Options = TypeVar("Options")
Keywords = ParamSpec("Keywords")
First = TypeVar("First")
Second = TypeVar("Second")
Third = TypeVar("Third")
Outcome = TypeVar("Outcome")


def as_options(kind: type[Options], given: dict[str, Any]) -> Options:
    """Keyword options as their dataclass. An unknown one is refused, with the nearest known one."""
    known = list(kind.__pydantic_fields__)  # type: ignore[attr-defined]
    for name in given.keys() - known:
        close = get_close_matches(name, known, 1)
        remedy = f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"
        raise TypeError(f"there is no option {name!r}; {remedy}")
    plain = {name: value.item() if isinstance(value, np.generic) else value for name, value in given.items()}
    try:
        return kind(**plain)
    except ValidationError as error:
        raise InputError(cause_of(error, depth=1)) from None


class _Decorator(Protocol[Keywords]):
    """Tells a type checker, and so an editor, that the options follow the function's own arguments."""

    @overload
    def __call__(
        self, function: Callable[[First], Outcome]
    ) -> Callable[Concatenate[First, Keywords], Outcome]: ...

    @overload
    def __call__(
        self, function: Callable[[First, Second], Outcome]
    ) -> Callable[Concatenate[First, Second, Keywords], Outcome]: ...

    @overload
    def __call__(
        self, function: Callable[[First, Second, Third], Outcome]
    ) -> Callable[Concatenate[First, Second, Third, Keywords], Outcome]: ...


def shows_options(kind: Callable[Keywords, Any]) -> _Decorator[Keywords]:
    """Put the dataclass's fields, with their types and defaults, in place of a function's `**options`."""

    def decorate(function: Any) -> Any:
        signature = inspect.signature(function)
        parameters = {name: each for name, each in signature.parameters.items() if name != "options"}
        fields = kind.__pydantic_fields__  # type: ignore[attr-defined]
        for name in [*inspect.get_annotations(kind), *fields]:  # its own come first
            default = fields[name].default
            option = inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
            parameters.setdefault(name, option.replace(annotation=fields[name].annotation))
        function.__signature__ = signature.replace(parameters=list(parameters.values()))
        return function

    return decorate
