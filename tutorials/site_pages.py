"""An MkDocs hook that adds each notebook, with its saved outputs, as a page of the site."""

import json
from pathlib import Path

from mkdocs.structure.files import File


def _output(output):
    data = output.get("data", {})
    if "image/png" in data:
        return f"![The cell's picture](data:image/png;base64,{''.join(data['image/png']).strip()})"
    return f"```text\n{''.join(output.get('text') or data.get('text/plain', '')).rstrip()}\n```"


def _page(notebook):
    blocks = []
    for cell in json.loads(notebook.read_text("utf-8"))["cells"]:
        source = "".join(cell["source"])
        blocks.append(f"```python\n{source}\n```" if cell["cell_type"] == "code" else source)
        blocks += map(_output, cell.get("outputs", []))
    return "\n\n".join(blocks)


def _notebooks():
    paths = sorted(Path(__file__).parent.glob("*.ipynb"), key=lambda path: int(path.name.split("-")[0]))
    return {f"tutorials/{path.stem}.md": path for path in paths}


def on_config(config):
    config.nav.insert(2, {"Tutorials": list(_notebooks())})


def on_files(files, config):
    for name, path in _notebooks().items():
        files.append(File.generated(config, name, content=_page(path)))
