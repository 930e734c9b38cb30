# SPDX-License-Identifier: MIT
"""The kernel series under judges that we did not write."""

import re
from functools import cache, partial
from pathlib import Path

import pytest

import debug_kernel
import outside
from leakbench.build import kernel as linux
from leakbench.build.arch import ARCHES
from leakbench.build.recipe import Recipe
from leakbench.errors import LeakbenchError
from leakbench.hosts import settings
from leakbench.hosts.health import KernelWatch
from leakbench.hosts.setup import Setup

pytestmark = [pytest.mark.kernels, pytest.mark.full]
HERE = Path(__file__).parent
TOGETHER = {
    "haswell-ep": "catalyst+flush-naive:entry+flushblocker+prefence:process",
    "cortex-a72": "flush-naive:entry+prefence:process",
    "rocket": "fase-clsf:entry+flush-naive",
}
ALONE = {
    "haswell-ep": ["cat-partition", "catalyst", "flush-naive", "flushblocker", "prefence:process"],
    "cortex-a72": ["flush-naive", "prefence:process"],
    "rocket": ["fase-llsf", "flush-naive"],
}
# Each with whether it times the cache, and so needs the model.
OURS = [
    ("haswell-ep", "catalyst", "catalyst-selftest", True),
    ("haswell-ep", "flushblocker", "flushblocker-selftest", True),
    ("haswell-ep", "flushblocker:strict", "flushblocker-selftest", True),
    ("haswell-ep", "prefence", "prefence-selftest 1000", False),
    ("cortex-a72", "prefence", "prefence-selftest 1000", False),
    ("rocket", "fase-clsf", "fase-selftest", False),
]
# Outside tests race too, so only a failure that repeats counts.
RETRIES = 2
# It dies early in about a third of its runs with every defense off.
RACY, RACY_RETRIES = "mm/pkey_sighandler_tests", 9


def on(machine, *more):
    """A machine's tests stay with one worker, which has their baseline."""
    return pytest.param(machine, *more, marks=pytest.mark.xdist_group(machine))


def judges(defenses, command):
    if command.startswith("resctrl"):
        return "catalyst" not in defenses  # which takes CAT away from resctrl on purpose
    return defenses != "cat-partition"  # which changes nothing in the kernel


def outcomes(name, defenses, console, expected=None):
    """What each outside program passes. Any complaint of the kernel's is an error."""
    machine, found = debug_kernel.machine(name), {}
    arch, stack = ARCHES[machine.arch], debug_kernel.CATALOG.stack(defenses, "")
    launcher = Setup.of(stack).launcher("workload")
    options = {"boot": outside.BOOT, "trees": outside.trees(arch)}
    with debug_kernel.booted(
        machine, debug_kernel.debug(name), defenses, console, **options
    ) as host:
        settings.require_success(host.run(outside.SET_UP, timeout=120), "setting up")
        settings.apply(host, stack)
        for command in filter(partial(judges, defenses), outside.commands(arch)):
            # It unmounts resctrl, and the launcher's group with it.
            line = command if command.startswith("resctrl") else f"{launcher} {command}"
            found[command] = set()
            for _ in range(1 + (RACY_RETRIES if command.startswith(RACY) else RETRIES)):
                passed, text = outside.passes(host, line)
                found[command] |= passed
                if (expected[command] if expected else {outside.WHOLE}) <= found[command]:
                    break
                print(command, text[-2000:])
        KernelWatch(host, since_boot=True).require_quiet()
    return found


@pytest.fixture(scope="module")
def undefended(tmp_path_factory):
    return cache(lambda name: outcomes(name, "none", tmp_path_factory.mktemp(name) / "console"))


@pytest.mark.parametrize("machine", [on(name) for name in TOGETHER])
def test_most_outside_programs_pass_with_the_defenses_off(undefended, machine):
    """Or the comparisons below would be of nothing."""
    failed = [each for each, passed in undefended(machine).items() if outside.WHOLE not in passed]
    print(len(undefended(machine)), "programs, of which these fail or skip:", *failed, sep="\n")
    assert len(failed) < len(undefended(machine)) / 4


