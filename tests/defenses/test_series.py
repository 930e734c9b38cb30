# SPDX-License-Identifier: MIT
"""What holds for every kernel series."""

import pytest

from leakbench import paths
from leakbench.build import kernel as linux
from leakbench.build import known_good, root
from leakbench.build.arch import ARCHES
from leakbench.build.recipe import Recipe

SERIES = {each.parent.name: each for each in paths.shipped().glob("defenses/kernel/*/patches")}


@pytest.fixture(scope="module")
def checked():
    """Unpacking Linux is the slow part, so one recipe looks at all series."""
    # There is no person to sign off, and the patches are not yet for MAINTAINERS.
    script = f"""touched=$(sed -n 's,^--- a/,*/,p' /run/in/*/*.patch | sort -u)
    set -f
    tar -xf /usr/src/{linux.SOURCE_PACKAGE}.tar.xz --strip-components=1 --wildcards \\
        --no-wildcards-match-slash '*/scripts' $touched 2> /dev/null || :
    set +f
    for series in /run/in/*; do
        name=$(basename $series)
        perl scripts/checkpatch.pl --no-tree --no-signoff --ignore FILE_PATH_CHANGES \\
            $(find $series -name '*.patch') > /run/out/$name.style || :
        cp -r . /tmp/$name
        cat $series/*.patch | patch -d /tmp/$name -p1 --batch --fuzz=0 > /run/out/$name.alone || :
    done"""
    packages = (linux.SOURCE_PACKAGE, "patch", "perl", "xz-utils")
    return Recipe("checkpatch", script, SERIES, packages).ensure()


@pytest.mark.toolchain
def test_all_series_apply_together_and_one_that_needs_fuzz_does_not(monkeypatch, tmp_path):
    monkeypatch.setattr(known_good, "LINUX", "another")
    linux.image(ARCHES["x86_64"], [], SERIES).check.ensure()

    # The outer lines of context are wrong, which patch forgives by default.
    hunk = " # not this\n VERSION = 6\n+# more\n PATCHLEVEL = 12\n # nor this\n"
    patch = f"--- a/Makefile\n+++ b/Makefile\n@@ -1,4 +1,5 @@\n{hunk}"
    (tmp_path / "1.patch").write_text(patch)
    monkeypatch.setattr(paths, "shipped", lambda: tmp_path)
    with pytest.raises(root.Misfit, match=r"moved/1\.patch does not apply to Linux 6\.12"):
        linux.image(ARCHES["x86_64"], [], {"moved": tmp_path}).check.ensure()


@pytest.mark.full
@pytest.mark.parametrize("name", SERIES)
def test_the_series_passes_checkpatch(checked, name):
    said = (checked / f"{name}.style").read_text()
    assert said.count("0 errors, 0 warnings") == len([*SERIES[name].rglob("*.patch")]), said


@pytest.mark.full
@pytest.mark.parametrize("name", SERIES)
def test_the_series_applies_alone(checked, name):
    said = (checked / f"{name}.alone").read_text().splitlines()
    assert said
    assert [
        line for line in said if not line.startswith("patching") and "succeeded" not in line
    ] == []
