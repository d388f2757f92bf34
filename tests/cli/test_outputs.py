"""The commands lose nothing on disk, and say what went wrong in one line."""

import errno
import json
import os
from pathlib import Path

import pytest

from qiskit_qgnn.cli import console, main, outputs

RECIPE = "[ansatz]\nlayers = 1\n[[stages]]\nsteps = 2\ndata = [{ vertices = [4], count = 10 }]"
DISSIPATIVE = "dissipative train --layers 1,1 --data unitary --out out.json"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("small.toml", RECIPE)
    write("path.clq", "p edge 3 2\nn 1 1\nn 2 2\nn 3 7\ne 1 2\ne 2 3")


@pytest.mark.parametrize("command", ["train --recipe small.toml --out out.json", f"{DISSIPATIVE} --epochs 3"])
def test_an_output_is_neither_replaced_nor_shared(command, capsys):
    with outputs.claimed(Path("out.json"), overwrite=False):
        assert main(command.split()) == 2
    Path("out.json").write_text("mine")
    assert (main(command.split()), Path("out.json").read_text()) == (2, "mine")
    first, second = capsys.readouterr().err.splitlines()[-2:]
    assert ("another run" in first, "--overwrite" in second) == (True, True)
    assert main([*command.split(), "--overwrite"]) == 0
    assert sorted(os.listdir()) == ["out.json", "path.clq", "small.toml"]


@pytest.mark.parametrize(
    "options", ["--epochs 30", "--epochs 30 --perceptron can", "--epochs 3 --backend aer --shots 50"]
)
def test_ctrl_c_keeps_the_old_network_and_the_same_command_carries_on(options, monkeypatch, capsys):
    command = f"{DISSIPATIVE} {options} --overwrite --json".split()
    Path("out.json").write_text("finished")

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(console.Display, "update", interrupt)
        assert (main(command), Path("out.json").read_text()) == (130, "finished")
    seed, steps = json.loads(capsys.readouterr().out)["seed"], []
    monkeypatch.setattr(console.Display, "update", lambda _, at: steps.append(at.done))
    assert main(command) == 0
    resumed = Path("out.json").read_text()
    assert "aer" in options or steps == [20, 30]
    assert (main([*command, "--seed", str(seed)]), Path("out.json").read_text()) == (0, resumed)


def test_a_dry_run_of_dissipative_training_and_a_device_without_reset(capsys):
    command = (
        "dissipative train --layers 1,2,1 --data unitary --backend fake_berlin --epochs 4 --dry-run --json"
    )
    assert main(command.split()) == 0
    assert json.loads(capsys.readouterr().out)["jobs"] == 4


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), MemoryError()])
def test_a_full_disk_or_memory_is_one_line(error, monkeypatch, capsys):
    def fail(*_):
        raise error

    monkeypatch.setattr(os, "fsync", fail)
    assert main(["train", "--recipe", "small.toml", "--out", "out.json"]) == 2
    assert capsys.readouterr().err.splitlines()[-1].startswith("qgnn: error: ")


def test_weights_on_the_command_line(write, capsys):
    write("weights.csv", "vertex,weight\n1,9\n2,1\n3,1")
    for options, totals in (
        ("--top 2", [9, 3]),
        ("--weight none", [2]),
        ("--weights weights.csv --plot a.png", [10]),
    ):
        assert main(f"solve path.clq --json {options}".split()) == 0
        result = json.loads(capsys.readouterr().out)
        assert ([each["weight"] for each in result["alternatives"]], result["best"]["found_by"]) == (
            totals,
            "guide",
        )
    assert main(["solve", "path.clq", "--backend", "fake_boston", "--dry-run", "--plot", "a.png"]) == 2


def test_a_plot_replaces_a_file_only_when_asked(write, tmp_path, capsys):
    graph, picture = str(write("a.txt", "1 2\n2 3\n")), write("a.png", "mine")
    for command in (["solve", graph], ["evaluate", "default", graph], ["report", str(tmp_path)]):
        assert main([*command, "--plot", str(picture)]) == 2
        assert "--overwrite" in capsys.readouterr().err
    assert picture.read_text() == "mine"
    assert main(["solve", graph, "--plot", str(picture), "--overwrite"]) == 0
    assert picture.read_bytes().startswith(b"\x89PNG")
