# docs/contributing/testing.md describes each target. `make help` lists them.
PYTHON ?= python3
VENV := .venv
BIN := $(CURDIR)/$(VENV)/bin
COLLECTION := $(VENV)/collections/ansible_collections/noloop/dns
LINKS := $(addprefix $(COLLECTION)/,galaxy.yml meta playbooks plugins roles)
RENDERERS := $(VENV)/bin/kustomize $(VENV)/bin/helm
PIP := -m pip install --quiet --disable-pip-version-check
PYTEST = $(BIN)/pytest -q $(PYTEST_ARGS)
TOOL := $(BIN)/python -m tests.lab.tools

# Without bytecode, each of the many short Python processes would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE
export PATH := $(BIN):$(PATH)
export ANSIBLE_COLLECTIONS_PATH := $(CURDIR)/$(VENV)/collections

# What `make test` runs, two at a time, so the longest come first. It leaves the `compat` tests to test-compat.
# Their prerequisites are made beforehand, since make puts off a target that waits for one.
CI_TARGETS := test-live test-unit test-wire test-molecule test-compat test-packaging test-sanity lint

.PHONY: help venv demo lint test test-unit test-molecule test-live test-compat test-hosts test-cluster namespaces cores
.PHONY: test-packaging test-sanity bench docs
.DELETE_ON_ERROR:

help:
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 20

demo: $(VENV)/.core $(LINKS) ## Find and repair the faults of an example fleet (no root)
	@bash examples/demo.sh

venv: $(VENV)/.dev $(RENDERERS) $(LINKS) $(VENV)/bin/noloop ## Install the development tools into .venv

test: namespaces cores ## Everything that CI runs (root)
	@$(MAKE) --no-print-directory --jobs 2 --keep-going --output-sync=target --old-file=namespaces --old-file=venv --old-file=cores \
		$(CI_TARGETS) UNIT_MARKS="not compat" NEWEST_FILTER="by_playbook or filters or rolled_back"

lint: venv ## ruff, mypy, import-linter and ansible-lint
	ruff check .
	ruff format --check .
	mypy
	lint-imports --no-cache
	ansible-lint --offline </dev/null

docs: venv ## Write docs/findings.md and docs/variables.md from the code (no root)
	$(BIN)/python -m tests.docs.reference

test-unit: venv ## Unit, property and playbook tests (no root)
	$(PYTEST) -n 2 -m "$(UNIT_MARKS)" tests/unit tests/fuzz tests/properties tests/cases tests/playbooks

test-molecule: namespaces ## Every role over ssh to light hosts (root)
	$(PYTEST) tests/lab tests/scenarios/test_light_hosts.py

test-live: namespaces cores ## Apply and roll back against a real API server (root)
	$(PYTEST) -n 2 tests/live

# The newest ansible-core no longer runs modules on Python 3.8.
test-compat: cores ## A sample on the oldest and the newest ansible-core (no root)
	.venv-oldest/bin/ansible --version </dev/null | sed -n 1p
	NOLOOP_TEST_VENV=$(CURDIR)/.venv-oldest NOLOOP_TEST_PYTHON=$$($(TOOL) python3.8) $(PYTEST) -m compat tests/cases tests/playbooks
	.venv-newest/bin/ansible --version </dev/null | sed -n 1p
	NOLOOP_TEST_VENV=$(CURDIR)/.venv-newest NOLOOP_TEST_PYTHON=$$($(TOOL) python3.13) $(PYTEST) -m compat \
		$(if $(NEWEST_FILTER),-k "$(NEWEST_FILTER)") tests/cases tests/playbooks

test-packaging: cores ## Both installs, ansible-doc pages, and the manual's examples and links (no root)
	NOLOOP_TEST_VENV=$(CURDIR)/.venv-newest $(PYTEST) tests/packaging tests/docs

test-sanity: venv ## ansible-test sanity, without Docker (no root)
	$(BIN)/python -m tests.sanity $(SANITY_ARGS)

bench: namespaces ## Speed and memory, into build/bench.json (root; not in CI)
	$(BIN)/python -m tests.bench $(BENCH_ARGS)

test-hosts: namespaces ## Molecule on hosts with systemd and real resolver daemons (root; not in CI)
	timeout --foreground 1h $(PYTEST) tests/scenarios/test_systemd_hosts.py

test-cluster: namespaces ## Each failure and its repair on a real kubeadm cluster; also SCENARIO (root; not in CI)
	@$(BIN)/python -m tests.cluster $(SCENARIO) --pytest $(PYTEST_ARGS)

namespaces: venv
	@$(BIN)/python -m tests.lab

cores: venv
	@$(MAKE) --no-print-directory --silent --jobs 2 .venv-oldest/.core .venv-newest/.core

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: requirements-dev.txt | $(BIN)/python
	$(BIN)/python $(PIP) --constraint $< ansible-core
	@touch $@

$(VENV)/.dev: requirements-dev.txt | $(VENV)/.core
	$(BIN)/python $(PIP) --requirement $<
	@touch $@

$(RENDERERS): | $(VENV)/.dev
	program=$$($(TOOL) $(@F)) && ln -sfn "$$program" $@

