# `make run` and `make test` need only Python 3.11 or later. They keep their environment in .venv.

PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check install $(INSTALL_OPTIONS)

.PHONY: run test lint

run: .venv/installed
	$(BIN)/finaudit demo $(if $(PORT),--port $(PORT))

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	FINAUDIT_HOME=.venv/lint-home $(BIN)/python manage.py makemigrations --check --dry-run
	FINAUDIT_HOME=.venv/lint-home $(BIN)/mypy

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "FinAudit needs Python 3.11 or later. Name one with: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/pip
	@echo "Installing FinAudit's libraries in .venv. The first time takes a minute or two."
	$(PIP) --quiet --requirement requirements.txt
	$(PIP) --quiet --no-deps --editable .
	@touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(PIP) --quiet --requirement requirements-dev.txt
	@touch $@
