# SPDX-License-Identifier: MIT
# Whether our own series still apply to Debian's kernel, from the files that they touch alone.
version=$(dpkg-query -W -f '${Version}' "$PACKAGE")
[ "$version" != "$KNOWN_GOOD" ] || exit 0

patches=(/run/in/series/*/*.patch)
sed -n "s,^--- a/\([^[:space:]]*\).*,$PACKAGE/\1,p" "${patches[@]}" | sort -u > wanted
# A file that an earlier patch creates is not in the archive.
tar -xf "/usr/src/$PACKAGE.tar.xz" --strip-components=1 --no-same-owner -T wanted 2> /dev/null || :
for patch in "${patches[@]}"; do
    patch -p1 --fuzz=0 --forward --batch --silent < "$patch" ||
        { echo "error: ${patch#/run/in/series/} does not apply to Linux $version"; exit "$MISFIT"; }
done
