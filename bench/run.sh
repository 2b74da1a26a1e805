#!/bin/bash
# run.sh BUILD [PART...]: prints the figures of docs/performance.md, by default of all its parts.
# Every part runs even if one fails. The peers are those that `.ci/install-peers` has put in $MPI_PEERS.
set -u

build=$(realpath "${1:?name the build directory}")
shift
cd "$(dirname "$0")" || exit
parts=(areas cores applications overlap slow_link interfaces dotnet java calls coupled half_precision growth tools gpu sizes)

lacks() {
    ! command -v "$1" >/dev/null && echo "There is no $1, so this part is left out."
}

# Runs a command in a network of its own, whose loopback is held to 2 Gbit/s.
on_slow_link() {
    unshare --map-root-user --net sh -c \
        'ip link set lo up && tc qdisc add dev lo root tbf rate 2gbit burst 256kb latency 50ms && exec "$@"' sh "$@"
}

measure() {
    case $1 in
    areas) ./compare.py "$build" ;;
    applications) ./applications.py "$build" ;;
    overlap) ./overlap.py "$build" ;;
    slow_link) lacks tc || on_slow_link ./overlap.py "$build" --tcp ;;
    interfaces) ./interfaces.py "$build" ;;
    dotnet) lacks dotnet || dotnet/run.sh "$build" ;;
    java) lacks javac || java/run.sh "$build" ;;
    coupled) lacks gfortran || coupled/run.sh "$build" ;;
    calls)
        ./each.py "$build" call.c --library dunlin_call --alone --ranks 2 16 32 &&
            ./each.py "$build" call_cases.c --library dunlin_call --alone
        ;;
    half_precision) ./each.py "$build" float16.c ;;
    cores) ./compare.py "$build" {barrier,solver_step:2K}@"$(nproc)" \
        {bcast,reduce,allreduce,scatter,gatherv,allgather,alltoall,alltoallv,reduce_scatter,scan}:{8,400,4K,32K,256K}@"$(nproc)" ;;
    growth)
        ./compare.py "$build" threads:{1,2}@1/threads &&
            ./compare.py "$build" --beside nobody match_posted:{400,40000,400000}@2 commit_indexed:{80K,80M}@2 \
                {startup,memory:1K}@{20,80,320}
        ;;
    tools) ./compare.py "$build" --beside tools solver_step:2K@{2,8} ;;
    gpu) lacks nvidia-smi || ./each.py "$build" gpu.c --alone ;;
    sizes) ./sweep.py "$build" --plot "$build/sweep.svg" ;;
    *)
        echo "$1 is none of ${parts[*]}" >&2
        exit 2
        ;;
    esac
}

status=0
(($# > 0)) || set -- "${parts[@]}"
for part; do
    printf '\n## %s\n' "$part"
    measure "$part" || status=1
done
exit $status
