#!/bin/bash
# Usage: tests/fuzz/run.sh [SECONDS [HARNESS]...]
# Builds the fuzzers in build-fuzz, with clang and libclang-rt-dev, and runs each for 60 s or the time given.
# What they have learnt stays there for the next run, and so does an input that makes one fail.
set -euo pipefail
cd "$(dirname "$0")/../.."

seconds=${1:-60}
CC=clang cmake -S . -B build-fuzz --log-level=WARNING -DDUNLIN_FUZZ=ON -DCMAKE_BUILD_TYPE=Debug \
    -DDUNLIN_SANITIZE=address,undefined,fuzzer-no-link -DCMAKE_C_FLAGS=-O1 >/dev/null
cmake --build build-fuzz --parallel "$(nproc)" --target tests_fuzz >/dev/null

cd build-fuzz/tests/fuzz
harnesses=("${@:2}")
((${#harnesses[@]} > 0)) || mapfile -t harnesses < <(find . -maxdepth 1 -type f -executable -printf '%f\n' | sort)
status=0
for harness in "${harnesses[@]}"; do
    mkdir -p "$harness.corpus"
    # The sanitizers' fixed address ranges clash with the wide randomisation of some kernels.
    if SEED_DIRECTORY=$harness.corpus UBSAN_OPTIONS=print_stacktrace=1 setarch --addr-no-randomize "./$harness" \
        -max_total_time="$seconds" -max_len=16384 -len_control=20 -timeout=25 -close_fd_mask=1 \
        -artifact_prefix="$PWD/$harness-" "$harness.corpus" >"$harness.log" 2>&1; then
        sed -nE "s/^#([0-9]+)\s+DONE +cov: ([0-9]+).*/$harness: \1 inputs, \2 edges/p" "$harness.log"
    else
        tail -n 80 "$harness.log"
        echo "$harness failed; all of its output is in $PWD/$harness.log"
        status=1
    fi
done
exit $status
