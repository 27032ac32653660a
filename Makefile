# Needs Python 3.11 or later and Rust. Everything else is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench build

test lint bench: EXTRAS := --extras service,database,spark

demo: build
	mkdir -p out
	$(BIN)/samewise standardize examples/people.csv -o out/people.csv
	$(BIN)/samewise dedupe examples/people.csv -o out/clusters.csv --pairs out/pairs.csv
	@echo "The cleaned file is out/people.csv. Its duplicates are in out/clusters.csv, and why in out/pairs.csv."

test: build .venv/has-test
	cargo test --locked --workspace --exclude samewise-bindings
	rm -rf target/wheels
	$(BIN)/maturin build --locked --release --quiet --interpreter $(BIN)/python
	SAMEWISE_WHEEL=$$(echo $(CURDIR)/target/wheels/*.whl) $(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: build .venv/has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	cargo fmt --check
	PYO3_PYTHON=$(CURDIR)/$(BIN)/python cargo clippy --locked --workspace --all-targets -- -D warnings

BENCHES := standardize.py exchange_keys.py interfaces.py streaming.py limits.py matching.py "accuracy.py --ablations" \
	dedupe.py "dedupe.py --hostile" scale.py index.py service.py database.py report.py review.py spark.py \
	spark_dedupe.py

# Each runs to its end, and the target fails afterwards if any missed a figure.
bench: build .venv/has-test .venv/has-bench
	missed=0; for run in $(BENCHES); do $(BIN)/python benches/$$run || missed=1; done; exit $$missed

build: .venv/has-build
	VIRTUAL_ENV=$(CURDIR)/.venv $(BIN)/maturin develop --locked --release --quiet $(EXTRAS)

$(BIN)/python:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "pip>=25.1"

.PRECIOUS: .venv/has-%
.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --group $*
	touch $@
