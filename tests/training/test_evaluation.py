import networkx as nx
import numpy as np
import pytest

from qiskit_qgnn import InputError, Model, clique_numbers, load_model, solve_many
from qiskit_qgnn.circuits import SymKA
from qiskit_qgnn.support.intervals import mean_interval, wilson_interval
from qiskit_qgnn.training import DataSet, Example, calibrate, evaluate, output_metrics, random_guess
from qiskit_qgnn.training.calibration import fit_calibration
from qiskit_qgnn.training.evaluation import model_metrics
from tests.reference.graphs import bits, clique_number

PATH = Example.label(bits(nx.path_graph(3)))  # its maximum cliques are 0b011 and 0b110


def test_metrics_on_a_distribution_worked_by_hand():
    chances = np.array([0, 0.1, 0, 0.4, 0, 0.25, 0.2, 0.05])
    assert output_metrics("bits", chances, PATH) == pytest.approx(
        {"distribution": 0.6, "argmax": 1, "sureness": 0.4, "approximation": 0.65}
    )
    assert output_metrics("kw", chances, PATH) == pytest.approx(
        {"distribution": 0.85, "argmax": 1, "sureness": 0.85, "approximation": 0.975, "expectation": 1}
    )
    assert output_metrics("bw", chances, PATH) == pytest.approx({"approximation": 2 / 3, "expectation": 0})
    uniform = output_metrics("bits", np.full(8, 1 / 8), PATH)
    assert uniform["argmax"] == uniform["distribution"] == random_guess("bits", PATH) == 0.25
    assert random_guess("kw", PATH) == 3 / 8


def test_the_exact_chance_of_a_pass_matches_the_search():
    graph = nx.cycle_graph(6)
    graph.add_edges_from([(0, 2), (6, 7), (3, 6), (3, 7), (3, 8), (7, 8), (6, 8)])
    scores = {score.metric: score.mean for score in evaluate("hardware", [Example.label(bits(graph))])}
    for metric, options in (
        ("R sample", {"pick": "sample"}),
        ("R uniform", {"guide": "uniform"}),
        ("R degree", {"guide": "degree"}),
    ):
        results = solve_many([graph] * 2000, model="hardware", runs=1, seed=1, **options)
        assert np.mean([result.size == 4 for result in results]) == pytest.approx(
            scores[metric], abs=5 * 0.5 / np.sqrt(2000)
        )


def test_intervals_match_published_values():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert mean_interval([1, 2, 3]) == pytest.approx((2 - 4.3027 / 3**0.5, 2 + 4.3027 / 3**0.5), abs=1e-3)


@pytest.mark.parametrize("by_parity", [False, True])
def test_calibration_recovers_a_drift_from_one_graph_a_size(by_parity, rng):
    vertices = np.arange(5, 17)
    sizes = rng.integers(3, 7, len(vertices))
    drift = 0.3 * (vertices - 8) + by_parity * (vertices % 2)
    fitted = fit_calibration(sizes + drift, vertices, sizes, by_parity=by_parity)
    assert [round(fitted.apply(4 + shift, n)) for shift, n in zip(drift, vertices, strict=True)] == [4] * 12


def test_calibration_helps_an_untrained_model_and_is_stored(rng, tmp_path):
    model = Model(SymKA(layers=1), rng.normal(size=10), observable="kw")
    calibrate(model, DataSet(vertices=[6, 8, 10], count=3).examples(rng)).save(tmp_path / "model.json")
    rows = model_metrics(load_model(tmp_path / "model.json"), DataSet(vertices=[10], count=100).examples(rng))
    assert np.mean([row["calibrated"] for row in rows]) > np.mean([row["expectation"] for row in rows]) + 0.2


@pytest.mark.parametrize(("backend", "count"), [("exact", 100), ("aer", 10)])
def test_the_shipped_model_estimates_clique_numbers(backend, count):
    graphs = [nx.gnp_random_graph(5 + seed % 8, 0.2 + seed % 7 / 10, seed=seed) for seed in range(count)]
    found, true = clique_numbers(graphs, backend=backend, seed=1), [clique_number(graph) for graph in graphs]
    assert np.mean([each.estimate == size for each, size in zip(found, true, strict=True)]) >= 0.8
    assert all(each.lower_bound <= size <= each.upper_bound for each, size in zip(found, true, strict=True))


def test_models_are_refused_outside_their_task():
    for call, message in (
        (lambda: clique_numbers([nx.path_graph(30)]), "checked on 1 to 16"),
        (lambda: clique_numbers([nx.path_graph(3)], model="default"), "finds cliques"),
        (lambda: solve_many([nx.path_graph(3)], model="clique-number"), "estimates a size"),
    ):
        with pytest.raises(InputError, match=message):
            call()
