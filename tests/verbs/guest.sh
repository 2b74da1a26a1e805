#!/bin/bash
# Runs a shell command in an emulated machine that has real verbs: Soft-RoCE, as the card rxe0.
#
#   tests/verbs/guest.sh 'DUNLIN_TRANSPORT=fabric build/bin/mpiexec -n 2 ./program'
#
# The guest sees this machine's files read-only, writes in a /run of its own, and has no link to the outside.
# It is stopped after GUEST_SECONDS. `cmake/install-missing.sh verbs` installs what it needs.
set -euo pipefail

here=$(dirname "$0")
cache=$("$here/install.sh")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cp -r "$cache/root" "$scratch/root"
cp "$here/init.sh" "$scratch/root/init"
printf 'cd %q\n%s\n' "$PWD" "$*" >"$scratch/root/command"
(cd "$scratch/root" && find . | busybox cpio -o -H newc >../initrd 2>/dev/null)

timeout "${GUEST_SECONDS:-900}" qemu-system-x86_64 -accel tcg -cpu max -smp 2 -m 3G -nodefaults -display none \
    -serial stdio -no-reboot -kernel "$cache/kernel" -initrd "$scratch/initrd" \
    -append 'console=ttyS0 quiet loglevel=1 panic=-1 mitigations=off nokaslr no_timer_check cryptomgr.notests' \
    -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap </dev/null |
    sed -un 's/\r//; 0,/^guest is up/d; p' | tee "$scratch/log" || true
grep -q '^guest status 0$' "$scratch/log"
