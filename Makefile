# Every target makes the environment that it needs. PYTHON must be 3.11 or newer.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PEER_PYTHON ?= $(abspath $(BIN))/python

.PHONY: demo test lint lint-page docs bench test-label-studio test-ask

demo: $(VENV)/base.stamp
	$(BIN)/regild demo $(ARGS)

test: $(VENV)/dev.stamp
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 $(ARGS)

lint: $(VENV)/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The browser code's JSDoc types. Nothing else needs Node.js.
lint-page:
	npx --yes --package typescript@7.1.2 tsc

# The reference, and the tutorial's pictures, which need Chromium.
docs: $(VENV)/dev.stamp
	$(BIN)/python scripts/reference.py
	$(BIN)/python scripts/screenshots.py

# About 15 minutes. DATA names a folder of the public corpora (docs/benchmarks.md), for the peers that need them.
# PEER_PYTHON has sentence-transformers' other back ends, which need older libraries than ours (docs/benchmarks.md).
bench: $(VENV)/dev.stamp
	$(BIN)/python benchmarks/scale.py $(ARGS)
ifdef DATA
	$(BIN)/python -m pip install --quiet --editable '.[torch]'
	$(BIN)/python benchmarks/encoding.py --data $(DATA) --texts 1024 --peer-python $(PEER_PYTHON)
	$(BIN)/python benchmarks/find_speed.py --data $(DATA)
	$(BIN)/python benchmarks/pages.py --data $(DATA)
endif

test-label-studio: $(VENV)/dev.stamp
	$(BIN)/python tests/integrations/label_studio/with_real_server.py $(ARGS)

test-ask: $(VENV)/dev.stamp
	$(BIN)/python -m pip install --quiet --editable '.[torch]' accelerate openai
	$(BIN)/python tests/project/evidence/with_real_model.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/base.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/dev.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ $(VENV)/base.stamp
