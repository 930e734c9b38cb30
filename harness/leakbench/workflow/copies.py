# SPDX-License-Identifier: MIT
"""Copying a run's sources into its results folder, since they may be edited before it is packed."""

import hashlib
import os
import platform
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from leakbench import paths
from leakbench.build.recipe import Fingerprinted
from leakbench.catalog.experiments import Experiment
from leakbench.catalog.manifests import Manifest
from leakbench.errors import BadInput
from leakbench.hosts.lab import hostfile
from leakbench.plan.planner import Plan
from leakbench.results.sources import CHECKOUT, FOLDER, OWN, RECORD, File, Sources
from leakbench.storage import write_atomic
from leakbench.workflow import used

MAX_FILE_BYTES = 256 << 20
_PACKAGE = Path(__file__).resolve().parent.parent
_PRIVATE_KEY = re.compile(rb"^-----BEGIN [A-Z0-9 ]*PRIVATE KEY", re.MULTILINE)
_NEVER = {".git", ".ssh", ".env", "__pycache__"}


class Copies:
    """A plan's sources as they are now, under the names that they have in `sources/`."""

    def __init__(self, plan: Plan) -> None:
        self.sources = Sources(
            request=plan.request.model_dump(exclude={"out"}, exclude_defaults=True),
            python=platform.python_version(),
            code=_code(),
            mirror=_without_login(os.environ.get("LEAKBENCH_MIRROR", "")),
        )
        self._originals: dict[str, Path | bytes] = {}
        self._secrets = set(_secrets())
        self._checkouts: dict[Path, str] = {}
        shipped, *own = paths.search_path()
        self._roots = {shipped: "shipped", _PACKAGE: "leakbench"}
        self._roots |= {folder: f"{OWN}/{number}" for number, folder in enumerate(own, 1)}

        inputs = [(r, name, its) for r in plan.recipes.values() for name, its in r.inputs.items()]
        trees = (its for _, _, its in inputs if isinstance(its, Fingerprinted))
        self.sources.trees = {str(tree.path): tree.fingerprint for tree in trees}
        for manifest in used.manifests(plan):
            self._add_manifest(manifest)
        for folder in (shipped, *own):
            for machine in sorted(folder.glob("platforms/twin/machines/*.yaml")):
                if folder != shipped or machine.stem in plan.targets:
                    self._add(self._name(machine), machine)
        for recipe, name, path in inputs:
            if isinstance(path, bytes):
                self._keep(f"inputs/{recipe.name}/{name}", path)
            if not isinstance(path, Path) or name in ("key", "certificate"):
                continue
            if name.startswith("checkout/"):
                for checkout, copy in self._checkouts.items():
                    if path.is_relative_to(checkout):
                        self._add(f"{copy}/{path.relative_to(checkout)}", path)
            elif not any(map(path.is_relative_to, self._roots)):
                self._add(f"inputs/{recipe.name}/{name}", path)
            else:
                self._add(self._name(path), path)
        self.sources.folders = sorted(set(self.sources.folders))
        self.sources.roots = [
            self._roots[folder]
            for folder in own
            if any(name.startswith(f"{self._roots[folder]}/") for name in self.sources.files)
        ]

    def save(self, out: Path) -> None:
        with suppress(BadInput):  # there is no earlier run, or no telling what it left
            for name in Sources.load(out / RECORD).files.keys() - self.sources.files.keys():
                with suppress(OSError):
                    (out / FOLDER / name).unlink()
                    os.removedirs((out / FOLDER / name).parent)
        for name, original in self._originals.items():
            copy = out / FOLDER / name
            content = original if isinstance(original, bytes) else original.read_bytes()
            if not copy.is_file() or copy.read_bytes() != content:
                write_atomic(copy, content)
        self.sources.save(out / RECORD)

    def _name(self, path: Path) -> str:
        nearest = next(folder for folder in path.parents if folder in self._roots)
        return f"{self._roots[nearest]}/{path.relative_to(nearest)}"

    def _add_manifest(self, manifest: Manifest) -> None:
        name = self._name(manifest.path)
        self._add(name, manifest.path)
        if not isinstance(manifest, Experiment):
            for entry in sorted(manifest.folder.glob("[!.]*")):
                self._add(self._name(entry), entry)
        fields = manifest.model_dump(exclude_unset=True)
        relocated = self._relocate(fields, Path(name).parent)
        if relocated != fields:
            self.sources.relocated[name] = relocated

    def _relocate(self, value: Any, beside: Path) -> Any:
        """A manifest's fields, with each checkout replaced by our copy of it."""
        if isinstance(value, Path):
            # A kernel tree. One that no build read need not be there for a repeat.
            return str(value) if str(value) in self.sources.trees else "."
        if not isinstance(value, dict):
            return value
        if isinstance(checkout := value.get("path"), Path):
            copy = self._checkouts.setdefault(checkout, f"{CHECKOUT}/{len(self._checkouts) + 1}")
            for source in value.get("sources", []):
                self._add(os.path.normpath(f"{copy}/{source}"), checkout / source)
            for folder in (".", *value.get("include", [])):
                self.sources.folders.append(os.path.normpath(f"{copy}/{folder}"))
            return value | {"path": os.path.relpath(copy, beside)}
        return {key: self._relocate(each, beside) for key, each in value.items()}

    def _add(self, name: str, path: Path, above: tuple[Path, ...] = ()) -> None:
        real = path.resolve()
        if name in self._originals or path.name in _NEVER or str(real) in self.sources.trees:
            return
        if real in self._secrets:
            self.sources.withheld[name] = "it belongs to a lab host's access or signing"
        elif path.is_dir():
            # Neither a loop of links, nor the results of a run that was started in this folder.
            if real not in above and not (path / ".workflow").exists():
                self.sources.folders.append(name)
                for entry in sorted(path.iterdir()):
                    self._add(f"{name}/{entry.name}", entry, (*above, real))
        elif path.is_file():
            self._add_file(name, path)

    def _add_file(self, name: str, path: Path) -> None:
        if path.stat().st_size > MAX_FILE_BYTES:
            self.sources.withheld[name] = f"it is larger than {MAX_FILE_BYTES >> 20} MiB"
        elif not os.access(path, os.R_OK):
            self.sources.withheld[name] = "it could not be read"
        elif _PRIVATE_KEY.search(content := path.read_bytes()):
            self.sources.withheld[name] = "it holds a private key"
        else:
            self._keep(name, content, executable=os.access(path, os.X_OK))
            self._originals[name] = path  # not its content, which would swell the stored plan

    def _keep(self, name: str, content: bytes, *, executable: bool = False) -> None:
        self._originals[name] = content
        checksum = hashlib.sha256(content).hexdigest()
        self.sources.files[name] = File(sha256=checksum, executable=executable)


def _secrets() -> Iterator[Path]:
    """Of every host, and not only this run's: any of them may lie in a manifest's folder."""
    for path in hostfile.folder().glob("*.y*ml"):
        yield path.resolve()
        with suppress(BadInput):
            host = hostfile.read(path)
            yield from filter(None, (host.ssh_config, host.kernel.key, host.kernel.certificate))


def _code() -> str:
    digest = hashlib.sha256()
    for file in sorted(_PACKAGE.rglob("*.py")):
        if not file.is_relative_to(_PACKAGE / "data"):  # a wheel keeps the shipped folders there
            digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


def _without_login(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()
