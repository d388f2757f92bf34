"""Keyword options that are declared once, as a dataclass, and shown in the signature of each function."""

import inspect
import re
from collections.abc import Callable
from dataclasses import fields
from difflib import get_close_matches
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, overload

from qiskit_qgnn.support.errors import check_type

Options = TypeVar("Options")
Keywords = ParamSpec("Keywords")
First = TypeVar("First")
Second = TypeVar("Second")
Third = TypeVar("Third")
Outcome = TypeVar("Outcome")


def as_options(kind: type[Options], given: dict[str, Any]) -> Options:
    """Keyword options as their dataclass. An unknown one is refused, with the nearest known one."""
    known = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    for name in given.keys() - known:
        close = get_close_matches(name, known, 1)
        remedy = f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"
        raise TypeError(f"there is no option {name!r}; {remedy}")
    for name in given.keys() & {"progress", "confirm", "on_wait"}:
        check_type(name, given[name], Callable | None, "a function")
    return kind(**given)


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


def _descriptions(kind: Any) -> dict[str, str]:
    """Each field's entry under "Attributes:", in the class's docstring or in a base's."""
    sections = (
        inspect.cleandoc(each.__doc__ or "").partition("Attributes:")[2] for each in reversed(kind.__mro__)
    )
    return {
        found[1]: found[0] for text in sections for found in re.finditer(r"\n {4}(\w+):.*(\n {8}.*)*", text)
    }


def add_options(function: Any, kind: Any) -> Any:
    """Put the dataclass's fields, with their types, defaults and descriptions, in place of `**options`."""
    signature, descriptions = inspect.signature(function), _descriptions(kind)
    own = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
    options = [
        each for name, each in inspect.signature(kind).parameters.items() if name not in signature.parameters
    ]
    options.sort(key=lambda option: option.name not in inspect.get_annotations(kind))  # its own come first
    function.__signature__ = signature.replace(parameters=[*own, *options])
    entries = "".join(descriptions.get(option.name, "") for option in options)
    function.__doc__ = f"{inspect.cleandoc(function.__doc__ or '')}\n\nKeyword Args:{entries}"
    return function


def shows_options(kind: Callable[Keywords, Any]) -> _Decorator[Keywords]:
    """`add_options` as a decorator, which type checkers follow too."""

    def decorate(function: Any) -> Any:
        return add_options(function, kind)

    return decorate
