# SPDX-License-Identifier: MIT
"""`snakemake --profile slurm` on a real Slurm of one node, which the test starts."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from leakbench import paths

pytestmark = [pytest.mark.full, pytest.mark.twin]

PACKAGES = {
    "ip": "iproute2",
    "munged": "munge",
    "sbatch": "slurm-client",
    "slurmctld": "slurmctld",
    "slurmd": "slurmd",
}
CONFIG = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MinJobAge=3600
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8192
PartitionName=only Nodes=ALL Default=YES State=UP
"""
# Its figure holds the model's seeded noise, so it differs from one job to the next.
TIMED_WRITES = r"""
#include <stdio.h>
#include "clock.h"
static volatile char array[1 << 20];
int main(void)
{
	double start = nanoseconds();
	for (unsigned i = 0; i < sizeof(array); i += 64)
		array[i] = 1;
	printf("metric writes %f ns\n", nanoseconds() - start);
}
"""


def install(packages):
    """Without starting the packages' services, now or at the next boot."""
    policy = Path("/usr/sbin/policy-rc.d")
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    with ExitStack() as undo:
        if policy.exists():
            undo.callback(policy.rename(policy.with_suffix(".kept")).replace, policy)
        undo.callback(policy.unlink)
        policy.write_text("#!/bin/sh\nexit 101\n")
        policy.chmod(0o755)
        subprocess.run(["apt-get", "update"], check=True)
        line = ["apt-get", "install", "-y", "--no-install-recommends", *packages]
        subprocess.run(line, env=environment, check=True)
    services = {"munge", "slurmctld", "slurmd"} & set(packages)
    if services and shutil.which("systemctl"):
        subprocess.run(["systemctl", "disable", *services], check=True)


class Cluster:
    """The daemons, in a network namespace that has nothing but loopback."""

    def __init__(self, folder, held):
        self._folder, self._held = folder, held
        config = folder / "slurm.conf"
        self._environment = {"SLURM_CONF": str(config), "PATH": f"{folder}:{os.environ['PATH']}"}
        host = socket.gethostname().partition(".")[0]
        config.write_text(CONFIG.format(host=host, folder=folder))
        # The executor drops SLURM_CONF before it calls srun.
        srun = f'#!/bin/sh\nSLURM_CONF={config} exec {shutil.which("srun")} "$@"\n'
        (folder / "srun").touch(0o755)
        (folder / "srun").write_text(srun)
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        for name in ("state", "spool"):
            (folder / name).mkdir()

        # getaddrinfo() finds nothing on a machine whose only address is 127.0.0.1.
        network = 'ip link set lo up && ip address add 127.0.0.2/8 dev lo && exec "$@"'
        files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
        munged = ["munged", "--foreground", f"--socket={folder}/munge.socket", *files]
        first = self._start(["unshare", "--net", "sh", "-c", network, "sh", *munged])
        self._enter = ["nsenter", f"--net=/proc/{first.pid}/ns/net"]
        self._wait_for((folder / "munge.socket").exists)
        for daemon in ("slurmctld", "slurmd"):
            self._start([*self._enter, daemon, "-D"])
        self._wait_for(lambda: self.run("sinfo", "--noheader", "--format=%T").stdout == "idle\n")
        held.callback(self._cancel_jobs)

    def run(self, *line, **options):
        environment = os.environ | self._environment
        return subprocess.run(
            [*self._enter, *line], env=environment, capture_output=True, text=True, **options
        )

    def jobs(self):
        """The rule, state, minutes and memory of every job that was submitted."""
        listing = self.run("squeue", "--noheader", "--states=all", "--format=%k %T %l %m").stdout
        return sorted(re.findall(r"rule_(\w+?)(?:_wildcards\S+)? (\S+) (\S+) (\S+)", listing))

    def _start(self, line):
        with (self._folder / "log").open("a") as log:
            line = ["setpriv", "--pdeathsig", "TERM", *line]
            daemon = subprocess.Popen(
                line, env=os.environ | self._environment, stdout=log, stderr=log
            )
        self._held.callback(daemon.wait)
        self._held.callback(daemon.terminate)
        return daemon

    def _cancel_jobs(self):
        self.run("scancel", "--partition=only")
        self._wait_for(lambda: not self.run("squeue", "--noheader").stdout)

    def _wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, (self._folder / "log").read_text()
            time.sleep(0.2)


@pytest.fixture
def cluster():
    missing = [package for program, package in PACKAGES.items() if not shutil.which(program)]
    if os.geteuid() or (missing and not shutil.which("apt-get")):
        packages = " ".join(PACKAGES.values())
        pytest.skip(f"needs root, and: apt-get install --no-install-recommends {packages}")
    if missing:
        install(missing)
    # Not pytest's folder: a socket's path is short, and munged wants it open to everyone.
    with tempfile.TemporaryDirectory() as name, ExitStack() as held:
        Path(name).chmod(0o755)
        yield Cluster(Path(name), held)


def samples(out):
    return {path.parent.name: path.read_bytes() for path in out.glob("runs/*/stdout.gz")}


def test_slurm_builds_and_boots_and_gives_the_samples_of_a_plain_run(project, cluster, monkeypatch):
    project.write("workloads/on-slurm/writes.c", TIMED_WRITES)
    project.workload("on-slurm", "writes", programs={"writes": {"sources": ["writes.c"]}})
    # This also fetches what the cluster, which has no network, could not.
    plain = project.run("--machine=comet-lake", "--workload=on-slurm", "--repetitions=1")
    assert plain.returncode == 0, plain.stderr
    assert len(set(samples(project.out).values())) == 2
    for build in paths.cache().glob("builds/on-slurm-*"):
        shutil.rmtree(build)

    # A job starts in another folder, where these paths would lead elsewhere.
    root, out = paths.shipped(), project.folder / "on" / "the" / "cluster"
    monkeypatch.setenv("LEAKBENCH_CACHE", os.path.relpath(paths.cache(), root))
    monkeypatch.setenv("LEAKBENCH_PATH", os.path.relpath(project.folder, root))
    line = [sys.executable, "-m", "snakemake", "--profile", "slurm"]
    # Without an accounting database there is no sacct.
    line += ["--slurm-status-command=squeue", "--slurm-init-seconds-before-status-checks=2"]
    line += ["--retries=0", "--config", f"out={os.path.relpath(out, root)}"]
    line += ["workloads=on-slurm", "repetitions=1"]
    done = cluster.run(*line, "machines=comet-lake", cwd=root, timeout=1200)
    logs = "".join(log.read_text() for log in root.glob(".snakemake/slurm_logs/**/*.log"))
    assert done.returncode == 0, done.stderr + logs
    assert samples(out) == samples(project.out)
    assert (out / "report.html").exists()
    boot = ("run_job", "COMPLETED", "13:00", "2304M")
    submitted = [("build", "COMPLETED", "31:00", "2G"), boot, boot]
    assert cluster.jobs() == submitted

    done = cluster.run(*line, "platform=local", cwd=root, timeout=1200)
    assert done.returncode == 0, done.stderr
    assert len(samples(out)) == 4
    assert cluster.jobs() == submitted, "a measurement must stay on this machine"
