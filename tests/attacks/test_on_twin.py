# SPDX-License-Identifier: MIT
"""What needs a second process, or a verdict: both are tested on the twin, which repeats itself."""

import shutil
from contextlib import contextmanager

import pytest

from leakbench.build import programs
from leakbench.build.arch import ARCHES
from leakbench.catalog.index import Catalog
from leakbench.formats.attack import read
from leakbench.hosts.setup import Setup
from leakbench.hosts.twin.host import TwinHost
from leakbench.hosts.twin.target import TwinTarget
from leakbench.stats.leakage import Trials, assess

pytestmark = [pytest.mark.toolchain, pytest.mark.twin]

ATTACKS = ["flush-reload", "prime-probe-l1", "shin"]
ONE_CPU_SCOPES = ["same-process", "cross-process"]
IP_STRIDE, ALL_PREFETCHERS = 0x8, 0xF

DEAF_VICTIM = """
#define victim_run original_run
#include "victim.c"
#undef victim_run

uint64_t victim_run(void *shared, unsigned int secret)
{
	(void)secret;
	return original_run(shared, 1);
}
"""


def deafened(victim, folder):
    """The same victim, but it always works on class 1."""
    shutil.copytree(victim.folder, folder)
    (folder / "deaf.c").write_text(DEAF_VICTIM)
    sources = ["deaf.c" if name == "victim.c" else name for name in victim.build.sources]
    deaf = victim.model_copy(update={"build": victim.build.model_copy(update={"sources": sources})})
    deaf._path = folder / "victim.yaml"
    return deaf


@pytest.fixture(scope="module")
def boot(attack_catalog, tmp_path_factory):
    """Boots a twin that has each attack in /NAME, and in /deaf-NAME with a deafened victim."""
    machine = attack_catalog.machines["comet-lake"]
    arch = ARCHES[machine.arch]
    folder = tmp_path_factory.mktemp("attacks")
    for name in [*ATTACKS, "echo"]:
        attack = attack_catalog.attacks[name]
        victim = attack_catalog.victims[attack.victim]
        pairs = {name: victim, f"deaf-{name}": deafened(victim, folder / name)}
        for place, each in pairs.items():
            built = programs.attack(arch, attack, each).ensure()
            shutil.copytree(f"{built}{programs.BIN}", folder / "tree" / place)

    @contextmanager
    def booted(cpus):
        kernel = TwinTarget(machine, Catalog().defenses.values()).kernel(Setup())
        console = folder / f"console-{cpus}.log"
        with TwinHost(machine, kernel=kernel, seed=1, console=console, cpus=cpus) as host:
            host.install([programs.base(arch).ensure(), folder / "tree"])
            yield host

    return booted


@pytest.fixture(scope="module")
def twin(boot):
    with boot(cpus=1) as host:
        yield host


@pytest.fixture(scope="module")
def smt_twin(boot):
    with boot(cpus=2) as host:
        yield host


def run(host, name, options, launcher=""):
    script = f"/{name}/attacker --seed 1 {options} -- {launcher} /{name}/victim"
    return host.run(script, timeout=300, measure=True)


def observe(host, name, options, launcher=""):
    done = run(host, name, options, launcher)
    assert done.status == 0, done.stderr
    return read(done.stdout)


def leaks(host, name, scope, trials, prefetchers_off=0):
    # The msr device takes the register's number as the offset, and eight bytes as its value.
    value = f"\\{prefetchers_off:o}" + "\\0" * 7
    write = f"printf '{value}' | dd of=/dev/cpu/0/msr bs=8 seek={0x1A4} oflag=seek_bytes"
    assert host.run(write, timeout=60, measure=True).status == 0
    observed = observe(host, name, f"--trials {trials} --scope {scope}")
    assert observed.notes["calibration"] == "ok"
    rows = observed.table.to_numpy()
    return assess(Trials(rows[:, 1], rows[:, 2:], rows[:, 0])).p_value < 0.001


@pytest.mark.parametrize("scope", ONE_CPU_SCOPES)
@pytest.mark.parametrize("name", ATTACKS)
def test_the_undefended_victim_leaks(twin, name, scope):
    assert leaks(twin, name, scope, 200)


@pytest.mark.parametrize("name", ATTACKS)
def test_the_undefended_victim_leaks_to_its_sibling(smt_twin, name):
    assert leaks(smt_twin, name, "smt-sibling", 200)


@pytest.mark.parametrize("scope", ONE_CPU_SCOPES)
@pytest.mark.parametrize("name", ATTACKS)
def test_a_victim_that_ignores_its_secret_does_not_leak(twin, name, scope):
    assert not leaks(twin, f"deaf-{name}", scope, 4000)


