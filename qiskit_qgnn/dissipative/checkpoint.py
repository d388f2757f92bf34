"""The state of exact training, as an .npz file of plain arrays."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.stored import check_version, write_atomically

FORMAT_VERSION = 1

State = list[Any]


def save_states(path: Path, identity: str, states: Sequence[State]) -> None:
    arrays = {f"{batch}-{at}": array for batch, state in enumerate(states) for at, array in enumerate(state)}
    content = io.BytesIO()
    np.savez(content, format_version=FORMAT_VERSION, identity=identity, **arrays)
    write_atomically(path, content.getvalue())


def load_states(path: Path, identity: str, like: Sequence[State]) -> list[State]:
    try:
        with np.load(path) as stored:
            version = int(stored["format_version"])
            is_same = stored["identity"] == identity
            states = [
                [stored[f"{batch}-{at}"] for at in range(len(state))]
                for batch, state in enumerate(like)
                if is_same
            ]
    except (ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile):
        raise InputError(
            f"{path} is no checkpoint of a dissipative network; delete it or choose another path"
        ) from None
    check_version(path, version, FORMAT_VERSION)
    if not is_same:
        raise InputError(
            f"{path} belongs to another network, data set, seed or option; delete it or choose another path"
        )
    return states
