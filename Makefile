PYTHON ?= python3
BIN := .venv/bin
MLCBENCH := $(BIN)/mlcbench
# DATASETS=emotions,flags narrows a study; ARGS passes any other overrides, such as ARGS="base=j48 n_jobs=4".
STUDY = $(MLCBENCH) run -m $(if $(DATASETS),dataset=$(DATASETS)) $(ARGS)
PYTEST_OPTIONS := --quiet --numprocesses auto --maxprocesses 4 --dist loadfile
PIP_INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test test-long test-slow test-latest test-slurm test-weka lint docs golden smoke standard large reproduce report irar stacked design improve undersampled scm_authors strong findings bench bench-auto bench-scale bench-parts lrwar

demo: .venv/.core
	$(MLCBENCH) run experiment=demo
	$(MLCBENCH) report results/demo

test: .venv/.dev
	$(BIN)/pytest $(PYTEST_OPTIONS) -m "not long"

# The rest of what CI tests: processes, clusters, the browser, the manual's examples and the committed studies.
test-long: .venv/.dev
	$(BIN)/pytest $(PYTEST_OPTIONS) -m long

# All tests, with the slow ones: the largest datasets, faults that take many processes to stage, more points of a crash,
# and more seeds of the mixed kills, edits and concurrent runs. ARGS=tests/datasets runs a part.
# Every example of the docs runs in a shell. It needs Octave and Firefox, from Debian or conda-forge.
# It installs PyTorch, skorch, CatBoost and imbalanced-learn, to run the manual's recipes, and downloads an embedding model.
test-slow: .venv/.slow-tests
	MLCBENCH_TEST_SLOW=1 $(BIN)/pytest --quiet --numprocesses auto --maxprocesses 2 --dist loadfile $(ARGS)

# The tests on the newest Python that we allow and the newest release of every dependency, in an environment that is
# made anew each time. If python3.13 is not on the PATH, give PYTHON=/path/to/it.
test-latest: PYTHON = python3.13
test-latest:
	$(PYTHON) -m venv --clear .venv-latest
	.venv-latest/bin/python -m pip install --quiet --editable '.[dev]'
	.venv-latest/bin/pytest $(PYTEST_OPTIONS) $(ARGS)

# Needs root and Debian's slurmctld, slurmd and slurm-client. It starts a one-node Slurm of its own on 127.0.0.1.
test-slurm: .venv/.dev
	MLCBENCH_TEST_SLURM=1 $(BIN)/pytest --quiet tests/runner/test_slurm.py

# Needs Debian's weka, and the reference material beside the checkout.
test-weka: .venv/.dev
	MLCBENCH_TEST_WEKA=1 $(BIN)/pytest --quiet -k "against_weka or against_mulan"

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy src

docs: .venv/.dev
	$(BIN)/mkdocs build

golden: .venv/.dev
	$(BIN)/python tests/golden/pins.py

smoke: .venv/.core
	$(MLCBENCH) run experiment=smoke

# Each computes into results/NAME_run, and only compares with results/NAME. Run it again to resume.
standard large: .venv/.lightgbm
standard: .venv/.xgboost
large: .venv/.rdata
standard large:
	$(STUDY) experiment=$@ require_datasets=true
	$(BIN)/python experiments/distance.py results/$@_run results/$@
	$(MLCBENCH) report results/$@_run --compare method

# Computes into results/paper, and only compares with results/reference. Run it again to resume.
reproduce: .venv/.rdata
	$(STUDY) experiment=paper output=results/paper require_datasets=true
	$(BIN)/python experiments/distance.py results/paper results/reference
	$(MLCBENCH) report results/paper

report: .venv/.core
	$(MLCBENCH) report results/reference

irar stacked design improve undersampled scm_authors: .venv/.rdata
strong: .venv/.lightgbm
irar stacked design improve undersampled scm_authors strong:
	$(STUDY) experiment=$@
	$(MLCBENCH) report results/$@

findings: .venv/.core
	$(BIN)/python experiments/findings.py $(ARGS)
	$(BIN)/python experiments/leaderboards.py

lrwar: .venv/.core
	$(BIN)/python experiments/lrwar_readings.py

bench: .venv/.dev
	$(BIN)/python experiments/bench.py $(ARGS)

bench-auto: .venv/.rdata
	$(BIN)/python experiments/bench_auto.py $(ARGS)

bench-scale: .venv/.rdata
	$(BIN)/python experiments/bench_scale.py $(ARGS)

bench-parts: .venv/.dev
	$(BIN)/python experiments/bench_readers.py
	$(BIN)/python experiments/large_files.py
	$(BIN)/python experiments/bench_report.py
	$(BIN)/python experiments/bench_rule_mining.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP_INSTALL) .
	@touch $@

.venv/.rdata .venv/.lightgbm .venv/.xgboost: .venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP_INSTALL) '.[$*]'
	@touch $@ .venv/.core

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP_INSTALL) '.[dev]'
	@touch $@ .venv/.core .venv/.rdata .venv/.lightgbm .venv/.xgboost

.venv/.slow-tests: .venv/.dev
	$(PIP_INSTALL) '.[slow-tests]'
	@touch $@
