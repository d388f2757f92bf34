"""The features that a window's vertices carry. All are zero on a whole graph with equal weights.

Below, w is a vertex's weight over the largest in its window, and its rivals are the vertices in conflict with it.
"""

import math
from typing import Any, Literal

import numpy as np

from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.graphs.problems import PROBLEMS, Problem
from qiskit_qgnn.graphs.window import Window
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import kernel
from qiskit_qgnn.support.compiled.arrays import empty, zeros

# A model's field angles follow this order, so a new feature goes at the end.
FEATURES = (
    "lightness",  # w - 1
    "squared_lightness",  # w^2 - 1
    "log_weight",  # log(w) / 2, with w taken as at least 0.01
    "rival_lightness",  # the sum of w - 1 over its rivals in the window, divided by 4
    # Where a clique search cut the window from a larger graph:
    "outside_share",  # log(candidates / window size) / 2
    "outside_support",  # the root of the weight of its neighbours outside, less the window's mean
    "pool_strength",  # how heavy its triangles are, on a log scale, among the densest 63 candidates, less the mean
    "core_strength",  # the same among the densest two windows' worth
    # Where a search among sparse conflicts did:
    "mean_crowding",  # the window's mean of crowding, log(1 + its rivals' weight / its own)
    "crowding",  # its own, less that mean, times exp(mean / 2) / 2 so that the spread is alike at any degree
    "outside_rivals",  # the root of the weight of its rivals outside, less the mean
    "outside_cost",  # what those rivals are likely to be worth, less the mean
    "mean_outside_cost",  # that mean
    "cost",  # what all its rivals are likely to be worth, less 1
    "rival_overlap",  # the share of conflicts among its rivals, less the mean
)
# In the context of beliefs these columns follow, and those from "mean_crowding" on are zero. Among sparse conflicts,
# w there is a vertex's net weight: log(1 + its odds without the messages from within the window).
BELIEF_FEATURES = (
    # Where a clique search cut the window from a larger graph:
    "pool_belief",  # its chance among the densest 63 candidates, less 0.3
    "pool_log_odds",  # the logarithm of its odds there, over 6, and kept within -1 and 1
    # Where a search among sparse conflicts did:
    "belief",  # the same two among all the candidates
    "log_odds",
    "outside_belief",  # the sum of the chances of its rivals outside, up to 2, less 0.3
    "largest_weight",  # the window's largest net weight, up to 10, over 7
    "is_open",  # 0.5
)
LIGHTNESS, OUTSIDE_SHARE, POOL_STRENGTH = 0, 4, 6
MEAN_CROWDING, CROWDING, OUTSIDE_RIVALS, COST, RIVAL_OVERLAP = 8, 9, 10, 13, 14
POOL_BELIEF, BELIEF, OUTSIDE_BELIEF, LARGEST_WEIGHT, IS_OPEN = 15, 17, 19, 20, 21
NUM_FEATURES = len(FEATURES)
NUM_WITH_BELIEFS = NUM_FEATURES + len(BELIEF_FEATURES)

Context = Literal["crowding", "beliefs", "local"]
"""How a search chooses a window of a larger graph, and what the features say of the outside."""

COLUMNS_WITH_BELIEFS = (*range(MEAN_CROWDING), *range(NUM_FEATURES, NUM_WITH_BELIEFS))
# A local ansatz reads a vertex's own weight, and its conflicts that the window's edge cuts. In its context, three
# columns from "outside_rivals" on describe its rivals outside: log(1 + their weight / its own), their number, and the
# sum of their w. The last two are kept within 12 and divided by 4.
LOCAL_COLUMNS = (0, 1, 2, OUTSIDE_RIVALS, OUTSIDE_RIVALS + 1, OUTSIDE_RIVALS + 2)
# A window of max-cut or a QUBO has these as its own features. Its fields and couplings are divided by their norm: the
# root of a mean variable's sum of their squares. A field above 0 favours 1, and a coupling above 0 equal sides.
QUADRATIC_FEATURES = (
    "field",  # kept within a quarter more than the sum of its couplings' sizes, past which nothing changes
    "soft_field",  # the tanh of twice the whole field
    "belief",  # its chance of 1, less its chance of 0. A local ansatz does not read this or the next
    "log_odds",  # the tanh of an eighth of the logarithm of its odds
)
_NUM_QUADRATIC = len(QUADRATIC_FEATURES)


