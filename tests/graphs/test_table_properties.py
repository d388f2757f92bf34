"""Random graphs, written in every layout with awkward labels, are read exactly or refused."""

import random
from itertools import combinations

import pytest

from qiskit_qgnn import InputError, read_graphs
from tests.reference.graphs import edge_set

LETTERS = list("abcdefghijklmnopqrstuvwxyz")
LABELS = {
    "letters": LETTERS,
    "numbers": [str(number) for number in range(30)],
    "sparse numbers": [str(7**power) for power in range(18)],
    "series": [f"node{number}" for number in range(1, 30)],
    "names": ["Ash", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Oak", "Pine", "Rowan", "Yew", "Åse"],
    "headers": ["source", "target", "from", "to", "weight", "id", "u", "v", "id1", "id2", "name", "label"],
    "spelled numbers": ["1", "2", "3", "007", "7", "1.0", "2.5", "-4", "1e3", "1000", "0", "+2", "inf"],
    "comments": ["#a", "#b", "%c", "//d", "#1", "e", "f", "g", "h", "k", "a", "m"],
    "gaps": ["NA", "nan", "null", "None", "-", "?", "n/a", "a", "b", "c", "1", "2"],
}
LABELS["mixed"] = sorted({label for pool in LABELS.values() for label in pool[:8]})


def edge_rows(labels, edges, rng):
    return [rng.sample(edge, 2) for edge in edges]


def weighted_rows(labels, edges, rng):
    weights = rng.choice([["1", "2", "3"], ["0.5", "1.25"], ["40", "70", "1"]])
    return [[*row, rng.choice(weights)] for row in edge_rows(labels, edges, rng)]


def with_isolated(labels, edges, rng):
    alone = [[label, ""] for label in labels if not any(label in edge for edge in edges)]
    return rng.sample(edge_rows(labels, edges, rng) + alone, len(edges) + len(alone))


def with_zeros(labels, edges, rng):
    rows = [[*pair, str(int(pair in edges))] for pair in combinations(labels, 2)]
    return [["source", "target", "weight"], *rng.sample(rows, len(rows))]


def numbered(rows):
    return [[str(at), *row] for at, row in enumerate(rows)]


def matrix(labels, edges):
    return [[str(int((a, b) in edges or (b, a) in edges)) for b in labels] for a in labels]


def labelled_matrix(labels, edges, rng, corner=("",)):
    rows = [[label, *row] for label, row in zip(labels, matrix(labels, edges), strict=True)]
    return [[*corner, *labels], *rng.sample(rows, len(rows))]


def neighbour_rows(labels, edges, rng):
    return [[a, *(b for b in labels if (a, b) in edges or (b, a) in edges)] for a in labels]


# Each layout gives its rows, and says whether it can hold a vertex with no edge.
LAYOUTS = {
    "plain": (edge_rows, False),
    "weighted": (weighted_rows, False),
    "attributes": (lambda *given: [[*row, "{}"] for row in edge_rows(*given)], False),
    "header": (lambda *given: [["source", "target"], *edge_rows(*given)], False),
    "title": (lambda *given: [["Links of May"], [], ["From", "To", "Weight"], *weighted_rows(*given)], False),
    "weight first": (
        lambda *given: [["weight", "source", "target"], *(row[::-1] for row in weighted_rows(*given))],
        False,
    ),
    "index": (lambda *given: [["", "source", "target"], *numbered(edge_rows(*given))], False),
    "row numbers": (lambda *given: numbered(edge_rows(*given)), False),
    "isolated": (with_isolated, True),
    "zeros": (with_zeros, True),
    "matrix": (labelled_matrix, True),
    "matrix with a corner": (lambda *given: labelled_matrix(*given, corner=["who"]), True),
    "matrix from R": (lambda *given: labelled_matrix(*given, corner=[]), True),
    "matrix with a header": (lambda labels, edges, _: [labels, *matrix(labels, edges)], True),
    "neighbours": (neighbour_rows, True),
}


def outcomes(layout, pools, count, write, **options):
    """For each random file, whether it was read. One that is read must give its graph."""
    make_rows, keeps_isolated = LAYOUTS[layout]
    for seed in range(count):
        rng = random.Random(f"{layout} {seed}")
        labels = rng.sample(LABELS[rng.choice(pools)], rng.randint(4, 12))
        density = rng.uniform(0.15, 0.8)
        edges = [pair for pair in combinations(labels, 2) if rng.random() < density]
        edges = rng.sample(edges, len(edges))
        if len(edges) < 3:
            continue
        rows = make_rows(labels, edges, rng)
        has_empty_cell = any("" in row for row in rows)
        separator = rng.choice([",", ";", "\t", "|"] + [" "] * 2 * (not has_empty_cell))
        text = "".join(separator.join(row) + "\n" for row in rows)
        try:
            (graph,) = read_graphs(write("graph.txt", text), **options)
        except InputError:
            yield False
            continue
        vertices = set(labels) if keeps_isolated else {label for edge in edges for label in edge}
        # A graph whose labels are all whole numbers gets integers, however they were spelled.
        spelled = {int(float(label)): label for label in vertices} if isinstance(graph.labels[0], int) else {}
        assert sorted(spelled.get(label, label) for label in graph.labels) == sorted(vertices), text
        found = {frozenset(spelled.get(label, label) for label in edge) for edge in edge_set(graph)}
        assert found == set(map(frozenset, edges)), text
        yield True


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_table_is_read_exactly_or_refused(layout, write):
    read = list(outcomes(layout, list(LABELS), 300, write))
    assert len(read) > 200
    assert layout in ("row numbers", "neighbours") or sum(read) > 0.6 * len(read)


def test_neighbour_lists_are_read_when_named(write):
    read = list(outcomes("neighbours", list(LABELS), 300, write, format="neighbour-list"))
    assert sum(read) > 0.9 * len(read)


@pytest.mark.parametrize("pools", [["letters"], ["numbers"], ["names"], ["series"], list(LABELS)], ids=str)
def test_few_plain_lists_are_refused(pools, write):
    read = list(outcomes("plain", pools, 600, write))
    assert read.count(False) < 0.04 * len(read)
