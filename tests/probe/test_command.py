# SPDX-License-Identifier: MIT
"""`leakbench probe` against the twins' machine files, which it does not read."""

import json

import pytest
import yaml

from leakbench import paths
from leakbench.catalog.index import Catalog
from leakbench.catalog.machines import Machine

MACHINES = paths.shipped() / "platforms" / "twin" / "machines"
NAMES = sorted(path.stem for path in MACHINES.glob("*.yaml") if "\nflush:" in path.read_text())
# No vendor made it, so no software knows the register that switches its prefetchers off.
FICTIONAL = "fictional-haswell"


def machine_file(name):
    return yaml.safe_load((MACHINES / f"{name}.yaml").read_text())


def probe(project, *arguments):
    done = project.leakbench("probe", "--json", *arguments)
    assert done.returncode == 0, done.stderr
    (findings,) = json.loads(done.stdout)
    return findings


def verdicts(findings):
    return {name: each["verdict"] for name, each in findings["prefetchers"].items()}


def fitted(machine):
    prefetch = machine["prefetch"]
    has = {name: prefetch.get(name, {}).get("entries") for name in ("stride", "stream", "sms")}
    kinds = {f"{name}-{way}": has[name] for name in ("stride", "stream") for way in ("up", "down")}
    kinds |= {"next-line": prefetch.get("next_line"), "adjacent-line": prefetch.get("adjacent")}
    kinds |= {"sms": has["sms"]}
    return {name: "found" if there else "not found" for name, there in kinds.items()}


def check_hierarchy(findings, machine):
    assert findings["info"]["evidence"] == "modelled"
    timer, cpu = findings["timer"], machine["cpu"]
    mhz = cpu["mhz" if timer["unit"] == "cycles" else "counter_mhz"]
    assert timer["step"] == 1
    assert timer["mhz"] == pytest.approx(mhz, rel=0.01)
    cycles = cpu["mhz"] / mhz
    levels = [machine[name] for name in ("l1d", "l2", "llc") if machine.get(name)]
    found = findings["hierarchy"]
    assert len(found["caches"]) == len(levels)
    # Without huge pages, a cache fills unevenly and loads miss the TLB.
    small_pages = machine["arch"] == "aarch64"
    error = 0.15 if small_pages else 0.05
    for cache, level in zip(found["caches"], levels, strict=True):
        if small_pages:
            assert cache["edge_kib"][0] <= level["size_kib"] <= cache["edge_kib"][1]
        else:
            assert cache["size_kib"] == pytest.approx(level["size_kib"], rel=0.25)
        assert cache["latency"] * cycles == pytest.approx(level["latency"], rel=error)
    memory = machine["memory"]["latency"] + machine["noise"]["memory"] / 2
    assert found["memory_latency"] * cycles == pytest.approx(memory, rel=error)


@pytest.mark.twin
@pytest.mark.full
@pytest.mark.parametrize("name", NAMES)
def test_finds_what_the_machine_file_says(project, name):
    findings = probe(project, "--platform", "twin", "--machine", name)
    check_hierarchy(findings, machine_file(name))
    assert verdicts(findings) == fitted(machine_file(name))


@pytest.mark.twin
@pytest.mark.full
@pytest.mark.parametrize("name", [name for name in NAMES if name != FICTIONAL])
def test_finds_no_prefetcher_when_they_are_off(project, name):
    findings = probe(project, "--platform", "twin", "--machine", name, "--defense", "prefetch-off")
    check_hierarchy(findings, machine_file(name))
    assert set(verdicts(findings).values()) == {"not found"}


@pytest.mark.twin
@pytest.mark.full
def test_nothing_is_probed_where_the_prefetchers_cannot_be_switched_off(project):
    chosen = ("--platform", "twin", "--machine", FICTIONAL, "--defense", "prefetch-off")
    done = project.leakbench("probe", *chosen)
    assert done.returncode != 0
    assert "no known prefetch control" in done.stderr
    assert not done.stdout


@pytest.mark.twin
@pytest.mark.full
def test_finds_only_the_ways_of_its_partition(project):
    machine = machine_file("haswell-ep")
    machine["llc"]["size_kib"] *= 2 / machine["llc"]["ways"]
    chosen = ("--platform", "twin", "--machine", "haswell-ep", "--defense", "cat-partition")
    check_hierarchy(probe(project, *chosen), machine)


@pytest.mark.twin
@pytest.mark.parametrize(
    "absent",
    [("stride", "adjacent"), pytest.param(("stream", "next_line"), marks=pytest.mark.full)],
    ids="+".join,
)
def test_follows_a_changed_machine_file(project, absent):
    machine = machine_file("comet-lake") | {"name": "changed"}
    machine["l1d"] |= {"size_kib": 48, "ways": 12, "latency": 5}
    machine["llc"] |= {"size_kib": 2048, "latency": 50}
    machine["core"] |= {"misses": 4, "window": 128, "mispredict": 20, "width": 3}
    machine["core"]["latency"] |= {"multiply": 5, "renamed": 7}
    machine["tlb"] |= {"first": 32, "latency": 12}
    prefetch = machine["prefetch"]
    for name in absent:
        prefetch[name] = False if prefetch[name] is True else prefetch[name] | {"entries": 0}
    project.write("platforms/twin/machines/changed.yaml", json.dumps(machine))
    copy = project.folder / "platforms/twin/machines/copy.yaml"
    findings = probe(project, "--platform", "twin", "--machine", "changed", "--machine-file", copy)
    check_hierarchy(findings, machine)
    assert verdicts(findings) == fitted(machine)
    written = Catalog().machines["copy"].model_dump(exclude_none=True)
    check_hierarchy(findings, written)
    assert fitted(written) == fitted(machine)
    given, found = (dict(Machine.model_validate(its).leaves()) for its in (machine, written))
    # At this width the probe's loops cannot keep more units busy, or outrun the decoders.
    hidden = ["core.alus", "core.decoders", "core.decoded"]
    # These include the kernel's work, or its tables.
    hidden += ["core.drain.system_call", "core.drain.trap", "tlb.walk"]
    names = [name for name in given if name.startswith(("core.", "tlb.")) and name not in hidden]
    assert {name: found[name] for name in names} == pytest.approx(
        {name: given[name] for name in names}, rel=0.1, abs=1
    )
    assert "core.drain.fence" not in written["sources"]["assumed"]
    assert "l1d.ways" in written["sources"]["assumed"]


@pytest.mark.toolchain
@pytest.mark.full
def test_local_is_labelled_measured(project):
    done = project.leakbench("probe")
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("local (measured")
    assert "stride-down" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--platform", "twn"], "did you mean 'twin'"),
        (["--machine", "comet-lake"], "--platform twin"),
        (["--defense", "prefetch-off"], "local never does"),
        (["--seed", "-1"], "--seed"),
        (["--machine-file", "rocket.yaml"], "choose a new name"),
        (["--machine-file", "my cpu.yaml"], "name: "),
        (["--platform", "twin", "--machine-file", "a.yaml"], "name it with --machine"),
        (["--platform", "twin", "--machine", "rocket"], "rocket cannot flush a line"),
    ],
)
def test_bad_input(project, arguments, message):
    done = project.leakbench("probe", *arguments)
    assert done.returncode == 2
    assert message in done.stderr
