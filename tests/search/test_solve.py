import os
import signal
import subprocess
import sys
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import milp

from qiskit_qgnn import InputError, Interrupted, Model, solve, solve_many
from qiskit_qgnn.circuits import SymKA
from qiskit_qgnn.graphs import as_graph
from qiskit_qgnn.search import CLASSICAL_GUIDES, Guide, Oversight, Settings, run_searches
from qiskit_qgnn.search.cliques.bounds import peel
from qiskit_qgnn.search.cliques.objective import CliqueObjective
from qiskit_qgnn.search.lists import induce
from qiskit_qgnn.solver.warm_up import _warm_up_sets
from tests.reference.graphs import clique_number, is_clique, small_graphs

ONE_PASS = {"runs": 1, "rounds": 0}


def recording_guide(batches):
    def scores(graphs):
        batches.append(list(graphs))
        return CLASSICAL_GUIDES["max-degree"].scores(graphs)

    return Guide("recording", scores, is_quantum=True)


@given(
    small_graphs(least=0, most=12), st.sampled_from(["quantum", *CLASSICAL_GUIDES]), st.sampled_from([3, 16])
)
def test_answers_are_cliques_under_a_true_bound(graph, guide, width):
    result = solve(graph, guide=guide, width=width, seed=1)
    assert is_clique(graph, result.vertices)
    assert is_clique(graph, result.baseline.vertices)
    assert result.size <= clique_number(graph) <= result.upper_bound
    assert sorted(step.vertex for step in result.steps) == list(result.vertices)


def test_no_vertex_can_be_added_to_an_answer():
    graphs = [nx.gnp_random_graph(60, 0.8, seed=seed) for seed in range(100)]
    for graph, result in zip(graphs, solve_many(graphs, width=8, rounds=0, seed=1), strict=True):
        for answer in (result.vertices, result.baseline.vertices):
            assert not set.intersection(*(set(graph[vertex]) for vertex in answer))


def test_a_batch_gives_what_single_calls_give():
    graphs = [nx.gnp_random_graph(40, 0.5, seed=seed) for seed in range(10)]
    assert solve_many(graphs, width=8, rounds=3, seed=1) == [
        solve(graph, width=8, rounds=3, seed=1) for graph in graphs
    ]


def test_one_quantum_pass_beats_largest_degree():
    graphs = [nx.gnp_random_graph(16, 0.5, seed=seed) for seed in range(200)]
    results = solve_many(graphs, seed=1, **ONE_PASS)
    best = np.array([clique_number(graph) for graph in graphs])
    assert np.mean([result.size for result in results] == best) >= 0.98
    by_degree = solve_many(graphs, seed=1, guide="max-degree", **ONE_PASS)
    assert 0.75 < np.mean([result.size for result in by_degree] == best) < 0.95


@pytest.mark.parametrize(
    ("graph", "size"), [(nx.complete_graph(40), 40), (nx.empty_graph(40), 1), (nx.star_graph(30), 2)]
)
def test_forced_moves_cost_no_circuit(graph, size):
    result = solve(graph, **ONE_PASS)
    assert (result.size, result.optimal, result.circuits) == (size, True, 0)
    assert (result.quantum_picks, result.classical_picks) == (0, size)


def test_counts_say_what_was_run():
    batches = []
    result = solve(nx.gnp_random_graph(40, 0.6, seed=1), guide=recording_guide(batches), width=10, **ONE_PASS)
    asked = [graph for batch in batches for graph in batch]
    assert (result.circuits, result.shots, result.quantum_picks) == (len(asked), 0, len(asked))
    assert result.quantum_picks + result.classical_picks == result.size
    assert max(map(len, asked)) == 10


def test_a_classical_guide_counts_nothing_as_quantum():
    result = solve(nx.petersen_graph(), guide="degree")
    assert (result.circuits, result.shots, result.quantum_picks) == (0, 0, 0)


