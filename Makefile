BIN := .venv/bin
# `make PYTHON=PATH` chooses the Python. An environment whose Python has gone is made again.
VENV := $(or $(PYTHON),python3) scripts/make_venv.py $(PYTHON)
PINS := pyproject.toml constraints.txt $(if $(realpath $(BIN)/python),,no-python)
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
STAMPS := $(addprefix .venv/installed,-experiment -site -test) .venv/installed
PYTEST := $(BIN)/python -m pytest
# pip compiles on one core, and the libraries' own tests too. A few files are for later Pythons.
COMPILE := $(BIN)/python -m compileall -qq -j 0 -x /tests/ .venv/lib || true
WEB := scripts/relatum/collect/web
# The browser code is checked in a copy, so that no node_modules lies in the package.
NPM := $(BIN)/python -c "import sys; from pathlib import Path; \
	from relatum.collect.bundling import npm; npm(Path('.tools/web'), *sys.argv[1:])"

.PHONY: run install setup test lint pytest test-slow test-kernels test-conda test-slurm test-install test-examples
.PHONY: test-browser lint-web lock bench site docs no-python

run: .venv/installed
	$(BIN)/python -m snakemake --cores all

# All that the tutorials use. Then: source .venv/bin/activate
install: .venv/installed-experiment

setup: .venv/installed-test

test: setup
	$(MAKE) --no-print-directory --jobs 2 --keep-going lint pytest

pytest: setup
	$(PYTEST) --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

lint-web: .tools/web/node_modules
	for task in scripts/relatum/*/browser/web; do \
		rm -rf .tools/web/src && cp -r $(WEB)/. .tools/web && cp -r $$task .tools/web/src/task \
		&& $(NPM) run lint || exit 1; \
	done

lint: setup lint-web
	$(BIN)/python -m ruff check .
	$(BIN)/python -m ruff format --check .
	$(BIN)/python -m mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/python -m snakemake --lint

test-slow: setup
	$(PYTEST) -m slow

# The engines' tests again: on the plainest CPU that numba knows, with bounds checks.
test-kernels: setup
	NUMBA_CPU_NAME=generic NUMBA_BOUNDSCHECK=1 $(PYTEST) -m kernels

test-conda: setup
	tests/deployment/with_conda.sh $(PYTEST) -m conda tests/deployment

# The plugin slows every start of Snakemake where there is no Slurm, so it stays out of .venv.
test-slurm: setup
	$(PIP) --upgrade --no-deps --target .tools/slurm snakemake-executor-plugin-slurm \
		snakemake-executor-plugin-slurm-jobstep throttler
	PYTHONPATH="$(CURDIR)/.tools/slurm" tests/deployment/with_slurm.sh $(PYTEST) -m slurm tests/deployment

test-install: setup
	$(PYTEST) -m install tests/deployment

test-browser: setup
	$(PYTEST) -m browser

test-examples: setup
	$(PYTEST) -m examples

# After an edit to a recipe's code. CORRECTED=package.recipe SINCE="why" gives it a new id instead.
lock: setup
	$(if $(CORRECTED),,$(PYTEST) tests/pipeline/test_golden.py)
	$(BIN)/python -m relatum.pipeline.lock $(if $(CORRECTED),--corrected $(CORRECTED) --since "$(SINCE)")

bench: setup
	$(BIN)/python benchmarks/run.py $(PARTS)
	$(BIN)/python docs/tools/generate.py

# The manual as a site with search, in site/. A broken link or anchor fails it.
site: .venv/installed-site
	$(BIN)/python -m sphinx --quiet --fail-on-warning --fresh-env --doctree-dir .tools/doctrees docs site

# The generated parts of the README and the manual. The picture of the report needs Chromium.
docs: setup run
	$(BIN)/python docs/tools/generate.py --picture results/report.html

# A stamp for each set of packages. The one for the tests holds all the others.
.venv/installed-experiment: EXTRA := [experiment]
.venv/installed-site: EXTRA := [site]
.venv/installed-test: EXTRA := [test]
$(STAMPS): $(PINS)
	@$(VENV)
	@echo "Installing relatum$(EXTRA) into .venv, which takes a minute or more."
	$(PIP) --no-compile --editable '.$(EXTRA)'
	$(COMPILE)
	touch $(if $(findstring test,$(EXTRA)),$(STAMPS),$@ .venv/installed)

.tools/web/node_modules: $(WEB)/package-lock.json | setup
	mkdir -p .tools/web && cp $(WEB)/package*.json .tools/web
	$(NPM) ci --ignore-scripts --no-audit --no-fund
	touch $@
