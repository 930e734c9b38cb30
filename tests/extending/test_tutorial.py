# SPDX-License-Identifier: MIT
"""docs/start.md, carried out: its files are written, and its commands run."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import leakbench
from leakbench import paths
from leakbench.build import root
from leakbench.build.recipe import Recipe

pytestmark = [pytest.mark.twin, pytest.mark.full]
PAGE = (paths.shipped() / "docs/start.md").read_text()
BLOCK = re.compile(r"^(?:`([^`]+)`:\n\n)?```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def follow(title, folder, *, commands=True):
    section = PAGE.partition(f"\n## {title}\n")[2].partition("\n## ")[0]
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    env.pop("LEAKBENCH_PATH", None)
    for file, language, text in BLOCK.findall(section):
        if file:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(text)
        elif commands:
            assert language == "sh"
            script = re.sub(
                r"(?m)^(.*?) +# exits with (\d)$", r"s=0; \1 || s=$?; [ $s = \2 ]", text
            )
            subprocess.run(["sh", "-exc", script], cwd=folder, env=env, check=True)


def rows(out, kind):
    assert (out / "report.html").exists()
    found = json.loads((out / "summary.json").read_text())[kind]
    return [row for row in found if not row.get("control")]


def test_a_table_lookup_fails_the_gate_until_it_is_constant_time(project):
    follow("A table lookup, and the gate", project.folder)
    found = rows(project.folder / "results/next", "leakage")
    assert {(row["params"].get("victim"), row["verdict"]) for row in found} == {
        (None, "leak"),
        ("sbox", "no-leak"),
    }
    (site,) = (
        s
        for row in rows(project.folder / "results/fast", "leakage")
        for s in row["sites"]
        if "victim" in row["params"]
    )
    assert (site["function"], site["file"], site["line"]) == ("substitute", "src/sbox.c", 3)


def test_a_compiler_flag(project):
    follow("A compiler flag", project.folder)
    out = project.folder / "results/flag"
    assert [row["verdict"] for row in rows(out, "leakage")] == ["leak", "leak"]
    (cost,) = rows(out, "overhead")
    assert cost["ci_low"] > 1


def test_a_replacement_policy(project):
    follow("A replacement policy", project.folder)
    out = project.folder / "results/policy"
    # Not the verdict, which depends on the sets that this build of Linux uses in a switch.
    results, signal = leakbench.load(out), {}
    for _, row in results.leakage.iterrows():
        times = results.trials(row).groupby(["channel", "secret"]).observation.median().unstack()
        signal[row.defense, row.params["scope"]] = (times[0] - times[1]).abs().max()
    assert signal["fair-share", "cross-process"] < signal["none", "cross-process"] / 2
    costs = [row for row in rows(out, "overhead") if row["defense"] == "fair-share"]
    assert costs and all(row["ci_low"] < row["ci_high"] and row["ratio"] != 1 for row in costs)


def patch_was_in_force(out):
    undefended, defended = rows(out, "leakage")
    assert (undefended["verdict"], defended["trials"] > 0) == ("leak", True)
    assert all(row["ci_low"] > 1.2 for row in rows(out, "overhead") if row["ratio"])


def test_a_kernel_patch(project):
    follow("A kernel patch", project.folder)
    patch_was_in_force(project.folder / "results/patch")


def linux_6_1():
    """Debian 12's source, from the mirror of our own root."""
    script = f"""mkdir -p lists/partial
sed -n '1s/ {root.SUITE} .*/ bookworm main/p' /etc/apt/sources.list > sources.list
apt="apt-get -o Dir::Etc::SourceList=$PWD/sources.list -o Dir::State::Lists=$PWD/lists"
$apt -o Dir::Cache=$PWD update --error-on=any
$apt -o Dir::Cache=$PWD download linux-source-6.1
dpkg-deb --fsys-tarfile ./*.deb |
    tar -x -C /run/out --strip-components=3 ./usr/src/linux-source-6.1.tar.xz"""
    return Recipe("test-linux-6.1", script, network=True).ensure() / "linux-source-6.1.tar.xz"


def test_the_patch_on_another_kernel_version(project):
    follow("A kernel patch", project.folder, commands=False)
    manifest = project.folder / "defenses/flush-l1d/defense.yaml"
    with_source = f"{{patches: patches, source: {json.dumps(str(linux_6_1()))}}}"
    manifest.write_text(manifest.read_text().replace("{patches: patches}", with_source))
    assert project.run("--machine=comet-lake", "--defense=flush-l1d").returncode == 0
    patch_was_in_force(project.out)
    facts = project.summary["provenance"]["machines"]["comet-lake"]["facts"]
    assert facts["Kernel"].startswith("6.1.")

    # PreFence is written for 6.12.
    stacked = ("--defense=flush-l1d+prefence", "--attack=stride-training")
    assert project.run("--machine=comet-lake", *stacked, "--trials=10").returncode == 0
    row = project.summary["leakage"][-1]
    assert (row["defense"], row["verdict"]) == ("flush-l1d+prefence", "unsupported")
    assert row["reason"] == "prefence's patches do not apply to that kernel tree"
