# SPDX-License-Identifier: MIT
"""A dry run from the user's own project, before any host answers."""

import json
import socket

import pytest

from guest import user

CHOSEN = ("--attack=shin", "--defense=prefence", "--dry-run", "--json")


@pytest.mark.parametrize("platform", ["intel", "arm-rpi4"])
def test_without_a_host_file_the_plan_is_for_a_typical_host(project, monkeypatch, platform):
    monkeypatch.setenv("LEAKBENCH_CACHE", str(project.folder / "cache"))
    done = project.run("--platform", platform, *CHOSEN)
    assert done.returncode == 0
    assert f"the plan for a typical {platform} host" in done.stderr
    assert f"hosts/{platform}.yaml" in done.stderr
    plan = json.loads(done.stdout)
    # Five replicates of each side, and the way back.
    assert sum("reboot into" in change for change in plan["changes"]) == 11
    assert ("armstub" in plan["builds"]) == (platform == "arm-rpi4")
    assert not project.out.exists()


def test_snakemake_plans_for_a_typical_host_but_never_runs_on_one(project):
    config = ("attacks=shin", "defenses=prefence")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        project.write("config", f"Host lab\nHostName 127.0.0.1\nPort {closed.getsockname()[1]}\n")
        project.write("hosts/intel.yaml", "ssh: lab\nssh_config: ../config\ndedicated: true")
        dry = user.snakemake(project, *config, "--dry-run")
        said = dry.communicate()[0]
        status, last = user.ended(user.snakemake(project, *config))
    assert dry.returncode == 0, said
    assert "the plan for a typical intel host" in said
    assert "Connection refused" in said
    assert "rule run_job" in said
    assert status == 2
    assert "cannot reach lab" in last


def test_a_profile_of_the_users_own_is_kept(project):
    mine = project.write("intel/config.yaml", "cores: 1\n")
    done = project.leakbench("new", "profile", "intel")
    assert done.returncode == 2
    assert "exists already" in done.stderr
    assert mine.read_text() == "cores: 1\n"
