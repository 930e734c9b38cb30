# SPDX-License-Identifier: MIT
"""The state in which a measured program finds the guest: settled, and varied by the seed."""

import re
from itertools import pairwise

import pytest

pytestmark = pytest.mark.twin

WITH_PROGRAMS = ["comet-lake", "cortex-a72"]
TICK_NS = 4_000_000
WATCHED_SECONDS = 0.0406  # by `pauses`, with its start


def on(*names):
    return pytest.mark.parametrize("machine_name", names, scope="module")


@on(*WITH_PROGRAMS)
def test_work_left_by_boot_and_installation_is_not_measured(
    new_twin, guest_programs, readings, tmp_path
):
    for number in range(1000):
        (tmp_path / str(number)).touch()
    with new_twin() as host:
        # The second copy deletes the first, and the kernel frees deleted files later.
        host.install([guest_programs, tmp_path, tmp_path])
        first = readings(host, "pauses")
        # Regular work comes on whole seconds, so later readings fall at the same point of theirs.
        later = []
        for _ in range(10):
            host.run(f"sleep {1 - WATCHED_SECONDS}", timeout=60)
            later.append(readings(host, "pauses")["longest-ns"])
    # Only those from five seconds on count, so that no leftover work raises the bound.
    assert first["longest-ns"] < 2 * max(later[4:])


@on(*WITH_PROGRAMS)
def test_the_seed_decides_where_timer_ticks_fall(new_twin, guest_programs, readings):
    def phase(seed):
        with new_twin(seed=seed) as host:
            host.install([guest_programs])
            return readings(host, "pauses")["start-ns"] % TICK_NS

    phases = [phase(seed) for seed in range(4)]
    assert max(phases) - min(phases) > TICK_NS / 10


@on("comet-lake")
@pytest.mark.parametrize(("cpus", "before"), [(2, "true"), (1, "while :; do :; done &")])
def test_settling_is_short_where_guest_time_takes_host_time(new_twin, cpus, before):
    def uptime(**options):
        return float(host.run("cat /proc/uptime", timeout=120, **options).stdout.split()[0])

    with new_twin(cpus=cpus) as host:
        host.run(before, timeout=60)
        start = uptime()
        assert uptime(measure=True) - start < 2


@on("comet-lake")
def test_the_seed_decides_the_frames_of_memory_and_files(new_twin, guest_programs, readings):
    def frames(seed):
        with new_twin(seed=seed) as host:
            host.install([guest_programs])
            return readings(host, "frames")

    first, again, other = frames(1), frames(1), frames(2)
    assert first == again
    for kind in ("anonymous", "file"):
        ours, theirs = ([its[k] for k in first if k.startswith(kind)] for its in (first, other))
        assert sum(a == b for a, b in zip(ours, theirs, strict=True)) < len(ours) / 20
        assert len({*ours} - {*theirs}) > len(ours) / 5
        # A fresh allocator hands out long runs of neighbours.
        assert sum(abs(a - b) > 16 for a, b in pairwise(ours)) > len(ours) / 8


@on("comet-lake")
def test_huge_pages_remain(twin, readings):
    found = readings(twin, "frames huge")
    assert found["granted"] == found["asked"]


@on(*WITH_PROGRAMS, "rocket")
def test_the_seed_decides_free_memory_and_virtual_addresses(new_twin):
    def state(seed):
        with new_twin(seed=seed) as host:
            done = host.run("cat /proc/buddyinfo /proc/self/maps", timeout=60, measure=True)
        zone, maps = done.stdout.decode().split("\n", 1)
        starts = dict(map(reversed, re.findall(r"^(\w+)-.*\[(heap|stack|vdso)\]", maps, re.M)))
        return {"single free pages": int(zone.split()[4]), **starts}

    first, again, other = state(1), state(1), state(2)
    assert first == again
    assert first["single free pages"] > 1000
    assert [name for name in first if first[name] != other[name]] == [*first]
    assert len(first) == 4
