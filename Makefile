PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
PACKAGES := --constraint constraints.txt --editable '.[dev]'
PIP_INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --no-compile
# More workers than cores, since the live tests mostly wait.
PYTEST := $(BIN)/pytest --numprocesses 4 --dist worksteal

# Without its caches, each of the tests' workers would compile every module and every test anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-all phrases lint fuzz mutants bench install

demo: $(INSTALLED)
	$(BIN)/python simulate.py

test: $(INSTALLED)
	$(PYTEST) -m 'not slow'

test-all: $(INSTALLED)
	$(PYTEST)

phrases: $(INSTALLED)
	$(BIN)/pytest --quiet --phrases write tests/protocol

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

fuzz: $(INSTALLED)
	$(BIN)/pytest -m hypothesis --hypothesis-profile=fuzz --timeout=0

# It takes long. Stop it at any time: it goes on where it was.
mutants: $(INSTALLED)
	$(BIN)/python -m benchmarks.mutants

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks.token_ring

install: $(INSTALLED)

# uv takes a fraction of pip's time, but reads none of its settings, such as a mirror.
$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "huntaway needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(PIP_INSTALL) --constraint constraints.txt uv
	$(BIN)/uv pip install --quiet --python .venv $(PACKAGES) || $(PIP_INSTALL) $(PACKAGES)
	touch $@
