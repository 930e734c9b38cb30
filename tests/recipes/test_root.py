# SPDX-License-Identifier: MIT
"""What the Debian root holds does not depend on the order in which it grew."""

import pytest

from leakbench.build import root


@pytest.mark.toolchain
def test_a_backport_brings_no_library_that_it_can_do_without():
    root.require(["qemu-system-x86/backports"])
    root.require(["libelf-dev", "libc6-dev"])
    installed = root.versions()
    assert "~bpo" in installed["qemu-system-x86"]
    assert not [name for name in ("libelf1t64", "linux-libc-dev") if "~bpo" in installed[name]]
