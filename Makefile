PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
READY := .venv/ready
export PATH := $(BIN):$(PATH)
export DO_NOT_TRACK := 1
export NO_GCE_CHECK := true

.PHONY: demo flights test lint docs bench setup

demo: $(READY)
	@$(BIN)/kpi demo .

flights: $(READY)
	$(BIN)/python examples/flights/load.py
	cd examples/flights && $(BIN)/dbt deps --quiet && $(BIN)/dbt build --quiet
	$(BIN)/kpi diagnose "why were cancellations up on 2013-02-08?" --no-save --project-dir examples/flights

test: $(READY)
	$(BIN)/pytest -n auto --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(READY)
	$(BIN)/python -m scripts.reference

BENCHMARKS ?= planted rows bridge startup drivers experiments events memory watch watch_speed search scale questions team fuzz_sql
bench: $(READY)
	@for name in $(BENCHMARKS); do echo "== $$name"; $(BIN)/python -m benchmarks.$$name || exit 1; done

setup: $(READY)

$(READY): pyproject.toml requirements.lock
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "kpi needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --no-deps -r requirements.lock -e .
	touch $@
