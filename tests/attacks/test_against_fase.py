# SPDX-License-Identifier: MIT
"""The verdicts of the FASe experiment on the twins, from command line to report."""

import pandas as pd
import pytest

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


def test_a_flush_hides_a_lookup_in_the_kernel_unless_it_is_unmarked(project):
    rows = run(project, "rocket", scope="same-process", victim="kernel-lookup")
    assert verdicts(rows) == {
        "none": "leak",
        "flush-naive:entry": "no-leak",
        "fase-llsf:entry": "no-leak",
        "fase-clsf:entry": "no-leak",
        "fase-clsf:entry-unmarked": "leak",
    }
    for row in rows.values():
        if row["verdict"] == "leak":
            assert_names_the_sets(project, row)
        else:
            # As in the paper's figure 10: every set misses.
            assert medians(project, row).min(axis=None) > int(row["notes"]["threshold"])
    assert list(outcomes(project).values()) == ["agrees"] * len(rows)
    page = (project.out / "report.html").read_text()
    assert page.count("Heat map of channels against trials") == len(project.summary["leakage"])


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
    leaking = {"none": "leak", "fase-clsf:unmarked": "leak"}
    assert verdicts(rows) == leaking | dict.fromkeys(hiding, "no-leak")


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
        ("comet-lake", "flush-naive", "cross-process", None),
        ("cortex-a72", "flush-naive", "cross-process", None),
        ("comet-lake", "flush-naive:entry", "same-process", "kernel-lookup"),
    ],
)
def test_a_whole_flush_works_on_other_cpus(project, machine, defense, scope, victim):
    options = ["--tier=full", "--attack=prime-probe-l1", *asking(defense)]
    rows = run(project, machine, *options, scope=scope, victim=victim)
    assert verdicts(rows) == {"none": "leak", defense: "no-leak"}


@pytest.mark.full
def test_without_prefetchers_the_a72s_kernel_leaks_until_it_flushes(project):
    """With them the control may show nothing, and a silent row is then `inconclusive`."""
    options = ["--tier=full", *asking("prefetch-off", "prefetch-off+flush-naive:entry")]
    rows = run(project, "cortex-a72", *options, scope="same-process", victim="kernel-lookup")
    assert rows["prefetch-off"]["verdict"] == "leak"
    assert_names_the_sets(project, rows["prefetch-off"])
    assert rows["flush-naive+prefetch-off:entry"]["p_value"] > 0.001
