# SPDX-License-Identifier: MIT
import pytest

from leakbench.catalog.index import Catalog
from leakbench.errors import Unsupported
from leakbench.hosts import settings

pytestmark = pytest.mark.twin


def test_selftests_pass_on_two_cores(boot_with, selftest):
    with boot_with("haswell-ep", "catalyst", ["catalyst=on"], cpus=3) as host:
        text, failed = selftest(host, "catalyst-selftest", measure=True)
        resctrl = host.run("grep resctrl /proc/filesystems", timeout=60)
    assert failed == []
    assert "# 512 pages, 0 retired" in text
    assert text.endswith("1..24\n")
    assert resctrl.status == 1


@pytest.mark.full
def test_more_ways_give_more_pages(boot_with, selftest):
    with boot_with("haswell-ep", "catalyst", ["catalyst=on", "catalyst.ways=12"]) as host:
        text, failed = selftest(host, "catalyst-selftest 'code moves'", measure=True)
    assert failed == []
    assert "# 3072 pages, 0 retired" in text


def test_frames_that_conflict_are_replaced(boot_with, selftest):
    """With a slice bit above the pool's blocks, they fill half of the slices twice over."""
    even = Catalog().machines["haswell-ep"].slice_hash
    uneven = even.model_copy(update={"bit2": 1 << 22})
    with boot_with("haswell-ep", "catalyst", ["catalyst=on"], cpus=3, slice_hash=uneven) as host:
        text, failed = selftest(host, "catalyst-selftest '64 '", measure=True)
        stats = host.run("cat /sys/class/misc/catalyst/stats", timeout=60).stdout.decode()
    assert (failed, text.splitlines()[-1]) == ([], "1..1")
    assert "# 512 pages, 0 retired" in text
    assert "replaced 0" not in stats


@pytest.mark.parametrize(
    ("machine", "options", "reason"),
    [
        ("comet-lake", [], "no L3 CAT"),
        ("haswell-ep", ["catalyst.ways=19"], "leave 2 ways to others"),
    ],
)
def test_a_refusal_is_unsupported_with_its_reason(boot_with, machine, options, reason):
    with boot_with(machine, "catalyst", ["catalyst=on", *options]) as host:
        with pytest.raises(Unsupported, match=reason):
            settings.verify(host, Catalog().stack("catalyst", ""))
        assert b"SKIP CATalyst is off" in host.run("catalyst-selftest", timeout=60).stdout
