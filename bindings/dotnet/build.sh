#!/bin/bash
# build.sh build|pack PROJECT [OPTION]...: runs that dotnet command for the Release configuration, and leaves no server
# running. With DUNLIN_OPTIONAL set, packages that cannot be fetched are a remark instead of a failure.
set -eu

export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
# The tools run for seconds, too short for profile-guided compilation to pay.
export DOTNET_TieredPGO=0
options=("${@:2}" --disable-build-servers --verbosity quiet -maxCpuCount:1 -terminalLogger:off)

if ! dotnet restore "${options[@]}"; then
    [[ ${DUNLIN_OPTIONAL:-} ]] || exit 1
    echo "NuGet could not fetch what $2 needs, so it is not built. Run make again when NuGet can be reached." >&2
    exit 0
fi
dotnet "$1" "${options[@]}" --no-restore --configuration Release
