#!/bin/bash
# Measures Java beside C on two ranks. Usage: bench/java/run.sh BUILD_DIRECTORY
set -eu

here=$(dirname "$(readlink -f "$0")")
bin=$(readlink -f "${1:?name the build directory}")/bin
jdk=${JAVA_HOME:-$(dirname "$(readlink -f "$(command -v javac)")")/..}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$bin/mpicc" -O2 -shared -fPIC -I"$jdk/include" -I"$jdk/include/linux" "$here/ping_pong.c" -o "$work/libping_pong.so"

measure() {
    "$bin/mpijavac" --api "$1" -Xlint:all -Werror -d "$work/$2" "$here/PingPong.java" "$here/$2.java"
    "$bin/mpiexec" -n 2 "$bin/mpijava" --api "$1" -Djava.library.path="$work" -cp "$work/$2" "$2"
}

measure openmpi OpenMpiPingPong
measure 1.2 MpjPingPong
