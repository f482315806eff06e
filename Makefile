# Each target sets up what it needs in .venv. Without make, see the README.
PYTHON ?= python3
CONFIG ?= quick
ifndef RUN
RUN := runs/$(CONFIG)-$(shell date +%Y%m%d-%H%M%S)
endif
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable
COMPILED := $(shell grep -rlE --include='*.py' '^@jit|numba' ddz_env agents)

.PHONY: train play test lint

train: .venv/installed .venv/compiled
	$(BIN)/python train.py --config $(CONFIG) --out $(RUN)
	$(BIN)/python evaluate.py $(RUN) --against heuristic --no-bidding --deals 5000

play: .venv/installed .venv/compiled
	$(BIN)/python play.py

test: .venv/installed-dev .venv/compiled
	$(BIN)/python -m pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/mypy && ln -sfn ../../agents build/mypy/ddz_agents
	$(BIN)/mypy
	npx --yes --package typescript@7.1.2 tsc --project .

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev,peers,examples]'
	touch $@ .venv/installed

# Numba's cache misses edits to a compiled function in another file.
.venv/compiled: $(COMPILED) | $(BIN)/python
	find ddz_env agents -name '*.nb[ic]' -delete
	touch $@
