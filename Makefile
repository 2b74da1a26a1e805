# CMake does the work. Pass it options with, for example, make OPTIONS=-DDUNLIN_TUNE=OFF.

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
MAKEFLAGS += --no-print-directory

.PHONY: all test install clean

all:
	cmake -S . -B "$(BUILD)" $(OPTIONS)
	cmake --build "$(BUILD)" --parallel $(JOBS)

test: all
	cmake --build "$(BUILD)" --parallel $(JOBS) --target tests
	ctest --test-dir "$(BUILD)" --parallel $(JOBS) --output-on-failure

install: all
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

clean:
	rm -rf "$(BUILD)"
