# SPDX-License-Identifier: MIT
# Two states of a small Debian archive, `old` and `new`. Each has enough of the real one for a root,
# and its own version of a made-up QEMU and of a program, `tool`, that prints its version.
mkdir -p lists/partial archives/partial pool
cat > apt.conf <<END
Dir::State::Lists "$PWD/lists"; Dir::State::status "/dev/null"; Dir::Cache "$PWD";
END
export APT_CONFIG=$PWD/apt.conf
apt-get update --error-on=any
apt-get -y --download-only install '?and(?essential,?archive(^stable$))' \
    apt base-files busybox-static ca-certificates dpkg-dev fakeroot mawk
cp archives/*.deb pool/
mv pool /run/out/
cd /run/out

binary() {
    rm -rf /tmp/deb && mkdir -p /tmp/deb/DEBIAN /tmp/deb/usr/bin "$3"
    printf '#!/bin/sh\necho %s\n' "$2" > "/tmp/deb/usr/bin/$1"
    chmod +x "/tmp/deb/usr/bin/$1"
    printf 'Package: %s\nVersion: %s\nArchitecture: all\nMaintainer: none\nDescription: x\n' \
        "$1" "$2" > /tmp/deb/DEBIAN/control
    [ "$1" = tool ] || echo "Source: qemu" >> /tmp/deb/DEBIAN/control
    dpkg-deb --root-owner-group --build /tmp/deb "$3"
}

qemu_source() {
    mkdir -p "/tmp/qemu-$1/include/plugins"
    echo "#define QEMU_PLUGIN_VERSION $2" > "/tmp/qemu-$1/include/plugins/qemu-plugin.h"
    local name=qemu_$1.orig.tar.xz
    tar -C /tmp -cJf "$3/$name" "qemu-$1"
    local size=$(stat -c %s "$3/$name")
    cat > "$3/qemu_$1.dsc" <<END
Format: 3.0 (quilt)
Source: qemu
Binary: qemu-system-common
Version: $1
Checksums-Sha256:
 $(sha256sum < "$3/$name" | cut -d' ' -f1) $size $name
Files:
 $(md5sum < "$3/$name" | cut -d' ' -f1) $size $name
END
}

suite() {
    local suite=$1 date=$2 folder=dists/$1
    shift 2
    mkdir -p "$folder/main/source" "$folder/main/binary-$(dpkg --print-architecture)"
    for each; do dpkg-scanpackages "$each"; done > "$(echo "$folder"/main/binary-*)/Packages"
    for each; do dpkg-scansources "$each"; done > "$folder/main/source/Sources"
    {
        printf 'Suite: %s\nCodename: %s\nDate: %s\nComponents: main\n' "$suite" "$suite" "$date"
        printf 'Architectures: %s\nSHA256:\n' "$(dpkg --print-architecture)"
        cd "$folder"
        for file in main/*/*; do
            echo " $(sha256sum < "$file" | cut -d' ' -f1) $(stat -c %s "$file") $file"
        done
    } | cat > "$folder/Release"
}

state() (
    mkdir "$1" && cd "$1" && ln -s ../pool pool
    binary tool "$2" own
    binary qemu-system-common "$2" backports
    qemu_source "$2" "$3" backports
    suite trixie "$4" pool/ own
    suite trixie-backports "$4" backports
)
state old 1 7 'Mon, 02 Mar 2026 08:00:00 UTC'
state new 2 8 'Mon, 01 Jun 2026 08:00:00 UTC'
