"""Validated files: recipes and profiles that users write, and the JSON that the package stores."""

import hashlib
import json
import os
import tempfile
import tomllib
from collections.abc import Callable
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from qiskit_qgnn.support.errors import InputError, check_type

PathName = str | PathLike[str]


class Record(BaseModel):
    """An immutable value in which an unknown key, usually a typing slip, is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


RecordType = TypeVar("RecordType", bound=Record)


def optional(default: Any, **limits: Any) -> Any:
    """A field that is written only where it is set, so a record without it keeps its digest in a journal."""
    return Field(default=default, exclude_if=lambda value: value == default, **limits)


def digest_of(content: Any) -> str:
    """A name for anything that JSON can hold, the same in every process."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def shipped_names(package: str, suffix: str) -> list[str]:
    return sorted(
        item.name.removesuffix(suffix) for item in files(package).iterdir() if item.name.endswith(suffix)
    )


def locate(name_or_path: PathName, package: str, suffix: str, what: str) -> Path:
    """The file that the package ships under this name, or else the user's own."""
    names = shipped_names(package, suffix)
    check_type(
        f"the {what}", name_or_path, str | PathLike, f"a {what.title()}, a shipped name or a {suffix} file"
    )
    if name_or_path in names:
        return Path(str(files(package) / f"{name_or_path}{suffix}"))
    if not Path(name_or_path).is_file():
        raise InputError(
            f"no {what} {str(name_or_path)!r}; give a {suffix} file or one of {', '.join(names)}"
        )
    return Path(name_or_path)


def cause_of(error: ValidationError, depth: int | None = None) -> str:
    """One line with the key, to this depth, its value, and what is allowed."""
    problems = error.errors()
    # A misspelt key also shows up as a missing one, and the misspelling is the cause.
    problem = next((found for found in problems if found["type"] == "extra_forbidden"), problems[0])
    key = ".".join(map(str, problem["loc"][:depth]))
    if problem["type"] == "extra_forbidden":
        return f"{key}: unknown key; check its spelling"
    if key and problem["msg"].startswith("Input should be"):
        given = problem["input"]
        value = (
            repr(given) if isinstance(given, str | float | int | None) else f"of type {type(given).__name__}"
        )
        return f"{key} is {value}; {problem['msg'].replace('Input should be', 'make it')}"
    cause = problem["msg"].removeprefix("Value error, ")
    return f"{key}: {cause}" if key else cause


def validate(kind: type[RecordType], content: Any, source: object) -> RecordType:
    """`content` as a record, or a refusal that names the source."""
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        raise InputError(f"{source}: {cause_of(error)}") from None


def _parse(path: Path, parser: Callable[[str], Any], language: str) -> Any:
    try:
        return parser(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except ValueError as error:
        raise InputError(f"{path}: not valid {language}: {error}") from None


def read_toml(kind: type[RecordType], path: Path) -> RecordType:
    return validate(kind, _parse(path, tomllib.loads, "TOML"), path)


def check_version(path: object, version: int, current: int) -> None:
    if version > current:
        raise InputError(f"{path}: format version {version} is newer than {current}; upgrade qiskit-qgnn")


def read_json(kind: type[RecordType], path: Path, what: str) -> RecordType:
    """Read a stored record, whose class gives the current version as the default of `format_version`."""
    content = _parse(path, json.loads, "JSON")
    current = kind.model_fields["format_version"].default
    version = content.get("format_version") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{path}: no format_version, so qiskit-qgnn did not write this file")
    check_version(path, version, current)
    if not any(name in content for name, field in kind.model_fields.items() if field.is_required()):
        raise InputError(f"{path}: this file holds something other than a {what}")
    return validate(kind, content, path)


def write_atomically(path: PathName, content: str | bytes) -> None:
    """Replace the file in one step, so that a crash leaves the old one or the new one, never a part."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".qgnn-") as folder:
        draft = Path(folder, target.name)
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
