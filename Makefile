PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
# More workers than cores, since the live tests mostly wait.
PYTEST := $(BIN)/pytest --numprocesses 4 --dist worksteal

# Without its caches, each of the tests' workers would compile every module and every test anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-all lint fuzz bench install

demo: $(INSTALLED)
	$(BIN)/python simulate.py

test: $(INSTALLED)
	$(PYTEST) -m 'not slow'

test-all: $(INSTALLED)
	$(PYTEST)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

fuzz: $(INSTALLED)
	$(BIN)/pytest -m hypothesis --hypothesis-profile=fuzz --timeout=0

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks.token_ring

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "huntaway needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --constraint constraints.txt --editable '.[dev]'
	touch $@
