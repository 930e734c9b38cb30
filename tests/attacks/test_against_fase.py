# SPDX-License-Identifier: MIT
"""The verdicts of the FASe experiment on the twins, from command line to report."""

import json

import pandas as pd
import pytest

from leakbench.catalog.index import Catalog

pytestmark = [pytest.mark.toolchain, pytest.mark.twin]


def name(row):
    return ":".join(filter(None, [row["defense"], row["params"].get("variant")]))


def run(project, machine, *options, scope, victim=None):
    """The rows of one scope and victim, by defense."""
    options += ("--attack=prime-probe-l1", "--victim", victim) if victim else ()
    assert project.run("--machine", machine, *options).returncode == 0
    return {
        name(row): row
        for row in project.summary["leakage"]
        if (row["params"]["scope"], row["params"].get("victim")) == (scope, victim)
    }


def asking(*defenses):
    return [f"--defense={defense}" for defense in defenses]


def verdicts(rows):
    return {defense: row["verdict"] for defense, row in rows.items()}


def outcomes(project):
    return {claim["id"]: claim["outcome"] for claim in project.summary["claims"]}


def medians(project, row):
    """For each class, the usual time of each channel."""
    table = pd.read_parquet(project.out / row["table"])
    return table.drop(columns="block").groupby("secret").median()


def assert_names_the_sets(project, row):
    times = medians(project, row)
    slower = times.loc[1] - times.loc[0]
    assert (slower.idxmin(), slower.idxmax()) == ("set13", "set42")


def assert_shows_a_write_back_at_most(project, row):
    """Whether it shows one depends on where this build of Linux has its dirty lines."""
    times = medians(project, row)
    # As in the paper's figure 10: every set misses.
    assert times.min(axis=None) > int(row["notes"]["threshold"])
    assert (times.loc[1] - times.loc[0]).abs().max() <= Catalog().machines[
        "rocket"
    ].memory.writeback


@pytest.fixture
def free_write_backs(project):
    """A Rocket on which a probe cannot see that a kept line is dirty."""
    machine = Catalog().machines["rocket"].model_dump(exclude_none=True) | {"name": "own"}
    machine["memory"]["writeback"] = 0
    project.write("platforms/twin/machines/own.yaml", json.dumps(machine))
    return "own"


def test_a_flush_hides_a_lookup_in_the_kernel_unless_it_is_unmarked(project):
    rows = run(project, "rocket", scope="same-process", victim="kernel-lookup")
    for defense in ("none", "fase-clsf:entry-unmarked"):
        assert rows[defense]["verdict"] == "leak"
        assert_names_the_sets(project, rows[defense])
    assert rows["flush-naive:entry"]["verdict"] == "no-leak"
    for defense in ("flush-naive:entry", "fase-llsf:entry", "fase-clsf:entry"):
        assert_shows_a_write_back_at_most(project, rows[defense])
    found = outcomes(project)
    for flush in ("fase-llsf", "fase-clsf"):
        silent = rows[f"{flush}:entry"]["verdict"] == "no-leak"
        assert found.pop(flush) == ("agrees" if silent else "differs")
    assert list(found.values()) == ["agrees"] * 3
    page = (project.out / "report.html").read_text()
    assert page.count("Heat map of channels against trials") == len(project.summary["leakage"])


def test_without_write_backs_a_selective_flush_hides_a_lookup(project, free_write_backs):
    hiding = ["fase-llsf:entry", "fase-clsf:entry"]
    options = asking(*hiding)
    rows = run(project, free_write_backs, *options, scope="same-process", victim="kernel-lookup")
    assert verdicts(rows) == {"none": "leak"} | dict.fromkeys(hiding, "no-leak")


def test_a_shared_line_outlasts_one_selective_flush(project):
    rows = run(project, "rocket", "--attack=evict-reload-l1", scope="cross-process")
    assert verdicts(rows) == {
        "none": "leak",
        "flush-naive": "no-leak",
        "fase-llsf": "leak",
        "fase-clsf": "leak",
        "fase-llsf:entry": "no-leak",
        "fase-clsf:entry": "leak",
    }
    watched, other = medians(project, rows["fase-llsf"])["reload"]
    assert watched < int(rows["fase-llsf"]["notes"]["threshold"]) < other


