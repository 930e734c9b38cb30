# SPDX-License-Identifier: MIT
"""What no two lab guests share: SSH keys."""

import io
import subprocess
import tarfile
from pathlib import Path

_USERS = {"lab": "root", "lab-tester": "tester", "lab-sudo": "admin"}


def create(folder: Path, port: int) -> None:
    """Make them in `folder`, with an `ssh_config` that trusts this guest's host key alone."""
    for name in ("host_key", "client_key"):
        line = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "lab", "-f", folder / name]
        subprocess.run(line, check=True, stdin=subprocess.DEVNULL)
    host_key = (folder / "host_key.pub").read_text()
    (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {host_key}")
    users = "".join(f"Host {name}\n    User {user}\n" for name, user in _USERS.items())
    (folder / "ssh_config").write_text(f"""{users}Host {" ".join(_USERS)}
    HostName 127.0.0.1
    Port {port}
    IdentityFile "{folder}/client_key"
    IdentitiesOnly yes
    IdentityAgent none
    UserKnownHostsFile "{folder}/known_hosts"
    GlobalKnownHostsFile /dev/null
    StrictHostKeyChecking yes
    UpdateHostKeys no
    BatchMode yes
""")


def write_seed(folder: Path, archive: Path, model_starter: Path | None) -> None:
    """The archive that the guest unpacks before sshd starts."""
    names = ("host_key", "client_key.pub")
    files = {name: (folder / name).read_bytes() for name in names}
    if model_starter:
        files["start-model"] = (model_starter / "start-model").read_bytes()
    with tarfile.open(archive, "w") as seed:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), 0o600 if name == "host_key" else 0o644
            seed.addfile(member, io.BytesIO(content))
