# SPDX-License-Identifier: MIT
"""The cache as a whole: its size, pruning it, and carrying its builds to another machine."""

import platform
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from leakbench import paths
from leakbench.build import entry
from leakbench.errors import BadInput, LeakbenchError, notice
from leakbench.results.stored import Stored
from leakbench.storage import locked

_LABEL = "leakbench-cache.json"


class _Label(Stored):
    arch: str  # of the machine that built: plugins and compilers run on it


def _builds(cache: Path) -> list[Path]:
    return sorted(
        each
        for each in cache.glob("builds/[!.]*")
        if not each.is_symlink() and (each / entry.PACKAGES).is_file()
    )


def megabytes() -> dict[str, int]:
    """By folder of the cache."""
    folders = sorted(each for each in paths.cache().glob("[!.]*") if each.is_dir())
    sizes = (subprocess.run(["du", "-sm", each], capture_output=True).stdout for each in folders)
    return {each.name: int(said.split()[0]) for each, said in zip(folders, sizes, strict=True)}


def prune(days: float) -> list[str]:
    """Remove the builds and kernel trees that nothing has used for that long, and name them."""
    cache, removed = paths.cache(), []
    owners = {build: build.name for build in _builds(cache)}
    owners |= {left: left.stem[1:] for left in cache.glob("builds/.*.partial")}
    owners |= {plan: plan.name for plan in cache.glob("plans/*")}
    for family in cache.glob("workspaces/*"):
        trees = family.glob("[!.]*") if family.name.startswith("linux-") else [family]
        owners |= dict.fromkeys(trees, family.name)
    for folder, lock in owners.items():
        with locked(cache / "locks" / lock):
            if folder.exists() and folder.stat().st_mtime <= time.time() - days * 86400:
                entry.remove(folder)
                removed.append(str(folder.relative_to(cache)))
    for name in removed:
        (cache / "logs" / f"{Path(name).name.rpartition('-')[0]}.log").unlink(missing_ok=True)
    return [name for name in removed if not name.startswith("plans/")]


def _damage(build: Path) -> Path | None:
    """The builds of the first release have no checksums."""
    return entry.damaged(build) if (build / entry.CHECKSUMS).exists() else None


def export(archive: Path) -> int:
    """Write every finished build to a gzipped tar, and return their number."""
    with entry.none_removed():
        builds = []
        for build in _builds(paths.cache()):
            if damage := _damage(build):
                notice(f"{damage} is damaged, so {build.name} is left out")
            else:
                builds.append(build)
        _pack(builds, archive)
    return len(builds)


def _pack(builds: list[Path], archive: Path) -> None:
    if not builds:
        raise BadInput(f"{paths.cache()} holds no builds; run `leakbench run` first")
    if archive.is_dir() or not archive.parent.is_dir():
        raise BadInput(f"cannot write {archive}; name a file in a folder that exists")
    with tempfile.TemporaryDirectory(prefix=".exporting", dir=archive.resolve().parent) as scratch:
        _Label(arch=platform.machine()).save(Path(scratch, _LABEL))
        # Not a build's own folder: each use changes its time, which tar takes for an error.
        names = "\0".join(f"builds/{b.name}/{part.name}" for b in builds for part in b.iterdir())
        line = ["tar", "-cf", f"{scratch}/all", "-I", "gzip -1", "-C", scratch, _LABEL]
        line += ["-C", str(paths.cache()), "--null", "-T", "-"]
        done = subprocess.run(line, input=names, capture_output=True, text=True)
        if done.returncode:
            raise LeakbenchError(f"cannot write {archive}: {done.stderr.splitlines()[0]}")
        shutil.move(Path(scratch, "all"), archive)


def take_in(archive: Path) -> int:
    """Add an exported archive's builds to those that are here, and return how many were new."""
    if not archive.is_file():
        raise BadInput(f"{archive} is not a file; name what `leakbench cache export` wrote")
    cache, added = paths.cache(), 0
    (cache / "builds").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".importing", dir=cache) as scratch:
        line = ["tar", "-xf", str(archive.resolve()), "--no-same-owner", "-C", scratch]
        failed = subprocess.run(line, capture_output=True).returncode
        if failed or not Path(scratch, _LABEL).is_file() or Path(scratch, "builds").is_symlink():
            raise BadInput(f"{archive} is damaged, or is no exported cache; export it again")
        if (arch := _Label.load(Path(scratch, _LABEL)).arch) != platform.machine():
            raise BadInput(f"{archive} was built on {arch}; export one on {platform.machine()}")
        for damage in filter(None, map(_damage, _builds(Path(scratch)))):
            raise BadInput(f"{archive}: {damage.relative_to(scratch)} is damaged; export it again")
        for build in _builds(Path(scratch)):
            with locked(cache / "locks" / build.name):
                if not (place := cache / "builds" / build.name).exists():
                    build.rename(place).touch()
                    added += 1
    return added
