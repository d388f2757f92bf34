"""An ansatz as recipes and files name it."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Discriminator, Tag

from qiskit_qgnn.circuits.ansatz import Ansatz
from qiskit_qgnn.circuits.asymmetric import AsymKA
from qiskit_qgnn.circuits.ising_ansatz import IsingAnsatz
from qiskit_qgnn.circuits.qaoa_ansatz import qaoa
from qiskit_qgnn.circuits.symmetric import SymKA
from qiskit_qgnn.support.errors import InputError, check_type
from qiskit_qgnn.support.stored import Record


class OwnAnsatz(Record):
    """A user's ansatz, which only the user's code can build."""

    name: Literal["custom"]
    title: str
    num_angles: int
    digest: str


def _name_of(given: Any) -> str | None:
    if isinstance(given, dict):
        return str(given.get("name", "symka"))
    return getattr(given, "name", None)


def _spelled_out(given: Any) -> Any:
    if isinstance(given, dict) and given.get("name") == "qaoa" and given.keys() <= {"name", "layers"}:
        given = qaoa(given.get("layers", 5))
    return given.describe() if isinstance(given, Ansatz) else given


StoredAnsatz = Annotated[
    Annotated[SymKA, Tag("symka")]
    | Annotated[AsymKA, Tag("asymka")]
    | Annotated[IsingAnsatz, Tag("ising")]
    | Annotated[OwnAnsatz, Tag("custom")],
    Discriminator(
        _name_of, custom_error_type="ansatz", custom_error_message="name is symka, asymka, qaoa or ising"
    ),
    BeforeValidator(_spelled_out),
]


def resolve_ansatz(stored: SymKA | AsymKA | IsingAnsatz | OwnAnsatz, given: Ansatz | None) -> Ansatz:
    """The ansatz that was stored. One that is given must be the same."""
    check_type("ansatz", given, Ansatz | None, "an Ansatz, such as custom_ansatz returns")
    if given is None and (shipped := re.fullmatch(r"qaoa-([1-9]\d{0,2})", stored.title)):
        given = qaoa(int(shipped[1]))
    if given is None:
        if isinstance(stored, OwnAnsatz):
            raise InputError(
                f"it was made with your own ansatz {stored.title!r}; in Python, pass that as ansatz"
            )
        return stored
    if given.describe() != stored.model_dump():
        raise InputError(
            f"it was made with the ansatz {stored.title!r}, and the {given.title!r} given builds other circuits"
        )
    return given
