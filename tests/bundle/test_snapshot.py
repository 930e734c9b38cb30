# SPDX-License-Identifier: MIT
"""What a run records of its sources, and the plan that a repeat makes of them. Nothing is built."""

import json
import os
import shutil
import zipfile

import pytest
from typer.testing import CliRunner

from leakbench.cli import app
from leakbench.errors import BadInput
from leakbench.plan import planner
from leakbench.plan.request import Request
from leakbench.plan.work import Work
from leakbench.tools.bundle import differences
from leakbench.tools.bundle.repeat import staged
from leakbench.workflow import files
from leakbench.workflow.edition import Edition

TWIN = {"platform": "twin", "machines": ["comet-lake"]}


@pytest.fixture
def own(project, monkeypatch):
    """A project whose workload builds from a checkout, named by its absolute path."""
    monkeypatch.chdir(project.folder)
    project.write("leakbench.yaml", "format: 1\n")
    project.write("lib/src/sum.c", "int sum;\n")
    project.write("lib/src/sum.h", "extern int sum;\n")
    project.write("lib/notes.txt", "unpublished")
    project.write("workloads/mine/main.c", "int main(void) { return 0; }\n")
    project.write("workloads/mine/go.sh", "true\n").chmod(0o755)
    checkout = {"path": str(project.folder / "lib"), "sources": ["src/sum.c"]}
    project.workload("mine", "true", programs={"p": {"sources": ["main.c"], "checkout": checkout}})
    project.write("defenses/fix/patches/1.patch", "as it ran\n")
    project.defense("fix", kernel={"patches": "patches"})
    project.defense("unpublished", boot=["x"])
    return project


def prepare(project, **request):
    plan = planner.make(Request(**TWIN | {"workloads": ["mine"], "defenses": ["fix"]} | request))
    Edition.of(Work(plan, project.out)).store()
    return plan


def pack(project):
    CliRunner().invoke(app, ["bundle", str(project.out)], catch_exceptions=False)
    with zipfile.ZipFile("out.leakbench.zip") as file:
        return {name: file.read(name) for name in file.namelist()}


def test_it_holds_what_ran_as_it_ran_and_no_more(own):
    prepare(own, defenses=["unpublished"])
    prepare(own)
    own.write("defenses/fix/patches/1.patch", "edited since\n")
    files = pack(own)
    assert files["sources/own/1/defenses/fix/patches/1.patch"] == b"as it ran\n"
    assert "sources/checkout/1/src/sum.h" in files
    assert "sources/shipped/platforms/twin/kernel/base.config" in files
    assert not [name for name, data in files.items() if b"unpublished" in name.encode() + data]
    assert pack(own) == files


def test_it_holds_no_secret(own):
    own.write("workloads/mine/db.der", "HUSH")
    own.write("workloads/mine/ssh", "HUSH")
    own.write("workloads/mine/id", "-----BEGIN OPENSSH PRIVATE KEY-----\nHUSH")
    own.write("workloads/mine/vendor/.git/config", "HUSH")
    key = "../workloads/mine/db.der"
    host = {"ssh": "HUSH@host", "ssh_config": "../workloads/mine/ssh"}
    file = own.write(
        "hosts/intel.yaml", json.dumps(host | {"kernel": {"key": key, "certificate": key}})
    )
    (own.folder / "workloads/mine/link").symlink_to(file)
    prepare(own)
    files = pack(own)
    assert not [name for name, data in files.items() if b"HUSH" in data]
    assert len(json.loads(files["sources.json"])["withheld"]) == 4


def test_a_repeat_plans_the_same_builds_without_the_originals(own):
    own.defense("other", boot=["y"])
    study = {"workloads": ["mine"], "defenses": ["fix", "other"], "kernel": "alone"}
    experiment = {"format": 1, "name": "e", "summary": "", "overhead": [study]}
    own.write("experiments/e.yaml", json.dumps(experiment))
    first = prepare(own, seed=7)
    pack(own)
    shutil.rmtree(own.folder / "lib")
    again, environment = own.folder / "again", dict(os.environ)
    for _ in ("unpacks", "resumes"):
        with staged(own.folder / "out.leakbench.zip", again) as sources:
            second = planner.make(Request(**sources.request))
            assert second.recipes.keys() == first.recipes.keys()
            assert second.jobs.keys() == first.jobs.keys()
            assert not list(differences.before(again / "original", second))
    assert dict(os.environ) == environment


def test_a_kernel_tree_is_named_and_not_packed(own):
    makefile = own.write("linux/Makefile", "a whole kernel")
    own.defense("fix", kernel={"patches": "patches", "source": "../../linux"})
    prepare(own)
    assert b"a whole kernel" not in pack(own).values()
    makefile.write_text("another kernel, and longer")
    said = own.leakbench("run", "--from", "out.leakbench.zip", "--dry-run").stderr
    assert f"Differs: kernel tree {makefile.parent}" in said


def test_each_differing_version_is_named(own):
    prepare(own)
    pack(own)
    with staged(own.folder / "out.leakbench.zip", own.folder / "again") as sources:
        plan = planner.make(Request(**sources.request))
        original = own.folder / "again/original"
        config = "shipped/platforms/twin/kernel/base.config"
        sources.python, sources.files[config].sha256 = "3.0.1", "0"
        sources.save(original / "sources.json")
        stored = plan.stored()
        stored.provenance.runs[0]["version"] = "0.0.1"
        stored.provenance.python_packages["numpy"] = "1.0"
        stored.tests.pop()
        stored.save(original / "plan.json")
        said = "\n".join(differences.before(original, plan))
    for part in ("leakbench: 0.0.1 in", "Python: 3.0.1 in", "numpy: 1.0 in", f"{config}: changed"):
        assert part in said
    assert "tests planned only here: 1" in said
    for folder, version in ((original, "14.1"), (own.out, "14.2")):
        packages = {"gcc": version, "make": "4", f"only-{version}": "1"}
        summary = {"format": 1, "provenance": {"packages": packages}}
        (folder / "summary.json").write_text(json.dumps(summary))
    said = list(differences.after(original, own.out))
    assert said == ["Debian package gcc: 14.1 in the bundle, 14.2 here"]


def test_wrong_use_is_explained(own):
    def refused(message, *arguments):
        with pytest.raises(BadInput, match=message):
            CliRunner().invoke(app, arguments, catch_exceptions=False)

    refused("holds no run", "bundle", "lib")
    prepare(own)
    pack(own)
    repeat = ("run", "--from", "out.leakbench.zip")
    refused("leave out --seed$", *repeat, "--seed=1")
    refused("leave out --attack$", *repeat, "--attack=shin")
    refused("holds other files", *repeat, "--out=lib")
    refused("not a bundle", "report", "lib/notes.txt")
    refused("would overwrite", "report", "out.leakbench.zip", "--out=out.leakbench.zip")
    refused("run's own files", "bundle", "out", "--out=out/plan.json")
    with files.claim(own.out):
        refused("a run is using", "bundle", "out")
    own.write("out/sources/own/1/defenses/fix/patches/1.patch", "edited")
    refused("not as it was in the run", "bundle", "out")
    (own.out / "sources.json").unlink()
    refused("has no sources.json", "bundle", "out")
