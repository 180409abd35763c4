PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
UV := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt
# uv takes a tenth of pip's time, but doesn't read pip's settings, which may name the only index within reach.
editable = $(UV) --editable $(1) || $(PIP) --editable $(1)
# uv compiles no bytecode, and compiling all of it takes a minute. Importing compiles only what is used.
unexport PYTHONDONTWRITEBYTECODE
IMPORTS := aerbench.api.studying, aerbench.cli, aerbench.models.chat, aerbench.report.run_text, genai_prices.data, \
	pydantic_ai.direct, pydantic_ai.models.anthropic, pydantic_ai.models.google, pydantic_ai.models.openai

# One more than there are cores, since many tests wait for a time limit or for another's fixture.
WORKERS ?= $(shell echo $$(($$(nproc) + 1)))
FOR_VERIFIERS := --python .venv/verifiers/bin/python --constraint constraints-verifiers.txt --editable '.[verifiers]'

.PHONY: demo test pytest lint benchmarks install system browser

demo: install
	@$(BIN)/aer demo

test:
	@$(MAKE) --no-print-directory --jobs 3 lint pytest

pytest: .venv/.dev .venv/.verifiers browser
	$(BIN)/pytest -q -n $(WORKERS) --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: install
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/certifying.py
	$(BIN)/python benchmarks/calls.py
	$(BIN)/python benchmarks/programs.py

install: .venv/.base

system:
	@PYTHON=$(PYTHON) bash scripts/system-packages

browser: | system
	@PYTHON=$(PYTHON) bash scripts/system-packages --for-tests

.venv/.base: pyproject.toml constraints.txt | system
	[ -x $(BIN)/pip ] || $(PYTHON) -m venv .venv
	$(PIP) uv
	$(call editable,.)
	@$(BIN)/python -c 'import $(IMPORTS)'
	@touch $@

# verifiers pins older SDKs than ours, so its tests get an environment of their own.
.venv/.verifiers: constraints-verifiers.txt .venv/.base
	$(PYTHON) -m venv --without-pip .venv/verifiers
	$(BIN)/uv pip install --quiet $(FOR_VERIFIERS) || $(BIN)/pip --quiet --python .venv/verifiers/bin/python install $(wordlist 3,6,$(FOR_VERIFIERS))
	@touch $@

.venv/.dev: .venv/.base
	$(call editable,'.[dev]')
	@touch $@