def test_graphs_and_runs_advance_in_step_and_repeats_are_asked_once():
    graphs, batches = [nx.gnp_random_graph(14, 0.6, seed=seed % 25) for seed in range(50)], []
    results = solve_many(graphs, guide=recording_guide(batches), runs=3, seed=1)
    asked = [graph for batch in batches for graph in batch]
    assert len(batches) < max(result.size for result in results)
    assert len(asked) == len(set(asked))
    assert len(batches[0]) <= 25


def test_the_sampled_pick_follows_the_scores():
    # A triangle beside an edge: the triangle holds 6 of the 8 ends of edges, and 3 of the 5 vertices.
    graphs = [nx.Graph([(0, 1), (1, 2), (0, 2), (3, 4)])] * 2000
    for options, chance in (
        ({"guide": "degree"}, 0.75),
        ({"guide": "uniform"}, 0.6),
        ({"guide": "degree", "pick": "top"}, 1),
    ):
        found = np.mean([result.size == 3 for result in solve_many(graphs, seed=1, **options, **ONE_PASS)])
        assert abs(found - chance) <= 5 * np.sqrt(chance * (1 - chance) / 2000)


def test_ties_are_broken_at_random():
    results = solve_many([nx.cycle_graph(5)] * 100, seed=1, **ONE_PASS)
    assert {result.steps[0].vertex for result in results} == set(range(5))


def test_more_runs_escape_a_misleading_hub():
    graph = nx.disjoint_union(nx.star_graph(6), nx.complete_graph(4))
    assert [solve(graph, guide="max-degree", runs=runs, rounds=0).size for runs in (1, 2)] == [2, 4]


def test_the_seed_repeats_a_result_and_the_baseline_is_its_guides_search():
    graph = nx.gnp_random_graph(60, 0.5, seed=3)
    first = solve(graph, shots=100)
    assert solve(graph, shots=100, seed=first.seed) == first
    assert solve(graph, guide="max-triangles", seed=first.seed).vertices == first.baseline.vertices


def test_aer_solves_a_real_network_by_its_labels():
    graph = nx.florentine_families_graph()
    result = solve(graph, backend="aer", seed=1, **ONE_PASS)
    assert (result.size, result.shots) == (3, 2000 * result.circuits)
    assert result.circuits > 0
    assert is_clique(graph, result.vertices)


@given(small_graphs(most=12), st.integers(1, 1000))
def test_peeling_always_removes_a_vertex_of_the_lowest_degree(graph, seed):
    converted, left = as_graph(graph), graph.copy()
    order = peel(converted.offsets, converted.neighbours, seed)
    for vertex in order:
        assert left.degree[vertex] == min(degree for _, degree in left.degree)
        left.remove_node(vertex)
    assert len(left) == 0


