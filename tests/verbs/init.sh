#!/bin/busybox sh
# shellcheck shell=dash
# The guest's first process. It gives /command the host's files and an RDMA card, and then turns the guest off.
/bin/busybox --install /bin
echo
echo "guest is up"
for module in /modules/*; do insmod "$module"; done
mount -t 9p -o trans=virtio,ro,cache=loose,msize=262144 host /host
mount -t proc proc /host/proc
mount -t sysfs sys /host/sys
mount -t devtmpfs dev /host/dev
mkdir /host/dev/shm
mount -t tmpfs shm /host/dev/shm
mount -t tmpfs run /host/run
ln -s /proc/self/fd /host/dev/fd
cp /command /host/run/command

export PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/run TMPDIR=/run
ulimit -l unlimited
chroot /host /bin/bash -ec '
    ip link set lo up
    ip link set dummy0 up
    ip address add 10.77.0.1/24 dev dummy0
    rdma link add rxe0 type rxe netdev dummy0
    bash /run/command </dev/null'
printf '\nguest status %d\n' $?
poweroff -f
