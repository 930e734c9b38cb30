# SPDX-License-Identifier: MIT
"""Debian moves under us: real roots, from a repository on loopback that offers two versions."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from leakbench.build import cache, root, supply
from leakbench.build.recipe import Recipe
from leakbench.catalog.index import Catalog
from leakbench.hosts.twin import builds

pytestmark = pytest.mark.toolchain
ONCE = ("--workload=w", "--repetitions=1")


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def send_head(self):
        del self.headers["If-Modified-Since"]  # the two states' files are equally old
        return super().send_head()


def workload(project, script, **fields):
    """It names its output, since the repository has no compiler for a stopwatch."""
    benchmarks = {"only": {"run": script, "output": "metrics"}}
    project.workload("w", script, benchmarks=benchmarks, **fields)


@pytest.fixture
def mirror(project, monkeypatch):
    """`mirror(state)` moves the user's mirror. The known-good snapshot is the old state."""
    inputs = {"repository.sh": Path(__file__).with_name("repository.sh")}
    script = "bash -euxo pipefail /run/in/repository.sh"
    states = Recipe("repository", script, inputs, ("dpkg-dev",), network=True).ensure()
    served = project.folder / "served"
    served.mkdir()
    (served / "snapshot").symlink_to(states / "old")

    def move(state):
        (served / "current").unlink(missing_ok=True)
        (served / "current").symlink_to(states / state)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=served)) as server:
        threading.Thread(target=server.serve_forever).start()
        line = f"deb [trusted=yes] http://127.0.0.1:{server.server_port}/{{}} trixie main"
        monkeypatch.setenv("LEAKBENCH_MIRROR", line.format("current"))
        monkeypatch.setenv("LEAKBENCH_SNAPSHOT", line.format("snapshot"))
        monkeypatch.setenv("LEAKBENCH_CACHE", str(project.folder / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield move
        server.shutdown()
    shutil.rmtree(project.folder / "cache")


def test_a_qemu_with_another_plugin_api_gives_way_to_the_snapshot(
    project, mirror, monkeypatch, capsys
):
    mirror("new")
    check = builds.plugin(Catalog().machines["comet-lake"]).check
    plugin = Recipe("plugin", "qemu-system-common > /run/out/qemu", check=check)

    with monkeypatch.context() as unreachable:
        unreachable.setenv("LEAKBENCH_SNAPSHOT", root.mirror().replace("current", "absent"))
        with pytest.raises(root.Misfit, match="QEMU 2 has plugin API 8, and the twin needs 7"):
            supply.build([plugin])
        assert "that snapshot does not serve either" in capsys.readouterr().err
        assert not (plugin.built or root.fallback())

    supply.build([plugin])
    assert (plugin.output / "qemu").read_text() == "1\n"
    said = capsys.readouterr().err
    assert "Debian's current packages do not fit (QEMU 2 has plugin API 8" in said
    assert "making the Debian root" in said

    workload(project, "echo metric a 1 s")
    assert "builds use the Debian snapshot" in project.run(*ONCE).stderr
    (run,) = project.summary["provenance"]["runs"]
    assert run["Debian snapshot"] == "20260302T120000Z"
    assert "plugin API 8" in run["fell back to it because"]


def test_a_newer_package_is_never_compared_with_an_older(project, mirror):
    mirror("old")
    workload(project, "echo metric a $(tool) s", guest_packages=["tool"])
    project.defense("nothing")
    assert project.run(*ONCE).returncode == 0
    assert project.leakbench("bundle", project.out).returncode == 0
    built = Recipe(
        "built",
        "tool > /run/out/version; ls > /run/out/kept; touch old",
        {},
        ("tool",),
        workspace="w",
    )
    assert (built.ensure() / "version").read_text() == "1\n"
    old_key, old_results = built.key, {file: file.read_bytes() for file in project.ages("runs/*/*")}

    mirror("new")
    shutil.rmtree(root.location())
    assert (built.ensure() / "version").read_text() == "2\n"
    assert (built.key != old_key, built.versions()) == (True, {"tool": "2"})
    assert (built.output / "kept").read_text() == "", "nothing of the older tool is built on"

    # Snakemake has made its list of jobs by the time that the package is fetched again.
    cache.prune(0)
    config = {"workloads": "w", "defenses": "nothing", "repetitions": 1}
    refused = project.snakemake(**config)
    assert refused.returncode == 1
    assert "1 against 2 now), and a comparison never mixes versions" in refused.stdout
    assert project.ages("runs/*/*").keys() == old_results.keys()

    cache.prune(0)
    done = project.run(*ONCE, "--defense=nothing")
    assert "2 finished tests had other Debian packages" in done.stderr
    assert {(r["ratio"], r["baseline_mean"]) for r in project.summary["overhead"]} == {(1, 2)}
    assert len(project.ages("superseded/*/*/result.json")) == 2

    repeat = project.leakbench("run", "--from", "out.leakbench.zip", "--out", "repeat")
    assert "1 in the bundle, 2 here" in repeat.stderr
    assert "snapshot 20260302T120000Z" in repeat.stderr

    # Analysis is the last defense, for results that something else has mixed.
    for file, content in old_results.items():
        file.write_bytes(content)
    summary = json.loads(project.leakbench("report", project.out, "--json").stdout)
    assert {row["ratio"] for row in summary["overhead"]} == {None}
    assert "made with other packages" in summary["failures"][0]["reason"]
