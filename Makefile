# Needs a C compiler, make and Python 3.10 or later. All else is installed from PyPI into .venv.
# gpuArray also needs Octave and its headers (octave and octave-dev on Debian).
#
#   make demo     train an RBM, on the GPU if there is one
#   make octave   build gpuArray as a package for Octave's pkg install
#   make test     run the tests; or a part: test-c, test-cuda12, test-sanitized, test-python,
#                 test-octave, test-package
#   make lint     check the format, the warnings and the types; or a part: lint-c, lint-python
#   make format   format the C, CUDA and Python sources
#   make clean    remove the builds and .venv
#
# These take minutes each, and are no part of `make test`:
#
#   make test-install            install from a wheel, the sdist and git, into new environments
#   make test-thread-sanitized   test threads with the whole library under ThreadSanitizer
#   make test-allocations        fail each allocation in every way, under AddressSanitizer
#   make fuzz                    run libFuzzer, which needs clang; or a part: fuzz-calls, fuzz-parsers

PYTHON ?= python3
JOBS ?= $(shell nproc)
# CUDA 13 needs driver 580 and a card of compute capability 7.5. Empty where there is no driver.
CUDA_EXTRA ?= $(shell nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader \
    2>/dev/null | awk -F, 'NR == 1 && $$1 + 0 { print ($$1 + 0 >= 580 && $$2 + 0 >= 7.5) ? "cuda13" : "cuda12" }')
HAS_OCTAVE := $(if $(shell command -v octave-config),ON,OFF)

BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
export CMAKE_BUILD_PARALLEL_LEVEL := $(JOBS)

C_FOLDERS := include src python/ext tests/c tests/fuzz examples $(if $(HAS_OCTAVE:OFF=),matlab)
C_FILES := $(shell find $(C_FOLDERS) -name '*.c')
HEADERS := $(shell find $(C_FOLDERS) -name '*.h')
FORMATTED := $(C_FILES) $(HEADERS) $(shell find src bench -name '*.cu' -o -name '*.cuh')

.PHONY: test demo octave test-c test-cuda12 test-sanitized test-thread-sanitized test-python \
    test-octave test-package test-install test-allocations lint lint-c lint-python tidy format clean \
    sanitized thread-sanitized package

test: test-c test-cuda12 test-sanitized test-python test-octave test-package

# ---- Tools: the dependency groups of pyproject.toml ----

.venv/created:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet 'pip>=25.1'
	touch $@

.venv/build-tools .venv/test-tools .venv/lint-tools: .venv/%-tools: pyproject.toml .venv/created
	$(BIN)/python -m pip install --quiet --group $*
	touch $@

# Apart, so that only test-cuda12 finds it.
.venv/oldest-nvrtc: pyproject.toml .venv/created
	$(BIN)/python -m pip install --quiet --upgrade --target $@ --group oldest-nvrtc
	touch $@

# ---- Builds: these always run, and Ninja decides what is out of date ----

comma := ,
# $(call install,EXTRAS,BUILD_FOLDER,ON_FOR_TESTS_AND_WERROR)
install = $(BIN)/python -m pip install --quiet --no-build-isolation -C build-dir=$2 \
    -C cmake.define.FUSEMAT_WERROR=$3 -C cmake.define.FUSEMAT_TESTS=$3 \
    '.[$1$(addprefix $(comma),$(CUDA_EXTRA))]'

# The Python package, and beside it the C library, its tests and the MEX gateway.
package: .venv/build-tools
	$(call install,test,build/package,ON) -C cmake.define.FUSEMAT_OCTAVE=$(HAS_OCTAVE)

octave: .venv/build-tools
	$(BIN)/cmake -S . -B build/$@ -G Ninja --log-level=WARNING -DFUSEMAT_OCTAVE=ON \
	    -DPython_EXECUTABLE=$(CURDIR)/$(BIN)/python
	$(BIN)/cmake --build build/$@ --target octave_package
	@echo In Octave: pkg install $(CURDIR)/build/$@/matlab/fusemat-*.tar.gz

# $(call build_sanitized,SANITIZERS,TARGETS). Reports need only line numbers, and the default linker
# takes a second for each test.
define build_sanitized
$(BIN)/cmake -S . -B build/$@ -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_C_FLAGS_DEBUG=-g1 -DCMAKE_EXE_LINKER_FLAGS=$(if $(shell command -v ld.lld),-fuse-ld=lld) \
    -DFUSEMAT_TESTS=ON -DFUSEMAT_WERROR=ON -DFUSEMAT_SANITIZE=$1
$(BIN)/cmake --build build/$@ --target $2 -- --quiet
endef

sanitized: .venv/build-tools
	$(call build_sanitized,address$(comma)undefined,all)

thread-sanitized: .venv/build-tools
	$(call build_sanitized,thread,test_threads)

# A warning from a newer compiler must not stop the demo.
demo: .venv/build-tools
	$(call install,examples,build/demo,OFF)
	$(BIN)/python examples/rbm.py

# ---- Tests ----

