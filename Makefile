# SPDX-License-Identifier: MIT
PYTHON ?= python3
BIN := .venv/bin
# A file stays with one worker, so that its guests boot once.
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: report reference reference-rtl sensitivity test test-guests test-kernels test-lab test-libraries test-rtl test-full lint bench bench-defenses fidelity docs setup preflight
.NOTPARALLEL:

ARGS ?= --brief
# The page is there as soon as `local` is done, and a failed test still leaves one for both.
report: setup
	@status=0; \
	for platform in local twin; do \
		$(BIN)/leakbench run --platform $$platform $(ARGS) || status=$$?; \
		[ $$status -le 1 ] || exit $$status; \
		[ $$platform = twin ] || { cp results/local/report.html results/report.html && \
			echo "First report, until the twin is done: results/report.html"; }; \
	done; \
	$(BIN)/leakbench report results/local results/twin --out results/report.html > /dev/null && \
	echo "Report for both: results/report.html" && exit $$status

RUNS ?= results/full
SMALL := --machine comet-lake --attack shin --workload context-switch --defense prefence
reference: setup
	$(BIN)/leakbench run --platform local --tier full --out $(RUNS)/local
	$(BIN)/leakbench run --platform twin --tier full --repetitions 3 --out $(RUNS)/twin
	$(BIN)/leakbench run $(SMALL) --seed 1 --out $(RUNS)/seed-1
	$(BIN)/leakbench run $(SMALL) --seed 2 --out $(RUNS)/seed-2
	rm -rf results/reference/local results/reference/twin results/reference/seed-?
	tar -cC $(RUNS) local/summary.json twin/summary.json seed-1/summary.json seed-1/tables \
		seed-2/summary.json seed-2/tables | tar -xC results/reference
	@# It names the disks and services of whoever made the run.
	sed -i -E 's/("Kernel command line": ?)"([^"\\]|\\.)*"/\1"left out"/' results/reference/local/summary.json
	$(MAKE) docs

reference-rtl: setup
	$(BIN)/leakbench run --platform rtl --tier full --repetitions 3 --out $(RUNS)/rtl
	tar -cC $(RUNS) rtl/summary.json | tar -xC results/reference
	$(MAKE) docs

# The claims whose verdicts rest on the model of a machine.
TIMED := prefence-no-training prefence-shin prefence-sms-undefended prefence-sms-defended \
	$(foreach attack,meltdown spectre rowhammer,flushblocker-$(attack) flushblocker-$(attack)-undefended) \
	catalyst-undefended catalyst-square-multiply \
	fase-undefended fase-naive fase-llsf fase-clsf fase-clsf-unmarked fase-llsf-isolates
sensitivity: setup
	$(BIN)/leakbench run --sensitivity $(TIMED:%=--claim %) --out $(RUNS)/sensitivity
	tar -cC $(RUNS) sensitivity/summary.json | tar -xC results/reference
	$(MAKE) docs

RECORD := $(BIN)/python benchmarks/record.py
bench: setup
	$(RECORD) twin_speed
	$(RECORD) exec_start
	$(RECORD) after_edit
	$(RECORD) victim_speed
	$(RECORD) paired_costs
	$(BIN)/leakbench run --platform local --brief > /dev/null
	$(RECORD) analysis_speed results/local
	$(MAKE) docs

bench-defenses: setup
	$(RECORD) fase_causes
	$(RECORD) zebrafix_stores
	$(RECORD) zebrafix_links
	$(RECORD) compile_time crypto zebrafix:unused zebrafix zebrafix-dmp
	$(MAKE) docs

fidelity: setup
	$(RECORD) twin_error
	$(RECORD) fidelity
	$(RECORD) twin_published
	$(RECORD) rtl_error
	$(MAKE) docs

docs: setup
	$(BIN)/python docs/generate.py

test: lint
	$(PYTEST) -m "not full"

test-guests: setup
	$(PYTEST) -m guests --dist load

test-kernels: setup
	$(PYTEST) -m kernels --dist loadgroup

test-lab: setup
	$(PYTEST) -m lab

test-libraries: setup
	$(PYTEST) -m libraries

test-rtl: setup
	$(PYTEST) -m rtl --dist load

test-full: lint
	$(PYTEST)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/python tests/lint/workflow.py
	$(BIN)/python tests/lint/c.py

setup: preflight .venv/installed

preflight:
	@command -v $(PYTHON) > /dev/null || \
		{ echo "$(PYTHON) is missing. Run: sudo apt-get install python3 python3-venv"; exit 1; }
	@PYTHONPATH=harness $(PYTHON) -m leakbench.preflight

.venv/installed: requirements.lock pyproject.toml | preflight
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --require-hashes --no-deps --use-pep517 -r requirements.lock
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
