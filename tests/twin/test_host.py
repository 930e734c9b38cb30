# SPDX-License-Identifier: MIT
import math
import os
import select
import subprocess
import sys
from pathlib import Path

import pytest

from leakbench.errors import BadInput, LeakbenchError
from leakbench.hosts.base import Completed, HostLost

pytestmark = pytest.mark.twin


def descendants(pid):
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in listing.read_text().split():
            yield int(child)
            yield from descendants(child)


def emulators(pid):
    """Descriptors that become readable when the QEMUs under `pid` have exited."""
    names = {child: Path(f"/proc/{child}/comm").read_text() for child in descendants(pid)}
    return {child: os.pidfd_open(child) for child, name in names.items() if "qemu" in name}


def exits(descriptor):
    return bool(select.select([descriptor], [], [], 60)[0])


def test_status_and_both_outputs_come_back(twin):
    pieces = []
    done = twin.run(
        "pwd; id -u; echo bad >&2; exit 3",
        timeout=math.inf,
        on_output=lambda *piece: pieces.append(piece),
    )
    assert done == Completed(3, b"/tmp\n0\n", b"bad\n")
    assert b"".join(data for descriptor, data in pieces if descriptor == 2) == b"bad\n"
    assert twin.run("kill -9 $$", timeout=60).status == 137


def test_a_background_process_does_not_hold_up_the_result(twin):
    assert twin.run("sleep 100000 & echo started", timeout=60).stdout == b"started\n"
    assert twin.run("killall sleep", timeout=60).status == 0


def test_loopback_is_up(twin):
    assert twin.run("ping -c 1 127.0.0.1", timeout=60).status == 0


def test_trees_are_laid_over_one_another(twin, tmp_path):
    content = os.urandom(300_000)
    for tree, data in (("under", b"old"), ("over", content)):
        (tmp_path / tree / "lib").mkdir(parents=True)
        (tmp_path / tree / "lib" / "data").write_bytes(data)
    (tmp_path / "over" / "link").symlink_to("usr/lib/data")
    twin.install([tmp_path / "under", tmp_path / "over"])
    done = twin.run("readlink /lib; readlink /link; cat /link", timeout=60)
    assert done.stdout == b"usr/lib\nusr/lib/data\n" + content


def test_a_file_that_cannot_be_installed_is_named(twin, tmp_path):
    (tmp_path / "usr").write_bytes(bytes(100_000))
    with pytest.raises(LeakbenchError, match="usr on the twin: File exists"):
        twin.install([tmp_path])
    assert twin.run("true", timeout=60).status == 0


def test_too_many_cpus_are_refused(new_twin):
    with pytest.raises(BadInput, match="1 to 16 CPUs"):
        new_twin(cpus=17)


def test_a_hang_loses_the_host_and_leaves_no_qemu(new_twin):
    others = emulators(os.getpid())
    with new_twin() as host:
        (qemu,) = (fd for pid, fd in emulators(os.getpid()).items() if pid not in others)
        host.run("echo '<0>last words' > /dev/kmsg", timeout=60)
        with pytest.raises(HostLost, match="timed out after 1 s"):
            host.run("while :; do :; done", timeout=1)
        assert exits(qemu)
        with pytest.raises(HostLost, match="not running"):
            host.run("true", timeout=60)
    assert "last words" in host.console.read_text()


def test_a_panic_is_reported_with_its_cause(new_twin):
    with new_twin() as host, pytest.raises(HostLost, match=r"stopped .*Kernel panic.*memory"):
        host.run(
            "echo 2 > /proc/sys/vm/panic_on_oom; mount -o remount,size=9g /; "
            "fallocate -l 8g /tmp/all",
            timeout=300,
        )


def test_qemus_own_complaint_is_reported(new_twin, machine):
    wrong = machine.model_copy(update={"cpu": machine.cpu.model_copy(update={"qemu": "Abacus"})})
    with pytest.raises(HostLost, match=r"while booting: qemu-system.*Abacus"), new_twin(wrong):
        pass


CONTROLLER = """
import math, pathlib, signal, sys, yaml
from leakbench.catalog.index import Catalog
from leakbench.hosts.setup import Setup
from leakbench.hosts.twin.target import TwinTarget
from leakbench.catalog.machines import Machine

# A test runner in the background ignores SIGINT, and its children would too.
signal.signal(signal.SIGINT, signal.default_int_handler)
file, console = map(pathlib.Path, sys.argv[1:])
machine = Machine.model_validate(yaml.safe_load(file.read_text()))
target = TwinTarget(machine, Catalog().defenses.values())
with target.host(Setup(), seed=1, console=console) as host:
    announce = lambda *piece: print(flush=True)
    host.run("echo; while :; do :; done", timeout=math.inf, on_output=announce)
"""


@pytest.mark.parametrize("signal", [2, 9])
def test_qemu_dies_with_its_controller(machine_file, tmp_path, signal):
    line = [sys.executable, "-c", CONTROLLER, machine_file, tmp_path / "console.log"]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as controller:
        try:
            controller.stdout.readline()
            (qemu,) = emulators(controller.pid).values()
            controller.send_signal(signal)
            assert exits(qemu)
        finally:
            controller.kill()
