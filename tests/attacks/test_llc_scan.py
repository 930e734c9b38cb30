# SPDX-License-Identifier: MIT
"""A victim that leaks never gets `no-leak` because the LLC attack's scan missed its set."""

import shutil

import pytest

from leakbench.catalog.index import Catalog

pytestmark = [pytest.mark.toolchain, pytest.mark.twin]

# 1,024 pages put about four more lines into each set at the square routine's first offsets.
CROWD = """
    static _Alignas(4096) volatile char pages[1024][4096];
    for (int page = 0; page < 1024; page++)
        for (int line = 1; line <= 3; line++)
            pages[page][(service->offsets[0] + 64 * line) % 4096] = 1;
"""


def test_a_set_is_found_among_lines_that_are_always_in_use(project):
    folder = project.folder / "attacks/victims/own"
    shutil.copytree(Catalog().victims["square-multiply"].folder, folder)
    for name, old, new in [
        ("victim.yaml", "name: square-multiply", "name: own\nattacks: [prime-probe-llc]"),
        ("victim.c", "\tif (service->restart)", f"{CROWD}\n\tif (service->restart)"),
    ]:
        (folder / name).write_text((folder / name).read_text().replace(old, new))
    narrow = ["--attack", "prime-probe-llc", "--victim", "own", "--defense", "none"]
    done = project.run("--machine", "haswell-ep", *narrow)
    assert done.returncode == 0
    (row,) = (row for row in project.summary["leakage"] if "victim" in row["params"])
    assert (row["verdict"], row["notes"]["scan"]) == ("leak", "ok")
    assert row["recovered"] > 0.75 * row["recoverable"]
