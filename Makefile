# `make run` opens the app on an example, and `make test` runs the tests. Each first makes .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint benchmark

run: .venv/installed
	$(BIN)/eqgino app $(ARGS)

test: .venv/installed
	$(BIN)/pytest -n auto --dist loadfile $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: .venv/installed
	$(BIN)/pip install --quiet -e ".[benchmark]"
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet torch==2.13.0 -e ".[dev]"
	touch $@
