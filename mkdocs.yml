site_name: qiskit-qgnn
theme: readthedocs
nav:
  - Start here: index.md
  - A first graph: first-graph.md
  - The search: search.md
  - QUBO, Ising and max-cut: optimization.md
  - Learning on graphs: learning.md
  - Running your own circuits: primitives.md
  - Command: command.md
  - File formats: formats.md
  - Models and training: models.md
  - Your own ansatz: research.md
  - IBM hardware: hardware.md
  - Wide circuits: wide.md
  - Other vendors: vendors.md
  - Res-HQCNN: dissipative.md
  - Benchmarks: benchmarks.md
  - The papers' results: papers.md
  - API reference: api.md
  - Architecture: architecture.md
  - Contributing: contributing.md
hooks:
  - tutorials/site_pages.py
validation:
  anchors: warn
markdown_extensions:
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_source: false
            show_root_heading: true
            heading_level: 3
            docstring_options:
              warn_unknown_params: false
