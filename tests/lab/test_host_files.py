# SPDX-License-Identifier: MIT
"""What is wrong with a host shows before anything is changed, and needs no real host to test."""

import os
import socket

import pytest

from leakbench.errors import BadInput
from leakbench.hosts.lab import hostfile, owner


def refusal(project, *arguments):
    done = project.run("--platform", "intel", *arguments)
    assert done.returncode == 2
    assert not project.out.exists()
    return done.stderr


def test_without_a_host_file_it_says_where_one_goes_and_shows_one(project):
    said = refusal(project)
    assert f"{project.folder}/hosts/intel.yaml" in said
    example = said.partition("like this:")[2]
    assert hostfile.read(project.write("hosts/intel.yaml", example)).dedicated


def test_an_unreachable_host_is_named_with_the_cause(project):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        project.write("config", f"Host lab\nHostName 127.0.0.1\nPort {closed.getsockname()[1]}\n")
        project.write("hosts/intel.yaml", "ssh: lab\nssh_config: ../config\ndedicated: true")
        said = refusal(project)
    assert "cannot reach lab" in said
    assert "Connection refused" in said
    assert said.count("\n") == 1


def test_the_controller_is_never_its_own_host(project, monkeypatch):
    # An `ssh` that answers as this machine would, and runs nothing.
    fake = project.write(
        "bin/ssh",
        """\
        #!/bin/sh
        case " $* " in
        *" -M "*) : > "$2"; exec sleep 600 ;;
        *) echo x >> asked; cat /proc/sys/kernel/random/boot_id; echo 0 ;;
        esac
        """,
    )
    fake.chmod(0o755)
    monkeypatch.setenv("PATH", f"{fake.parent}:{os.environ['PATH']}")
    project.write("hosts/intel.yaml", "ssh: lab\ndedicated: true")
    assert "is the machine that leakbench runs on" in refusal(project)
    assert (project.folder / "asked").read_text() == "x\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("intel", "ssh: -oProxyCommand=x", "is not an SSH destination"),
        ("intel", "ssh: a\ndedicted: true", "did you mean 'dedicated'?"),
        ("intel", "ssh: a\nkernel: {source: nowhere}", "does not exist on this machine"),
        ("intel", "ssh: a\nkernel: {key: intel.yaml}", "both `key` and `certificate`"),
        ("spare", "ssh: a", "platform: missing"),
        ("my host", "ssh: a\nplatform: intel", "use only letters"),
    ],
)
def test_a_wrong_host_file(project, name, text, message):
    with pytest.raises(BadInput, match=message.replace("?", ".")):
        hostfile.read(project.write(f"hosts/{name}.yaml", text))


def test_only_an_ended_run_of_this_machine_counts_as_dead():
    ours = owner.current()
    assert not owner.is_dead(ours)
    assert owner.is_dead(ours + "0")  # the same process id, started at another time
    assert not owner.is_dead("someone@elsewhere 00000000-1/1/1")
