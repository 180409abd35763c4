PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint benchmarks install system browser

demo: install
	@$(BIN)/aer demo

test: lint browser
	$(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: install
	$(BIN)/python benchmarks/speed.py

install: .venv/.base

system:
	@PYTHON=$(PYTHON) bash scripts/system-packages

browser: | system
	@PYTHON=$(PYTHON) bash scripts/system-packages --with-browser

.venv/.base: pyproject.toml constraints.txt | system
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	@touch $@

.venv/.dev: .venv/.base
	$(PIP) --editable '.[dev]'
	@touch $@
