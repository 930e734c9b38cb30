# SPDX-License-Identifier: MIT
"""Recipes for Linux: a source tree, patch series and config fragments."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from leakbench import paths
from leakbench.build import known_good, root
from leakbench.build.arch import Arch
from leakbench.build.recipe import Fingerprinted, Recipe

SOURCE_PACKAGE = "linux-source-6.12"
_TOOLS = ("bc", "bison", "flex", "gcc", "libc6-dev", "libelf-dev", "make", "patch", "perl")
# What a distribution's config may ask for: Ubuntu's module ranges need gawk.
_HOST_TOOLS = ("cpio", "gawk", "kmod", "libssl-dev", "openssl", "python3-minimal")
_COMPRESSORS = ("bzip2", "lzop", "zstd")
_HERE = Path(__file__).parent


def _label(series: Mapping[str, Path]) -> str:
    return "-".join(sorted(series) or ["stock"])


def _tree_name(source: Fingerprinted | None) -> str:
    return "-" + hashlib.sha256(bytes(source.path)).hexdigest()[:8] if source else ""


def _fit(series: Mapping[str, Path]) -> Recipe | None:
    """If a user's own series does not apply, the snapshot is no remedy."""
    ours = {f"series/{n}": its for n, its in series.items() if its.is_relative_to(paths.shipped())}
    script = (
        f"PACKAGE={SOURCE_PACKAGE} KNOWN_GOOD={known_good.LINUX} MISFIT={root.MISFIT_STATUS} "
        "bash -eu /run/in/fit.sh"
    )
    inputs = {**ours, "fit.sh": _HERE / "kernel_fit.sh"}
    packages = (SOURCE_PACKAGE, "patch", "xz-utils")
    return Recipe("linux-fit", script, inputs, packages) if ours else None


def image(
    arch: Arch,
    fragments: Sequence[Path],
    series: Mapping[str, Path],
    source: Fingerprinted | None = None,
) -> Recipe:
    """`image` and `config` from tinyconfig plus `fragments`, with each folder of patches applied.

    The tree stays in a workspace, so an edited patch rebuilds only the files that it changes.
    """
    name = f"linux-{arch.name}-{_label(series)}"
    inputs: dict[str, Path | Fingerprinted] = {
        f"config/{index}": fragment for index, fragment in enumerate(fragments)
    }
    inputs |= {f"series/{name}": folder for name, folder in series.items()}
    inputs |= {"tree.sh": _HERE / "kernel_tree.sh", "build.sh": _HERE / "kernel_tiny.sh"}
    script = (
        f"export ARCH={arch.kernel} CROSS_COMPILE={arch.prefix} IMAGE={arch.kernel_image}\n"
        f"SOURCE=${{SOURCE:-/usr/src/{SOURCE_PACKAGE}.tar.xz}} bash -eu /run/in/build.sh"
    )
    if source:
        inputs["source"] = source
        script = f"export SOURCE=/run/in/source SOURCE_ID={source.fingerprint}\n{script}"
    return Recipe(
        name,
        script,
        inputs,
        (*[SOURCE_PACKAGE] * (not source), "xz-utils", "lz4", *_TOOLS, *arch.compiler_packages),
        workspace=f"linux-{arch.name}{_tree_name(source)}/{name}",
        parallel=True,
        seconds=270,
        megabytes=1900,
        check=None if source else _fit(series),
    )


def for_host(
    arch: Arch,
    fragments: Sequence[Path],
    series: Mapping[str, Path],
    *,
    host: str,
    config: Path | bytes,
    loaded_modules: Path | bytes,
    source: Fingerprinted | None = None,
    signing: tuple[Path, Path] | None = None,
    device_trees: bool = False,
) -> Recipe:
    """`boot/`, `modules/` and `release`, from a host's config trimmed to what `lsmod` printed.

    `signing` is a key and its certificate.
    """
    ours = [_HERE / "kernel_host.config", *_HERE.glob(f"kernel_host.{arch.name}.config")]
    tiny = image(arch, [*ours, *fragments], series, source)
    inputs = {**tiny.inputs, "build.sh": _HERE / "kernel_host.sh"}
    inputs |= {"host.config": config, "host.modules": loaded_modules}
    packages = {*tiny.packages, *_HOST_TOOLS, *_COMPRESSORS}
    # A release has at most 64 characters.
    script = f"export SUFFIX=leakbench-{_label(series)[:40]}\n"
    script += "export DEVICE_TREES=1\n" * device_trees
    if signing:
        inputs["key"], inputs["certificate"] = signing
        packages.add("sbsigntool")
    return replace(
        tiny,
        name=f"linux-{host}-{_label(series)}",
        script=script + tiny.script,
        inputs=inputs,
        packages=tuple(sorted(packages)),
        workspace=f"linux-{arch.name}-host{_tree_name(source)}/{host}-{_label(series)}",
        seconds=2400,
        megabytes=3000,
    )


def modules(kernel: Recipe, folder: Path) -> Recipe:
    """The modules of a Kbuild folder, for `kernel`, in /usr/local/lib/modules of a tree."""
    headers = (paths.shipped() / "attacks" / "lib" / "module").glob("*.h")
    own = filter(Path.exists, folder.iterdir())
    files = {f"module/{file.name}": file for file in (*headers, *own)}
    inputs = {**kernel.inputs, **files, "after": kernel}
    name = f"{folder.parent.name}-modules"
    return replace(kernel, name=name, inputs=inputs, seconds=20, megabytes=1)
