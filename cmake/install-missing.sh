#!/bin/bash
# Installs the Debian or Ubuntu packages that this machine lacks for one purpose: build, package, test, lint, verbs, fuzz or arm.
set -eu

missing=()

# need COMMAND [PACKAGE]
need() {
    command -v "$1" >/dev/null || missing+=("${2:-$1}")
}

case ${1:-} in
fuzz)
    need clang
    compgen -G '/usr/lib/llvm-*/lib/clang/*/lib/*/libclang_rt.fuzzer*.a' >/dev/null || missing+=(libclang-rt-dev)
    ;;
verbs)
    need qemu-system-x86_64 qemu-system-x86
    need rdma iproute2
    [[ -e /sbin/depmod ]] || missing+=(kmod)
    for package in busybox-static ibverbs-providers; do
        dpkg-query --status $package &>/dev/null || missing+=("$package")
    done
    ;;
arm)
    need aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu
    [[ -e /usr/aarch64-linux-gnu/include/stdio.h ]] || missing+=(libc6-dev-arm64-cross)
    need qemu-aarch64 qemu-user
    ;;
lint)
    need chromium
    need clang
    need clang-format
    need clang-tidy
    need findent
    need git
    need ninja ninja-build
    need shellcheck
    # For tests/cluster. These packages bring services, so `make test` does not install them.
    [[ -e /usr/sbin/sshd ]] || missing+=(openssh-server)
    need srun slurm-client
    [[ -e /usr/sbin/slurmd && -e /usr/sbin/slurmctld ]] || missing+=(slurmd slurmctld)
    dpkg-query --status libpmix-dev &>/dev/null || missing+=(libpmix-dev)
    need ss iproute2
    need nft nftables
    need pgrep procps
    ;&
test)
    need c++ g++
    need pkg-config
    need nm binutils
    need fi_info libfabric-bin
    need gfortran
    compgen -G '/usr/lib/*/libmpichfort.so' >/dev/null || missing+=(libmpich-dev)
    compgen -G '/usr/lib/*/libmpi_mpifh.so' >/dev/null || missing+=(libopenmpi-dev)
    need hpcc
    need NPmpich2 netpipe-mpich2
    compgen -G '/usr/lib/*/scalapack/mpich-tests/xdlu' >/dev/null || missing+=(scalapack-mpi-test)
    need bindfs
    need valgrind
    need gdb
    need spin
    need javac default-jdk-headless
    [[ -e /usr/share/java/junit-jupiter-engine.jar ]] || missing+=(junit5)
    need man man-db
    [[ -d /usr/lib/python3/dist-packages/mpi4py ]] || missing+=(python3-mpi4py)
    [[ -d /usr/lib/python3/dist-packages/numpy ]] || missing+=(python3-numpy)
    ;&
package)
    ! command -v dpkg >/dev/null || need dpkg-shlibdeps dpkg-dev
    ;&
build)
    echo '#include <stdio.h>' | ${CC:-cc} -E - &>/dev/null || missing+=(gcc libc6-dev)
    [[ -e /usr/include/rdma/fabric.h ]] || missing+=(libfabric-dev)
    need cmake
    need make
    need python3
    ;;
*)
    echo "Usage: $0 build|package|test|lint|verbs|fuzz|arm" >&2
    exit 2
    ;;
esac

if ((${#missing[@]} == 0)); then
    exit 0
fi

as_root=()
((EUID == 0)) || as_root=(sudo)
for command in apt-get "${as_root[@]}"; do
    if ! command -v "$command" >/dev/null; then
        echo "There is no $command here. Install these yourself and try again: ${missing[*]}" >&2
        exit 1
    fi
done

echo "Installing ${missing[*]}"
"${as_root[@]}" apt-get update -q
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "${missing[@]}"
