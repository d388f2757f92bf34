"""Models with constraints, against brute force and the opt-mapper's own MILP solver."""

from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit_addon_opt_mapper import OptimizationError, OptimizationProblem
from qiskit_addon_opt_mapper.applications import Clique, Knapsack, Maxcut, SetPacking, VertexCover
from qiskit_addon_opt_mapper.solvers import ScipyMilpSolver

from qiskit_qgnn import InputError, report, resume, solve_many, solve_qubo
from qiskit_qgnn.optimization import GuidedSolver

GRAPH = nx.gnp_random_graph(14, 0.45, seed=3)
KNAPSACK = Knapsack([3, 4, 5, 6, 7, 9], [2, 3, 4, 5, 6, 7], 13).to_optimization_problem()


def best_by_brute_force(problem):
    choices = [
        (-1, 1) if each.vartype.name == "SPIN" else range(int(each.lowerbound), int(each.upperbound) + 1)
        for each in problem.variables
    ]
    values = [problem.objective.evaluate(list(x)) for x in product(*choices) if problem.is_feasible(list(x))]
    return (min if problem.objective.sense.name == "MINIMIZE" else max)(values, default=None)


@pytest.mark.parametrize(
    ("application", "is_in_disguise"),
    [
        (Clique(GRAPH), True),
        (VertexCover(GRAPH), True),
        (SetPacking([[at, (3 * at + 1) % 17, (5 * at + 2) % 17] for at in range(17)]), True),
        (Knapsack([3, 4, 5, 6, 7, 9], [2, 3, 4, 5, 6, 7], 13), False),
    ],
    ids=lambda each: type(each).__name__,
)
def test_the_applications_agree_with_the_milp_solver(application, is_in_disguise):
    problem = application.to_optimization_problem()
    found = GuidedSolver(seed=1).solve(problem)
    assert (found.fval, found.status.name) == (
        pytest.approx(ScipyMilpSolver().solve(problem).fval),
        "SUCCESS",
    )
    assert problem.is_feasible(found.x)
    assert application.interpret(found.x)
    result = found.raw_results
    assert result.best.optimal
    assert ("solved as an independent set" in result.notes[0]) == is_in_disguise
    assert result.model == ("default" if is_in_disguise else "quadratic")


def test_max_cut_agrees_with_brute_force():
    problem = Maxcut(nx.gnp_random_graph(10, 0.5, seed=2)).to_optimization_problem()
    assert GuidedSolver(seed=1).solve(problem).fval == best_by_brute_force(problem)


@given(st.integers(0, 10**6))
def test_no_answer_that_breaks_a_constraint_is_called_feasible(seed):
    rng, problem = np.random.default_rng(seed), OptimizationProblem()
    problem.binary_var_list(4)
    if seed % 3 == 0:
        problem.integer_var(-1, 2, "n")
    if seed % 4 == 0:
        problem.spin_var("s")
    n = problem.get_num_vars()
    (problem.minimize, problem.maximize)[seed % 2](
        1.5, rng.integers(-5, 6, n), rng.integers(-2, 3, (n, n)) * (seed % 5 == 0)
    )
    for _ in range(rng.integers(1, 3)):
        problem.linear_constraint(
            rng.integers(-1, 3, n), rng.choice(["<=", ">=", "=="]), int(rng.integers(3))
        )
    result = solve_qubo(problem, guide="beliefs", seed=1, top=2)
    expected = best_by_brute_force(problem)
    for answer in (result, result.baseline, *result.alternatives, *result.runs):
        assert answer.feasible == problem.is_feasible(list(answer.x))
        assert answer.value == problem.objective.evaluate(list(answer.x))
    assert result.best.feasible == result.best.optimal == (expected is not None)
    assert result.best.value == expected or "breaks a constraint" in str(result)
    assert not result.optimal or result.value == expected


@given(st.integers(0, 10**6), st.sampled_from([0.99, 1, 2]))
def test_a_qubo_of_penalties_goes_to_the_search_for_sets(seed, strength):
    rng = np.random.default_rng(seed)
    gains = rng.integers(1, 9, 8)
    conflicts = np.triu(rng.random((8, 8)) < 0.4, 1)
    conflicts[0, 1] = True
    matrix = conflicts * strength * np.minimum.outer(gains, gains) - np.diag(gains)
    result = solve_qubo(matrix, guide="beliefs", seed=1)
    assert result.best.value == pytest.approx(min(x @ matrix @ x for x in product((0, 1), repeat=8)))
    assert strength < 1 or "solved as an independent set" in result.notes[0]


def test_a_models_role_follows_the_search_and_a_quadratic_model_keeps_its_own():
    penalties, other = [[-1, 2, 0], [0, -1, 2], [0, 0, -1]], [[-1, -2, 1], [0, 3, 2], [0, 0, -1]]
    results = solve_many([other, penalties], problem="qubo", model="hardware", seed=1)
    assert [(each.model, each.value) for each in results] == [("quadratic-hardware", -1), ("hardware", -2)]
    assert solve_qubo(penalties, model="quadratic", seed=1).model == "quadratic"
    with pytest.raises(InputError, match="solve the two kinds apart"):
        solve_many([other, penalties], problem="qubo", backend="fake_boston")


def test_what_has_no_exact_penalty_is_refused():
    problem = OptimizationProblem()
    problem.binary_var_list(3)
    problem.linear_constraint([0.5, 0.25, 0.3], "<=", 0.8)
    assert "not whole" in GuidedSolver().get_compatibility_msg(problem)
    problem.quadratic_constraint(quadratic={(0, 1): 1}, rhs=0)
    with pytest.raises(OptimizationError, match="only linear constraints"):
        GuidedSolver().solve(problem)


@pytest.mark.parametrize(
    "problem", [KNAPSACK, VertexCover(GRAPH).to_optimization_problem()], ids=["cut", "set"]
)
def test_a_run_keeps_its_model_so_resume_answers_in_the_users_terms(problem, tmp_path):
    result = solve_qubo(problem, backend="fake_boston", shots=100, runs=1, seed=1, run_dir=tmp_path)
    assert result.jobs
    assert resume(tmp_path) == [result]
    assert report(tmp_path).results[0]["value"] == problem.objective.evaluate(list(result.x))


@pytest.mark.parametrize("items", [25, 40])
def test_the_best_answer_of_a_knapsack_is_the_milp_solvers(items, rng):
    values, weights = rng.integers(10, 100, items).tolist(), rng.integers(5, 50, items).tolist()
    problem = Knapsack(values, weights, sum(weights) // 2).to_optimization_problem()
    result = solve_qubo(problem, runs=1, rounds=0, seed=1)
    assert result.best.value == ScipyMilpSolver().solve(problem).fval <= result.upper_bound <= sum(values)
    assert result.best.found_by == "walk among the constraints"
    assert solve_qubo(problem, runs=1, rounds=0, check=False, seed=1).best.found_by in ("guide", "baseline")


def test_large_integers_with_fractional_and_infinite_limits(caplog):
    problem = OptimizationProblem()
    problem.integer_var_list(2, 0, 10**6)
    problem.maximize(linear=[3, 2])
    problem.linear_constraint([1, 1], "<=", 1_200_000.5)
    problem.linear_constraint([1, -1], "<=", np.inf)
    assert solve_qubo(problem, runs=1, rounds=0, seed=1).best.x == (10**6, 200_000)
    assert "penalty" not in caplog.text
