"""Files of optimisation models: LP, which dimod reads, and QOBLIB's QUBO files."""

import math
import re
from dataclasses import replace

import numpy as np

from qiskit_qgnn.graphs.files.gset import read_gset
from qiskit_qgnn.graphs.files.labels import spelled_number
from qiskit_qgnn.graphs.files.source import Source, quoted
from qiskit_qgnn.graphs.formulation import Terms
from qiskit_qgnn.graphs.formulations.inputs import SPIN, of_dimod
from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.extras import imported

SUFFIXES = {"lp": ".lp", "qs": ".qs"}
SIGNATURES = {
    "lp": r"^[ \t]*(maximi[sz]e|minimi[sz]e)[ \t]*\n.*[:+]",
    "qs": r"^# *(ObjectiveOffset|Vars +Non-zeros)\b",
}
_SENSE = re.compile(r"\s*(max|min)(imi[sz]e|imum)?\b", re.IGNORECASE)
# dimod would skip some of these.
_OTHER_SECTION = re.compile(
    r"^[ \t]*(sos[12]?|lazy constraints|user cuts|general constraints|pwl(obj)?|scenario)\s*$",
    re.IGNORECASE | re.MULTILINE,
)
_SPINS = re.compile(r"^#.*\bvartype\s*[:=]\s*spin\b", re.IGNORECASE | re.MULTILINE)
_OFFSET = re.compile(r"[\s\"]*#\s*ObjectiveOffset\b[\s,;:=]*([^\s;\"]*)", re.IGNORECASE)


def refuse_as_table(source: Source, head: str) -> None:
    """A model's lines would pass for edges, of the wrong graph."""
    for format, kind in (("lp", "an LP model"), ("qs", "a QUBO")):
        has_signature = re.search(SIGNATURES[format], head, re.IGNORECASE | re.MULTILINE)
        if has_signature or source.suffix == SUFFIXES[format]:
            raise source.error(f"this is {kind}, and no table; leave out the options for reading")


def read_lp(source: Source) -> list[Graph]:
    dimod = imported("dimod", "LP files")
    text = "\n".join(line.partition("\\")[0] for _, line in source.lines())
    sense = _SENSE.match(text)
    if not sense:
        raise source.error("an LP model starts with Minimize or Maximize; mark any title with a backslash")
    if text.split()[-1].lower() != "end":
        raise source.error("the model has no End, so it is cut short or not in CPLEX's LP format")
    if section := _OTHER_SECTION.search(text):
        raise source.error(f"the section {section[1]} cannot be used; write it as plain linear constraints")
    try:
        # As a minimum, since dimod would negate a maximum and forget that it has.
        model = dimod.lp.loads("minimize" + text[sense.end() :] + "\n")
        formulation = replace(of_dimod(model), maximises=sense[1].lower() == "max")
    except InputError as error:
        raise source.error(str(error)) from None
    except (ValueError, RuntimeError) as error:
        hint = "write <= and >=, a plus before any [ ], and headings without a colon"
        cause = f"its syntax is wrong; {hint}" if "illegal file format" in str(error) else error
        raise source.error(f"dimod cannot read this LP model: {cause}") from None
    return [formulation.as_graph()]


def read_qs(source: Source) -> list[Graph]:
    (graph,) = read_gset(source)
    for number, line in source.lines():
        if found := _OFFSET.match(line):
            offset = spelled_number(found[1].rstrip(","))
            if not math.isfinite(offset):
                raise source.error(f"expected a number as the offset, found {quoted(found[1])}", number)
            return [replace(graph, formulation=replace(graph.formulation, offset=offset))]
    return [graph]


def as_declared(graph: Graph, head: str) -> Graph:
    """dimod's list of terms may say that its variables are spins. Its diagonal is then their linear terms."""
    if not (graph.formulation and _SPINS.search(head)):
        return graph
    rows, columns, values = graph.formulation.quadratic
    is_own = rows == columns
    formulation = replace(
        graph.formulation,
        linear=np.bincount(rows[is_own], values[is_own], graph.num_vertices).astype(float),
        quadratic=Terms(rows[~is_own], columns[~is_own], values[~is_own]),
        domains=np.tile(SPIN, (graph.num_vertices, 1)),
    )
    return replace(
        graph, formulation=formulation, notes=(*graph.notes, "its variables are spins, as it says")
    )
