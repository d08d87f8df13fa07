PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: test demo lint

test: $(READY)
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist worksteal

demo: $(READY)
	$(BIN)/monograde demo

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(READY): pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint requirements-dev.txt --editable '.[dev]'
	touch $@
