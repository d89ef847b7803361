PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed

.PHONY: demo test lint install bench reproduce

demo: $(INSTALLED)
	$(BIN)/centrolab compare --register demo
	$(BIN)/centrolab predict demo-iris examples/flowers.csv
	@echo "To use the command in this shell: . $(BIN)/activate"

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev,dask,ecg,postgres,xgboost]"
	touch $@

# `make bench ONLY="sweeps serving"` runs some of them.
ONLY ?= $(filter-out _%,$(basename $(notdir $(wildcard benchmarks/*.py))))
bench: $(INSTALLED)
	$(BIN)/python -m pip install --quiet --editable ".[bench]"
	$(BIN)/python -m pip install --quiet --no-deps fuzzy-c-means  # it pins NumPy 1, and runs on 2
	for name in $(ONLY); do echo "== $$name"; $(BIN)/python benchmarks/$$name.py || exit; done

reproduce: $(INSTALLED)
	$(BIN)/python benchmarks/_reproduce.py
