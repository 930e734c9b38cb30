# SPDX-License-Identifier: MIT
import re
import shutil

import pytest

from leakbench import paths
from leakbench.catalog.index import Catalog
from leakbench.hosts import settings
from leakbench.hosts.twin import builds

pytestmark = pytest.mark.twin
FOLDER = paths.shipped() / "defenses/kernel/prefence"
MACHINES = ("comet-lake", "cortex-a72")


@pytest.fixture
def boot(boot_with):
    def booted(name, *, options=("prefence=on",), patches=None, **more):
        def patched(machine):
            return builds.kernel(machine, [FOLDER / "prefence.config"], {"prefence": patches})

        return boot_with(name, "prefence+prefetch-off", options, kernel=patches and patched, **more)

    return booted


@pytest.mark.parametrize("events", [3_000, pytest.param(100_000, marks=pytest.mark.full)])
@pytest.mark.parametrize("machine", MACHINES)
def test_selftests_pass_on_four_cpus(boot, selftest, machine, events):
    with boot(machine, cpus=4) as host:
        text, failed = selftest(host, f"prefence-selftest {events}")
    assert failed == []
    counts = re.search(r"cpus=4 switches=(\d+) migrations=(\d+) changes=(\d+)", text)
    assert min(map(int, counts.groups())) >= events
    skipped = re.findall(r"ok \d+ (.*) # SKIP", text)
    assert skipped == ([] if machine == "comet-lake" else ["siblings", "administrator's settings"])


@pytest.mark.full
@pytest.mark.parametrize(
    ("line", "instead", "noticed_by"),
    [
        ("+\tprefence_switch(next);", "+", "the register follows each context switch"),
        (
            "if (sharer != cpu && other->model == model)",
            "if (false)",
            "a sibling cannot turn prefetching back on",
        ),
    ],
    ids=["no switch hook", "no sibling rule"],
)
def test_selftests_fail_on_a_broken_series(boot, selftest, tmp_path, line, instead, noticed_by):
    patches = shutil.copytree(FOLDER / "patches", tmp_path / "patches")
    first = min(patches.iterdir())
    assert first.read_text().count(line) == 1
    first.write_text(first.read_text().replace(line, instead))
    with boot("comet-lake", cpus=4, patches=patches) as host:
        _, failed = selftest(host, "prefence-selftest 20000")
    assert noticed_by in failed
    assert "no flagged task ever ran with its prefetcher on" in failed


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"options": ()}, b"has no PreFence"), ({"cpu": {"model": 0x1C}}, b"cannot control this CPU")],
    ids=["turned off", "unknown CPU"],
)
def test_the_wrapper_never_runs_a_program_unprotected(boot, options, cause):
    with boot("comet-lake", **options) as host:
        done = host.run("prefence /bin/sh -c 'echo ran'", timeout=60)
    assert (done.status, done.stdout) == (77, b"")
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("model", "remaining"),
    [(0x8E, ""), (0x5C, ""), (0x55, "the LLC and XPT prefetchers")],
    ids=["Comet Lake", "Goldmont", "Skylake Xeon"],
)
def test_the_check_names_the_prefetchers_that_stay_on(boot, model, remaining):
    with boot("comet-lake", cpu={"model": model}) as host:
        done = host.run("prefence --check", timeout=60)
    assert done.status == 0
    assert (
        done.stderr.decode().removeprefix("prefence: cannot turn off ").split(",")[0] == remaining
    )


@pytest.mark.parametrize("machine", MACHINES)
def test_the_wrapper_and_prefetch_off_meet_in_the_real_register(boot, machine):
    (prefetch_off,) = Catalog().stack("prefetch-off", "")
    load_module = prefetch_off.model_copy(update={"settings": prefetch_off.settings[:1]})
    with boot(machine) as host:

        def status(script):
            return host.run(script, timeout=60).status

        with settings.defended(host, [load_module]):
            assert status("prefetchctl is-off") == 1
            assert status("prefence prefetchctl is-off") == 0
            with settings.defended(host, [prefetch_off]):
                assert status("prefence /bin/sh -c 'exit 9'") == 9
                assert status("prefetchctl is-off") == 0
            assert status("prefetchctl is-off") == 1
        assert status("test -d /sys/module/cpuactlr") == 1
        assert status("prefence no-such-program") == 127
