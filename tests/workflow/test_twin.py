# SPDX-License-Identifier: MIT
"""From the command line to verdicts on the twin, and what goes wrong on the way."""

import signal
import subprocess
import sys
import time

import psutil
import pytest

from leakbench import paths
from leakbench.build import root
from leakbench.build.arch import ARCHES
from leakbench.build.recipe import Recipe

pytestmark = pytest.mark.twin
COMET_LAKE = ("--machine", "comet-lake")
ATTACKS = ("flush-reload", "prime-probe-l1", "shin")
TIMES_A_MISS = r"""
#include <stdio.h>
#include <x86intrin.h>
static volatile char page[8192];
static long timed(void)
{
	unsigned cpu;
	long start = __rdtscp(&cpu);
	page[4096];
	return __rdtscp(&cpu) - start;
}
int main(int argc, char **argv)
{
	page[4096] = 1;
	long hit = timed();
	_mm_clflush((void *)&page[4096]);
	_mm_mfence();
	long miss = timed();
	printf("%ld %ld\n", hit, miss);
	fputs(argv[1], stderr);
	return 7;
}
"""


def samples(out, pattern):
    return {p.parent.name: p.read_bytes() for p in out.glob(f"runs/{pattern}/stdout.gz")}


def test_prefetch_off_stops_shin_alone_and_slows_a_stream(project):
    subjects = [*(f"--attack={name}" for name in ATTACKS), "--workload=stream-read"]
    done = project.run(*COMET_LAKE, *subjects, "--defense=prefetch-off")
    assert done.returncode == 0, done.stderr
    rows = [row for row in project.summary["leakage"] if row["params"]["scope"] == "same-process"]
    verdicts = {(row["attack"], row["defense"]): row["verdict"] for row in rows}
    expected = {
        (attack, defense): "leak" for attack in ATTACKS for defense in ("none", "prefetch-off")
    }
    assert verdicts == expected | {("shin", "prefetch-off"): "no-leak"}
    assert {row["evidence"] for row in rows} == {"modelled"}
    (stream,) = (row for row in project.summary["overhead"] if not row["control"])
    assert stream["ci_low"] > 1
    ran = subprocess.check_output(root.command(["qemu-system-x86_64", "--version"]), text=True)
    assert f"(Debian {project.summary['provenance']['packages']['qemu-system-x86']})" in ran

    # Snakemake itself, from the repository's root, gives the very same samples.
    again = project.folder / "again"
    config = [f"out={again}", "attacks=flush-reload", "machines=comet-lake", "defenses=none"]
    line = [sys.executable, "-m", "snakemake", "--profile", "twin", "--config", *config]
    subprocess.run(line, cwd=paths.shipped(), check=True)
    assert samples(again, "*") == samples(project.out, "*flush-reload.none*") != {}


def test_exec_runs_a_users_program(project):
    arch, source = ARCHES["x86_64"], project.write("miss.c", TIMES_A_MISS)
    script = f"{arch.cc} -O2 -static /run/in/miss.c -o /run/out/miss"
    program = Recipe("test-miss", script, {"miss.c": source}, arch.compiler_packages).ensure()
    done = project.leakbench("exec", *COMET_LAKE, "--", program / "miss", "it's $HOME")
    hit, miss = map(int, done.stdout.split())
    assert miss > hit + 100
    assert done.returncode == 7
    assert done.stderr.endswith("it's $HOME")


def test_exec_gives_a_dynamic_program_its_world(project):
    project.write("data/in.txt", "b\na\n")
    project.write("more.txt", "c\n")
    script = 'mkdir made; busybox sort data/in.txt - > "made/$NAME"; busybox cat /proc/cmdline'
    options = ["--copy=data", "--stdin=more.txt", "--fetch=made", "--env=NAME=a b", "--boot=x=1"]
    done = project.leakbench("exec", *COMET_LAKE, *options, "--", "bash", "-c", f"busybox {script}")
    assert (done.returncode, "x=1" in done.stdout.split()) == (0, True)
    assert (project.folder / "made/a b").read_text() == "a\nb\nc\n"


@pytest.mark.parametrize(
    ("option", "script", "status", "said"),
    [
        ("--timeout=2", "while :; do :; done", 124, "timed out"),
        ("--seed=1", "kill -ILL $$", 132, "illegal instruction"),
        ("--seed=1", "exit 132", 132, ""),
        ("--fetch=absent", "true", 125, "no such file"),
        ("--defense=fragile", ": > off", 125, "no longer in force"),
    ],
)
def test_exec_tells_how_a_program_ended(project, option, script, status, said):
    project.defense("fragile", check="test ! -e /tmp/off")
    done = project.leakbench("exec", *COMET_LAKE, option, "--", "bash", "-c", script)
    assert done.returncode == status
    assert said in done.stderr if said else "bash" not in done.stderr


def test_a_hung_guest_is_marked_with_its_console_and_others_go_on(project):
    project.workload("hangs", "echo last words > /dev/console; while :; do :; done")
    project.workload("good", "echo metric a 1 s")
    names = ("--workload=hangs", "--workload=good", "--repetitions=1")
    assert project.run(*COMET_LAKE, *names, "--timeout=8").returncode == 1
    failures = project.summary["failures"]
    assert {failure["test"].split()[0] for failure in failures} == {"hangs"}
    assert "last words" in (project.out / failures[0]["log"]).read_text()
    assert [row["ratio"] for row in project.summary["overhead"]] == [None, 1]


def wait_for(condition):
    deadline = time.monotonic() + 1200
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def with_qemu(pid):
    """The process's descendants, at a moment when QEMU is one of them."""
    try:
        family = psutil.Process(pid).children(recursive=True)
        return family if any(each.name().startswith("qemu") for each in family) else None
    except psutil.NoSuchProcess:
        return None


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_qemu_and_resumes(project, blow):
    project.workload("w", "echo metric a 1 s")
    arguments = (*COMET_LAKE, "--workload=w", "--repetitions=3")
    # A test runner in the background ignores SIGINT, and its children would too.
    heed = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    process = project.start("run", "--out", project.out, *arguments, preexec_fn=heed)
    wait_for(lambda: any(project.out.glob("runs/*/result.json")))
    family = wait_for(lambda: with_qemu(process.pid))
    process.send_signal(blow)
    process.communicate()
    wait_for(lambda: not any(map(alive, family)))

    if blow == signal.SIGKILL:
        assert project.leakbench("report", project.out).returncode == 0
    assert {failure["state"] for failure in project.summary["failures"]} == {"missing"}
    kept = {path: path.stat().st_mtime_ns for path in project.out.glob("runs/*/result.json")}
    assert project.run(*arguments).returncode == 0
    assert project.summary["failures"] == []
    assert all(path.stat().st_mtime_ns == age for path, age in kept.items())
