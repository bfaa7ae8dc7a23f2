# So that every build and test shares one cache, links quickly, and leaves vet to the linter.
export GOFLAGS += -trimpath -ldflags=-w -vet=off
# The compiler, the linker, the linter and the tests all spend less time collecting garbage.
test-go test-e2e test-binary lint: export GOGC := 400

LINT_VERSION := 2.12.2
LINT := bin/golangci-lint-$(LINT_VERSION)
# Its cache holds absolute paths, and under -trimpath one checkout would be served another's.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
# Without Node, the tests that need it skip and say so.
WEB_PACKAGES := web/node_modules/.package-lock.json
NODE_PACKAGES := $(if $(shell command -v npm),e2e/node_modules/.package-lock.json $(WEB_PACKAGES))
export CHROMIUM ?= $(shell command -v chromium-headless-shell || command -v chromium)

# The tests of the binary and of the web app share one build.
TEST_BINARY := $(CURDIR)/bin/test/pawl
# What is skipped is noted here, by make and by testenv.Missing. CI that has ../shared may skip nothing.
SKIPS := $(CURDIR)/bin/test/skipped
skip = @echo '$(1)' | tee -a '$(SKIPS)' $(if $(and $(CI),$(wildcard ../shared)),&& false)
# These libraries only compute, on memory of their own: C that was translated to Go, the compiler of WebAssembly,
# hashes, parsers and codecs. Watching them finds no race of Pawl's, and slows them many times over.
UNWATCHED := modernc.org/lib... modernc.org/sqlite/lib modernc.org/memory github.com/tetratelabs/wazero/internal/... \
	golang.org/x/crypto/argon2 regexp/... compress/... image/... go/... strconv internal/strconv unicode/... golang.org/x/text/... \
	github.com/santhosh-tekuri/jsonschema/...
# Their atomic operations must stay calls, which the detector sees: the linker may take a generic function,
# such as sync.Map's, from one of them for the whole program.
RACE := -race $(foreach p,$(UNWATCHED),-gcflags='$(p)=-race=false -d=ssa/intrinsics/off')
# The packages for test-go, and more flags of go test.
PACKAGES ?= ./cmd/... ./examples/... ./internal/...
TEST_FLAGS ?=

# For test-live: a Hugging Face repository or a model of Ollama's library, a pattern for the tests'
# names, and the address of an Ollama that runs already.
LIVE_MODEL ?= ibm-granite/granite-3.3-2b-instruct
LIVE ?= ^TestLive
LIVE_HOST ?=
# To measure search too: a GGUF file or a Hugging Face repository of an embedding model, and llama.cpp's server.
LIVE_EMBEDDING ?=
LLAMA_SERVER ?= llama-server
# For fuzz: how many inputs each fuzzer tries, and a pattern for their names. A time such as 1m works
# too, but Go's fuzzer now and then takes the end of that for a failure.
FUZZ_TIME ?= 200000x
FUZZ ?= Fuzz

.PHONY: build web dist test test-long test-go test-e2e test-web test-binary lint test-live fuzz bench

build:
	CGO_ENABLED=0 go build -o bin/ ./cmd/pawl

dist:
	scripts/dist

# The bundle is committed, so that building Pawl takes Go alone.
web: $(WEB_PACKAGES)
	cd web && npm run -s types && npm run -s build

# Each job runs to its end. The browser has the machine to itself, since it burns more CPU the longer it waits.
# The others run side by side, and print their output in one piece (from GNU make 4 on).
test:
	@rm -f '$(SKIPS)'
	@$(MAKE) --no-print-directory -k -j 2 $(if $(filter output-sync,$(.FEATURES)),-O) test-go test-e2e lint; status=$$?; \
		$(MAKE) --no-print-directory test-web || status=$$?; \
		if [ -s '$(SKIPS)' ]; then echo 'Skipped:'; sort -u '$(SKIPS)' | sed 's/^/  /'; else echo 'Nothing was skipped.'; fi; \
		exit $$status

