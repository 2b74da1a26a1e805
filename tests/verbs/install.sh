#!/bin/bash
# Unpacks Debian's kernel and the modules that guest.sh needs into a cache, and prints that folder's name.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

cache=${XDG_CACHE_HOME:-$HOME/.cache}/dunlin/guest
if [[ ! -d $cache ]]; then
    mkdir -p "${cache%/*}"
    scratch=$(mktemp -d "$cache.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch"
    download() {
        apt-get -qq -o APT::Sandbox::User="$(id -un)" download \
            "$(apt-cache depends linux-image-amd64 | awk '/Depends/ { print $2; exit }')"
    }
    download >&2 || { apt-get -qq update && download; } >&2
    dpkg-deb --extract linux-image-*.deb .
    [[ -d lib ]] || ln -s usr/lib lib
    release=$(ls lib/modules)
    depmod --basedir . "$release"

    mkdir -p ready/root/{bin,modules,host}
    mv boot/vmlinuz-* ready/kernel
    cp /bin/busybox ready/root/bin
    # Numbered, since they must be loaded in this order.
    modprobe --dirname . --set-version "$release" --all --show-depends virtio_pci 9pnet_virtio 9p dummy \
        crc32_generic rdma_rxe rdma_ucm | awk '$1 == "insmod" && !seen[$2]++ { print 100 + NR, $2 }' |
        while read -r number module; do cp "$module" "ready/root/modules/$number-${module##*/}"; done
    mv --no-target-directory ready "$cache" || [[ -d $cache ]]
fi
echo "$cache"
