# SPDX-License-Identifier: MIT
"""Host files: a few lines about a spare machine."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PrivateAttr, model_validator

from leakbench import paths
from leakbench.catalog import reader
from leakbench.catalog.manifests import LocalPath, Name, Strict
from leakbench.errors import BadInput

PLATFORMS = {"intel": "x86_64", "arm-rpi4": "aarch64"}


def _destination(text: str) -> str:
    if not text or text.startswith("-") or any(c.isspace() for c in text):
        raise ValueError(f"'{text}' is not an SSH destination; write USER@HOST or a Host alias")
    return text


class KernelOptions(Strict):
    source: LocalPath | None = None  # a tree or a tarball; Debian's 6.12 by default
    key: LocalPath | None = None
    certificate: LocalPath | None = None

    @model_validator(mode="after")
    def _both_or_neither(self) -> "KernelOptions":
        if bool(self.key) != bool(self.certificate):
            raise ValueError("signing needs both `key` and `certificate`")
        return self


class HostFile(Strict):
    format: Literal[1] = 1
    ssh: Annotated[str, AfterValidator(_destination)]
    dedicated: bool = False
    platform: Literal["intel", "arm-rpi4"] | None = None  # by default, the file's name
    ssh_config: LocalPath | None = None
    cpus: list[Annotated[int, Field(ge=0)]] | None = Field(None, min_length=1)
    kernel: KernelOptions = KernelOptions()
    armstub: LocalPath | None = None
    tools: dict[Name, str] = {}
    power_cycle: str | None = None
    boot_timeout: int = Field(300, ge=20, le=3600)
    accept: list[str] = []
    hazards: list[Name] = []  # the attacks that may run although they can destroy its data
    twin: Name | None = None
    _path: Path = PrivateAttr(Path("host.yaml"))

    @property
    def path(self) -> Path:
        return self._path

    @property
    def name(self) -> str:
        return self._path.stem


def folder() -> Path:
    return Path(
        os.environ.get("LEAKBENCH_HOSTS") or (paths.project() or Path()) / "hosts"
    ).resolve()


def read(path: Path) -> HostFile:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]*", path.stem):
        raise BadInput(f"{path}: it names the host, so use only letters, digits, `-`, `_` and `.`")
    host = reader.read(path, HostFile)
    if not host.platform:
        if path.stem not in PLATFORMS:
            raise BadInput(f"{path}: platform: missing; add one of {', '.join(PLATFORMS)}")
        host = host.model_copy(update={"platform": path.stem})
    host._path = path
    return host


class Missing(BadInput):
    """A platform has no host file."""


def find(platform: str | None = None) -> dict[str, HostFile]:
    """The hosts of one platform, of which there has to be one, or else all that there are."""
    hosts = map(read, sorted([*folder().glob("*.yaml"), *folder().glob("*.yml")]))
    found = {host.name: host for host in hosts if platform in (None, host.platform)}
    if platform and not found:
        more = "\n    kernel: {source: ~/raspberrypi-linux}" if platform == "arm-rpi4" else ""
        raise Missing(
            f"no host file for {platform}; write {folder() / platform}.yaml like this:\n\n"
            f"    format: 1\n    ssh: root@spare-machine\n"
            f"    dedicated: true   # leakbench may reboot it and change its settings{more}\n"
        )
    return found


NOT_DEDICATED = (
    "If nobody else uses it, and leakbench may reboot it and change its settings, "
    "add `dedicated: true` to its file."
)


def require_dedicated(host: HostFile) -> None:
    if not host.dedicated:
        raise BadInput(f"{host.path}: dedicated: not true. {NOT_DEDICATED}")
