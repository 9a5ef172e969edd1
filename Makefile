IMAGE ?= localhost/mullion:$(shell sed -n 's/^appVersion: //p' charts/mullion/Chart.yaml)
RUN := scripts/with-node
DEPENDENCIES := node_modules/.package-lock.json

.PHONY: help build demo test test-unit test-integration test-e2e test-moves test-upgrade lint format crds image clean
.PHONY: scanner fuzz bench soak chaos chaos-sabotage
.NOTPARALLEL:

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-18s %s\n", $$1, $$2 }' Makefile

# A linked node_modules belongs to another checkout, and npm ci would empty it.
$(DEPENDENCIES): package-lock.json
	@test -L node_modules || $(RUN) npm ci --ignore-scripts --no-audit --no-fund

build: $(DEPENDENCIES) ## Check types and compile into dist/
	$(RUN) tsc

demo: build ## Run a flow over real events on a throwaway cluster, and kill a worker on the way
	@$(RUN) node scripts/demo/main.ts

test: lint build test-unit test-integration test-e2e ## Run lint, types and every test

test-unit: build ## Run the tests that need no server
	$(RUN) vitest run --project unit

test-integration: build ## Run the tests against real brokers, databases and an API server
	MULLION_TEST_MAIN=dist/cli/main.js $(RUN) vitest run --project integration

test-e2e: build ## Run the tests that need pods (Linux, as root)
	$(RUN) node scripts/test-with-pods.ts e2e

test-moves: build ## Kill the operator in every phase of a move and of a snapshot, and move a flow on pods
	MULLION_TEST_MAIN=dist/cli/main.js $(RUN) node scripts/test-with-pods.ts moves

test-upgrade: build ## Roll workers, and on pods the operator too, from every release to this build, with events flowing
	MULLION_TEST_MAIN=dist/cli/main.js $(RUN) node scripts/test-with-pods.ts upgrade

lint: $(DEPENDENCIES) ## Check formatting, lint rules, import direction, the tools' types, generated files and workflows
	$(RUN) prettier --check .
	$(RUN) eslint .
	$(RUN) tsc -p test/sandbox
	$(RUN) node api/generate.ts --check
	$(RUN) node scripts/generate-install.ts --check
	$(RUN) node scripts/lint-workflows.ts

format: $(DEPENDENCIES) ## Format every file
	$(RUN) prettier --log-level warn --write .

crds: $(DEPENDENCIES) ## Generate crds/, schema/, the reference page, the chart's CRDs and deploy/install.yaml
	$(RUN) node api/generate.ts
	$(RUN) node scripts/generate-install.ts

scanner: $(DEPENDENCIES) ## Compile the JSON scanner to WebAssembly
	$(RUN) node scripts/build-scanner.ts

image: build ## Pack the image, named IMAGE, into build/mullion.tar, without Docker (Linux)
	$(RUN) node scripts/pack-image.ts $(IMAGE) build/mullion.tar

bench: build ## Measure against Flink and Kafka Streams, which takes hours; ARGS picks a part (docs/performance.md)
	$(RUN) node bench/main.ts $(ARGS)

soak: build ## Run a flow for 20 minutes, and show its memory and its topics' size
	$(RUN) node bench/main.ts soak

fuzz: $(DEPENDENCIES) ## Hold the fast paths to the plain ones; ARGS="SECONDS SEED" (600, and a new seed)
	$(RUN) node test/fuzz/main.ts $(ARGS)

chaos: build ## Inject 500 faults and strike 35 moves and snapshots, over all five stores, and check every result
	MULLION_TEST_MAIN=dist/cli/main.js $(RUN) node test/chaos/main.ts $(ARGS)

chaos-sabotage: build ## Break four safeguards on purpose, and check that the fault harness notices
	$(RUN) node test/chaos/sabotage.ts

clean: ## Remove dist/ and build/
	rm -rf dist build
