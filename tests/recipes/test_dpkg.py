# SPDX-License-Identifier: MIT
"""The versions in a build's key hold still while another process installs packages."""

import subprocess

import pytest

from leakbench.build import dpkg, root

pytestmark = pytest.mark.toolchain
PACKAGES = """
package() {
    mkdir -p $1/DEBIAN $1/$2
    printf 'Package: %s\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: x\n%b' \
        $1 "$3" > $1/DEBIAN/control
}
package library etc
echo 'interest /schemas' > library/DEBIAN/triggers
touch library/etc/settings
echo /etc/settings > library/DEBIAN/conffiles
package tool bin 'Depends: library\\n'
package other schemas
for each in library tool other; do dpkg-deb --root-owner-group --build $each; done
"""


@pytest.fixture
def administer(tmp_path):
    """Runs Debian's own dpkg on a system of three packages in `tmp_path`."""

    def run(script):
        line = root.command(["sh", "-ec", script], write={"/run/it": tmp_path}, cwd="/run/it")
        subprocess.run(line, check=True)

    root.require([])
    run(PACKAGES)
    run("dpkg --root=/run/it --install library.deb tool.deb")
    return lambda arguments: run(f"dpkg --root=/run/it --no-triggers {arguments}")


@pytest.mark.parametrize("step", ["--install other.deb", "--unpack library.deb"])
def test_a_package_keeps_its_version_between_the_steps_of_apt(administer, tmp_path, step):
    administer(step)
    assert "library" not in dpkg.installed(tmp_path)
    assert dpkg.versions(tmp_path, ["tool"]) == {"tool": "1", "library": "1"}


def test_a_package_that_left_only_its_settings_has_no_version(administer, tmp_path):
    administer("--remove tool library")
    assert "config-files" in (tmp_path / "var/lib/dpkg/status").read_text()
    assert dpkg.versions(tmp_path, ["tool", "library"]) == {}
