# SPDX-License-Identifier: MIT
"""The Debian 13 root that every compiler, kernel source and QEMU comes from."""

import hashlib
import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import IO

from leakbench import paths
from leakbench.build import dpkg, known_good
from leakbench.build.container import keeper, mode, sources
from leakbench.build.container.overlay import Overlay
from leakbench.errors import BadInput, LeakbenchError, notice
from leakbench.storage import locked, write_atomic

SUITE = mode.SUITE
BACKPORTS = f"{SUITE}-backports"
MISFIT_STATUS = 65
_PASSED_TO_APT = ("http_proxy", "https_proxy", "no_proxy")
_APT_CONFIG_FILE = "etc/apt/apt.conf.d/99leakbench"
_APT_CONFIG = """\
APT::Sandbox::User "root";
APT::Install-Recommends "false";
Acquire::Retries "3";
Acquire::Languages "none";
Acquire::Check-Valid-Until "false";
"""
_DPKG_CONFIG = """\
force-unsafe-io
path-exclude=/usr/share/doc/*
path-exclude=/usr/share/man/*
path-exclude=/usr/share/locale/*
"""


# Debian publishes every six hours, and its snapshot archive takes each state in soon after.
_UNTIL_ARCHIVED = timedelta(hours=4)
_on_trial: dict[str, str] = {}


class Misfit(LeakbenchError):
    """The mirror answers, but its packages are not what a build needs."""


def _chosen() -> str:
    return os.environ.get("LEAKBENCH_MIRROR", "")


def _folder_for(url: str) -> Path:
    suffix = "-" + hashlib.sha256(url.encode()).hexdigest()[:8] if url else ""
    return paths.cache() / f"{SUITE}{suffix}"


def fallback_file() -> Path:
    return _folder_for(_chosen()).with_suffix(".fallback")


