"""Neighbour lists: each line names a vertex, and then its neighbours."""

import csv
import re
from array import array
from dataclasses import replace

from qiskit_qgnn.graphs.files.labels import case_notes, normalised, typed_labels
from qiskit_qgnn.graphs.files.source import Source, quoted
from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.support.text import plural

_NETWORKX_PREAMBLE = re.compile(r"\s*#.*\s+# GMT .*\s+#.*")


def read_neighbour_list(source: Source) -> list[Graph]:
    text = normalised(source.plain_text().decode())
    preamble = _NETWORKX_PREAMBLE.match(text)
    lines = text.split("\n")
    skipped = preamble[0].count("\n") + 1 if preamble else 0
    rows = [
        (number, line.strip(" "))
        for number, line in enumerate(lines[skipped:], skipped + 1)
        if line.strip() and not re.match(r"\s*[#%]+(\s|$)", line)
    ]
    comments = sum(bool(line.strip()) for line in lines) - len(rows)
    unquoted = re.sub(r'"[^"\n]*"', "", "\n".join(line for _, line in rows))
    separator = next((each for each in "\t;,|" if each in unquoted), " ")
    has_colons = all(re.match(r"[^:]+:(\s|$)", line) for _, line in rows)
    source.check_size(0, unquoted.count(separator) // 2)
    places: dict[str, int] = {}
    ends, marked = array("i"), {}
    for number, line in rows:
        line = re.sub(r":(\s|$)", separator, line, count=1) if has_colons else line
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise source.error(str(error), number) from None
        names = [cell.strip() for cell in cells if cell.strip()]
        positions = [places.setdefault(name, len(places)) for name in names]
        source.check_size(len(places), 0, number)
        ends.extend(end for other in positions[1:] for end in (positions[0], other))
        if names and names[0][0] in "#%":
            marked[positions[0]] = number, line
    for vertex in sorted(marked.keys() - set(ends[1::2]))[:1]:
        number, line = marked[vertex]
        raise source.error(
            f"{quoted(line)} is a comment (delete it) or a vertex (list it as a neighbour too, or rename it)",
            number,
        )
    graph = source.graph(typed_labels(places), ends)
    taken = f"read {plural(len(rows), 'row')} as neighbour lists; skipped {plural(comments, 'row')}"
    return [replace(graph, notes=(taken, *graph.notes, *case_notes(graph.labels)))] if places else []
