"""Read graph files. The format comes from the content, then from the suffix."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from qiskit_qgnn.graphs.files import graph6, gset, models
from qiskit_qgnn.graphs.files.dimacs import read_dimacs
from qiskit_qgnn.graphs.files.foreign import refuse_foreign
from qiskit_qgnn.graphs.files.gml import read_gml
from qiskit_qgnn.graphs.files.graphml import read_graphml
from qiskit_qgnn.graphs.files.matrix_market import read_matrix_market
from qiskit_qgnn.graphs.files.metis import read_metis
from qiskit_qgnn.graphs.files.neighbour_list import read_neighbour_list
from qiskit_qgnn.graphs.files.options import ReadOptions
from qiskit_qgnn.graphs.files.pajek import read_pajek
from qiskit_qgnn.graphs.files.source import Source, Totals, read_source
from qiskit_qgnn.graphs.files.tables.edge_list import edge_list_graph
from qiskit_qgnn.graphs.files.tables.matrix import is_matrix, matrix_graph, without_text_columns
from qiskit_qgnn.graphs.files.tables.parsing import parse_table
from qiskit_qgnn.graphs.files.tudataset import indicator_files, read_tudataset
from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.graphs.problems import QUADRATIC, Problem
from qiskit_qgnn.graphs.weights import USUAL
from qiskit_qgnn.support.errors import InputError, check_choice
from qiskit_qgnn.support.options import as_options
from qiskit_qgnn.support.stored import PathName


def _read_table(source: Source) -> list[Graph]:
    table = parse_table(source)
    options = source.options
    if options.format != "edge-list" and not options.columns:
        square = without_text_columns(table)
        if options.format == "adjacency" or is_matrix(square):
            return [matrix_graph(square)]
    return [edge_list_graph(table)]


READERS: dict[str, Callable[[Source], list[Graph]]] = {
    "dimacs": read_dimacs,
    "edge-list": _read_table,
    "adjacency": _read_table,
    "neighbour-list": read_neighbour_list,
    "gset": gset.read_gset,
    "matrix-market": read_matrix_market,
    "metis": read_metis,
    "gml": read_gml,
    "graphml": read_graphml,
    "pajek": read_pajek,
    "graph6": graph6.read_graph6,
    "lp": models.read_lp,
    "qs": models.read_qs,
}
_OF_QUBOS = ("edge-list", "adjacency", "gset", "matrix-market", *models.SUFFIXES)

_SIGNATURES = {
    "graphml": r"<graphml\b",
    "matrix-market": r"^[ \t\"]*[%#]+ ?matrixmarket\W+matrix",
    "dimacs": r"^[ \t\"]*p[ \t,;|\"]+(edges?|col|clq|sp|td|tww?|ds|cep|vc|hs|ocr|cnf)[ \t,;|\"]+\d+[ \t,;|\"]+\d",
    "pajek": r"^[ \t\"]*\*vertices\W+\d",
    "gml": r"^[ \t]*graph\s*\[",
    **models.SIGNATURES,
}
_SUFFIXES = {
    "dimacs": ".clq .col .gph .mis .dimacs .b",
    "neighbour-list": ".adjlist",
    "matrix-market": ".mtx",
    "metis": ".graph .metis",
    "gml": ".gml",
    "graphml": ".graphml",
    "graph6": ".g6 .s6 .graph6",
    **models.SUFFIXES,
}
# These would pass for edge lists, of the wrong graph.
_OTHER_SUFFIXES = {".json", ".dot", ".gv", ".gexf", ".lgl", ".xml", ".html", ".md"}
_OTHER_START = re.compile(r"\s*(\{|<[?!]|<(html|gexf)|\[\s*[\[{(]|(strict )?(di)?graph\b[^\n]*\{\s*\n)")
_LGL = re.compile(r"(# \S+\n(\S+( \S+)?\n)*){3}")  # igraph's: "# VERTEX", then a line for each neighbour


def _detect_format(source: Source, head: str) -> str:
    for name, signature in _SIGNATURES.items():
        if re.search(signature, head, re.IGNORECASE | re.MULTILINE):
            return name
    if source.options.columns or source.options.header is not None:
        return "edge-list"
    for name, suffixes in _SUFFIXES.items():
        if source.suffix in suffixes.split():
            return name
    lines = [line.strip() for line in head.split("\n") if line.strip()]
    is_barred_table = lines and all("|" in line for line in lines)
    if all(map(graph6.LINE.fullmatch, lines)) and not is_barred_table:
        return "graph6"
    is_lgl = _LGL.match(head) and (len(lines[1].split()) > 1 or not lines[1].startswith("#"))
    if source.suffix in _OTHER_SUFFIXES or _OTHER_START.match(head) or is_lgl:
        raise source.error(f"not a format that can be read; save the graph as one of {', '.join(READERS)}")
    return "gset" if gset.START.match(head) else "edge-list"


def _for_its_problem(source: Source, format: str) -> Source:
    """A file of a model says its own problem."""
    options = source.options
    if format in models.SUFFIXES:
        if options.problem not in (None, "qubo"):
            raise source.error(
                f"this is an optimisation model, and no graph; leave out the problem {options.problem}"
            )
        options = replace(options, problem="qubo")
    if options.problem == "qubo" and format not in _OF_QUBOS:
        raise source.error(f"a QUBO is read from one of {', '.join(_OF_QUBOS)}, and this is {format}")
    if options.problem in QUADRATIC and options.threshold is not None:
        raise source.error(f"{options.problem} uses every value, so a threshold has no effect; leave it out")
    return source if options is source.options else replace(source, options=options)


def _read_file(path: PathName, options: ReadOptions, earlier: Totals) -> list[Graph]:
    if path != "-" and Path(path).is_dir() and not Path(path).is_symlink() and indicator_files(Path(path)):
        if replace(options, weight=USUAL, problem=None) != ReadOptions():
            raise InputError(
                f"{path}: a TUDataset folder has a fixed layout; leave out the options for reading"
            )
        data = read_tudataset(path)
        has_features = data.features[0].shape[1] or data.edge_features[0].shape[1]
        notes = (
            ["ignored the folder's labels and attributes"] if data.labels is not None or has_features else []
        )
        return [
            replace(each, notes=(*each.notes, *notes), features=None, edge_features=None)
            for each in data.graphs
        ]
    source = read_source(path, options, earlier)
    head = re.sub("\r\n?", "\n", source.data[:65536].decode("utf-8-sig", errors="replace"))
    if options.problem == "qubo" and not head.strip():
        raise source.error("the file is empty")
    format = options.format or _detect_format(source, head)
    if format in ("edge-list", "adjacency", "neighbour-list", "gset"):  # these have no signature of their own
        refuse_foreign(source, head)
        models.refuse_as_table(source, head)
    if options.columns and format != "edge-list":
        raise source.error(f"columns are chosen in a list of edges, and this is {format}; leave them out")
    if options.header is not None and READERS[format] is not _read_table:
        raise source.error(f"only a table has a header, and this is {format}; leave that option out")
    source = _for_its_problem(source, format)
    graphs = [models.as_declared(graph, head) for graph in READERS[format](source)]
    if not graphs:
        raise source.error("the file holds no graph")
    if options.weight not in (None, USUAL) and source.options.problem in QUADRATIC:
        raise source.error(
            f"here weight cannot choose the values; in a table, use --columns A,B,{options.weight}"
        )
    lacks_weights = (each.weights is None and not each.weight_fault and each.num_vertices for each in graphs)
    if options.weight not in (None, USUAL) and any(lacks_weights):
        raise source.error(
            f"no vertex has a weight named {options.weight!r}; a column of edge weights is not used, "
            "and a file of vertex weights goes with --weights"
        )
    totals = Totals().plus(graphs)
    source.check_size(totals.vertices, totals.edges, graphs=totals.graphs)
    if source.ignored:
        graphs = list(map(source.with_notes, graphs))
    if len(graphs) == 1:
        return [replace(graphs[0], name=source.name)]
    return [replace(graph, name=f"{source.name}, graph {number}") for number, graph in enumerate(graphs, 1)]


def _files_in(folder: Path) -> Iterator[PathName]:
    """In order of their names, however deep, and without hidden ones. What cannot be listed is named too."""
    unlisted: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=unlisted.append):
        if indicator_files(Path(parent)):  # a TUDataset's files belong together
            folders.clear()
            yield Path(parent).resolve() if Path(parent).is_symlink() else parent
            continue
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        links = [name for name in folders if Path(parent, name).is_symlink()]
        yield from (Path(parent, name) for name in sorted(names + links) if not name.startswith("."))
    yield from (error.filename for error in unlisted)


def read_each(paths: Iterable[PathName], options: ReadOptions) -> Iterator[list[Graph] | InputError]:
    """For each file, in folders too, its graphs or what is wrong with it. The limits hold for all together."""
    if options.format is not None:
        check_choice("format", options.format, READERS)
    totals = Totals()
    for path in paths:
        files = list(_files_in(Path(path))) if path != "-" and Path(path).is_dir() else [path]
        if not files:
            yield InputError(f"{path}: the folder holds no file")
        for file in files:
            try:
                graphs = _read_file(file, options, totals)
            except InputError as error:
                yield error
            else:
                totals = totals.plus(graphs)
                yield graphs


def read_graphs(
    path: PathName,
    *,
    format: str | None = None,
    columns: Sequence[str | int] | None = None,
    header: bool | None = None,
    threshold: float | None = None,
    weight: str | None = USUAL,
    problem: Problem | None = None,
) -> list[Graph]:
    """The graphs in a file or a folder, with their own labels. It is a list, because some formats hold many.

    Args:
        path: A plain or compressed file, a folder of them, or "-" for standard input.
        format: A name from the manual's table of formats, such as "dimacs". By default it is detected.
        columns: The two columns of a list of edges that hold the ends, by name or by position from 1.
            A third names the column of values.
        header: Whether a table has a header. By default the content decides.
        threshold: A pair is an edge only if its value is at least this.
        weight: The vertex attribute that holds the weights in GML and GraphML, or None to read no weights.
            In METIS, "2" takes the second of a vertex's weights.
        problem: "max-cut" keeps the edges' weights. "qubo" reads a matrix or its entries as a model for `solve_qubo`,
            as an LP or .qs file always is.

    Raises:
        InputError: The message names the file, the line and the cause. Where a file has two readings, it
            shows both, each with the option that chooses it.
    """
    given = {"format": format, "columns": columns, "header": header, "threshold": threshold, "weight": weight}
    options = as_options(ReadOptions, {**given, "problem": problem})
    graphs = []
    for outcome in read_each([path], options):
        if isinstance(outcome, InputError):
            raise outcome
        graphs += outcome
    return graphs
