# SPDX-License-Identifier: MIT
"""cat-partition against the twin's unmodified resctrl."""

import pytest

from leakbench.catalog.index import Catalog
from leakbench.errors import LeakbenchError, Unsupported
from leakbench.hosts import settings
from leakbench.hosts.lab import sandbox
from leakbench.hosts.setup import Setup
from leakbench.plan.jobs import defense_trees
from leakbench.plan.targets import twin

pytestmark = pytest.mark.twin
ROOT = "/sys/fs/resctrl"
MOUNT = f"mount -t resctrl resctrl {ROOT}; cd {ROOT}"
UNMOUNT = f"while umount {ROOT} 2> /dev/null; do :; done"
MASK_0, CLASS = 0xC90, 0xC8F


def stack(name="cat-partition"):
    return Catalog().stack(name, "")


def shell(host, script):
    done = host.run(f"{settings.ENVIRONMENT}set -e; {script}", timeout=60)
    assert done.status == 0, done.stderr
    return done.stdout.decode().split()


def register(host, number, launcher=""):
    read = f"dd if=/dev/cpu/0/msr bs=8 count=1 iflag=skip_bytes skip={number}"
    return int(shell(host, f"{launcher} /bin/sh -c '{read} | od -An -tx8'")[0], 16)


def mounted(host):
    return "resctrl" in shell(host, "cat /proc/mounts")


@pytest.fixture(scope="module")
def booted(tmp_path_factory):
    target, setup = twin(Catalog(), "haswell-ep"), Setup(stack())
    trees = [tree.ensure() for tree in defense_trees(target, setup)]
    with target.host(setup, seed=1, console=tmp_path_factory.mktemp("cat") / "console") as host:
        host.install(trees)
        yield host


@pytest.fixture
def host(booted):
    """The last unmount resets resctrl, so the tests can share a boot."""
    yield booted
    shell(booted, UNMOUNT)


@pytest.mark.parametrize(
    ("name", "ours"),
    [("cat-partition", 0x3), ("cat-partition:ways-4", 0xF), ("cat-partition:ways-10", 0x3FF)],
)
def test_the_registers_hold_the_partition_and_are_put_back(host, name, ours):
    setup = Setup(stack(name))
    with settings.defended(host, setup.defenses):
        assert register(host, MASK_0) == 0xFFFFF - ours
        assert register(host, CLASS, setup.launcher("attacker")) >> 32 == 0
        for role in ("victim", "workload"):
            its_class = register(host, CLASS, setup.launcher(role)) >> 32
            assert register(host, MASK_0 + its_class) == ours
    assert register(host, MASK_0) == 0xFFFFF
    assert not mounted(host)


def test_a_mount_and_groups_that_were_there_stay_as_they_were(host):
    shell(host, f"{MOUNT}; echo L3:0=fff > schemata; mkdir db; echo L3:0=f000 > db/schemata")
    show = f"cd {ROOT}; ls; cat schemata db/schemata db/mode"
    before = shell(host, show)
    with settings.defended(host, stack()):
        assert shell(host, f"cd {ROOT}; cat schemata db/schemata") == ["L3:0=ffc", "L3:0=f000"]
    assert shell(host, show) == before


@pytest.mark.parametrize(
    ("prepare", "reason"),
    [
        ("mkdir db; echo L3:0=6 > db/schemata", "group 'db' has L3:0=6, which overlaps"),
        ("for g in a b c; do mkdir $g; echo L3:0=f0 > $g/schemata; done", "no class left"),
        ("echo L3:0=7 > schemata", "leave the default group too few"),
        ("mkdir leakbench", "exists already"),
    ],
)
def test_a_host_with_no_room_is_unsupported_and_untouched(host, prepare, reason):
    shell(host, f"{MOUNT}; {prepare}")
    show = f"cd {ROOT}; find . -name schemata | sort | xargs grep -H ."
    before = shell(host, show)
    with pytest.raises(Unsupported, match=reason), settings.defended(host, stack()):
        pass
    assert shell(host, show) == before


@pytest.mark.parametrize(
    ("tamper", "reason"),
    [
        ("echo L3:0=fffff > schemata", "the default group has L3:0=fffff"),
        ("echo L3:0=c > leakbench/schemata", "our group has L3:0=c, not 3"),
        ("mkdir db", "group 'db' has L3:0=fffff"),
        ("rmdir leakbench", "No such file"),
    ],
)
def test_reading_back_notices_a_change(host, tamper, reason):
    shell(host, MOUNT)
    with settings.defended(host, stack()):
        shell(host, f"cd {ROOT}; echo shareable > leakbench/mode; {tamper}")
        with pytest.raises(LeakbenchError, match=reason):
            settings.verify(host, stack())
    assert register(host, MASK_0) == 0xFFFFF


