# SPDX-License-Identifier: MIT
import shlex

import pytest

from leakbench import paths
from leakbench.errors import BadInput, Unsupported
from leakbench.hosts.lab import hygiene

CPU = "sys/devices/system/cpu"
PI_FLAGS = "sys/devices/platform/soc/soc:firmware/get_throttled"


def plan(tree, cpus=None, need=1, sibling=False):
    root = str(tree.root)
    return hygiene.plan(tree.survey(), cpus, need_cpus=need, need_sibling=sibling, root=root)


@pytest.fixture(params=["sh", "busybox"])
def run(request, tree):
    busybox = paths.cache() / "trixie/usr/bin/busybox"
    if request.param == "busybox" and not busybox.exists():
        pytest.skip("the Debian root has no BusyBox yet")
    shell = ["sh"] if request.param == "sh" else [busybox, "sh"]

    def output(script, saved="", status=0):
        done = tree.shell(f"SAVED={shlex.quote(saved)}\n{script}", shell)
        assert done.status == status, done.stderr
        return done.stdout.decode().strip()

    return output


@pytest.mark.parametrize(
    ("cpus", "need", "sibling", "chosen"),
    [
        (None, 1, False, [1]),
        (None, 3, False, [1, 2, 3]),
        (None, 5, False, [0, 1, 2, 3, 5]),
        (None, 2, True, [1, 5]),
        (None, 3, True, [1, 2, 5, 6]),
        ([7, 3, 2], 2, False, [2, 7]),
        ([3], 2, True, [3, 7]),
    ],
)
def test_choice_of_cpus(intel, cpus, need, sibling, chosen):
    assert plan(intel, cpus, need, sibling).cpus == chosen


def test_a_hybrid_part_measures_on_performance_cores(intel):
    intel.cores([0, 1], [2, 3], [4], [5], [6], [7]).write({"sys/devices/cpu_atom/cpus": "4-7"})
    assert plan(intel, need=2).cpus == [0, 2]
    assert plan(intel, [5]).cpus == [5]
    with pytest.raises(BadInput, match="choose from 0-3"):
        plan(intel, [2, 4])
    with pytest.raises(BadInput, match="none has an SMT sibling"):
        plan(intel, [5], 2, True)


def test_big_cores_are_preferred_on_arm(pi):
    pi.write({f"{CPU}/cpu{n}/cpu_capacity": c for n, c in enumerate([400, 400, 1000, 1024])})
    assert plan(pi, need=2).cpus == [2, 3]


def test_cpus_share_a_package(intel):
    intel.write({f"{CPU}/cpu{cpu}/topology/physical_package_id": cpu % 2 for cpu in range(8)})
    assert plan(intel, need=2).cpus == [1, 3]


@pytest.mark.parametrize(
    ("cpus", "message"), [([8, 9], "no CPU 8-9"), ([1, 1], "twice"), ([1], "needs 2 CPUs")]
)
def test_a_wrong_choice(intel, cpus, message):
    with pytest.raises(BadInput, match=message):
        plan(intel, cpus, 2)


@pytest.mark.parametrize(("need", "sibling"), [(5, False), (2, True)])
def test_a_host_that_is_too_small(pi, need, sibling):
    with pytest.raises(Unsupported):
        plan(pi, None, need, sibling)


def test_only_what_applies_is_set(intel):
    def names(*arguments):
        return [setting.name for setting in plan(intel, *arguments).settings]

    assert names() == ["interrupt-affinity", "governor", "turbo", "smt-sibling"]
    assert "smt-sibling" not in names(None, 2, True) + names([4])
    assert "interrupt-affinity" not in names(None, 4)
    intel.write({"proc/9/comm": "irqbalance", f"{CPU}/cpufreq": None, f"{CPU}/intel_pstate": None})
    assert plan(intel).changes == ["take CPU 5 offline (SMT sibling)"]


def test_a_pi_opens_its_cycle_counter(pi):
    assert [setting.name for setting in plan(pi).settings] == ["governor", "cycle-counter"]


def test_settings_apply_verify_and_restore(intel, run):
    before, saved = intel.contents(), []
    for setting in plan(intel).settings:
        saved.append((setting, run(setting.save)))
        run(setting.verify, status=1)
        run(setting.apply)
        run(setting.verify)
    assert dict(intel.contents().items() - before.items()) == {
        "proc/irq/8/smp_affinity": b"dd\n",
        "proc/irq/18/smp_affinity": b"dd\n",
        f"{CPU}/cpu1/cpufreq/scaling_governor": b"performance\n",
        f"{CPU}/intel_pstate/no_turbo": b"1\n",
        f"{CPU}/cpu5/online": b"0\n",
    }
    for setting, text in reversed(saved):
        run(setting.restore, text)
        assert run(setting.save) == text
    assert intel.contents() == before


def test_a_trial_kernel_without_the_files(intel, run):
    settings = plan(intel).settings
    intel.write({"proc/irq": None, CPU: None})
    before = intel.contents()
    for setting in settings:
        assert [run(s) for s in (setting.save, setting.apply, setting.verify)] == ["", "", ""]
        run(setting.restore)
    assert intel.contents() == before


def test_interrupts_that_refuse_or_arrive_late(intel, run):
    setting = plan(intel).settings[0]
    # A folder refuses a write even from root.
    (intel.root / "proc/irq/0/smp_affinity").mkdir(parents=True)
    saved = run(setting.save)
    run(setting.apply)
    run(setting.verify)
    intel.write({"proc/irq/99/smp_affinity": "ff"})
    run(setting.restore, saved)
    assert run(setting.save) == saved


def test_masks_of_more_than_32_cpus(intel, run):
    intel.cores(*([cpu] for cpu in range(40)))
    setting = plan(intel).settings[0]
    run(setting.apply)
    assert intel.contents()["proc/irq/8/smp_affinity"] == b"ff,fffffffd\n"
    intel.write({f"proc/irq/{n}/smp_affinity": "00000000,000000ff,fffffffd" for n in (8, 18)})
    run(setting.verify)


def test_intel_throttling_counts_only_on_the_measuring_cpus(intel, run):
    script = plan(intel).throttle
    before = run(script)
    intel.write({f"{CPU}/cpu2/thermal_throttle/core_throttle_count": 8})
    assert hygiene.throttled(before, run(script)) is None
    intel.write({f"{CPU}/cpu1/thermal_throttle/core_throttle_count": 9})
    assert "cpu1/core_throttle_count rose from 7 to 9" in hygiene.throttled(before, run(script))


@pytest.mark.parametrize(
    ("first", "last", "reason"),
    [
        ("0", "0", None),
        ("50000", "50000", None),
        ("50000", "0", None),
        ("0", "10000", "under-voltage"),
        ("50000", "d0000", "its soft temperature limit"),
        ("50005", "50000", "under-voltage and throttling"),
        ("20000", "20002", "a capped frequency"),
    ],
)
def test_pi_throttling(pi, first, last, reason):
    pi.command("dmesg", "")
    script = plan(pi).throttle
    readings = [
        pi.write({PI_FLAGS: flags}).shell(script).stdout.decode() for flags in (first, last)
    ]
    assert hygiene.throttled(*readings) == (reason and f"the Pi's firmware reported {reason}")


def test_under_voltage_whose_sticky_bit_was_cleared(pi):
    script, readings = plan(pi).throttle, []
    for log in ("", "hwmon hwmon1: Undervoltage detected!"):
        pi.command("dmesg", log)
        readings.append(pi.shell(script).stdout.decode())
    assert hygiene.throttled(*readings) == "the Pi's kernel logged under-voltage"
