# CMake does the work; pass it options as in: make OPTIONS=-DDUNLIN_TUNE=OFF
# `make demo` and `make test` first install any package that they lack. Nothing else does.

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
MAKEFLAGS += --no-print-directory

.PHONY: all demo test install clean

all:
	@[ -z "$(OPTIONS)" ] && [ -e "$(BUILD)/cmake_install.cmake" ] || cmake -S . -B "$(BUILD)" $(OPTIONS)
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

install: all
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

clean:
	rm -rf "$(BUILD)"
