# Needs Python 3.11 or later and Rust. Everything else is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench build

test lint bench: EXTRAS := --extras service,database

demo: build
	mkdir -p out
	$(BIN)/samewise standardize examples/people.csv -o out/people.csv
	$(BIN)/samewise dedupe examples/people.csv -o out/clusters.csv --pairs out/pairs.csv
	@echo "The cleaned file is out/people.csv. Its duplicates are in out/clusters.csv, and why in out/pairs.csv."

test: build .venv/has-test
	cargo test --locked --workspace --exclude samewise-bindings
	$(BIN)/pytest

lint: build .venv/has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	cargo fmt --check
	PYO3_PYTHON=$(CURDIR)/$(BIN)/python cargo clippy --locked --workspace --all-targets -- -D warnings

# Each runs to its end, and the target fails afterwards if any missed a figure.
bench: build .venv/has-test .venv/has-bench
	missed=0; for run in standardize.py exchange_keys.py matching.py "accuracy.py --ablations" dedupe.py \
		"dedupe.py --hostile" index.py service.py database.py report.py review.py; do $(BIN)/python benches/$$run || missed=1; done; exit $$missed

build: .venv/has-build
	VIRTUAL_ENV=$(CURDIR)/.venv $(BIN)/maturin develop --locked --release --quiet $(EXTRAS)

$(BIN)/python:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "pip>=25.1"

.PRECIOUS: .venv/has-%
.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --group $*
	touch $@
