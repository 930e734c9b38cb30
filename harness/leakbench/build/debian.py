# SPDX-License-Identifier: MIT
"""Recipes that unpack Debian's binary and source packages without installing them."""

import shlex
from collections.abc import Iterable

from leakbench.build import root
from leakbench.build.arch import Arch
from leakbench.build.recipe import Recipe

# A static link needs the archive of each such library. Its -dev package asks for its very version.
_ARCHIVES = r"""    libraries+=$(apt-cache dumpavail | awk -v libraries="$libraries" '
        BEGIN { count = split(libraries, names) }
        /^Package: / { name = $2 }
        /^Depends: / && name ~ /-dev$/ {
            for (i = 1; i <= count; i++)
                if (index($0, " " names[i] " (= ") && names[i] !~ /-dev$|^libc6$/)
                    printf " %s", name
        }')
"""


def private_apt(architecture: str, index: str) -> str:
    """Point apt at fresh lists of its own, so that the shared root stays as it is."""
    return f"""
mkdir -p lists/partial archives/partial
grep '^{index} ' /etc/apt/sources.list > sources.list
cat > apt.conf <<END
APT::Architecture "{architecture}"; APT::Architectures "{architecture}";
Dir::Etc::SourceList "$PWD/sources.list"; Dir::State::Lists "$PWD/lists";
Dir::State::status "/dev/null"; Dir::Cache "$PWD";
END
export APT_CONFIG=$PWD/apt.conf
apt-get update --error-on=any
"""


def binaries(arch: Arch, packages: Iterable[str], *, development: bool = False) -> Recipe:
    """A file tree of `packages` and the shared libraries that they depend on.

    Other dependencies are left out: lmbench's would bring a compiler and Perl into the guest.
    `development` keeps the -dev packages that they need, but for the compiler's own.
    """
    left_out = r"^lib(c6|c|gcc-.*|stdc[+][+]-.*)-dev$" if development else "-dev$"
    names = sorted(set(packages))
    script = f"""{private_apt(arch.debian, "deb")}
wanted=$(printf '%s\\n' {shlex.join(names)})
while :; do
    libraries=$(apt-cache depends --important $wanted |
        awk '!other && $1 ~ /Depends:$/ && $2 ~ /^(lib|zlib)/ && $2 !~ /{left_out}/ {{ print $2 }}
             {{ other = $1 ~ /^[|]/ }}')
{_ARCHIVES * development}    grown=$(printf '%s\\n' $wanted $libraries | sort -u)
    [ "$grown" != "$wanted" ] || break
    wanted=$grown
done
apt-get download $wanted
for deb in *.deb; do
    dpkg-deb --fsys-tarfile "$deb" | tar -x --no-same-owner -C /run/out \\
        --exclude='./usr/share/doc' --exclude='./usr/share/man' --exclude='./usr/share/locale' \\
        --exclude='./usr/share/lintian' --exclude='./usr/lib/*/gconv'
    dpkg-deb --show --showformat='${{Package}}:{arch.debian} ${{Version}}\\n' "$deb" \\
        >> /run/out/.packages
done
"""
    return Recipe(f"{names[0]}-{arch.name}", script, network=True, seconds=10, megabytes=20)


def backported_linux() -> Recipe:
    """linux.tar.xz, the newest kernel in the backports."""
    script = f"""{private_apt("amd64", "deb")}
package=$(apt-cache depends --important linux-source/{root.BACKPORTS} \
| awk '/Depends:/ {{ print $2 }}')
apt-get download "$package"
dpkg-deb --fsys-tarfile ./*.deb | tar -xO "./usr/src/$package.tar.xz" > /run/out/linux.tar.xz
dpkg-deb --show --showformat='${{Package}} ${{Version}}\\n' ./*.deb > /run/out/.packages
"""
    return Recipe("linux-backport", script, network=True, seconds=15, megabytes=160)


def source(package: str, members: Iterable[str] = (), *, of: str = "") -> Recipe:
    """A source package with Debian's patches applied, or only the upstream files `members`.

    `name/backports` takes the backport. With `of`, a binary package for the root, it is the
    source of the version that the root has, while the mirror still offers that.
    """
    name, _, backport = package.partition("/")
    unpack = "dpkg-source --no-check -x ./*.dsc tree && cp -a tree/. /run/out"
    if patterns := [f"*/{member}" for member in members]:
        unpack = (
            "tar -xf ./*.orig.tar.?z --no-same-owner -C /run/out --strip-components=1 "
            f"--wildcards {shlex.join(patterns)}"
        )
    wanted = [shlex.quote(f"{name}/{root.BACKPORTS}" if backport else name)]
    if of:
        query = f"dpkg-query -W -f '${{source:Version}}' {of.partition('/')[0]}"
        wanted.insert(0, f'{name}="$({query})"')
    script = f"""{private_apt("amd64", "deb-src")}
{" || ".join(f"apt-get source --download-only --only-source {each}" for each in wanted)}
{unpack}
echo {shlex.quote(f"src:{name}")} "$(sed -n '0,/^Version: /s/^Version: //p' ./*.dsc)" \\
    > /run/out/.packages
"""
    packages = ("dpkg-dev", "xz-utils", *filter(None, [of]))
    return Recipe(f"{name}-source", script, packages=packages, network=True, seconds=15)
