PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo quick test lint lint-python lint-js

demo: .venv/lab-installed
	$(BIN)/jupyter lab --ip=127.0.0.1 $(if $(filter 0,$(shell id -u)),--allow-root) notebooks/tour.ipynb

quick: .venv/dev-installed
	$(BIN)/pytest -q -n 2 -m "not slow"

# The tests start dozens of kernels, which would each compile the package if bytecode is not kept.
test: lint
	$(BIN)/python -m compileall -q hds_widgets
	$(BIN)/pytest -q -n 2

lint: .venv/dev-installed
	$(MAKE) -s -j2 lint-python lint-js

lint-python:
	$(BIN)/ruff check .
	$(BIN)/ruff format --check -q .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-js: js/node_modules/.package-lock.json
	cd js && npm run --silent check
	bash js/check-build

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/%-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".[$*]"
	$(if $(filter dev,$*),bash .ci/tools)
	touch $@

js/node_modules/.package-lock.json: js/package-lock.json | .venv/dev-installed
	cd js && npm ci --silent
