#!/bin/bash
# Measures Java beside C on two ranks. Usage: bench/java/run.sh BUILD_DIRECTORY [PATTERN OF ROWS]
set -eu

here=$(dirname "$(readlink -f "$0")")
bin=$(readlink -f "${1:?name the build directory}")/bin
jdk=${JAVA_HOME:-$(dirname "$(readlink -f "$(command -v javac)")")/..}
rows=${2:-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$bin/mpicc" -O2 -shared -fPIC -I"$jdk/include" -I"$jdk/include/linux" "$here/twins.c" -o "$work/libtwins.so"

measure() {
    "$bin/mpijavac" --api "$1" -Xlint:all -Werror -d "$work/$2" "$here/Bench.java" "$here/$2.java"
    "$bin/mpiexec" -n 2 "$bin/mpijava" --api "$1" -Djava.library.path="$work" -cp "$work/$2" "$2" "$rows"
}

measure openmpi OpenMpiCases
measure 1.2 MpjCases
measure openmpi CallCases
