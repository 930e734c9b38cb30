# SPDX-License-Identifier: MIT
"""A recipe is a shell script with its inputs; the cache keeps its output under their hash."""

import hashlib
import json
import os
import shutil
import ssl
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from leakbench import paths
from leakbench.build import entry, root, workspace
from leakbench.errors import LeakbenchError, Unsupported, notice
from leakbench.results.versions import merged
from leakbench.storage import locked, machine, write_atomic

# The certificates that this machine trusts, for a script that fetches over HTTPS.
AUTHORITIES = "/run/authorities.pem"


@dataclass(frozen=True)
class Fingerprinted:
    """An input too large to hash at every step, such as a kernel tree."""

    path: Path
    fingerprint: str

    @classmethod
    def of(cls, path: Path) -> "Fingerprinted":
        """From the sizes and times of its files."""
        files = [path] if path.is_file() else []
        for folder, subfolders, names in os.walk(path):
            subfolders[:] = sorted(set(subfolders) - {".git"})
            files += [Path(folder, name) for name in sorted(names)]
        digest = hashlib.sha256()
        for file in files:
            status = file.lstat()
            digest.update(os.fsencode(f"{file} {status.st_size} {status.st_mtime_ns}\n"))
        return cls(path, digest.hexdigest())


@dataclass(frozen=True, eq=False)
class Recipe:
    """One cached build.

    `script` runs under `bash -eu` in an empty folder of the Debian root. It reads each input at
    /run/in/NAME and writes to /run/out. With `workspace`, it starts in a folder of that name
    that outlives it, so that a large build can be incremental. A new workspace FAMILY/NAME starts
    as a copy of its family's newest, so the script has to cope with what another one left.
    """

    name: str
    script: str
    inputs: Mapping[str, "Path | bytes | Fingerprinted | Recipe"] = field(default_factory=dict)
    packages: tuple[str, ...] = ()
    network: bool = False
    workspace: str | None = None
    parallel: bool = False
    seconds: float = 3
    megabytes: float = 2
    # Text in a failure's cause that makes it `unsupported`, and the reason; "" gives the cause.
    excuses: Mapping[str, str] = field(default_factory=dict)
    # It runs first, and exits with root.MISFIT_STATUS if Debian's packages have moved too far.
    check: "Recipe | None" = None

    @cached_property
    def id(self) -> str:
        """What is to be built. It is known before any package is installed."""
        return self._id_now()

    def _id_now(self) -> str:
        inputs = {name: _identity(source) for name, source in self.inputs.items()}
        return f"{self.name}-{_hash([self.script, inputs, sorted(self.packages)])[:16]}"

    @property
    def key(self) -> str:
        """`id`, and the versions that build it. It is final once `resolve` has run."""
        made_by = [root.versions(self.packages), *(each.versions() for each in self.dependencies())]
        return f"{self.id}-{_hash([root.location().name, made_by])[:8]}"

    @property
    def folder(self) -> Path:
        return paths.cache() / "builds" / self.key

    @property
    def output(self) -> Path:
        return self.folder / "out"

    @property
    def log(self) -> Path:
        return paths.cache() / "logs" / f"{self.id}.log"

    @property
    def built(self) -> bool:
        return self.folder.exists()

    @property
    def damage(self) -> Path | None:
        """A file of the finished build that has changed since."""
        return entry.damaged(self.folder) if self.built else None

    @property
    def mounts(self) -> dict[str, Path]:
        """Less the inputs that are bytes, which are files only during the build."""
        files = {name: its for name, its in self.inputs.items() if not isinstance(its, bytes)}
        return {f"/run/in/{name}": _location(source) for name, source in files.items()}

    def dependencies(self) -> list["Recipe"]:
        return [source for source in self.inputs.values() if isinstance(source, Recipe)]

    def closure(self) -> Iterator["Recipe"]:
        """Everything that this recipe needs, then itself."""
        for dependency in self.dependencies():
            yield from dependency.closure()
        yield self

    def versions(self) -> dict[str, str]:
        """The Debian packages that go into it, as far as they are installed or fetched."""
        fetched = entry.packages(self.folder) if self.network else {}
        theirs = (each.versions() for each in self.dependencies())
        return merged([root.versions(self.packages), fetched, *theirs])

    def resolve(self) -> None:
        """Install and fetch what it takes from Debian."""
        for recipe in self.closure():
            if recipe.packages:
                root.require(recipe.packages)
            if recipe.network and not entry.packages(recipe.folder):
                if not recipe.built:
                    notice(f"fetching {recipe.name}, once")
                recipe._keep_built()

    def ensure(self) -> Path:
        """Build unless the cache has it whole, and return the output folder."""
        self.resolve()
        self._keep_built()
        for recipe in self.closure():
            with suppress(OSError):  # it may be pruned, or another user's
                os.utime(recipe.folder)  # for pruning
        return self.output

    def _keep_built(self) -> None:
        while not self.built or self.damage:
            for recipe in filter(None, [self.check, *self.dependencies()]):
                recipe.ensure()
            with machine(alone=False), locked(paths.cache() / "locks" / self.key):
                if damage := self.damage:
                    notice(f"{damage} is damaged; building {self.name} again")
                    entry.remove(self.folder)
                if not self.built:
                    self._build()

    def _build(self) -> None:
        root.require(self.packages)
        self._require_unchanged()
        folder = self.folder
        partial = folder.with_name(f".{folder.name}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        (partial / "out").mkdir(parents=True)
        try:
            self._raise_for(self._run_script(partial))
            self._require_unchanged()
            shutil.rmtree(partial / "work", ignore_errors=True)
            # A script that fetches packages lists them there.
            listing = partial / "out" / ".packages"
            fetched = listing.read_text().splitlines() if listing.exists() else []
            listing.unlink(missing_ok=True)
            entry.seal(partial, self.versions() | dict(line.split(" ", 1) for line in fetched))
            if folder == self.folder:  # or else another run has upgraded a tool under us
                partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)

    def _require_unchanged(self) -> None:
        """A stored plan may be older than an edit, whose build must not get the old name."""
        trees = (its for its in self.inputs.values() if isinstance(its, Fingerprinted))
        if self._id_now() != self.id or any(Fingerprinted.of(t.path) != t for t in trees):
            raise LeakbenchError(
                f"the sources of {self.name} changed during the run; run leakbench again"
            )

    def _run_script(self, partial: Path) -> int:
        read = self.mounts
        if self.network and (trusted := ssl.get_default_verify_paths().cafile):
            read[AUTHORITIES] = Path(trusted)
        for name, content in self.inputs.items():
            if isinstance(content, bytes):
                read[f"/run/in/{name}"] = partial / "work" / ".inputs" / name
                write_atomic(read[f"/run/in/{name}"], content)
        self.log.parent.mkdir(exist_ok=True)
        with self.log.open("wb", buffering=0) as log, ExitStack() as held:
            work = partial / "work"
            if self.workspace:
                tools = root.versions(self.packages)
                work = held.enter_context(workspace.claimed(self.workspace, tools))
            work.mkdir(exist_ok=True)
            line = root.command(
                ["bash", "-euxo", "pipefail", "-c", self.script],
                read=read,
                write={"/run/out": partial / "out", "/run/work": work},
                env={"JOBS": str(len(os.sched_getaffinity(0))), "SOURCE_DATE_EPOCH": "0"},
                cwd="/run/work",
                network=self.network,
            )
            return subprocess.call(line, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def _raise_for(self, status: int) -> None:
        if not status:
            return
        if status == root.MISFIT_STATUS:
            raise root.Misfit(self._cause().removeprefix("error: "))
        for text, reason in self.excuses.items():
            if text in self._cause():
                raise Unsupported(reason or f"{self.name} is refused: {self._cause()}")
        raise LeakbenchError(f"building {self.name} failed: {self._cause()} (see {self.log})")

    def _cause(self) -> str:
        lines = self.log.read_text(errors="replace").strip().splitlines() or ["no output"]
        said = [line for line in lines if not line.startswith("+")] or lines
        if missing := next((line for line in said if "undefined reference to" in line), None):
            symbol = missing.partition("undefined reference to")[2].strip()
            fix = "add its file to `sources`, or its package to `libraries`"
            return f"nothing defines {symbol}; {fix}"
        return next((line for line in said if "error:" in line.lower()), said[-1])[:300]


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _identity(source: Path | bytes | Fingerprinted | Recipe) -> str:
    if isinstance(source, bytes):
        return hashlib.sha256(source).hexdigest()
    if isinstance(source, Path):
        return _digest(source)
    return source.id if isinstance(source, Recipe) else source.fingerprint


def _location(source: Path | Fingerprinted | Recipe) -> Path:
    if isinstance(source, Path):
        return source
    return source.output if isinstance(source, Recipe) else source.path


def _digest(path: Path) -> str:
    digest = hashlib.sha256()
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.is_file() and "__pycache__" not in file.parts and file.suffix != ".md":
            executable = os.access(file, os.X_OK)
            digest.update(f"{file.relative_to(path)}\0{executable}\0".encode())
            digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()
