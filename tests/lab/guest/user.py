# SPDX-License-Identifier: MIT
"""What a user does with a lab guest, from the `project` fixture's folder."""

import json
import subprocess
import sys
import time

from guest.distribution import DEBIAN_12

ONCE = ("--platform=intel", "--repetitions=1")
SETTING = "/proc/sys/vm/swappiness"
GATE = "/var/tmp/gate"


def describe(project, guest, name="intel", **fields):
    host = {"ssh": "lab-sudo" if guest.distribution == DEBIAN_12 else "lab"}
    host |= {"ssh_config": str(guest.ssh_config), "dedicated": True, "twin": guest.machine.name}
    if guest.distribution.secure_boot:
        host["kernel"] = {part: str(guest.image / f"{part}.pem") for part in ("key", "certificate")}
    return project.write(f"hosts/{name}.yaml", json.dumps(host | fields))


def snakemake(project, *config, platform="intel"):
    """Start the headline command, as a terminal would."""
    assert project.leakbench("new", "profile", platform).returncode == 0
    line = [sys.executable, "-m", "snakemake", "--profile", platform, "--config", "out=out"]
    return subprocess.Popen(
        [*line, *config],
        cwd=project.folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        process_group=0,
    )


def ended(process):
    """Its exit status, and its last line."""
    said = process.communicate()[0]
    print(said)  # shown when a test fails
    return process.returncode, said.splitlines()[-1]


def results(project):
    """Each finished test, with the time at which it was stored."""
    files = project.out.glob("runs/*/result.json")
    return {f: f.stat().st_mtime_ns for f in files if not json.loads(f.read_text())["error"]}


def gated_workload(project, guest, then=":"):
    """Workload `w` changes a setting. Its second test waits at a gate, and `then` goes on."""
    guest.ssh(f"rm -rf {GATE}; mkdir {GATE}")
    script = f"""cd /host{GATE}
    if [ -e first ] && [ ! -e reached ]; then
        touch reached; sync; until [ -e open ]; do sleep 1; done; {then}
    fi
    touch first; echo >> runs; sync; echo metric a $(cat {SETTING}) s"""
    commands = {"save": f"cat {SETTING}", "apply": f"echo 7 > {SETTING}"}
    commands |= {"verify": f"grep -x 7 {SETTING}", "restore": f"echo $SAVED > {SETTING}"}
    project.workload("w", script, settings=[{"name": "swappiness", **commands}])


def at_gate(guest, process):
    wait = f"for _ in $(seq 60); do [ ! -e {GATE}/reached ] || exit 0; sleep 1; done; exit 1"
    while guest.ssh(wait).returncode:
        assert process.poll() is None, process.communicate()
        time.sleep(1)


def open_gate(guest):
    assert guest.ssh(f"touch {GATE}/open").returncode == 0
