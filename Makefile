SHELL := bash
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
TOOLS := .tools/cli
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
export PATH := $(BIN):$(CURDIR)/$(TOOLS)/bin:$(PATH)

# Tests that need the public data sets skip without them; see CONTRIBUTING.md.
export DAYLOOM_TEST_DATA ?= $(wildcard ../shared/data)
# Whatever starts Ray runs with loopback as its only network.
ISOLATE ?= $(if $(shell ../shared/bin/loopback-only true 2>/dev/null && echo works),../shared/bin/loopback-only,scripts/isolate)

.PHONY: demo install test lint generate test-cluster test-install test-llm fuzz tools bench bento backbone

demo: .venv/installed
	dayloom demo $(if $(LOG),"$$LOG")

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/developing: .venv/installed
	$(PIP) --editable '.[all,dev]'
	touch $@

test: .venv/developing
	$(ISOLATE) pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder --ignore tests/cluster $(ARGS)

# On the one-node cluster that KUBECONFIG names. BUILD=no uses the images that it already has.
IMAGE ?= dayloom:0.1.0
test-cluster: .venv/developing $(TOOLS)
	@test -n "$$KUBECONFIG" || { echo "set KUBECONFIG to name a cluster for tests" >&2; exit 2; }
	$(if $(filter no,$(BUILD)),,scripts/build-test-images $(IMAGE))
	DAYLOOM_TEST_IMAGE=$(IMAGE) pytest --verbose --capture no tests/cluster $(ARGS)

lint: .venv/developing $(TOOLS)
	ruff check .
	ruff format --check .
	mypy
	lint-imports
	buf lint
	scripts/check-generated

generate: .venv/developing $(TOOLS)
	scripts/generate-protos
	python scripts/generate_reference.py
	scripts/render-manifests > k8s/dayloom.yaml

test-install: .venv/developing
	scripts/test-install

test-llm: .venv/developing
	scripts/test-llm

# Numba's cache does not tell checked code from unchecked, so this has a cache of its own.
fuzz: .venv/developing
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(CURDIR)/.tools/checked-kernels \
		$(ISOLATE) timeout 900 pytest tests/serving/fuzz.py $(ARGS)

tools: $(TOOLS)

$(TOOLS):
	micromamba create --quiet --yes --prefix $(CURDIR)/$@ --channel conda-forge \
		buf grpcurl geckodriver etcd kubernetes-client kubernetes-server kubernetes-helm

BENCHMARKS ?= serving journal mining habits features core next_app next_task stress time_killing screenshots wide report drift batch overload soak
bench: .venv/developing
	benchmarks/install-rivals
	for name in $(BENCHMARKS); do echo "== $$name"; $(ISOLATE) python benchmarks/$$name.py || exit; done

bento: .venv/developing
	python -m build --wheel
	BENTOML_DO_NOT_TRACK=True bentoml build

examples/node/node_modules: examples/node/package.json
	cd examples/node && npm install --silent

# The tests run offline, so the screenshot encoder's weights are fetched ahead.
backbone: .venv/developing
	hf download --quiet microsoft/resnet-50 config.json model.safetensors
