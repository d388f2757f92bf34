"""From bit strings to valid answers: a user's own, and those of a search's widest circuit."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from qiskit_qgnn.graphs import GraphLike, as_graph
from qiskit_qgnn.graphs.problems import PROBLEMS, Problem
from qiskit_qgnn.graphs.weights import USUAL, Weight, total_weight
from qiskit_qgnn.search.driver import Outcome
from qiskit_qgnn.search.problems import Instance
from qiskit_qgnn.search.repairing import repaired, work_a_shot
from qiskit_qgnn.solver.result import RepairedAnswer
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.errors import InputError, check_choice
from qiskit_qgnn.support.memory import check_memory
from qiskit_qgnn.support.seeds import stream

_MOST_WORK = 10_000_000  # of a search's repairs, in vertices and neighbours: a fraction of a second


def _as_counts(given: Any) -> Mapping[Any, Any]:
    if hasattr(given, "get_counts"):
        given = given.get_counts()
    if isinstance(given, Mapping):
        return given
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(
            f"counts is of type {type(given).__name__}; give a dictionary, a list of bit strings or a BitArray"
        )
    return Counter(map(str, given))


def _bits(strings: Iterable[Any], num_vertices: int) -> Ints:
    """[string, vertex]"""
    rows = []
    for string in strings:
        text = string.replace(" ", "") if isinstance(string, str) else "no text"
        if len(text) != num_vertices or text.strip("01"):
            raise InputError(
                f"counts holds {string!r:.80}; give strings of {num_vertices:,} zeros and ones, one for each vertex"
            )
        rows.append(text[::-1])
    return np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), num_vertices) - ord("0")


def repair(
    graph: GraphLike, counts: Any, *, problem: Problem = "clique", weight: Weight = USUAL
) -> list[RepairedAnswer]:
    """The distinct valid answers that these bit strings lead to, the best first, and among equals the commonest.

    A greedy rule keeps as much of a string's vertices as it can without a conflict, and then adds others until none
    fits. That does well on random bits too, so compare with those before you credit a circuit.

    Args:
        graph: As for `solve`.
        counts: A dictionary of counts, a list of bit strings, or a `BitArray`. They are in Qiskit's order, so the
            last character is the first vertex. A 1 means what it does in `Model.circuit`: for a cover, "left out".
        problem: As for `solve`, as is `weight`.

    >>> import networkx as nx
    >>> repair(nx.path_graph(3), {"011": 7, "010": 3}, problem="independent-set")[0].vertices
    (0, 2)
    """
    check_choice("problem", problem, PROBLEMS)
    converted = as_graph(graph, weight=weight)
    tallies = _as_counts(counts)
    for count in tallies.values():
        if not (isinstance(count, int | float | np.number) and 0 <= count < math.inf):
            raise InputError(f"counts holds the count {count!r:.80}; give finite numbers of at least 0")
    tallies = {string: count for string, count in tallies.items() if count}
    if not tallies:
        raise InputError("counts is empty; give at least one bit string")
    check_memory(
        16 * len(tallies) * converted.num_vertices, "repairing these strings", "give fewer at a time"
    )
    instance = Instance(converted, problem, width=0)
    objective = instance.objective
    bits = _bits(tallies, converted.num_vertices)[:, instance.positions(range(objective.size))]
    found = repaired(objective, objective.everything, bits)
    shots: dict[tuple[int, bytes], float] = defaultdict(int)
    for worth, members, count in zip(found.worths.tolist(), found.members, tallies.values(), strict=True):
        shots[worth, members.tobytes()] += count
    answers = []
    for (_, packed), count in sorted(shots.items(), key=lambda each: (-each[0][0], -each[1])):
        members = instance.members(np.flatnonzero(np.frombuffer(packed, np.uint8)).tolist())
        labels = tuple(converted.labels[at] for at in members)
        answers.append(RepairedAnswer(labels, total_weight(converted, members), count))
    return answers


class Repairs(NamedTuple):
    """What so many `shots` lead to: the best answer, in the objective's vertices, and their mean weight."""

    best: list[int]
    mean_weight: float
    shots: int


def _repairs(instance: Instance, vertices: Ints, bits: Ints) -> Repairs:
    found = repaired(instance.objective, vertices, bits)
    graph = instance.graph
    weights = np.ones(graph.num_vertices) if graph.weights is None else graph.weights.astype(float)
    shares = np.zeros(graph.num_vertices)
    shares[instance.positions(range(instance.objective.size))] = found.members.mean(axis=0)
    mean_weight = weights @ (1 - shares if instance.is_cover else shares)
    best = np.flatnonzero(found.members[found.worths.argmax()]).tolist()
    return Repairs(best, float(mean_weight), len(bits))


def repairs_of(outcome: Outcome) -> tuple[Repairs, Repairs] | None:
    """Of the shots of the first of the widest circuits, and of as many random bits. None if it has no shots."""
    use = max(outcome.own.uses, key=lambda each: len(each.window), default=None)
    reading = use and use.reply.reading
    if use is None or not reading or reading.kind != "shots" or not isinstance(outcome.instance, Instance):
        return None
    most = 1 + _MOST_WORK // work_a_shot(outcome.instance.objective)
    rng = stream(outcome.own.seed)
    bits = reading.bits()
    if len(bits) > most:  # a backend may return its shots sorted
        bits = bits[rng.choice(len(bits), most, replace=False)]
    order = np.argsort(use.vertices)
    measured = _repairs(outcome.instance, use.vertices[order], bits[:, order])
    return measured, _repairs(outcome.instance, use.vertices[order], rng.integers(2, size=bits.shape))
