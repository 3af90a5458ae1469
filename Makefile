PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint docs results speed clips

demo: $(VENV)/installed
	$(BIN)/vehgym demo

test: $(VENV)/installed-dev
	$(BIN)/pytest -q -n auto --dist loadgroup

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/installed
	$(BIN)/python docs/generate.py

results: $(VENV)/installed-dev
	$(BIN)/python benchmarks/results.py --write
	$(BIN)/python benchmarks/validation.py --write

speed: $(VENV)/installed
	$(BIN)/python -m pip install -q -c constraints.txt -e ".[peers]"
	$(BIN)/python benchmarks/speed.py --write

clips: $(VENV)/installed
	$(BIN)/python docs/media/build.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e .
	touch $@

$(VENV)/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e ".[dev]"
	touch $@ $(VENV)/installed