def test_inducing_around_a_hub():
    graph = nx.wheel_graph(500)
    graph.remove_edge(0, 8)
    hub, chosen = as_graph(graph), np.array([0, 7, 8, 499], np.int32)
    offsets, neighbours = induce(hub.offsets, hub.neighbours, chosen, np.full(500, -1, np.int32))
    assert [part.tolist() for part in np.split(neighbours, offsets[1:-1])] == [[1, 3], [0, 2], [1], [0]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"runs": 0}, "runs is 0"),
        ({"runs": 1.5}, "runs is 1.5"),
        ({"width": 1}, "width is 1"),
        ({"width": 45}, "up to 24 qubits"),
        ({"width": 45, "model": Model(SymKA(layers=1), np.ones(10))}, "45 qubits needs"),
        ({"shots": -5}, "shots is -5"),
        ({"seed": -1}, "seed is -1"),
        ({"guide": "best"}, "guide: its name is 'best'; choose one of quantum"),
        ({"model": "nothing"}, "no model 'nothing'"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        solve(nx.cycle_graph(50), **options)


def independence_number(graph):
    return clique_number(nx.complement(graph))


@given(small_graphs(least=0, most=12), st.sampled_from([3, 16]))
def test_independent_sets_and_covers(graph, width):
    free, cover = (
        solve(graph, problem=problem, width=width, seed=1) for problem in ("independent-set", "vertex-cover")
    )
    assert is_clique(nx.complement(graph), free.vertices)
    assert free.size <= independence_number(graph) <= free.upper_bound
    assert (
        sorted(free.vertices + cover.vertices)
        == sorted(free.baseline.vertices + cover.baseline.vertices)
        == list(graph)
    )
    assert (cover.lower_bound, cover.optimal) == (len(graph) - free.upper_bound, free.optimal)
    assert "upper_bound" not in cover.to_dict()


@pytest.mark.parametrize("problem", ["clique", "independent-set"])
@pytest.mark.parametrize("density", [0.015, 0.04, 0.2, 0.5, 0.96])
def test_both_forms_of_the_search_reach_the_optimum_under_a_true_bound(problem, density):
    for seed in range(3):
        graph = nx.gnp_random_graph(66, density, seed=seed)
        compatible = graph if problem == "clique" else nx.complement(graph)
        # An integer programme, since networkx's solver takes minutes on the densest of these.
        conflicts = nx.incidence_matrix(nx.complement(compatible)).T
        is_dense = nx.density(compatible) > 0.9
        best = (
            round(-milp(-np.ones(66), integrality=1, bounds=(0, 1), constraints=(conflicts, 0, 1)).fun)
            if is_dense
            else clique_number(compatible)
        )
        result = solve(graph, problem=problem, width=10, rounds=60, seed=seed)
        assert is_clique(compatible, result.vertices)
        assert result.size == best <= result.upper_bound


def test_a_clique_hidden_in_a_large_sparse_network_is_found_and_proved():
    graph = nx.barabasi_albert_graph(20_000, 3, seed=1)
    graph.add_edges_from(
        nx.complete_bipartite_graph(40, 40).edges
    )  # a denser core that holds no large clique
    graph.add_edges_from(combinations(range(19_000, 19_020), 2))
    result = solve(graph, seed=1)
    assert (result.vertices, result.optimal) == (tuple(range(19_000, 19_020)), True)


def test_a_large_independent_set_needs_no_complement():
    graph = nx.random_regular_graph(3, 100_000, seed=1)  # the complement would have five billion edges
    result = solve(graph, problem="independent-set", guide="max-degree", rounds=2, seed=1)
    assert graph.subgraph(result.vertices).number_of_edges() == 0
    assert result.size > 0.43 * len(graph)


def test_the_time_limit_ends_the_rounds_or_a_proof_does():
    hard = solve(nx.gnp_random_graph(150, 0.5, seed=1), time_limit=0.3, seed=1, check=False)
    assert (hard.stopped, hard.optimal) == ("the time limit was reached", False)
    easy = solve(nx.karate_club_graph(), time_limit=1e6, seed=1)
    assert (easy.stopped, easy.optimal) == (None, True)
    none = solve(nx.petersen_graph(), problem="independent-set", time_limit=0, seed=1)
    assert (none.quantum_picks, none.circuits, none.size >= 3) == (0, 0, True)


@pytest.mark.parametrize("place", ["guide", "search"])
def test_ctrl_c_keeps_the_best_so_far(place):
    graph, calls = nx.gnp_random_graph(100, 0.5, seed=1), []

    def scores(graphs):
        calls.append(graphs)
        if len(calls) == 3 and place == "guide":
            signal.raise_signal(signal.SIGINT)
        return CLASSICAL_GUIDES["max-degree"].scores(graphs)

    with pytest.raises(Interrupted) as caught:
        solve(
            graph,
            guide=Guide("mine", scores),
            rounds=10**9,
            check=False,
            progress=lambda _: place == "search" and signal.raise_signal(signal.SIGINT),
        )
    (result,) = caught.value.results
    assert (result.stopped, is_clique(graph, result.vertices), result.size >= 7) == (
        "interrupted",
        True,
        True,
    )
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize("problem", ["clique", "independent-set"])
@pytest.mark.parametrize("pick", ["top", "sample"])
def test_after_a_stop_the_work_does_not_grow_with_the_runs(problem, pick):
    graph = nx.gnp_random_graph(300, 0.2, seed=1)
    options = {"problem": problem, "guide": "max-degree", "pick": pick, "time_limit": 0, "seed": 1}
    few, many = (solve(graph, runs=runs, **options) for runs in (20, 2000))
    assert (many.classical_picks, many.vertices) == (few.classical_picks, few.vertices)
    assert many.stopped == "the time limit was reached"
    chosen = set(many.vertices)
    compatible = graph if problem == "clique" else nx.complement(graph)
    assert not any(chosen <= set(compatible[vertex]) for vertex in graph)


def test_a_huge_dense_part_gives_a_maximal_clique():
    graph = nx.complement(nx.gnm_random_graph(400, 60, seed=1))
    graph.add_nodes_from(range(400, 800))
    clique = set(solve(graph, guide="max-degree", runs=1, rounds=0, seed=1).vertices)
    assert not any(clique <= set(graph[vertex]) for vertex in graph)
    assert len(clique) >= 340


def test_later_runs_leave_out_what_cannot_beat_the_first():
    graph = nx.disjoint_union_all(map(nx.complete_graph, (4, 4, 5)))
    misleading = Guide(
        "smallest degree", lambda windows: [np.array([-row.bit_count() for row in each]) for each in windows]
    )
    assert solve(graph, guide=misleading, runs=8, seed=1).size == 4
    assert solve(graph, guide=misleading, seed=1).size == 5


@pytest.mark.parametrize("model", ["default", "hardware", "hardware-dense"])
@pytest.mark.parametrize("sizes", [(6, 5, 3), (5, 4, 4), (8, 7), (4, 3, 3, 3), (3, 2, 2, 2, 2)])
def test_one_pass_takes_the_largest_of_separate_cliques(model, sizes):
    graph = nx.disjoint_union_all(map(nx.complete_graph, sizes))
    assert solve(graph, model=model, runs=1, rounds=0, seed=1).size == max(sizes)


def test_one_pass_solves_every_graph_of_up_to_six_vertices():
    results = solve_many([graph for graph in nx.graph_atlas_g() if len(graph) <= 6], seed=1, **ONE_PASS)
    assert all(result.optimal for result in results)


def test_nothing_is_asked_once_the_answer_is_proved():
    searches = []

    def scores(windows):
        assert not (searches and searches[0].own.is_proved)
        return CLASSICAL_GUIDES["max-triangles"].scores(windows)

    proved = 0
    for seed in range(60):
        graph = as_graph(nx.gnp_random_graph(20, 0.6, seed=seed))
        settings = Settings("clique", width=16, runs=4, rounds=0, time_limit=None, seed=seed)
        searches.clear()
        (outcome,), _ = run_searches(
            [graph], Guide("mine", scores), settings, oversight=Oversight(searches.extend)
        )
        proved += outcome.own.is_proved
    assert proved > 20


def test_no_kernel_is_first_loaded_within_the_time_limit():
    script = """
import gc, networkx as nx
from qiskit_qgnn import solve
from qiskit_qgnn.support.compiled import Kernel

def loaded():
    kernels = (each for each in gc.get_objects() if type(each) is Kernel)
    return {(kernel.__name__, signature) for kernel in kernels for signature in kernel.signatures}

solve(nx.path_graph(2), time_limit=0)
before = loaded()
for density in (0.1, 0.5, 0.9):
    solve(nx.gnp_random_graph(100, density, seed=1), rounds=5, seed=1)
    solve(nx.gnp_random_graph(600, density, seed=1), time_limit=0.3, seed=1)
parts = nx.disjoint_union_all([nx.complete_graph(3), nx.petersen_graph(), nx.cycle_graph(11)])
solve(parts, problem="independent-set", seed=1)
assert before
print(loaded() - before)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=500) == "set()\n"


def test_ctrl_c_while_the_kernels_warm_up_starts_no_search(monkeypatch):
    fix = CliqueObjective.fix

    def interrupting(*arguments):
        monkeypatch.undo()
        os.kill(os.getpid(), signal.SIGINT)
        return fix(*arguments)

    monkeypatch.setattr(CliqueObjective, "fix", interrupting)
    _warm_up_sets.cache_clear()
    with pytest.raises(KeyboardInterrupt) as raised:
        solve(nx.path_graph(3), time_limit=1)
    assert not hasattr(raised.value, "results")
    assert _warm_up_sets.cache_info().currsize == 0


def test_a_check_that_gets_no_time_does_not_loosen_the_bound():
    graphs = [nx.gnp_random_graph(60, 0.3, seed=seed) for seed in range(5)]
    checked, plain = (solve_many(graphs, time_limit=0, seed=1, check=check) for check in (True, False))
    assert [each.upper_bound for each in checked] == [each.upper_bound for each in plain]


def test_an_answer_that_no_circuit_had_time_for_says_so():
    graph = nx.gnp_random_graph(30, 0.5, seed=1)
    assert "no circuit finished" in str(solve(graph, time_limit=0, seed=1))
    assert not solve(graph, seed=1).notes
    assert not solve(graph, guide="max-triangles", time_limit=0, seed=1).notes


def test_a_label_with_a_comma_reads_as_one_vertex():
    assert 'Dee, "Lee, Jo", (1, 2)\n' in str(solve(nx.complete_graph(["Dee", "Lee, Jo", (1, 2)]), seed=1))


@pytest.mark.parametrize(("given", "used"), [(None, 10), (14, 14)])
def test_a_large_sparse_graph_is_searched_at_the_width_that_its_result_gives(given, used):
    widths = set()

    def scores(windows):
        widths.update(map(len, windows))
        return [np.ones(len(window)) for window in windows]

    graph = nx.random_regular_graph(3, 2400, seed=1)
    result = solve(
        graph, problem="independent-set", guide=Guide("even", scores), width=given, rounds=1, seed=1
    )
    assert result.width == max(widths) == used


@pytest.mark.parametrize(
    "options", [{"rounds": 0}, {"rounds": 5}, {"time_limit": 0}, {"guide": "uniform", "rounds": 0}]
)
@pytest.mark.parametrize(
    ("problem", "density"), [("clique", 0.5), ("independent-set", 0.12), ("vertex-cover", 0.12)]
)
def test_each_run_has_a_valid_record_and_the_best_is_the_answer(problem, density, options, rng):
    graph, weights = nx.gnp_random_graph(60, density, seed=1), rng.integers(1, 20, 60)
    result = solve(graph, problem=problem, weight=weights, runs=6, check=False, seed=1, **options)
    assert len(result.runs) == (1 if result.stopped else 6)
    compatible = graph if problem == "clique" else nx.complement(graph)
    for run in result.runs:
        members = set(graph) - set(run.vertices) if problem == "vertex-cover" else set(run.vertices)
        assert is_clique(compatible, members)
        assert (run.size, run.weight) == (len(run.vertices), weights[list(run.vertices)].sum())
        assert not (run.is_finished and set.intersection(*(set(compatible[each]) for each in members)))
    assert (min if problem == "vertex-cover" else max)(run.weight for run in result.runs) == result.weight
    assert any(run.is_finished for run in result.runs) == (not result.stopped)
    assert [each["weight"] for each in result.to_dict()["runs"]] == [run.weight for run in result.runs]
