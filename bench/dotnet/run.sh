#!/bin/bash
# run.sh [BUILD [PATTERN]]: times the .NET package beside C; with a pattern, only the rows whose names match it.
set -eu

here=$(dirname "$(realpath "$0")")
build=$(realpath "${1:-$here/../../build}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$build/bin/mpicc" -O2 -shared -fPIC "$here/twins.c" -o "$scratch/twins.so"
"$here/../../bindings/dotnet/build.sh" build "$here/Bench.csproj" -p:DunlinBuild="$build" >&2

# Otherwise the JIT waits up to a second before it optimises a row's code.
export DOTNET_TC_CallCountingDelayMs=0 LD_LIBRARY_PATH=$build/lib
printf '%-52s%10s%10s%8s\n' Microseconds 'C#' Twin Ratio
for threading in Serialized Multiple; do
    "$build/bin/mpiexec" -n 2 dotnet "$build/dotnet/bin/Bench/release/Bench.dll" "$scratch/twins.so" $threading "${2:-}"
done
