"""Run the tutorials, and every Python block and `qgnn` line of the README and the docs."""

import re
import shlex
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from qiskit_qgnn.cli import main

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(python|sh|toml title=\S+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if BLOCK.search(page.read_text("utf-8"))
]
NOTEBOOKS = sorted(ROOT.glob("tutorials/*.ipynb"))

pytestmark = pytest.mark.manual


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run(page, ibm, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    names = {"__name__": "example"}
    for kind, code in BLOCK.findall(page.read_text("utf-8")):
        if kind == "python":
            exec(compile(code, page.name, "exec"), names)
        elif kind == "sh":
            for line in (line for line in code.splitlines() if line.startswith("qgnn ")):
                assert main(shlex.split(line, comments=True)[1:]) == 0, line
        else:
            Path(kind.split("=")[1].strip('"')).write_text(code)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_tutorial_runs_and_was_saved_with_clean_outputs(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not any(
        output.get("name") == "stderr" or re.search(r"(^|\s)/\w+/", output.get("text", ""))
        for output in outputs
    )
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
