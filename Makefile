PYTHON ?= python3
BIN := .venv/bin
RUNTIME := .runtime/numpy.zip.gz
# Written so that any Python can read it, even 2.7.
CHECK_PYTHON := import sys; sys.version_info >= (3, 15) or sys.exit("Bayes Explorer needs Python \
3.15 or newer, but %s is %d.%d: name another, as in make run PYTHON=python3.15" \
% ((sys.executable,) + sys.version_info[:2]))
CHECK_NODE := if (parseInt(process.versions.node) < 26) { console.error("Linting Bayes Explorer \
needs Node.js 26 or newer, but this is " + process.version + "."); process.exit(1); }

.PHONY: run runtime test lint lint-scripts check-shipping bench pictures

run: .venv/.requirements
	$(BIN)/python -m bayes_ui.launcher $(if $(ADDRESS),--server.address $(ADDRESS))

runtime: $(RUNTIME)

test: lint
	$(BIN)/pytest -q $(TESTS)

lint: .venv/.development lint-scripts
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

ifneq ($(shell command -v npm)$(CI),)
lint-scripts: node_modules/.package-lock.json
	node_modules/.bin/eslint --max-warnings 0 .
else
lint-scripts:
	@echo "The browser's scripts were not linted: install Node.js."
endif

# Slow: it builds five environments. CLOUD_PYTHON names a Python 3.14.
check-shipping: .venv/.development $(RUNTIME)
	$(BIN)/pytest -q checks

bench: .venv/.development $(RUNTIME)
	$(BIN)/python -m benchmarks $(ONLY)

pictures: .venv/.development
	$(BIN)/python -m docs.pictures

# The environment is rebuilt if it is missing, incomplete, or from an older Python.
.venv/.requirements: requirements.txt
	@$(BIN)/python -c 'import pip; $(CHECK_PYTHON)' 2>/dev/null || \
		{ $(PYTHON) -c '$(CHECK_PYTHON)' && $(PYTHON) -m venv --clear .venv; }
	$(BIN)/python -m pip install -q "pip>=25.1" -r requirements.txt
	$(BIN)/python -m pip freeze > .venv/constraints.txt
	touch $@

# The constraints stop a development tool from changing the versions that users get.
.venv/.development: .venv/.requirements pyproject.toml
	$(BIN)/python -m pip install -q --group dev --constraint .venv/constraints.txt
	touch $@

$(RUNTIME): $(addprefix bayes_ui/host/runtime/,downloads.py packaging.py trimming.py) | .venv/.requirements
	$(BIN)/python -m bayes_ui.host.runtime

node_modules/.package-lock.json: package-lock.json
	@node -e '$(CHECK_NODE)'
	npm ci --no-audit --no-fund --loglevel=error
