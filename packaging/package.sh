#!/bin/bash
# package.sh BUILD FOLDER: packs a finished build into FOLDER, as an archive and, where dpkg is, as a .deb.
set -euo pipefail
umask 022

here=$(dirname "$(readlink -f "$0")")
build=$1
mkdir -p "$2"
folder=$(readlink -f "$2")
version=$("$build/bin/mpicc" -showme:version | cut -d' ' -f2)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/dunlin
prefix=usr/lib/dunlin

write_archive() {
    local archive=$folder/dunlin-$version-linux-$HOSTTYPE.tar.gz
    tar --create --gzip --file "$archive" --owner=0 --group=0 --numeric-owner --sort=name \
        --directory "$root/usr/lib" --transform "s,^dunlin,dunlin-$version,S" dunlin
    echo "Wrote $archive"
}

# Outside its prefix the package has only names that are Dunlin's own. postinst offers the usual ones.
add_public_names() {
    local command name public
    mkdir -p usr/bin usr/lib/pkgconfig usr/share/{doc,man/man1}
    for command in "$prefix"/bin/*; do
        name=${command##*/}
        [[ $name == dunlin* ]] && public=$name || public=$name.dunlin
        ln -s "../lib/dunlin/bin/$name" "usr/bin/$public"
        gzip -9n <"$prefix/share/man/man1/$name.1" >"usr/share/man/man1/$public.1.gz"
    done
    for name in "$prefix"/lib/pkgconfig/dunlin*.pc; do
        sed "s,^prefix=.*,prefix=/$prefix," "$name" >"usr/lib/pkgconfig/${name##*/}"
    done
    ln -s LICENSE "$prefix/share/doc/dunlin/copyright"
    ln -s ../../lib/dunlin/share/doc/dunlin usr/share/doc/dunlin
}

write_debian_package() {
    cd "$root"
    add_public_names
    mkdir DEBIAN
    install "$here"/debian/{postinst,prerm} DEBIAN
    find usr -type f -exec md5sum {} + >DEBIAN/md5sums

    cd "$work"
    cp "$here/debian/control" debian
    echo "dunlin ($version) unstable; urgency=medium" >debian/changelog
    printf '\n  * Built from source.\n\n -- The Dunlin project <>  %s\n' "$(date -R)" >>debian/changelog
    find "$root/$prefix"/lib* -type f \( -name '*.so*' -o -executable \) -exec dpkg-shlibdeps --warnings=0 {} + 2>&1 |
        sed "/name and version from library name 'libdunlin.so'/d" >&2 # the engine is private, so it has no version
    dpkg-gencontrol -P"$root"
    dpkg-deb --root-owner-group -Zgzip --build "$root" "$folder" >/dev/null
    echo "Wrote $folder/dunlin_${version}_$(dpkg --print-architecture).deb"
}

# With a component named, CMake leaves the manifest of the user's own installation alone.
DESTDIR='' cmake --install "$build" --component Unspecified --strip --prefix "$root/$prefix" >/dev/null
write_archive
if command -v dpkg >/dev/null; then
    write_debian_package
fi
