# SPDX-License-Identifier: MIT
# Unpacks and patches a kernel in a workspace that may hold an earlier, or a killed, build.
set -o pipefail
shopt -s nullglob
export KBUILD_BUILD_TIMESTAMP=@0 KBUILD_BUILD_VERSION=1
export KBUILD_BUILD_USER=leakbench KBUILD_BUILD_HOST=leakbench

identity=${SOURCE_ID:-$(stat -c '%s %Y' "$SOURCE")}
if [ "$(cat unpacked 2>/dev/null)" != "$identity" ]; then
    rm -rf linux pristine unpacked
    mkdir linux pristine
    if [ -d "$SOURCE" ]; then
        tar -c -C "$SOURCE" --exclude=./.git . | tar -x -C linux --no-same-owner
        make -s -C linux mrproper
    else
        tar -xf "$SOURCE" -C linux --strip-components=1 --no-same-owner
    fi
    echo "$identity" > unpacked
fi

# A patch in a series' folder linux-X.Y replaces its namesake from that version of Linux on.
version=$(sed -n 's/^\(VERSION\|PATCHLEVEL\) = //p' linux/Makefile | paste -sd.)
patches=()
for patch in /run/in/series/*/*.patch; do
    name=${patch##*/}
    for folder in $(printf '%s\n' "${patch%/*}"/linux-* | sort -V); do
        if [ -f "$folder/$name" ] && printf '%s\n' "${folder##*/linux-}" "$version" | sort -CV; then
            patch=$folder/$name
        fi
    done
    patches+=("$patch")
done

# pristine/ keeps the original of every file that a series has ever touched here; an empty file
# stands for one that did not exist. Patching happens on a copy of it, and only what then differs
# goes into the tree, so that make sees old timestamps on everything else.
for file in $(sed -n 's,^\(+++ b\|--- a\)/\([^[:space:]]*\).*,\2,p' "${patches[@]}" /dev/null); do
    if [ ! -e "pristine/$file" ]; then
        cat "linux/$file" > original 2>/dev/null || :
        mkdir -p "$(dirname "pristine/$file")"
        mv original "pristine/$file"
    fi
done
rm -rf patched
cp -r pristine patched
find patched -type f -empty -delete
for patch in "${patches[@]}"; do
    patch -d patched -p1 --fuzz=0 --forward --batch --no-backup-if-mismatch < "$patch" ||
        { echo "error: ${patch#/run/in/series/} does not apply"; exit 1; }
done
find pristine -type f -printf '%P\n' | while read -r file; do
    if [ ! -e "patched/$file" ]; then
        rm -f "linux/$file"
    elif ! cmp -s "patched/$file" "linux/$file"; then
        install -D -m 644 "patched/$file" "linux/$file"
    fi
done

cd linux

# Kconfig drops an option whose dependencies are missing without a word.
require_fragments() {
    if dropped=$(grep -h '^CONFIG_.*=[^n]' /run/in/config/* /dev/null | grep -vxFf .config); then
        echo "error: the kernel config lacks" $dropped
        exit 1
    fi
}

# A recipe for a defense's module runs its kernel's script again, and ends here.
build_only_module() {
    [ -d /run/in/module ] || return 0
    make -s -j"$JOBS" modules
    cp -r /run/in/module /tmp/module
    make -s M=/tmp/module modules
    if grep -qx CONFIG_MODULE_SIG=y .config; then
        make -s M=/tmp/module INSTALL_MOD_PATH=/tmp/signed DEPMOD=true CONFIG_MODULE_COMPRESS_ALL= \
            CONFIG_MODULE_COMPRESS_GZIP= CONFIG_MODULE_COMPRESS_XZ= CONFIG_MODULE_COMPRESS_ZSTD= \
            modules_install
        find /tmp/signed -name '*.ko' -exec cp -t /tmp/module {} +
    fi
    install -D -m 644 -t /run/out/usr/local/lib/modules /tmp/module/*.ko
    exit
}
