PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test test-oldest lint bench docs

demo: $(VENV)/installed
	$(BIN)/microprint demo

test: $(VENV)/installed-test
	$(BIN)/pytest -q -n auto --dist loadfile

# The tests, on the lowest version of each dependency that pyproject.toml allows.
test-oldest:
	$(PYTHON) -m venv .venv-oldest
	sed -n 's/^    "\(.*\)>=\(.*\)",$$/\1==\2/p' pyproject.toml > .venv-oldest/pins.txt
	.venv-oldest/bin/python -m pip install -q -c .venv-oldest/pins.txt -e '.[test]'
	.venv-oldest/bin/pytest -q -n auto --dist loadfile

lint: $(VENV)/installed-test $(VENV)/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright --pythonpath $(BIN)/python
	$(BIN)/lint-imports

bench: $(VENV)/installed-bench
	$(BIN)/python -m benchmarks --write

docs: $(VENV)/installed
	$(BIN)/python docs/generate.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[$*]'
	touch $@