test-long:
	PAWL_TEST_LONG=1 $(MAKE) -k test-e2e test-go test-web PACKAGES='./internal/machine ./internal/app ./internal/check ./internal/expression' TEST_FLAGS='-count 1 -timeout 2h'

# Many tests wait more than they compute, so more of them run at once than there are cores. The race
# detector would sleep for a second at each exit.
GO_TEST = PAWL_TEST_BINARY='$(TEST_BINARY)' PAWL_TEST_SKIPS='$(SKIPS)' GORACE=atexit_sleep_ms=0 go test -p 3 -parallel 4 -timeout 30m $(TEST_FLAGS)

test-go: $(NODE_PACKAGES) $(if $(NODE_PACKAGES),bin/api-specs/.done) | bin/test
	$(GO_TEST) $(RACE) $(PACKAGES)

# What these test runs in the binary, so the race detector would only watch the tests themselves.
test-e2e: test-binary $(NODE_PACKAGES) bin/python/.done
	$(GO_TEST) ./e2e

# The official MCP client for Python. Without it one test skips.
bin/python/.done: e2e/requirements.txt
	-(python3 -m venv bin/python && bin/python/bin/pip install -q --no-compile -r $< && touch $@) || rm -rf bin/python

test-binary: | bin/test
	go build -o '$(TEST_BINARY)' ./cmd/pawl

# The vendors' descriptions of their APIs, against which the apps' requests are checked. Without them those tests skip.
bin/api-specs/.done: scripts/api-specs.mjs e2e/node_modules/.package-lock.json
	-node $<

bin/test:
	mkdir -p $@

test-web: test-binary $(NODE_PACKAGES)
	$(if $(and $(NODE_PACKAGES),$(CHROMIUM)),cd web && PAWL_TEST_BINARY='$(TEST_BINARY)' npm test,$(call skip,Node or Chromium is not installed: the web app is not tested))

# golangci-lint runs gofmt too. The tests in ./internal check the layers, Windows and macOS.
lint: $(LINT) $(NODE_PACKAGES) | bin/test
	$(LINT) run
	cd bench && ../$(LINT) run
	$(if $(NODE_PACKAGES),for folder in e2e bench; do (cd $$folder && ../e2e/node_modules/.bin/biome ci --error-on-warnings .) || exit; done,$(call skip,Node is not installed: JavaScript and the web app are not linted))
	$(if $(NODE_PACKAGES),cd web && npm run -s lint && scripts/check-generated.sh)
	go test -count 1 ./internal

test-live: $(if $(shell command -v ollama),,bin/ollama)
	PATH="$$PATH:$(CURDIR)/bin/ollama/bin" PAWL_LIVE_MODEL='$(LIVE_MODEL)' PAWL_LIVE_HOST='$(LIVE_HOST)' \
		PAWL_LIVE_SERVER='$(LLAMA_SERVER)' PAWL_LIVE_EMBEDDING='$(or $(realpath $(LIVE_EMBEDDING)),$(LIVE_EMBEDDING))' \
		go test ./e2e -run '$(LIVE)' -count 1 -timeout 4h -v

bin/ollama:
	@command -v micromamba >/dev/null || { echo 'install Ollama, or micromamba so that make can'; exit 1; }
	micromamba create -q -y -p '$(CURDIR)/$@' -c conda-forge 'ollama=0.24=cpu*'

# go test -fuzz would instrument every dependency too, which takes minutes to build and slows the search.
fuzz:
	go test -c -gcflags 'pawl/...=-d=libfuzzer' -o bin/fuzz ./internal/fuzz
	cd internal/fuzz && for name in $$(../../bin/fuzz -test.list '$(FUZZ)'); do echo $$name; \
		../../bin/fuzz -test.run '^$$' -test.fuzz "^$$name$$" -test.fuzztime $(FUZZ_TIME) -test.fuzzminimizetime 20x \
			-test.fuzzcachedir ../../bin/corpus || exit; done

bench:
	go test -run '^$$' -bench . -benchmem -p 1 ./...

$(LINT):
	GOBIN='$(CURDIR)/bin' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)
	mv bin/golangci-lint $@

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && npm ci --no-audit --no-fund
