PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-bounds test-lowest lint format docs tutorials dist

demo: $(VENV)/.runtime $(VENV)/.kernels
	$(BIN)/python examples/demo.py

# One thread a worker, since the two workers fill a small machine.
test: $(VENV)/.dev $(VENV)/.kernels
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -q -n 2 --dist worksteal $(PYTEST_OPTIONS)

# The kernels check no index unless they are compiled to, so this run has a cache of its own.
test-bounds: $(VENV)/.dev
	rm -rf $(VENV)/checked-kernels
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(abspath $(VENV))/checked-kernels $(MAKE) test PYTEST_OPTIONS=tests/search

# The same tests, with each run-time dependency at the lower bound that pyproject.toml declares.
LOWEST = import re, tomllib; project = tomllib.load(open("pyproject.toml", "rb"))["project"]; \
	print(*(re.sub(">=([^,]+).*", "==\\1", each) for each in project["dependencies"] + project["optional-dependencies"]["dask"]))
test-lowest:
	$(MAKE) test VENV=.venv-lowest PINS="$$($(PYTHON) -c '$(LOWEST)')"

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

docs: $(VENV)/.docs
	$(BIN)/mkdocs build --strict

tutorials: $(VENV)/.dev $(VENV)/.kernels
	$(BIN)/python tutorials/refresh.py
	$(BIN)/python tutorials/draw_pictures.py

dist: | $(BIN)/python
	$(BIN)/python -m pip install --quiet build
	$(BIN)/python -m build

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# Numba notices a change to a kernel's own file, but not to the files of the parts that it inlines.
$(VENV)/.kernels: $(shell find $(addprefix qiskit_qgnn/,support graphs simulator search) -name '*.py') | $(BIN)/python
	find qiskit_qgnn -name '*.nb[ic]' -delete
	touch $@

$(VENV)/.runtime: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# Only the tests of TorchConnector need torch, so one release of it is enough.
$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev,torch]" torch==2.13.0 $(PINS)
	touch $@ $(VENV)/.runtime

$(VENV)/.docs: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[docs]"
	touch $@
