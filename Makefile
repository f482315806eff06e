# Each target sets up what it needs in .venv. Without make, see the README.
PYTHON ?= python3
CONFIG ?= quick
ifndef RUN
RUN := runs/$(CONFIG)-$(shell date +%Y%m%d-%H%M%S)
endif
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
WITHOUT_TORCH := import tomllib; \
	needs = tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"]; \
	print(*(each for each in needs if not each.startswith(("torch", "tensorboard"))), sep="\n")

.PHONY: train headline play test lint docs

train: .venv/installed
	$(BIN)/python train.py --config $(CONFIG) --out $(RUN)
	$(BIN)/python evaluate.py $(RUN) --against heuristic --no-bidding --deals 5000

# The README's first result. RLCard's agents run pip and import distutils.
headline: .venv/installed
	$(INSTALL) rlcard pip setuptools
	$(BIN)/python train.py --minutes 2.4 --out $(RUN)
	$(BIN)/python evaluate.py $(RUN) --against rlcard-rule --rules rlcard --no-bidding --deals 20000 --seed 2026

play: .venv/installed-play
	$(BIN)/python play.py

test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: .venv/installed-dev build/packages
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PYTHONPATH=build/packages $(BIN)/lint-imports --cache-dir build/imports
	printf '%s\n' linux darwin win32 | xargs -P 3 -I @ $(BIN)/mypy --platform @ --cache-dir .mypy_cache/@
	npx --yes --package typescript@7.1.2 tsc --project .

docs: .venv/installed-dev build/packages
	$(BIN)/mkdocs build --strict

# Tools that read the source must find agents/ under the name that it is installed as.
build/packages:
	mkdir -p $@ && ln -sfn ../../agents $@/ddz_agents

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed-play: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing what playing needs: about 600 MB on disk, and no PyTorch."
	@$(BIN)/python -c '$(WITHOUT_TORCH)' > .venv/playing.txt
	$(INSTALL) --requirement .venv/playing.txt
	$(INSTALL) --no-deps --editable .
	touch $@

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing what training needs. On Linux, PyTorch brings CUDA: a download of about 3 GB."
	@echo "To avoid that, see 'A smaller install' in docs/training.md."
	$(INSTALL) --editable .
	touch $@ .venv/installed-play

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev,peers,examples,chat,js,docs]'
	touch $@ .venv/installed .venv/installed-play