SITE_PACKAGES = $(shell $(BIN)/python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
LIBRARY_WHEELS := scipy_openblas32 $(addprefix nvidia/,cu13 cuda_nvrtc cublas cufft cusolver cusparse nvjitlink)
WHEEL_FOLDERS = $$(printf ':$(SITE_PACKAGES)/%s/lib' $(LIBRARY_WHEELS) | cut -c 2-)
CTEST = FUSEMAT_TEST_LIBRARIES="$(WHEEL_FOLDERS)" \
    $(BIN)/ctest --parallel $(JOBS) --output-on-failure --no-tests=error --timeout 600

# The package's extra brings NVIDIA's libraries, which the C tests need on a GPU.
test-c test-sanitized test-thread-sanitized test-allocations: .venv/test-tools \
    $(if $(CUDA_EXTRA),package)

test-c: package
	$(CTEST) --test-dir build/package

test-cuda12: WHEEL_FOLDERS = $(CURDIR)/.venv/oldest-nvrtc/nvidia/cuda_nvrtc/lib
test-cuda12: package .venv/oldest-nvrtc
	FUSEMAT_TEST_CUDA12=1 $(CTEST) --test-dir build/package -R ^test_cuda_source

# The CUDA driver maps memory in ASan's shadow gap.
test-sanitized: sanitized
	ASAN_OPTIONS=protect_shadow_gap=0 $(CTEST) --test-dir build/sanitized

test-thread-sanitized: thread-sanitized
	$(CTEST) --test-dir build/thread-sanitized -R ^test_threads

test-allocations: sanitized
	export FUSEMAT_TEST_LIBRARIES="$(WHEEL_FOLDERS)" ASAN_OPTIONS=protect_shadow_gap=0; \
	    build/sanitized/tests/c/test_failed_allocations && \
	    build/sanitized/tests/c/test_failed_allocations --stand-in

test-python: package .venv/test-tools
	$(BIN)/python -m pytest -q -n $(JOBS)

test-package: package .venv/test-tools
	tests/install/check_package

test-install: .venv/build-tools .venv/test-tools
	tests/install/install_anew

ifeq ($(HAS_OCTAVE),ON)
test-octave: package
	$(BIN)/cmake --build build/package --target octave_package
	LD_LIBRARY_PATH="$(WHEEL_FOLDERS)$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH}" \
	    tests/octave/run build/package/matlab/fusemat-*.tar.gz $(JOBS)
else
test-octave:
	@echo "gpuArray is NOT tested, because octave-config is not installed" >&2
endif

# ---- Fuzzing: a corpus is kept for the next run, and an input that fails is saved beside it ----

FUZZ_SECONDS ?= 1200
FUZZERS := fuzz-calls fuzz-parsers
.PHONY: fuzz fuzzers $(FUZZERS)

fuzz: $(FUZZERS)

fuzzers: .venv/build-tools
	$(BIN)/cmake -S . -B build/$@ -G Ninja --log-level=WARNING -DCMAKE_C_COMPILER=clang \
	    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG='-O1 -gline-tables-only' \
	    -DFUSEMAT_TESTS=ON -DFUSEMAT_SANITIZE=fuzzer-no-link,address,undefined
	$(BIN)/cmake --build build/$@ --target $(subst -,_,$(FUZZERS))

# A vast allocation must fail, and the library must then refuse: it is no finding.
$(FUZZERS): fuzz-%: fuzzers .venv/test-tools
	mkdir -p build/corpus/$*
	FUSEMAT_TEST_LIBRARIES="$(WHEEL_FOLDERS)" \
	    build/fuzzers/tests/fuzz/fuzz_$* build/corpus/$* -artifact_prefix=build/corpus/$*- \
	    -max_total_time=$(FUZZ_SECONDS) -max_len=512 -len_control=0 -timeout=60 \
	    -malloc_limit_mb=2000000000 -print_final_stats=1

# ---- Lint ----

lint: lint-python lint-c

lint-python: package .venv/lint-tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict python bench examples

# The build compiles every C file with -Wall -Wextra -Werror.
lint-c: package .venv/lint-tools
	@echo clang-format
	@$(BIN)/clang-format --dry-run --Werror $(FORMATTED)
	@echo clang-tidy
	@$(MAKE) --no-print-directory --silent --keep-going -j $(JOBS) tidy

tidy: $(C_FILES:%=build/tidy/%.passed)

TIDY_INPUTS := .clang-tidy .venv/lint-tools $(HEADERS) CMakeLists.txt python/CMakeLists.txt \
    $(shell find $(C_FOLDERS) -name '*.def' -o -name '*.cmake' -o -name CMakeLists.txt)

# The program itself: starting its Python wrapper would take a quarter of the time.
CLANG_TIDY := .venv/lib/python3*/site-packages/clang_tidy/data/bin/clang-tidy

build/tidy/%.passed: % $(TIDY_INPUTS)
	$(CLANG_TIDY) --quiet --extra-arg=-fno-caret-diagnostics -p build/package $<
	mkdir -p $(@D) && touch $@

format: .venv/lint-tools
	@$(BIN)/clang-format -i $(FORMATTED)
	$(BIN)/ruff check --select I --fix
	$(BIN)/ruff format

clean:
	rm -rf build .venv .mypy_cache .pytest_cache .ruff_cache
