#!/bin/bash
# run.sh [BUILD]: prints the latency and the bandwidth of the .NET package beside those of C.
set -eu

here=$(dirname "$(realpath "$0")")
build=$(realpath "${1:-$here/../../build}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$build/bin/mpicc" -O2 -shared -fPIC "$here/pingpong.c" -o "$scratch/pingpong.so"
"$here/../../bindings/dotnet/build.sh" build "$here/PingPong.csproj" -p:DunlinBuild="$scratch" >&2
LD_LIBRARY_PATH=$build/lib "$build/bin/mpiexec" -n 2 dotnet "$scratch/dotnet/bin/PingPong/release/PingPong.dll" \
    "$scratch/pingpong.so"
