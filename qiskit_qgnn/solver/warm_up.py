"""A first run compiles for some seconds, which must not come out of its time limit."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from qiskit_qgnn.graphs import Graph
from qiskit_qgnn.graphs.families import random_graph
from qiskit_qgnn.graphs.problems import QUADRATIC, Problem
from qiskit_qgnn.search import Guide, Oversight, Settings, run_searches
from qiskit_qgnn.search.branching import BranchAndBound
from qiskit_qgnn.search.driver import Outcome
from qiskit_qgnn.search.guides import BELIEFS, MAX_DEGREE, MAX_TRIANGLES, foretell
from qiskit_qgnn.search.listing import Listing
from qiskit_qgnn.search.lists import listed_by
from qiskit_qgnn.search.objective import NO_PICKS, SetObjective
from qiskit_qgnn.support.seeds import stream


def _search(
    graphs: list[Graph], settings: Settings, oversight: Oversight, guide: Guide = MAX_TRIANGLES
) -> list[Outcome]:
    outcomes, stop = run_searches(graphs, guide, settings, oversight=oversight)
    if stop:  # only Ctrl-C can stop it, and then the real search must not begin
        raise KeyboardInterrupt
    return outcomes


def _end_after_a_walk(outcomes: Sequence[Outcome]) -> None:
    if outcomes[0].own.before_walks is not None:
        outcomes[0].own.end_rounds()


def warm_up_search(problem: Problem, *, lists: bool) -> None:
    if problem in QUADRATIC:
        _warm_up_quadratic()
    else:
        _warm_up_sets(lists=lists)


@cache
def _warm_up_quadratic() -> None:
    graphs = [Graph.from_bits(random_graph(30, 0.5, stream(0)))]
    settings = Settings("max-cut", width=4, runs=1, rounds=None, time_limit=math.inf, seed=0, check=True)
    for context in ("beliefs", "local"):
        guide = Guide("by fields", foretell, context=context)
        (outcome,) = _search(graphs, settings, Oversight(_end_after_a_walk), guide)
        outcome.instance.objective.complete(NO_PICKS)


@cache
def _warm_up_sets(*, lists: bool) -> None:
    # No colouring proves these, so both kinds of search reach their rounds and the exact check.
    graphs = [Graph.from_bits(random_graph(70, density, stream(0))) for density in (0.5, 0.9)]
    settings = Settings("clique", width=4, runs=2, rounds=8, time_limit=None, seed=0, check=True)
    for outcome in _search(graphs, settings, Oversight()):
        # What only a stop, a large graph or a part without a choice calls for.
        objective = outcome.instance.objective
        assert isinstance(objective, SetObjective)
        objective.complete(NO_PICKS)
        objective.branching(objective.everything, Listing if lists else BranchAndBound).advance(1)
        listed_by(*objective.lists, objective.everything, NO_PICKS, 0, objective.scratch)
    squares = Graph.from_edges(range(12), [(at, at // 4 * 4 + (at + 1) % 4) for at in range(12)])
    _search([squares], replace(settings, problem="independent-set"), Oversight())  # parts that fit a window
    for guide in (BELIEFS, replace(MAX_DEGREE, context="beliefs")):
        _search(graphs, settings, Oversight(), guide)
    endless = replace(settings, runs=1, rounds=None, time_limit=math.inf, check=False)
    _search(graphs[1:], endless, Oversight(_end_after_a_walk))
