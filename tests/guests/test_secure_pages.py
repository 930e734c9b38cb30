# SPDX-License-Identifier: MIT
"""CATalyst's host and guest sides, with Debian's QEMU as the VMM. KVM runs only inside the twin."""

import re

import pytest

import debug_kernel
from leakbench.build import guests
from leakbench.build import kernel as linux
from leakbench.hosts.health import KernelWatch
from leakbench.hosts.setup import Setup
from leakbench.plan.targets import twin

pytestmark = [pytest.mark.guests, pytest.mark.full]
MACHINE = "fictional-haswell"
STATS = "/sys/class/misc/catalyst/stats"
STATUS = "cat /sys/class/misc/catalyst/status"


def kernel(kind):
    if kind == "plain":
        setup = Setup.of(debug_kernel.CATALOG.stack("catalyst", ""))
        return twin(debug_kernel.CATALOG, MACHINE).kernel(setup)
    # The image for haswell-ep has KVM too, so that one build serves both suites.
    return getattr(debug_kernel, kind)("haswell-ep")


def booted(kind, folder, *, defense="catalyst", trees=(), cpus=1):
    image = kernel(kind)
    trees = [*guests.trees(image, ["catalyst=on"]), *trees]
    machine = debug_kernel.CATALOG.machines[MACHINE]
    return debug_kernel.booted(machine, image, defense, folder / "console", trees=trees, cpus=cpus)


def output(host, script, *, measure=True):
    done = host.run(script, timeout=1800, measure=measure)
    print(done.stdout.decode(), done.stderr.decode())
    KernelWatch(host, since_boot=True).require_quiet()
    assert done.status == 0
    return done.stdout.decode()


def passed(text):
    return len(re.findall(r"^ok \d+ [^#\n]*$", text, re.MULTILINE))


def held(text):
    numbers = {name: int(number) for name, number in re.findall(r"^(\w+) (\d+)$", text, re.M)}
    return numbers["pages"] - numbers["free"]


@pytest.mark.parametrize("kind", ["debug", "newest"])
def test_the_selftests_of_the_hypercalls_pass(kind, tmp_path):
    with booted(kind, tmp_path, cpus=2) as host:
        assert passed(output(host, "catalyst-selftest guest")) == 6


def test_wbinvd_is_ignored_where_kvm_would_heed_it(tmp_path):
    module = linux.modules(kernel("debug"), debug_kernel.MODULES)
    script = """insmod /usr/local/lib/modules/no_snoop.ko && catalyst-selftest wbinvd &&
test "$(cat /sys/module/no_snoop/parameters/guests)" -gt 8"""
    with booted("debug", tmp_path, trees=[module], cpus=2) as host:
        assert "keep their lines" in output(host, script)


@pytest.mark.parametrize("kind", ["debug", "newest"])
def test_a_program_of_the_host_runs_unchanged_in_a_guest(kind, tmp_path):
    with booted(kind, tmp_path) as host:
        text = output(host, "leakbench-guest catalyst-selftest")
    assert "# 8 pages, 0 retired" in text
    assert passed(text) >= 17


def test_a_killed_qemu_returns_its_pages(tmp_path):
    script = f"""leakbench-guest 'touch /ready; sleep 1000' 2> /dev/null &
until [ -e /tmp/*/ready ]; do sleep 0.1; done
cat {STATS}; echo killed; kill -9 $(pidof qemu-system-x86_64); wait; sleep 1; cat {STATS}"""
    with booted("debug", tmp_path) as host:
        assert [*map(held, output(host, script).split("killed"))] == [8, 0]


def test_a_guest_is_told_why_it_gets_no_pages(tmp_path):
    with booted("plain", tmp_path, defense="none") as host:
        text = output(host, f"leakbench-guest '{STATUS}'", measure=False)
        assert text == "the host does not lend secure pages\n"
    with booted("plain", tmp_path) as host:
        lower = "echo 7 > /sys/module/catalyst/parameters/vm_quota"
        assert "over the host's quota" in output(host, f"{lower}; leakbench-guest '{STATUS}'")


def test_nothing_runs_in_a_guest_whose_defense_is_off_but_an_attacker(tmp_path):
    setup = Setup.of(debug_kernel.CATALOG.stack("catalyst", ""))
    trees = twin(debug_kernel.CATALOG, MACHINE).guests(setup)
    with booted("plain", tmp_path, defense="none", trees=trees) as host:
        victim = host.run("leakbench-guest 'echo ran'", timeout=600)
        attacker = host.run("leakbench-guest --undefended 'cat /proc/cmdline'", timeout=600)
    assert (victim.status, victim.stdout) == (77, b"")
    assert b"the host does not lend secure pages" in victim.stderr
    assert b"init=/init" in attacker.stdout
    assert b"catalyst" not in attacker.stdout


def test_a_guests_output_and_status_are_passed_on(tmp_path):
    with booted("plain", tmp_path, defense="none") as host:
        done = host.run("leakbench-guest 'echo out; echo err >&2; exit 77'", timeout=600)
    assert (done.status, done.stdout, done.stderr) == (77, b"out\n", b"err\n")
