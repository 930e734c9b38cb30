# SPDX-License-Identifier: MIT
"""The prefetcher attacks on both twins, one boot each: undefended, defended, and under a sham."""

import shutil

import pytest

from leakbench.build import programs
from leakbench.formats.attack import read
from leakbench.hosts.setup import Setup
from leakbench.hosts.twin.host import TwinHost
from leakbench.plan.targets import twin
from leakbench.stats.leakage import Trials, assess
from leakbench.stats.recovery import assess_recovery

pytestmark = [pytest.mark.toolchain, pytest.mark.twin]

SCOPES = ["same-process", "cross-process"]
USER_ACCESS = "/proc/sys/kernel/perf_user_access"
# Only the access after protect_leave() can prefetch this line. The A72 runs two strides ahead.
TRIGGERED_LINE = {"comet-lake": "line27", "cortex-a72": "line30"}


class Bench:
    def __init__(self, catalog, target, host, folder):
        self.catalog, self.target, self.host, self.folder = catalog, target, host, folder

    def run(self, name, defense, options):
        place = f"{name}-{defense}"
        if not (tree := self.folder / place).exists():
            attack = self.catalog.attacks[name]
            victim, stack = self.catalog.victims[attack.victim], self.catalog.stack(defense, "")
            built = programs.attack(self.target.arch, attack, victim, stack).ensure()
            shutil.copytree(f"{built}{programs.BIN}", tree / place)
            self.host.install([tree])
        script = f"/{place}/attacker --seed 1 {options} -- /{place}/victim"
        return self.host.run(script, timeout=600, measure=True)

    def observe(self, name, defense, options):
        done = self.run(name, defense, options)
        assert done.status == 0, done.stderr
        observed = read(done.stdout)
        assert observed.notes["calibration"] == "ok"
        return observed


@pytest.fixture(scope="module")
def benches(attack_catalog, tmp_path_factory, request):
    booted = {}

    def bench(name):
        if name not in booted:
            target, folder = twin(attack_catalog, name), tmp_path_factory.mktemp(name)
            kernel = target.kernel(Setup(attack_catalog.stack("prefence", "")))
            host = TwinHost(
                target.machine,
                kernel=kernel,
                seed=1,
                console=folder / "console",
                cpus=1,
                boot=["prefence=on"],
            ).__enter__()
            request.addfinalizer(lambda: host.__exit__(None, None, None))
            host.install([programs.base(target.arch).ensure()])
            booted[name] = Bench(attack_catalog, target, host, folder)
        return booted[name]

    return bench


@pytest.fixture(params=list(TRIGGERED_LINE))
def bench(benches, request):
    return benches(request.param)


@pytest.fixture
def a72(benches):
    return benches("cortex-a72")


def leaks(observed):
    rows = observed.table.to_numpy()
    return assess(Trials(rows[:, 1], rows[:, 2:], rows[:, 0])).significant


def cached(observed, secret):
    medians = observed.table.groupby("secret").median().drop(columns="block").loc[secret]
    return set(medians.index[medians < int(observed.notes["threshold"])])


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("name", ["shin", "stride-training"])
def test_prefence_stops_the_stride_leaks(bench, name, scope):
    options = f"--trials 200 --scope {scope}"
    assert leaks(bench.observe(name, "none", options))
    assert not leaks(bench.observe(name, "prefence", options))


def test_the_trigger_prefetches_only_after_training_with_the_prefetcher_on(bench):
    line = TRIGGERED_LINE[bench.target.machine.name]
    undefended = bench.observe("stride-training", "none", "--trials 40")
    assert line in cached(undefended, 1) - cached(undefended, 0)
    assert line not in cached(bench.observe("stride-training", "prefence", "--trials 40"), 1)


def test_on_the_a72_training_outlives_a_system_call(a72):
    sham = a72.observe("stride-training", "sham", "--trials 40")
    assert TRIGGERED_LINE["cortex-a72"] in cached(sham, 1) - cached(sham, 0)


@pytest.mark.parametrize("defense", ["none", pytest.param("sham", marks=pytest.mark.full)])
def test_sms_recovers_keys_while_the_prefetcher_is_on(a72, defense):
    observed = a72.observe("sms", defense, "--trials 200 --keys 4")
    assert leaks(observed)
    assert observed.correct.shape == (4, 64)
    assert observed.correct.mean() > 0.9


def test_sms_still_works_under_prefence_but_can_only_guess(a72):
    observed = a72.observe("sms", "prefence", "--trials 1000 --keys 8")
    assert observed.notes["tables_profiled"] == "4"
    assert not leaks(observed)
    assert assess_recovery(observed.correct).at_chance


def test_keys_are_not_recovered_across_processes(a72):
    done = a72.run("sms", "none", "--trials 2 --scope cross-process")
    assert (done.status, done.stdout) == (2, b"")
    assert b"same-process" in done.stderr


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("name", ["flush-reload", "prime-probe-l1"])
def test_the_cache_attacks_leak_on_the_a72(a72, name, scope):
    assert leaks(a72.observe(name, "none", f"--trials 200 --scope {scope}"))


def test_the_a72_falls_back_on_the_generic_timer(a72):
    assert a72.observe("shin", "none", "--trials 2").notes["unit"] == "cycles"
    a72.host.run(f"echo 0 > {USER_ACCESS}", timeout=60)
    try:
        observed = a72.observe("shin", "none", "--trials 200")
    finally:
        a72.host.run(f"echo 1 > {USER_ACCESS}", timeout=60)
    assert observed.notes["unit"] == "ticks"
    assert leaks(observed)
