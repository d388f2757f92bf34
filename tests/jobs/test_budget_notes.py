"""A budget that makes a search coarser is named, with one that would not."""

import re

import networkx as nx
import pytest

from qiskit_qgnn import estimate, report, solve_many

GRAPHS = [nx.gnp_random_graph(30, 0.2, seed=seed) for seed in range(2)]
OPTIONS = {"problem": "independent-set", "backend": "fake_boston", "shots": 20, "width": 4, "seed": 1}


def advice(notes, option):
    found = [re.search(rf"made the search coarser.*; {option}=(\d+) would not", note) for note in notes]
    return next((int(each[1]) for each in found if each), None)


@pytest.mark.parametrize(("option", "small"), [("max_qpu_seconds", 12), ("max_shots", 100)])
def test_the_estimate_and_the_result_give_a_budget_that_keeps_the_search_fine(option, small, tmp_path):
    advised = advice(estimate(GRAPHS, **OPTIONS, **{option: small}).notes, option)
    assert advised > small
    assert advice(estimate(GRAPHS, **OPTIONS, **{option: advised}).notes, option) is None
    coarse = solve_many(GRAPHS, **OPTIONS, **{option: small}, run_dir=tmp_path)[1]
    with_what_is_spent = advice(coarse.notes, option)
    assert with_what_is_spent > advised
    fine = solve_many(GRAPHS, **OPTIONS, **{option: with_what_is_spent}, run_dir=tmp_path)[1]
    assert (fine.notes, fine.stopped, fine.jobs > coarse.jobs) == ((), None, True)


def test_a_rehearsal_says_that_it_plans_for_the_devices_usual_budget():
    notes = estimate(GRAPHS, **{**OPTIONS, "shots": 50_000}).notes
    assert "a rehearsal plans as the device does" in notes[0]
    assert advice(notes, "max_qpu_seconds") > 60


def test_a_rehearsal_gives_its_jobs_and_seconds_with_or_without_a_folder_and_never_as_billed(tmp_path):
    plain, kept = (solve_many(GRAPHS, **OPTIONS, runs=1, run_dir=each)[0] for each in (None, tmp_path))
    assert (plain.jobs, plain.qpu_seconds, plain.steps) == (kept.jobs, kept.qpu_seconds, kept.steps)
    assert plain.qpu_seconds == pytest.approx(2 * plain.jobs + plain.total_shots * 0.00035)
    found = report(tmp_path)
    assert not any([plain.is_billed, found.is_billed, *(job.is_billed for job in found.jobs)])
    assert all("planned as on the device" in str(each) for each in (plain, found))