@pytest.mark.full
def test_a_flush_hides_a_lookup_in_another_process_unless_it_is_unmarked(project):
    hiding = ["flush-naive", "fase-llsf", "fase-clsf"]
    options = ["--tier=full", *asking(*hiding, "fase-clsf:unmarked")]
    rows = run(project, "rocket", "--attack=prime-probe-l1", *options, scope="cross-process")
    certain = {"none": "leak", "fase-clsf:unmarked": "leak", "flush-naive": "no-leak"}
    assert verdicts(rows).items() >= certain.items()
    for defense in hiding:
        assert_shows_a_write_back_at_most(project, rows[defense])


def test_lookups_in_every_set_leak_through_a_selective_flush(project):
    """Wherever Linux has its dirty lines, the secret decides whether they are still cached."""
    rows = run(project, "rocket", "--tier=full", scope="same-process", victim="kernel-spread")
    expected = {"none": "leak", "flush-naive:entry": "no-leak", "fase-llsf:entry": "leak"}
    assert verdicts(rows) == expected


@pytest.mark.full
def test_the_kernels_dirty_lines_leak_through_a_selective_flush(project):
    rows = run(project, "rocket", scope="same-process", victim="kernel-update")
    assert verdicts(rows) == {
        "none": "leak",
        "flush-naive:entry": "no-leak",
        "fase-llsf:entry": "leak",
        "fase-clsf:entry": "leak",
    }
    assert_names_the_sets(project, rows["fase-llsf:entry"])
    assert outcomes(project) == {"fase-llsf-isolates": "differs"}


@pytest.mark.full
def test_dirty_lines_of_a_process_outlast_one_selective_flush(project):
    rows = run(project, "rocket", "--tier=full", scope="cross-process", victim="table-update")
    assert verdicts(rows) == {
        "none": "leak",
        "flush-naive": "no-leak",
        "fase-llsf": "leak",
        "fase-clsf": "leak",
        "fase-llsf:entry": "no-leak",
        "fase-clsf:entry": "leak",
    }
    assert_names_the_sets(project, rows["fase-llsf"])


@pytest.mark.full
@pytest.mark.parametrize(
    ("machine", "defense", "scope", "victim"),
    [
        ("cortex-a72", "flush-naive", "cross-process", None),
        ("comet-lake", "flush-naive:entry", "same-process", "kernel-lookup"),
        ("cortex-a72", "flush-naive:entry", "same-process", "kernel-lookup"),
    ],
)
def test_a_whole_flush_works_on_other_cpus(project, machine, defense, scope, victim):
    options = ["--tier=full", "--attack=prime-probe-l1", *asking(defense)]
    rows = run(project, machine, *options, scope=scope, victim=victim)
    assert verdicts(rows) == {"none": "leak", defense: "no-leak"}


@pytest.mark.full
def test_after_a_whole_flush_on_x86_every_set_misses(project):
    """The verdict depends on the pages, since the two processes can still conflict in L2."""
    options = ["--attack=prime-probe-l1", "--defense=flush-naive", "--trials=400"]
    rows = run(project, "comet-lake", *options, scope="cross-process")
    threshold = int(rows["none"]["notes"]["threshold"])
    assert medians(project, rows["none"]).median(axis=None) < threshold
    assert medians(project, rows["flush-naive"]).min(axis=None) > threshold


@pytest.mark.full
@pytest.mark.parametrize("seed", [1, 2, 3, 4])
def test_the_a72s_prefetchers_hide_no_victim_whatever_the_order_of_the_sets(project, seed):
    options = ["--attack=prime-probe-l1", "--victim=kernel-lookup", "--defense=none"]
    project.run("--machine=cortex-a72", *options, "--trials=400", f"--seed={seed}")
    assert [row["verdict"] for row in project.summary["leakage"]] == ["leak", "leak"]
