"""Run the notebooks, each in a scratch folder, and save their new outputs. Arguments choose among them."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

for path in map(Path, sys.argv[1:]) if sys.argv[1:] else sorted(Path(__file__).parent.glob("*.ipynb")):
    print(path.name, flush=True)
    notebook = nbformat.read(path, as_version=4)
    with TemporaryDirectory() as folder:
        NotebookClient(notebook, record_timing=False, coalesce_streams=True).execute(cwd=folder)
    for cell in notebook.cells:
        if cell.cell_type == "code":  # the first run's notice is about this machine
            cell.outputs = [
                each for each in cell.outputs if not each.get("text", "").startswith("qgnn: compiling")
            ]
    nbformat.write(notebook, path)
