# Each target sets up what it needs in .venv. Without make, see the README.
PYTHON ?= python3
CONFIG ?= quick
ifndef RUN
RUN := runs/$(CONFIG)-$(shell date +%Y%m%d-%H%M%S)
endif
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: train play test lint

train: .venv/installed
	$(BIN)/python train.py --config $(CONFIG) --out $(RUN)
	$(BIN)/python evaluate.py $(RUN) --against heuristic --no-bidding --deals 5000

play: .venv/installed
	$(BIN)/python play.py

test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/mypy && ln -sfn ../../agents build/mypy/ddz_agents
	printf '%s\n' linux darwin win32 | xargs -P 3 -I @ $(BIN)/mypy --platform @ --cache-dir .mypy_cache/@
	npx --yes --package typescript@7.1.2 tsc --project .

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev,peers,examples]'
	touch $@ .venv/installed
