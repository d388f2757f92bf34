import csv
import json
import re
import subprocess
import sys

import networkx as nx
import pytest

from qiskit_qgnn import load_model
from qiskit_qgnn.cli import main

PAW = "p edge 4 4\ne 1 2\ne 2 3\ne 1 3\ne 3 4\n"
KEYS = "problem num_vertices num_edges vertices size upper_bound optimal circuits "
KEYS += "shots quantum_picks classical_picks seconds"


def test_json_is_one_object_for_each_graph(write, capsys):
    many = write("two.g6", nx.to_graph6_bytes(nx.petersen_graph()) + nx.to_graph6_bytes(nx.complete_graph(4)))
    assert main(["solve", str(write("paw.clq", PAW)), str(many), "--json"]) == 0
    results = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [result["size"] for result in results] == [3, 2, 4]
    assert set(KEYS.split()) <= set(results[0])
    assert results[0]["vertices"] == results[0]["baseline"]["vertices"] == [1, 2, 3]


def test_the_summary_and_the_plot_keep_labels_as_text(write, tmp_path, capsys):
    path = write("odd.csv", "source,target\n[red]x,$\\bad{$\n$\\bad{$,\x1b[2J\n[red]x,\x1b[2J\n")
    assert main(["solve", str(path), "--plot", str(tmp_path / "odd.png")]) == 0
    shown = capsys.readouterr().out
    assert "size 3, proved optimal" in shown
    assert "[red]x, $\\bad{$, \\x1b[2J" in shown
    assert (tmp_path / "odd.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("solve bad.clq", "bad.clq, line 2: vertex 9"),
        ("solve none.clq", "none.clq: No such file"),
        ("solve paw.clq --csv --json", "choose one"),
        ("evaluate default paw.clq --sizes 4", "--sizes applies only without"),
        ("solve", "Missing argument"),
        ("solve paw.clq --runs many", "'many'"),
        ("solve paw.clq --runs 0", "runs is 0"),
        ("solve paw.clq --speed", "--speed"),
        ("solve paw.clq --format xls", "format is 'xls'"),
        ("solve paw.clq --plot a.doc", "'.doc'"),
        ("solve paw.clq paw.clq --plot a.png", "one graph"),
        ("train --recipe none --out m.json", "no recipe 'none'"),
        ("train --recipe default --out paw.clq/m.json", "cannot write"),
    ],
)
def test_a_mistake_gives_one_line_and_status_2(arguments, message, write, tmp_path, monkeypatch, capsys):
    write("paw.clq", PAW)
    write("bad.clq", "p edge 2 1\ne 1 9\n")
    monkeypatch.chdir(tmp_path)
    assert main(arguments.split()) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err


def test_a_bad_file_in_a_folder_does_not_stop_the_others(write, tmp_path, capsys):
    write("a.clq", PAW)
    write("b.clq", "p edge 2 1\ne 1 9\n")
    write(".hidden", "?!")
    (tmp_path / "more").mkdir()
    write("more/c.csv", "a,b\nb,c\n")
    assert main(["solve", str(tmp_path), "--csv"]) == 2
    out, err = capsys.readouterr()
    assert [(row["name"][-5:], row["size"]) for row in csv.DictReader(out.splitlines())] == [
        ("a.clq", "3"),
        ("c.csv", "2"),
    ]
    assert (err.count("\n"), "b.clq, line 2" in err) == (1, True)


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_text_becomes_a_spreadsheet_formula(separator, write, tmp_path, monkeypatch, capsys):
    labels = ["=1+1", "x;=2,@3", "-4"]
    write("=a;+b.tsv", "p\tq;=5\n" + "".join(f"{labels[at - 1]}\t{labels[at]}\n" for at in range(3)))
    monkeypatch.chdir(tmp_path)
    assert main(["solve", "=a;+b.tsv", "--csv", "--columns", "p,q;=5"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert not any(
        re.match(r"\s*[=+@-]", cell) for row in csv.reader(lines, delimiter=separator) for cell in row
    )
    assert sorted(json.loads(next(csv.DictReader(lines))["vertices"])) == sorted(labels)


def test_the_reading_options_reach_the_reader(write, capsys):
    path = str(write("a.csv", "x,a,b,0.9\ny,b,c,0.8\nz,a,c,0.1\n"))
    assert main(["solve", path, "--columns", "2,3", "--no-header", "--threshold", "0.5", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["num_edges"] == 2


def test_a_trained_model_solves(write, tmp_path):
    data = "data = [{ vertices = [5], count = 10 }]"
    recipe = write(
        "tiny.toml", f"[ansatz]\nlayers = 1\n[[stages]]\nsteps = 3\n{data}\n[validation]\n{data}\n"
    )
    out = tmp_path / "models" / "tiny.json"
    assert main(["train", "--recipe", str(recipe), "--out", str(out), "--seed", "4"]) == 0
    assert load_model(out).provenance["recipe"]["seed"] == 4
    assert list(out.parent.iterdir()) == [out]
    assert main(["solve", str(write("paw.clq", PAW)), "--model", str(out)]) == 0


def test_help_loads_no_heavy_package():
    script = (
        "import sys; from qiskit_qgnn.cli import main; main(['--help']); "
        "assert not {'qiskit', 'numba', 'numpy', 'networkx', 'matplotlib'} & set(sys.modules)"
    )
    assert (
        "solve"
        in subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout
    )


def test_evaluate_and_clique_number(write, tmp_path, capsys):
    assert (
        main(
            [
                "evaluate",
                "hardware",
                "--sizes",
                "4,7-8",
                "--graphs",
                "20",
                "--json",
                "--plot",
                str(tmp_path / "a.svg"),
            ]
        )
        == 0
    )
    scores = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert {(score["vertices"], score["graphs"]) for score in scores} == {(4, 11), (7, 20), (8, 20)}
    assert {"R top", "R degree", "R max-degree", "random guess"} <= {score["metric"] for score in scores}
    assert all(score["low"] <= score["mean"] <= score["high"] + 1e-9 for score in scores)
    assert main(["clique-number", str(write("paw.clq", PAW))]) == 0
    assert "estimate 3" in capsys.readouterr().out


def test_a_file_that_ends_early_is_not_taken_for_ctrl_c(monkeypatch, capsys):
    def fail(_):
        raise EOFError("Ran out of input")

    monkeypatch.setattr("qiskit_qgnn.solver.report", fail)
    assert main(["report", "folder"]) == 2
    assert "ended too early" in capsys.readouterr().err