def test_a_group_made_meanwhile_keeps_out_of_our_ways_and_survives(host):
    with (
        pytest.raises(LeakbenchError, match="stays mounted, or the group 'db' would go"),
        settings.defended(host, stack()),
    ):
        shell(host, f"mkdir {ROOT}/db")
        settings.verify(host, stack())
    assert shell(host, f"cd {ROOT}; cat schemata db/schemata") == ["L3:0=fffff", "L3:0=ffffc"]


def test_the_partition_outlasts_commands_with_mounts_of_their_own(host):
    """In a lab host's sandbox, less its process and network namespaces."""
    folders = "host sys dev proc tmp"
    shell(host, f"mkdir -p {sandbox.ROOT}; cd {sandbox.ROOT}; mkdir {folders}; cp -a /usr /bin .")

    class Sandboxed:
        journalled = host.journalled

        def run(self, script, timeout):
            return host.run(f"unshare -m {sandbox.entered(script)}", timeout=timeout)

    with settings.defended(Sandboxed(), stack()):
        assert register(host, MASK_0) == 0xFFFFC
    assert register(host, MASK_0) == 0xFFFFF
    assert not mounted(host)


def test_every_cache_is_set_and_read_back_for_code_and_data(host):
    """Plain files stand in for two sockets with CDP, which the twin does not have."""
    shell(
        host,
        f"""mount -t tmpfs tmpfs {ROOT}; cd {ROOT}
        printf 'L3DATA:0=7ff;2=0ff\\nL3CODE:0=7ff;2=7f0\\n    MB:0=100;2=100\\n' > schemata
        for r in info/L3DATA info/L3CODE; do
            mkdir -p $r; echo 1 > $r/min_cbm_bits; echo 600 > $r/shareable_bits
        done""",
    )
    done = host.run("/usr/local/bin/cat-partition apply 10", timeout=60)
    assert (done.status, b"devices also fill" in done.stderr) == (77, True)
    written = shell(host, f"cat-partition apply 2; cat-partition verify 2; cat {ROOT}/schemata")
    assert written == ["L3DATA:0=7fc", "L3DATA:2=fc", "L3CODE:0=7fc", "L3CODE:2=7f0"]
    shell(host, f"printf 'L3DATA:0=3;2=3\\nL3CODE:0=3;2=7\\n' > {ROOT}/leakbench/schemata")
    done = host.run("/usr/local/bin/cat-partition verify 2", timeout=60)
    assert (done.status, b"L3CODE:2=7, not 3" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ("", 2, "usage"),
        ("apply two", 2, "not a number of ways"),
        ("apply 0", 2, "not a number of ways"),
        ("apply 1", 77, "at least 2 ways"),
        ("apply 25", 77, "too few"),
        ("restore fffff", 2, "as `save` prints"),
        ("restore L3:0=5", 1, "non-consecutive"),
        ("run echo ran", 1, "there is no partition"),
    ],
)
def test_bad_input(host, arguments, status, said):
    done = host.run(f"{MOUNT}; /usr/local/bin/cat-partition {arguments}", timeout=60)
    assert (done.status, done.stdout) == (status, b"")
    assert said in done.stderr.decode()
    assert register(host, MASK_0) == 0xFFFFF


@pytest.mark.parametrize(
    ("options", "model", "reason"),
    [
        ([], 0x55, "add the boot parameter rdt=l3cat"),
        pytest.param([], 0x3C, "found no L3 CAT", marks=pytest.mark.full),
        pytest.param(["rdt=!l3cat"], 0x3F, "remove !l3cat", marks=pytest.mark.full),
    ],
)
def test_a_host_without_cat_is_unsupported(boot_with, options, model, reason):
    with (
        boot_with("haswell-ep", "cat-partition", options, cpu={"model": model}) as host,
        pytest.raises(Unsupported, match=reason),
        settings.defended(host, stack()),
    ):
        pass


def test_stacked_on_catalyst_it_is_unsupported(boot_with):
    both = stack("catalyst+cat-partition")
    with (
        boot_with("haswell-ep", "catalyst+cat-partition", Setup(both).boot) as host,
        pytest.raises(Unsupported, match="CATalyst has taken the CAT registers"),
        settings.defended(host, both),
    ):
        pass


def test_a_twin_without_cat_is_refused_before_it_boots():
    assert twin(Catalog(), "comet-lake").obstacle(Setup(stack()), []).endswith("not model cat")
