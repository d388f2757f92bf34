PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint format

demo: $(VENV)/.runtime $(VENV)/.kernels
	$(BIN)/python examples/demo.py

test: $(VENV)/.dev $(VENV)/.kernels
	$(BIN)/python -m pytest -q -n 2

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

# Numba notices a change to a kernel's own file, but not to the files of the parts that it inlines.
$(VENV)/.kernels: $(wildcard qiskit_qgnn/simulator/*.py qiskit_qgnn/search/*.py) | $(BIN)/python
	rm -f qiskit_qgnn/*/__pycache__/*.nb[ic]
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev,torch]"
	touch $@ $(VENV)/.runtime