def has_beliefs(window: Window) -> bool:
    return window.search_features.shape[1] == NUM_WITH_BELIEFS


@kernel
def write_weight_features(out: Floats, weight: float, rival_lightness: float) -> None:
    """Fill in one vertex's first four features."""
    out[0] = weight - 1
    out[1] = weight * weight - 1
    out[2] = math.log(max(weight, 0.01)) / 2
    out[3] = rival_lightness / 4


@kernel
def weight_features(weights: Floats, rival_lightness: Floats, columns: int) -> Floats:
    """[vertex, column]: the first four features, and then zeros."""
    features = zeros((len(weights), columns), np.float64)
    for vertex in range(len(weights)):
        write_weight_features(features[vertex], weights[vertex], rival_lightness[vertex])
    return features


def whole_window(graph: Graph, problem: Problem = "clique", **numbers: Any) -> Window:
    """A whole graph as one circuit's input, with the `numbers` that `Window.of_pairs` takes."""
    pairs = PROBLEMS[problem].pairs(graph).edges()
    are_conflicts = PROBLEMS[problem].edges_conflict
    features = None
    if graph.weights is not None and (graph.weights > 0).any():
        weights = np.maximum(graph.weights, 0) / graph.weights.max()  # one below zero counts as zero
        lightness = weights - 1
        of_listed = np.bincount(pairs.reshape(-1), lightness[pairs[:, ::-1]].reshape(-1), len(weights))
        of_rivals = of_listed if are_conflicts else lightness.sum() - lightness - of_listed
        features = weight_features(weights, of_rivals.astype(float), len(FEATURES))
    return Window.of_pairs(
        graph.num_vertices, pairs, are_conflicts=are_conflicts, features=features, **numbers
    )


@kernel
def _scaled(
    offsets: Ints, partners: Ints, couplings: Any, fields: Floats, odds: Floats
) -> tuple[Ints, Floats, Floats]:
    count = len(fields)
    pairs = empty((len(partners) // 2, 2), np.int64)
    values = empty(len(pairs), np.float64)
    features = zeros((count, _NUM_QUADRATIC), np.float64)
    squares = 0.0
    pair = 0
    for variable in range(count):
        most = 0.0
        for arc in range(offsets[variable], offsets[variable + 1]):
            most += 1.25 * abs(couplings[arc])
            squares += float(couplings[arc]) ** 2
            if variable < partners[arc]:
                pairs[pair, 0], pairs[pair, 1], values[pair] = variable, partners[arc], couplings[arc]
                pair += 1
        features[variable, 0] = min(max(fields[variable], -most), most)
        squares += features[variable, 0] ** 2
    norm = math.sqrt(squares / count) if squares else 1.0
    for pair in range(len(values)):
        values[pair] /= norm
    for variable in range(count):
        features[variable, 0] /= norm
        features[variable, 1] = math.tanh(2 * fields[variable] / norm)
        features[variable, 2] = (odds[variable] - 1) / (odds[variable] + 1)
        features[variable, 3] = math.tanh(math.log(odds[variable]) / 8)
    return pairs, values, features


def quadratic_window(
    offsets: Ints, partners: Ints, couplings: Any, fields: Floats, odds: Floats | None
) -> Window:
    """From each variable's partners in increasing order, with their couplings, and its field and its odds of 1."""
    pairs, values, features = _scaled(
        offsets, partners, couplings, fields, np.ones(len(fields)) if odds is None else odds
    )
    return Window.of_checked_pairs(len(fields), pairs, values, features)


def cut_window(graph: Graph) -> Window:
    """A whole graph for max-cut, before any vertex has a side."""
    weights = np.ones(graph.num_edges) if graph.edge_weights is None else graph.edge_weights
    couplings = -graph.along_arcs(weights)
    return quadratic_window(graph.offsets, graph.neighbours, couplings, np.zeros(graph.num_vertices), None)
