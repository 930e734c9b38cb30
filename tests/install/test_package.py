# SPDX-License-Identifier: MIT
"""The wheel and the sdist, and leakbench installed from a wheel and from a git URL."""

import json
import os
import site
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.full

NOT_SHIPPED = {"LICENSES", "benchmarks", "docs", "examples", "notebooks", "results", "tests"}


def run(*argv, **options):
    done = subprocess.run(argv, capture_output=True, text=True, **options)
    assert not done.returncode, done.stdout + done.stderr
    return done.stdout


def build(source, target, out):
    run(sys.executable, "-m", "hatchling", "build", "-t", target, "-d", out, cwd=source)
    (archive,) = out.iterdir()
    return archive


def contents(wheel):
    """Each file of the package, with its bytes and whether it is executable."""
    with zipfile.ZipFile(wheel) as archive:
        return {
            entry.filename: (archive.read(entry), bool(entry.external_attr >> 16 & 0o100))
            for entry in archive.infolist()
            if ".dist-info/" not in entry.filename
        }


@pytest.fixture(scope="module")
def wheel(clone, tmp_path_factory):
    used = tmp_path_factory.mktemp("used") / "leakbench"
    run("git", "clone", "--quiet", clone, used)
    junk = ["attacks/lib/cpu.o", "attacks/lib/cpu.c~", "workflows/.snakemake/log", "hosts/a.yaml"]
    for name in [*junk, "harness/leakbench/__pycache__/paths.pyc"]:
        (used / name).parent.mkdir(exist_ok=True)
        (used / name).touch()
    return build(used, "wheel", tmp_path_factory.mktemp("wheel"))


def test_the_wheel_has_every_tracked_file_and_no_other(clone, wheel):
    wanted = {}
    for name in run("git", "ls-files", "-z", cwd=clone).split("\0"):
        top, _, rest = name.partition("/")
        if rest and top not in NOT_SHIPPED and not top.startswith("."):
            inside = rest if top == "harness" else f"leakbench/data/{name}"
            wanted[inside] = ((clone / name).read_bytes(), os.access(clone / name, os.X_OK))
    found = contents(wheel)
    assert sorted(found) == sorted(wanted)
    assert [name for name in found if found[name] != wanted[name]] == []


def test_the_sdist_builds_the_same_wheel(clone, wheel, tmp_path):
    run("tar", "-xf", build(clone, "sdist", tmp_path / "sdist"), "-C", tmp_path)
    (unpacked,) = tmp_path.glob("leakbench-*")
    found, wanted = contents(build(unpacked, "wheel", tmp_path / "wheel")), contents(wheel)
    assert sorted(found) == sorted(wanted)
    assert [name for name in found if found[name] != wanted[name]] == []


def verdicts(venv, project, *arguments):
    """Of one attack, run by the leakbench in `venv`, which is not activated."""
    ask = "from leakbench import paths; print(paths.shipped())"
    shipped = run(venv / "bin/python", "-c", ask, cwd=project.folder)
    assert Path(shipped.strip()).is_relative_to(venv)
    line = [venv / "bin/leakbench", "run", "--attack", "flush-reload", "--defense", "none"]
    env = os.environ | {"PATH": "/usr/sbin:/usr/bin"}
    run(*line, "--out", project.out, *arguments, cwd=project.folder, env=env)
    summary = json.loads((project.out / "summary.json").read_text())
    assert not summary["failures"] and (project.out / "report.html").stat().st_size
    return {row["verdict"] for row in summary["leakage"]}


def test_installed_from_a_git_url_with_its_dependencies(clone, project, tmp_path_factory):
    venv = tmp_path_factory.mktemp("from-git")
    run(sys.executable, "-m", "venv", venv)
    run(venv / "bin/pip", "install", "--no-compile", f"git+{clone.as_uri()}")
    assert verdicts(venv, project) - {"unsupported"}


def test_installed_from_a_wheel_it_shares_the_checkouts_builds(
    clone, wheel, project, tmp_path_factory
):
    venv = tmp_path_factory.mktemp("from-wheel")
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    run(sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--no-deps", wheel)
    # Our own dependencies. Python reads no .pth file there, so our checkout stays out of sight.
    (packages,) = venv.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    ask = """
from leakbench.catalog.index import Catalog
from leakbench.hosts.twin import builds
for machine in Catalog().machines.values():
    print(*(recipe.key for recipe in [builds.kernel(machine), *builds.runtime(machine)]))
"""
    ours = run(sys.executable, "-c", ask, cwd=clone / "harness")
    assert run(venv / "bin/python", "-c", ask, cwd=project.folder) == ours
    assert "leak" in verdicts(venv, project, "--platform", "twin", "--machine", "comet-lake")
