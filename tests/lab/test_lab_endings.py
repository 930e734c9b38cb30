# SPDX-License-Identifier: MIT
"""However a run ends, the host is handed back and no finished result is lost."""

import os
import signal
import time

import pytest

from guest import state, user
from guest.user import GATE, ONCE, SETTING
from leakbench.workflow import shelf

pytestmark = [pytest.mark.full, pytest.mark.lab, pytest.mark.twin]
W = ("workloads=w", "repetitions=1")


def stopped_at_gate(project, guest, start):
    user.gated_workload(project, guest)
    process = start()
    user.at_gate(guest, process)
    assert len(user.results(project)) == 1
    return process, user.results(project)


def resumes(project, guest, finished):
    assert project.run(*ONCE, "--workload=w").returncode == 0
    assert finished.items() < user.results(project).items()
    assert guest.ssh(f"wc -l < {GATE}/runs").stdout == "2\n"
    assert state.in_force(guest) == guest.as_found


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)],
    ids=["Ctrl-C", "SIGTERM"],
)
def test_a_signal_to_snakemake(project, guest, send, number):
    process, finished = stopped_at_gate(project, guest, lambda: user.snakemake(project, *W))
    during = state.in_force(guest) ^ guest.as_found
    assert {"vm.swappiness = 7", "apt-daily-upgrade.timer", "cron.service"} < during
    assert any(line.startswith("online:") for line in during)
    send(process.pid, number)
    assert user.ended(process)[0] == 128 + number
    assert state.in_force(guest) == guest.as_found
    resumes(project, guest, finished)


def test_a_cancelled_ci_job(project, guest):
    arguments = ("run", "--out", project.out, *ONCE, "--workload=w")
    process, finished = stopped_at_gate(project, guest, lambda: project.start(*arguments))
    process.send_signal(signal.SIGINT)
    while "Handing intel back" not in process.stderr.readline():
        assert process.poll() is None
    process.send_signal(signal.SIGTERM)
    process.communicate()
    assert process.returncode == 130
    assert state.in_force(guest) == guest.as_found
    assert finished == user.results(project)


def test_a_failed_rule(project, guest):
    config = ("workloads=w", "repetitions=2")
    process, _ = stopped_at_gate(project, guest, lambda: user.snakemake(project, *config))
    shelf.file(project.out).unlink()  # the next step cannot start
    user.open_gate(guest)
    assert user.ended(process)[0] == 1
    assert len(user.results(project)) == 2
    assert state.in_force(guest) == guest.as_found


def test_if_the_host_cannot_be_handed_back_the_last_line_says_how(project, guest):
    user.describe(project, guest, boot_timeout=20)
    process, _ = stopped_at_gate(project, guest, lambda: user.snakemake(project, *W))
    guest.cut_link(3600)
    process.terminate()
    last = user.ended(process)[1]
    guest.cut_link(0)
    assert last.startswith("leakbench: intel is not handed back: cannot reach")
    assert last.endswith("run `leakbench restore --machine intel`")


def test_the_run_after_a_killed_one_restores_and_the_lock_holds(project, guest):
    process, finished = stopped_at_gate(project, guest, lambda: user.snakemake(project, *W))
    refused = project.leakbench("restore")
    assert refused.returncode == 1
    assert "intel is in use by" in refused.stderr
    process.kill()
    process.communicate()
    assert guest.ssh(f"cat {SETTING}").stdout == "7\n"
    resumes(project, guest, finished)


def test_a_host_whose_controller_has_died_puts_itself_back(project, guest):
    process, _ = stopped_at_gate(project, guest, lambda: user.snakemake(project, *W))
    process.kill()
    process.communicate()
    # The lease's time passes.
    guest.ssh("sed -i 's/^[0-9]*/1/' /run/leakbench.lease; pkill -P $(cat /run/leakbench/expiry)")
    while (
        guest.ssh(
            "test -e /run/leakbench.lease && ! flock -n /run/leakbench/expiry true"
        ).returncode
        == 0
    ):
        time.sleep(1)
    assert state.in_force(guest) == guest.as_found


def test_a_dropped_connection_costs_no_sample(project, guest):
    process, _ = stopped_at_gate(project, guest, lambda: user.snakemake(project, *W))
    guest.cut_link(8)
    guest.wait()
    user.open_gate(guest)
    assert user.ended(process)[0] == 0
    assert guest.ssh(f"wc -l < {GATE}/runs").stdout == f"{len(user.results(project))}\n" == "2\n"
