"""The three ways to print a search's results."""

import csv
import io
import json
import re
from collections.abc import Callable
from typing import Any

from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.text import printable

Style = Callable[[list[Any]], str]

# Where a spreadsheet splits at semicolons, a cell starts after each of those too.
_FORMULA_START = re.compile(r"""(^|;)(?=[\s"]*[=+\-@＝＋－＠])""")  # noqa: RUF001
_COLUMNS = [
    "name",
    "problem",
    "num_vertices",
    "num_edges",
    "size",
    "weight",
    "optimal",
    "best_size",
    "best_weight",
    "best_optimal",
    "best_found_by",
    "bound",
    "baseline_size",
    "baseline_weight",
    "vertices",
    "best_vertices",
    "alternatives",
    "guide",
    "circuits",
    "shots",
    "seconds",
    "seed",
    "stopped",
    "notes",
    "baseline_guide",
    "feasible",
    "best_feasible",
]


def choose_style(as_json: bool, as_csv: bool) -> Style:
    if as_json and as_csv:
        raise InputError("--json and --csv are two ways to print the results; choose one")
    if as_json:
        return lambda results: "\n".join(json.dumps(result.to_dict()) for result in results)
    if as_csv:
        return _as_table
    return lambda results: "\n\n".join(map(str, results))


def _cell(value: Any) -> Any:
    return _FORMULA_START.sub(r"\1'", printable(value)) if isinstance(value, str) else value


def _as_table(results: list[Any]) -> str:
    """CSV in which no text starts a formula. The vertices are a JSON list, so their labels stay exact."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for result in results:
        row = result.to_dict()
        row["bound"] = row.get("upper_bound", row.get("lower_bound"))
        for whose in ("best", "baseline"):
            row |= {f"{whose}_{key}": value for key, value in row[whose].items()}
        row |= {"feasible": result.feasible, "best_feasible": result.best.feasible}
        for name in ("vertices", "best_vertices", "alternatives"):
            row[name] = json.dumps(row[name], ensure_ascii=False).replace(";", r"\u003b")
        row["notes"] = "; ".join(row["notes"])
        writer.writerow(_cell(row[name]) for name in _COLUMNS)
    return text.getvalue().rstrip("\n")