@pytest.mark.parametrize("scope", ONE_CPU_SCOPES)
def test_shin_leaks_through_the_stride_prefetcher_alone(twin, scope):
    assert leaks(twin, "shin", scope, 200, prefetchers_off=ALL_PREFETCHERS & ~IP_STRIDE)
    assert not leaks(twin, "shin", scope, 4000, prefetchers_off=IP_STRIDE)
    assert not leaks(twin, "shin", scope, 4000, prefetchers_off=ALL_PREFETCHERS)


def test_flush_reload_needs_no_prefetcher(twin):
    assert leaks(twin, "flush-reload", "same-process", 200, prefetchers_off=ALL_PREFETCHERS)


def test_prime_probe_names_the_sets_that_the_victim_used(twin):
    table = observe(twin, "prime-probe-l1", "--trials 200").table
    medians = table.drop(columns="block").groupby("secret").median()
    difference = medians.loc[1] - medians.loc[0]
    assert (difference.idxmin(), difference.idxmax()) == ("set13", "set42")


def test_prime_probe_asks_sysfs_for_the_geometry_but_works_without(twin):
    cache = "/sys/devices/system/cpu/cpu0/cache"
    script = f"""mount -t tmpfs none {cache}
        /prime-probe-l1/attacker --trials 2 --seed 1 | grep calibration
        mkdir {cache}/index0; cd {cache}/index0
        echo 1 > level; echo Data > type; echo 96 > number_of_sets
        echo 2 > ways_of_associativity; echo 64 > coherency_line_size
        /prime-probe-l1/attacker --trials 2 --seed 1; echo $?
        cd /; umount {cache}"""
    done = twin.run(script, timeout=120, measure=True)
    assert done.stdout == b"# calibration=ok\n77\n", done.stderr
    assert b"96 sets of 64-byte lines in 2 ways" in done.stderr


@pytest.mark.parametrize(("scope", "victim_cpu"), [("cross-process", 1), ("smt-sibling", 0)])
def test_the_victim_runs_once_a_trial_where_the_scope_says(smt_twin, scope, victim_cpu):
    table = observe(smt_twin, "echo", f"--trials 200 --scope {scope}").table
    assert table.field0.equals(table.secret)
    assert (set(table.field1), set(table.field2), set(table.field3)) == ({1}, {victim_cpu}, {0})


def test_a_launcher_may_fork_print_and_clear_the_environment(twin):
    launcher = """sh -c 'echo chatter; env -i "$0"; echo more'"""
    table = observe(twin, "echo", "--trials 50 --scope cross-process", launcher).table
    assert len(table) == 50
    assert table.field0.equals(table.secret)


@pytest.mark.parametrize(
    ("launcher", "status", "last_line"),
    [
        ("busybox env ECHO_DIE=1", 1, "attacker: the victim was killed by signal 9: Killed"),
        ("busybox true", 1, "attacker: the victim ended with status 0"),
        ("/no/such/launcher", 1, "attacker: the victim ended with status 127"),
        ("""sh -c '"$0"; exit 3'""", 1, "attacker: the victim ended with status 3"),
        (
            "sh -c 'exec sleep 1000'",
            1,
            "attacker: the victim does not answer: it hangs, or one call takes too long",
        ),
        ("sh -c 'echo no such feature; exit 77'", 77, "no such feature"),
    ],
)
def test_a_lost_victim_ends_the_attacker(twin, launcher, status, last_line):
    done = run(twin, "echo", "--trials 200 --scope cross-process --timeout 1", launcher)
    assert (done.status, done.stdout) == (status, b"")
    assert done.stderr.decode().splitlines()[-1] == last_line


def test_a_killed_attacker_leaves_no_victim(twin):
    script = """/echo/attacker --trials 1000000 --seed 1 --scope cross-process -- /echo/victim &
        until victim=$(pidof victim); do usleep 1000; done
        kill -9 $!; wait; usleep 10000
        cat /proc/$victim/cmdline; echo checked"""
    assert twin.run(script, timeout=120).stdout == b"checked\n"


def test_a_sibling_is_not_taken_for_another_core(smt_twin):
    done = run(smt_twin, "echo", "--trials 5 --scope cross-core")
    assert (done.status, done.stdout) == (77, b"")
    assert b"no other core" in done.stderr


def test_a_core_without_a_sibling_is_unsupported(twin):
    done = run(twin, "echo", "--trials 5 --scope smt-sibling")
    assert (done.status, done.stdout) == (77, b"")
    (line,) = done.stderr.decode().splitlines()
    assert "no SMT sibling" in line
