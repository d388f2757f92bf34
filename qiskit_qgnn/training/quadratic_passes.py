"""Label the windows of a quadratic search: a move is good if one of the best answers that annealing finds holds it."""

from collections.abc import Iterator

import numpy as np

from qiskit_qgnn.graphs import Graph
from qiskit_qgnn.graphs.features import Context
from qiskit_qgnn.search.guides import by_fields
from qiskit_qgnn.search.objective import NO_PICKS, as_array
from qiskit_qgnn.search.quadratic.beliefs import coupling_norm
from qiskit_qgnn.search.quadratic.instance import QuadraticInstance
from qiskit_qgnn.search.quadratic.moves import Lists
from qiskit_qgnn.search.quadratic.objective import QuadraticObjective
from qiskit_qgnn.search.quadratic.walk import ALLOWANCES, anneal, schedule
from qiskit_qgnn.search.quadratic.windows import USUAL_PACE
from qiskit_qgnn.search.questions import Shape
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.training.example import Example

_ANNEALS = 12
_SWEEPS_A_VARIABLE = 3


def _best_spins(among: Lists, fields: Ints, rng: np.random.Generator) -> Ints:
    """[answer, candidate]"""
    objective = QuadraticObjective(among, fields)
    norm = coupling_norm(among)
    temperatures = schedule(1.5 * norm, 0.15 * norm, _SWEEPS_A_VARIABLE * len(fields))
    found = (2 * rng.integers(2, size=(_ANNEALS, len(fields))) - 1).astype(np.int8)
    for spins in found:
        anneal(
            among, objective.local_fields(spins), spins, temperatures, ALLOWANCES, int(rng.integers(2**30))
        )
    worths = np.array(list(map(objective.worth_of_spins, found)))
    return found[worths == worths.max()]


def examples_on_a_pass(
    graph: Graph, width: int, rng: np.random.Generator, context: Context
) -> Iterator[Example]:
    """The windows on one pass that makes only good moves, and mostly those that look surest."""
    instance = QuadraticInstance(graph, "max-cut")
    objective = instance.objective
    cut = instance.strategy.cut_for(context)
    shape = Shape(width, vertices_a_pick=USUAL_PACE)
    candidates, moves, memory = objective.everything, NO_PICKS, None
    while True:
        seed = int(rng.integers(1, 2**30))
        _, _, candidates, among = objective.fix(candidates, moves, 0, seed)
        if not len(candidates):
            return
        _, question = cut(objective, candidates, among, shape, seed, memory)
        assert question is not None
        memory = question.memory
        best = _best_spins(among, candidates[:, 1].copy(), rng)
        for members, window in zip(question.members, question.windows, strict=True):
            own = best[:, candidates[:, 0].searchsorted(members)]
            is_good = np.append((own > 0).any(axis=0), (own < 0).any(axis=0))
            yield Example(
                window, (), sum(1 << at for at in np.flatnonzero(is_good).tolist()), graph, has_sides=True
            )
        members = question.members[0]
        sureness = abs(by_fields(question.windows[0]) - 0.5) + 0.02 * rng.random(len(members))
        chosen = members[np.argsort(-sureness)[: question.open_picks]]
        moves = as_array(
            np.where(best[0, candidates[:, 0].searchsorted(chosen)] > 0, chosen, ~chosen).tolist()
        )
