"""The data sets of the papers."""

import numpy as np
from scipy import sparse

from qiskit_qgnn.dissipative.data import StateGraph, closeness_graph
from qiskit_qgnn.dissipative.states import random_isometries, random_states
from qiskit_qgnn.support.arrays import Complexes, Floats
from qiskit_qgnn.support.errors import InputError, check_count
from qiskit_qgnn.support.memory import check_memory
from qiskit_qgnn.support.seeds import Seed

MAX_VERTICES = 1_000_000


def _check_sizes(vertices: int, qubits: tuple[int, int]) -> None:
    check_count("vertices", vertices, 2, MAX_VERTICES)
    for count in qubits:
        check_count("the number of qubits", count, 1, 30)
    needed = 48 * vertices * (4 ** qubits[0] + 4 ** qubits[1])
    check_memory(needed, "this data set", "use fewer vertices or qubits")


def _path(vertices: int) -> sparse.csr_array:
    return sparse.diags_array([np.ones(vertices - 1)] * 2, offsets=[-1, 1], format="csr")


def _between_two_states(places: Floats, qubits: int) -> Complexes:
    """(1 - x)|0> + x|1>, normalised."""
    vectors = np.zeros((len(places), 2**qubits), complex)
    vectors[:, 0] = 1 - places
    vectors[:, 1] = places
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def line(
    vertices: int = 8, labelled: int = 3, *, qubits: tuple[int, int] = (3, 1), seed: Seed = None
) -> StateGraph:
    """Beer's line: a data set on a path, whose random inputs say nothing about the targets.

    The targets are (1 - x)|0> + x|1>, normalised, and x runs evenly from 0 to 1 along the path.

    Args:
        vertices: How many states there are.
        labelled: How many of them, drawn at random, show their target to training.
        qubits: Of an input, and of a target.
        seed: For the states and the labelled vertices.
    """
    _check_sizes(vertices, qubits)
    rng = np.random.default_rng(seed)
    targets = _between_two_states(np.linspace(0, 1, vertices), qubits[1])
    data = StateGraph(random_states(vertices, qubits[0], rng), targets, graph=_path(vertices))
    return data.with_labelled(labelled, seed=rng)


def clusters(
    vertices: int = 8, labelled: int = 3, *, qubits: tuple[int, int] = (3, 1), seed: Seed = None
) -> StateGraph:
    """Beer's connected clusters: a data set of targets near |0>, targets near |1>, and one between them.

    Targets with a fidelity of 0.65 or more are joined. The inputs are random. The arguments are those of `line`.
    """
    _check_sizes(vertices, qubits)
    check_count("vertices", vertices, 4, 2000)
    rng = np.random.default_rng(seed)
    places = np.concatenate([np.linspace(0, 3, vertices // 2), np.linspace(13, 15, (vertices - 1) // 2), [8]])
    targets = _between_two_states(places / 15, qubits[1])
    data = StateGraph(random_states(vertices, qubits[0], rng), targets, graph=closeness_graph(targets, 0.65))
    return data.with_labelled(labelled, seed=rng)


def unitary(
    vertices: int = 8, labelled: int = 4, *, qubits: tuple[int, int] = (2, 2), seed: Seed = None
) -> StateGraph:
    """A data set of random inputs, and their images under one random unitary. Its graph, a path, is no help.

    The arguments are those of `line`, and both `qubits` must be equal.
    """
    _check_sizes(vertices, qubits)
    if qubits[0] != qubits[1]:
        raise InputError(
            f"a unitary keeps the number of qubits, not {qubits[0]} to {qubits[1]}; make both ends equal"
        )
    rng = np.random.default_rng(seed)
    inputs = random_states(vertices, qubits[0], rng)
    (hidden,) = random_isometries(1, 2 ** qubits[0], 2 ** qubits[0], rng)
    return StateGraph(inputs, inputs @ hidden.T, graph=_path(vertices)).with_labelled(labelled, seed=rng)


DATA_SETS = {"line": line, "clusters": clusters, "unitary": unitary}