@pytest.mark.parametrize(
    ("machine", "defenses"),
    [on(name, each) for name in TOGETHER for each in (TOGETHER[name], *ALONE[name])],
)
def test_what_passes_with_a_defense_off_passes_with_it_on(undefended, machine, defenses, tmp_path):
    before = undefended(machine)
    after = outcomes(machine, defenses, tmp_path / "console", before)
    assert {each: lost for each in after if (lost := before[each] - after[each])} == {}


@pytest.mark.parametrize(("machine", "defense", "command", "timed"), OURS)
@pytest.mark.parametrize("kernel", ["debug", "newest"])
def test_our_selftests_pass(kernel, machine, defense, command, timed, tmp_path):
    image, twin = getattr(debug_kernel, kernel)(machine), debug_kernel.machine(machine)
    boot = ["proc_mem.force_override=always"]
    with debug_kernel.booted(twin, image, defense, tmp_path / "console", boot=boot) as host:
        host.run("echo 2 > /proc/sys/vm/nr_hugepages", timeout=60)
        text = host.run(command, timeout=1800, measure=timed).stdout.decode()
        print(text)
        KernelWatch(host, since_boot=True).require_quiet()
    assert re.search(r"^1\.\.[1-9]", text, re.MULTILINE)
    assert re.findall(r"^not ok.*", text, re.MULTILINE) == []
    assert not (timed and "SKIP" in text)


@pytest.mark.parametrize("machine", TOGETHER)
def test_the_series_work_together_on_the_newest_kernel(machine, tmp_path):
    image, twin = debug_kernel.newest(machine), debug_kernel.machine(machine)
    with debug_kernel.booted(twin, image, TOGETHER[machine], tmp_path / "console") as host:
        settings.verify(host, debug_kernel.CATALOG.stack(TOGETHER[machine], ""))
        release = host.run("uname -r", timeout=60).stdout.decode()
        KernelWatch(host, since_boot=True).require_quiet()
    assert tuple(map(int, release.split(".")[:2])) > (6, 12)


def test_a_planted_sleep_under_a_spinlock_is_found(tmp_path):
    image, twin = debug_kernel.debug("haswell-ep"), debug_kernel.machine("haswell-ep")
    module = linux.modules(image, debug_kernel.MODULES)
    with debug_kernel.booted(twin, image, "none", tmp_path / "console", trees=[module]) as host:
        kernel = KernelWatch(host, since_boot=True)
        kernel.require_quiet()
        assert host.run("insmod /usr/local/lib/modules/sleeper.ko", timeout=60).status == 0
        with pytest.raises(LeakbenchError, match="sleeping function called from invalid context"):
            kernel.require_quiet()


@pytest.mark.parametrize(("defense", "flushed"), [("flush-naive:entry", True), ("none", False)])
def test_flush_naive_flushes_around_a_guest(defense, flushed, tmp_path):
    exits = 500
    script = "mkdir -p /run/out/usr/bin; gcc -O2 -static /run/in/a.c -o /run/out/usr/bin/guest"
    program = Recipe("kvm-guest", script, {"a.c": HERE / "guest.c"}, ("gcc", "libc6-dev"))
    twin = debug_kernel.machine("fictional-haswell")
    image = debug_kernel.debug("haswell-ep")
    options = {"trees": [program, linux.modules(image, debug_kernel.MODULES)], "cpus": 1}
    with debug_kernel.booted(twin, image, defense, tmp_path / "console", **options) as host:
        script = f"insmod /usr/local/lib/modules/flush_counter.ko && guest {exits}"
        done = host.run(f"{script} && cat /sys/module/flush_counter/*/flushes", timeout=300)
        KernelWatch(host, since_boot=True).require_quiet()
    settings.require_success(done, "the guest")
    assert int(done.stdout) >= 2 * exits if flushed else int(done.stdout) == 0