# The command, run from the checkout's own files.
$(VENV)/bin/noloop: | $(BIN)/python
	@printf '%s\n' '#!/bin/sh' 'bin=$${0%/*}' 'export PYTHONPATH="$${bin%bin}collections$${PYTHONPATH:+:$$PYTHONPATH}"' \
		'exec "$$bin/python" -m ansible_collections.noloop.dns.plugins.plugin_utils.cli "$$@"' >$@
	@chmod +x $@

# A folder of links, since one link to the checkout would contain itself.
$(LINKS):
	@mkdir -p $(@D)
	@ln -sfn ../../../../../$(@F) $@

.venv-oldest/.core: CORE := ansible-core==2.16.*
.venv-newest/.core: CORE := ansible-core
.venv-oldest/.core: CORE_PYTHON := python3.12
.venv-newest/.core: CORE_PYTHON := python3.13
.venv-%/.core: requirements-dev.txt | venv
	$$($(TOOL) $(CORE_PYTHON)) -m venv $(@D)
	$(@D)/bin/python $(PIP) --upgrade --constraint $< '$(CORE)'
	@touch $@

.PHONY: test-kubespray
test-kubespray: namespaces ## Kubespray's own playbook on lab hosts; give KUBESPRAY_DIR=... NOLOOP_NODE_CACHE=... (root; not in CI)
	@test -f "$(KUBESPRAY_DIR)/cluster.yml" || { echo "KUBESPRAY_DIR must name a Kubespray checkout." >&2; exit 2; }
	@$(TOOL) node-cache >/dev/null
	KUBESPRAY_DIR="$(KUBESPRAY_DIR)" timeout --foreground 2h $(PYTEST) -v tests/kubespray

.PHONY: test-helm
test-helm: venv ## Upstream charts and templates; give CHART_CLONES, OCCM_CHART_DIR, AZIMUTH_CHARTS_DIR or CAPO_DIR (no root; not in CI)
	@test -n "$(CHART_CLONES)$(OCCM_CHART_DIR)$(AZIMUTH_CHARTS_DIR)$(CAPO_DIR)" || { echo "Give CHART_CLONES, OCCM_CHART_DIR, AZIMUTH_CHARTS_DIR or CAPO_DIR." >&2; exit 2; }
	CHART_CLONES="$(CHART_CLONES)" OCCM_CHART_DIR="$(OCCM_CHART_DIR)" AZIMUTH_CHARTS_DIR="$(AZIMUTH_CHARTS_DIR)" CAPO_DIR="$(CAPO_DIR)" $(PYTEST) \
		$(if $(CHART_CLONES),tests/helm/test_table.py) $(if $(OCCM_CHART_DIR),tests/helm/test_occm_chart.py) \
		$(if $(AZIMUTH_CHARTS_DIR),tests/helm/test_azimuth_chart.py) $(if $(CAPO_DIR),tests/helm/test_capo_templates.py)

.PHONY: test-wire differential differential-ends differential-answers differential-faults differential-policies record-coredns
test-wire: namespaces ## Probes, and a sample of the differential test, against real resolvers (root)
	$(PYTEST) -n 2 tests/probes tests/differential

differential: namespaces ## Compare COUNT generated clusters with real resolvers; also SEED and OPTIONS (root)
	@$(BIN)/python -m tests.differential --count $(or $(COUNT),100) --seed $(or $(SEED),1) $(OPTIONS)

differential-ends: namespaces ## Check where names end in COUNT generated clusters; also SEED and OPTIONS (root)
	@$(BIN)/python -m tests.differential.ends --count $(or $(COUNT),100) --seed $(or $(SEED),1) $(OPTIONS)

differential-answers: namespaces ## Check the model of one CoreDNS on COUNT generated Corefiles; also SEED (root)
	@$(BIN)/python -m tests.differential.answers --count $(or $(COUNT),100) --seed $(or $(SEED),1)

differential-faults: namespaces ## Inject a fault that no file shows into COUNT clusters, and probe them; also SEED and OPTIONS (root)
	@$(BIN)/python -m tests.differential.faults --count $(or $(COUNT),100) --seed $(or $(SEED),1) $(OPTIONS)

differential-policies: venv ## Compare COUNT generated sets of network policies with network-config-analyzer; also SEED (no root)
	@$(BIN)/python -m tests.differential.policies --count $(or $(COUNT),1000) --seed $(or $(SEED),1)

record-coredns: namespaces ## Record a current CoreDNS's answers for the unit tests; give NOLOOP_COREDNS=... (root)
	@test -n "$(NOLOOP_COREDNS)" || { echo "NOLOOP_COREDNS must name a current CoreDNS." >&2; exit 2; }
	@$(BIN)/python -m tests.differential.answers --count 400 --record

.PHONY: differential-records differential-libraries
differential-records: namespaces ## Compare the Service records of COUNT generated namespaces with real CoreDNS's; also SEED (root)
	@$(BIN)/python -m tests.differential.records --count $(or $(COUNT),50) --seed $(or $(SEED),1)

differential-libraries: namespaces ## Compare look-ups against COUNT generated Corefiles with glibc's, musl's and Go's; also SEED (root)
	@$(BIN)/python -m tests.differential.libraries --count $(or $(COUNT),20) --seed $(or $(SEED),1)

.PHONY: test-real-parts
test-real-parts: namespaces ## The real OCCM and node cache; give NOLOOP_OCCM=... NOLOOP_NODE_CACHE=... (root; not in CI)
	timeout --foreground 1h $(PYTEST) -v tests/real_parts