def fallback() -> dict[str, str]:
    """The `snapshot` that stands in for the user's mirror, its `mirror`, and the `reason`."""
    try:
        found: dict[str, str] = _on_trial or json.loads(fallback_file().read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    # Another release has another snapshot, and may fit the current packages again.
    return found if found.get("snapshot") == known_good.snapshot() else {}


@contextmanager
def falling_back(reason: str) -> Iterator[None]:
    """Use the known-good snapshot in the block, and from then on if the block succeeds."""
    chosen = known_good.snapshot()
    _on_trial.update(snapshot=chosen, mirror=_address(chosen), reason=reason)
    try:
        yield
        write_atomic(fallback_file(), json.dumps(_on_trial))
    finally:
        _on_trial.clear()


def _address(chosen: str) -> str:
    """The root's apt knows where the snapshot archive is."""
    if not known_good.TIMESTAMP.fullmatch(chosen):
        return chosen
    option = "Acquire::Snapshots::URI::Origin::Debian"
    line = command(["apt-config", "dump", "--format", "%v", option])
    return subprocess.check_output(line, text=True).replace("@SNAPSHOTID@", chosen)


def mirror() -> str:
    """Where packages come from; empty for mmdebstrap's default."""
    return fallback().get("mirror") or _chosen()


def snapshot() -> str:
    """The time in Debian's snapshot archive that has the packages of the root's lists."""
    lists = (file.read_text() for file in location().glob("var/lib/apt/lists/*Release"))
    dates = [date for text in lists for date in re.findall(r"^Date: (.*)", text, re.MULTILINE)]
    if not dates:
        return ""
    return f"{max(map(parsedate_to_datetime, dates)) + _UNTIL_ARCHIVED:%Y%m%dT%H%M%SZ}"


def is_this_system() -> bool:
    """Whether we are in leakbench's container, which is its own Debian root."""
    if mode.requested() and (refusal := mode.refusal()):
        raise BadInput(refusal)
    return mode.requested()


def location() -> Path:
    return Path("/") if is_this_system() else _folder_for(mirror())


def command(
    argv: Sequence[str],
    *,
    read: Mapping[str, Path] | None = None,
    write: Mapping[str, Path] | None = None,
    env: Mapping[str, str] | None = None,
    cwd: str = "/",
    network: bool = False,
    writable_root: bool = False,
) -> list[str]:
    """The command line that runs `argv` in the root, with host folders mounted under /run."""
    variables = {"PATH": "/usr/sbin:/usr/bin", "HOME": "/tmp", "LC_ALL": "C.UTF-8", **(env or {})}
    if network:
        variables |= {name: os.environ[name] for name in _PASSED_TO_APT if name in os.environ}
    if is_this_system():
        return keeper.command(argv, env=variables, cwd=cwd, read=read, write=write)
    line = ["bwrap", "--die-with-parent", "--unshare-pid", "--unshare-user"]
    line += ["--uid", "0", "--gid", "0", "--bind" if writable_root else "--ro-bind"]
    line += [str(location()), "/", "--dev", "/dev", "--proc", "/proc"]
    line += ["--tmpfs", "/tmp", "--tmpfs", "/run", "--clearenv"]
    if network:
        for name in ("/etc/resolv.conf", "/etc/hosts"):
            line += ["--ro-bind-try", name, name]
    else:
        line += ["--unshare-net"]
    for option, mounts in (("--ro-bind", read), ("--bind", write)):
        for inside, outside in (mounts or {}).items():
            line += [option, str(outside), inside]
    for name, value in variables.items():
        line += ["--setenv", name, value]
    return [*line, "--chdir", cwd, "--", *argv]


def versions(packages: Iterable[str] | None = None) -> dict[str, str]:
    """Of the installed `packages` and all that they depend on; by default, of the whole root."""
    names = dpkg.installed(location()) if packages is None else packages
    return dpkg.versions(location(), (name.split("/")[0] for name in names))


def require(packages: Iterable[str], log: IO[bytes] | None = None) -> None:
    """Create the root if need be, and grow it by `packages`. `name/backports` takes a backport."""
    wanted = sorted(set(packages))
    if _ready() and not _missing(wanted):
        return
    # In a container, dpkg must not meet files that are only lent to a test.
    with Overlay().held() if is_this_system() else locked(location().with_suffix(".lock")):
        if not _ready():
            if is_this_system():
                sources.flatten(location())
                _configure(location())
            else:
                notice(f"making the Debian root in {location()}, which takes a minute, once")
                _create(log)
                _administer(["apt-get", "update"], log, "fetch the package lists")
        # By name, not with `-t`, which would take every library from the backports as well, and
        # leave the suite's own -dev packages without the versions that they need.
        if names := [name.replace("/backports", f"/{BACKPORTS}") for name in _missing(wanted)]:
            notice(f"installing in the Debian root, once: {' '.join(names)}")
            _install(names, log)


def _ready() -> bool:
    return (location() / _APT_CONFIG_FILE).exists()


def _missing(packages: Sequence[str]) -> list[str]:
    installed = dpkg.installed(location())
    return [name for name in packages if name.split("/")[0] not in installed]


def _install(arguments: Sequence[str], log: IO[bytes] | None) -> None:
    # dpkg finishes what a killed run began. A backport may need another, which only the new solver
    # finds. The second round is for lists that have gone stale.
    script = f"""dpkg --configure -a || apt-get -yf install
try() {{
    apt-get -y "$@" || apt-get -y --solver 3.0 --no-strict-pinning --allow-downgrades "$@"
}}
if ! try install "$@"; then
    apt-get update --error-on=any || exit
    try --simulate install "$@" || exit {MISFIT_STATUS}
    try install "$@" || exit
fi
apt-get clean"""
    _administer(["sh", "-c", script, "sh", *arguments], log, f"install {' '.join(arguments)}")


def _administer(argv: Sequence[str], log: IO[bytes] | None, what: str) -> None:
    # Only one user id is mapped, so fakeroot has to stand in for chown.
    env = {"DEBIAN_FRONTEND": "noninteractive", "FAKEROOTDONTTRYCHOWN": "1"}
    argv = argv if is_this_system() else ["fakeroot", *argv]
    line = command(argv, env=env, network=True, writable_root=True)
    _run(line, log, f"could not {what} in the Debian root")


def _run(line: Sequence[str], log: IO[bytes] | None, failure: str) -> None:
    try:
        done = subprocess.run(
            line, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
    except FileNotFoundError:
        raise LeakbenchError(f"{line[0]} is not installed; run `leakbench doctor`") from None
    if log:
        log.write(done.stdout)
    if done.returncode:
        last = " ".join(done.stdout.decode(errors="replace").strip().splitlines()[-2:])
        if done.returncode == MISFIT_STATUS:
            raise Misfit(f"{failure}: {last}")
        fix = "check the network" + ("" if is_this_system() else ", or set LEAKBENCH_MIRROR")
        raise LeakbenchError(f"{failure}: {last}; {fix}")


def _create(log: IO[bytes] | None) -> None:
    partial = location().with_suffix(".partial")
    archive = location().with_suffix(".tar")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    bootstrap = ["setpriv", "--pdeathsig", "TERM", "mmdebstrap", "--variant=apt"]
    bootstrap += ["--include=fakeroot,ca-certificates"]
    bootstrap += ["--components=main,non-free", "--skip=output/dev"]
    bootstrap += ['--aptopt=Acquire::Check-Valid-Until "false"']
    # Through an archive, so that the files end up as the user's own.
    _run([*bootstrap, SUITE, str(archive), *filter(None, [mirror()])], log, "mmdebstrap failed")
    _run(["tar", "--no-same-owner", "-xf", str(archive), "-C", str(partial)], log, "tar failed")
    archive.unlink()

    _configure(partial)
    # Mount points, which bwrap cannot make in a root that it mounts read-only.
    (partial / "etc/hosts").touch()
    (partial / "dev").mkdir(exist_ok=True)
    partial.rename(location())


def _configure(system: Path) -> None:
    listing = system / "etc/apt/sources.list"
    lines = [line for line in listing.read_text().splitlines() if line.startswith("deb ")]
    lines += [lines[0].replace(f" {SUITE} ", f" {BACKPORTS} ")]
    lines += [line.replace("deb ", "deb-src ", 1) for line in lines]
    write_atomic(listing, "\n".join(dict.fromkeys(lines)) + "\n")
    write_atomic(system / "etc/dpkg/dpkg.cfg.d/99leakbench", _DPKG_CONFIG)
    write_atomic(system / "usr/sbin/policy-rc.d", "#!/bin/sh\nexit 101\n")
    (system / "usr/sbin/policy-rc.d").chmod(0o755)
    write_atomic(system / _APT_CONFIG_FILE, _APT_CONFIG)  # last: it says that the rest is done
