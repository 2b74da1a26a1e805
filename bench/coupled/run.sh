#!/bin/bash
# run.sh BUILD [PYTHON]: times collective calls in Fortran and in Python beside C, with one client and one server.
set -euo pipefail

bin=$(realpath "${1:?name the build directory}")/bin
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$bin/mpicc" -O2 -fPIC -shared "$here/twin.c" -ldunlin_call -o twin.so
"$bin/mpifort" -O2 "$here/timing.f90" "$work/twin.so" -ldunlin_call_fortran -o timing

printf '| Microseconds for a call that echoes | This | C | Ratio |\n|---|--:|--:|--:|\n'
"$bin/mpiexec" -n 2 ./timing
"$bin/mpiexec" -n 2 "${2:-/usr/bin/python3}" -B -m mpi4py "$here/timing.py" "$work/twin.so"
