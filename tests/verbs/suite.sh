#!/bin/bash
# Tests over verbs, for the inside of guest.sh: suite.sh BUILD [PART]... By default, the parts that `.ci/run` has.
set -euo pipefail

build=$(realpath "$1")
shell=$(realpath "$(dirname "$0")/../support/local-shell")
shift
cd /run # the one place to write in
newer=${MPI_PEERS:?names the folder of .ci/install-peers}/openmpi/lib
# An emulated machine on a busy host may stall for long.
export DUNLIN_TRANSPORT=fabric DUNLIN_LINK_SECONDS=120 DUNLIN_SUSPECT_SECONDS=0 MPIEXEC_TIMEOUT=600

# run RANKS PROGRAM [ARGUMENT]...
run() {
    echo "$SECONDS s: ${*:2} on $1 ranks${LD_LIBRARY_PATH:+, with libfabric 2}"
    "$build/bin/mpiexec" -n "$1" "$build/tests/$2" "${@:3}"
}

# expect PATTERN COMMAND...: the command must succeed, and print that.
expect() {
    local output
    output=$("${@:2}" 2>&1) && grep -q "$1" <<<"$output" && return
    printf '%s\n' "${*:2} was to succeed and print \"$1\", but gave:" "$output"
    return 1
}

with_each_libfabric() {
    FI_PROVIDER=verbs "$@"
    FI_PROVIDER=verbs LD_LIBRARY_PATH=$newer "$@"
}

# It takes the card's address away, and so comes last.
part_choice() {
    FI_LOG_LEVEL=warn expect 'provider verbs;ofi_rxm on rxe0' run 2 network/programs/brief
    ip address flush dev dummy0
    LD_LIBRARY_PATH=$newer expect 'though the RDMA card rxe0 is up' run 2 network/programs/brief
}

part_messages() {
    with_each_libfabric run 2 network/remapped_memory_is_not_stale
    with_each_libfabric run 3 rma/windows_span_machines
    with_each_libfabric run 3 stress/random_programs --seed 21 --rounds 1 --largest 256
}

# The two cards have no way to each other.
part_cards() {
    ip link add dummy1 up type dummy
    ip address add 10.78.0.1/24 dev dummy1
    rdma link add rxe1 type rxe netdev dummy1
    local carried="test \$(cat /sys/class/infiniband/rxe1/ports/1/hw_counters/sent_pkts) -gt 500"
    LD_LIBRARY_PATH=$newer FI_LOG_LEVEL=warn expect 'on rxe0 and rxe1' "$build/bin/mpiexec" --host a,b \
        --remote-shell "$shell" "$build/tests/network/programs/exchange" "$carried"
    FI_LOG_LEVEL=warn expect 'on rxe1, or else rxe0' "$build/bin/mpiexec" --bind-to none -n 2 \
        "$build/tests/network/programs/exchange"
    rdma link delete rxe1
    ip link delete dummy1
}

part_exits() {
    for _ in $(seq "${JOBS:-2}"); do
        with_each_libfabric run 3 network/programs/brief
    done
}

(($# > 0)) || set -- messages cards exits choice
for part; do
    echo "$SECONDS s: $part"
    "part_$part"
done
