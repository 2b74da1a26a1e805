# CMake does the work; pass it options as in: make OPTIONS=-DDUNLIN_TUNE=OFF
# `make demo`, `make test` and `make package` first install any package that they lack. Nothing else does.

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
MAKEFLAGS += --no-print-directory

# When this changes, CMake looks again for the optional tools.
SYSTEM_PACKAGES ?= /var/lib/dpkg/status

.PHONY: all demo test bench install package clean

all:
	@if [ -n "$(OPTIONS)" ] || [ ! -e "$(BUILD)/configured" ] || [ "$(SYSTEM_PACKAGES)" -nt "$(BUILD)/configured" ]; \
	then cmake -S . -B "$(BUILD)" $(OPTIONS) && cmake -E touch "$(BUILD)/configured"; fi
	@cmake --build "$(BUILD)" --parallel $(JOBS)

demo:
	@cmake/install-missing.sh build
	@$(MAKE) all
	"$(BUILD)/bin/mpicc" -O2 examples/heat.c -o "$(BUILD)/heat"
	"$(BUILD)/bin/mpiexec" -n 4 "$(BUILD)/heat" "$(BUILD)/heat.png"

test:
	@cmake/install-missing.sh test
	@$(MAKE) all
	@cmake --build "$(BUILD)" --parallel $(JOBS) --target tests
	ctest --test-dir "$(BUILD)" --parallel $$(($(JOBS) + 1)) --output-on-failure --no-tests=error

# PARTS chooses some of those in bench/run.sh, as in: make bench PARTS="areas applications"
bench: all
	bench/run.sh "$(BUILD)" $(PARTS)

install: all
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

package:
	@cmake/install-missing.sh package
	@$(MAKE) all
	@packaging/package.sh "$(BUILD)" "$(BUILD)/packages"

clean:
	rm -rf "$(BUILD)"
