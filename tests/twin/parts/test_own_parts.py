# SPDX-License-Identifier: MIT
"""Parts, overlays and machines in a user's project."""

import pytest
from typer.testing import CliRunner

from leakbench import cli
from leakbench.catalog import fitting
from leakbench.catalog.index import Catalog
from leakbench.catalog.overlay import overlaid
from leakbench.errors import BadInput, LeakbenchError
from leakbench.hosts.twin import builds
from leakbench.plan import planner, sensitivity
from leakbench.plan.request import Request

VICTIM = (
    "unsigned part_victim(void *self, const struct requester *by, struct slot *set, uint64_t ways)"
)
SET = "uint32_t part_set(void *self, const struct requester *by, uint32_t line, unsigned way)"


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "leakbench.yaml").write_text("format: 1\n")
    return tmp_path


def write_part(project, kind, code, more=""):
    folder = project / "defenses/mine"
    folder.mkdir(parents=True)
    (folder / "part.yaml").write_text(
        f"{{format: 1, name: mine, summary: x, kind: {kind}, {more}}}"
    )
    (folder / "part.c").write_text(f'#include "part.h"\n{code}\n')


def write_defense(project, overlay):
    folder = project / "defenses/mine"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "defense.yaml").write_text(
        f"{{format: 1, name: mine, summary: x, machine: {overlay}}}"
    )


@pytest.mark.toolchain
@pytest.mark.parametrize(
    ("kind", "code", "said"),
    [
        ("replacement", VICTIM + "{ return 8; }", "named way 8"),
        ("replacement", VICTIM + "{ return *(volatile int *)self; }", "crashed: Segmentation"),
        ("replacement", VICTIM + "{ __builtin_abort(); }", "crashed: Aborted"),
        ("replacement", "", "defines no part_victim()"),
        ("index", SET + "{ return 64; }", "named set 64, and its cache has 0 to 63"),
        (
            "index",
            'void *part_start(const struct place *at) { twin_number(at, "key"); return 0; }',
            "reads the parameter 'key'",
        ),
    ],
)
def test_a_faulty_part_is_named(project, replay, kind, code, said):
    write_part(project, kind, code)
    assert f"the part mine {said}" in replay({"l1d": {kind: "mine"}}, [("l", 0, 1)])


@pytest.mark.toolchain
@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("int x = y;", r"mine/part.c:2:\d+: error: .y. undeclared"),
        ("void part_hti(void) {}", "part_hti"),
    ],
)
def test_a_part_that_does_not_compile_shows_the_compilers_line(project, replay, code, said):
    write_part(project, "replacement", code)
    with pytest.raises(LeakbenchError, match=said):
        replay({"l1d": {"replacement": "mine"}}, [])


@pytest.mark.parametrize(
    ("overlay", "said"),
    [
        ("{l1d: {replacement: rando}}", "'rando' is unknown; did you mean 'random'"),
        ("{l1d: {replacement: keyed}}", "'keyed' is of the kind index"),
        (
            "{l1d: {replacement: {part: qlru, fill: 4}}}",
            "l1d.replacement.fill: must be from 0 to 3",
        ),
        ("{l1d: {replacement: {part: qlru, fil: 2}}}", "no parameter 'fil'; did you mean 'fill'"),
        ("{l1d: {replacment: lru}}", "did you mean 'replacement'"),
        ("{mechanisms: [tlb]}", "only parameters and parts"),
    ],
)
def test_an_overlay_that_suits_no_machine_is_refused(project, overlay, said):
    write_defense(project, overlay)
    with pytest.raises(BadInput, match=f"defense.yaml: machine: .*{said}"):
        Catalog()


def test_a_machine_claims_only_what_its_parts_provide(project):
    assert CliRunner().invoke(cli.app, ["new", "machine", "own"]).exit_code == 0
    file = project / "platforms/twin/machines/own.yaml"
    file.write_text(file.read_text().replace("[cache,", "[shield, cache,"))
    with pytest.raises(BadInput, match="no part of this machine provides 'shield'"):
        Catalog()
    write_part(project, "control", "", "mechanisms: [shield]")
    file.write_text(file.read_text() + "    - parts\nparts: {mine: {}}\n")
    assert "shield" in Catalog().machines["own"].mechanisms


def test_mechanisms_come_and_go_with_parts():
    machine = Catalog().machines["comet-lake"]
    changed = overlaid(machine, {"parts": {"sms": {}}, "speculation": None}, "test")
    assert {*changed.mechanisms} ^ {*machine.mechanisms} == {"sms-prefetcher", "speculation"}


def test_the_control_has_the_machine_without_the_overlay_and_the_same_kernel(project):
    write_defense(project, "{llc: {replacement: random}}")
    request = Request(platform="twin", attacks=["prime-probe-l1"], defenses=["mine"])
    plan = planner.make(request)
    jobs = {job.setup.name: job for job in plan.planned if job.target.name == "comet-lake"}
    kernels, plugins = zip(
        *([each.id for each in job.target.recipes(job.setup)[:2]] for job in jobs.values()),
        strict=True,
    )
    assert (len({*kernels}), len({*plugins})) == (1, 2)
    assert builds.plugin(plan.catalog.machines["comet-lake"]).id in plugins
    refused = {job.unsupported for job in plan.planned if job.target.name == "rocket"} - {None}
    assert any("mine does not fit rocket" in reason for reason in refused)
    local = planner.make(request.model_copy(update={"platform": "local"})).planned
    assert any("only a twin" in (job.unsupported or "") for job in local)


def test_only_assumptions_are_swapped():
    machine = Catalog().machines["comet-lake"]
    swaps = {(name, words) for name, words, _ in sensitivity.swaps(machine)}
    assert {("memory.snoop", "15"), ("memory.snoop", "60"), ("flush.clwb_evicts", "false")} <= swaps
    kept = {"l1d.latency", "l1d.replacement", "llc.inclusion", "cpu.family", "memory.size_mib"}
    assert not {name for name, _ in swaps} & kept


def test_a_part_is_swapped_for_the_others_unless_it_has_a_source():
    machine = Catalog().machines["cortex-a72"]
    swaps = {(name, words) for name, words, _ in sensitivity.swaps(machine)}
    assert {("l1d.replacement", "plru"), ("llc.replacement", "qlru")} <= swaps
    assert not {("llc.replacement", "plru"), ("llc.inclusion", "non-inclusive")} & swaps
    guessed = machine.model_copy(update={"sources": {"assumed": ["llc"]}})
    assert ("llc.inclusion", "non-inclusive") in {each[:2] for each in sensitivity.swaps(guessed)}


def test_every_shipped_part_is_in_the_manual(request):
    page = (request.config.rootpath / "docs/reference.md").read_text()
    for part in fitting.shipped().values():
        assert all(f"`{name}`" in page for name in [part.name, *part.parameters]), part.name
