# `make run` mines the bundled sample. Flags go in ARGS, as in: make run ARGS="--source notes/"
PYTHON ?= $(firstword $(foreach name,python3 python3.13 python3.12 python3.11,$(shell \
	$(name) -c 'import sys; (3, 11) <= sys.version_info < (3, 14) and print(sys.executable)' 2>/dev/null)))
BIN := .venv/bin

.PHONY: run test lint lowest pywb

run: .venv/installed
	@$(BIN)/luigi --module pipeline PhraseRanking $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --dist worksteal $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

lowest: .venv/installed-dev
	.ci/lowest

# For the tests of --site. It pins old libraries, so it has an environment of its own.
pywb: .venv/installed-dev
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv/pywb
	$(BIN)/uv pip install --quiet --python .venv/pywb pywb==2.10.0 'setuptools<81'

$(BIN)/python:
	@test -n "$(PYTHON)" || { echo "phrasemill needs Python 3.11, 3.12 or 3.13. Name one: make run PYTHON=..." >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@$(BIN)/python -m compileall -q pipeline nlp
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@$(BIN)/python -m compileall -q pipeline nlp
	@touch $@ .venv/installed
