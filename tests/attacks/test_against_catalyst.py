# SPDX-License-Identifier: MIT
"""The verdicts of the CATalyst experiment on the twin, from command line to report."""

import pytest

pytestmark = [pytest.mark.toolchain, pytest.mark.twin]

# 2,048 sets in each of 8 slices, of which one in 64 has a given page offset.
# A busy line of the attacker's own can cost it one, where it first searches.
CANDIDATES = (255, 256)
WAYS, RESERVED_WAYS = 20, 2


def run(project, *options):
    done = project.run("--machine", "haswell-ep", "--attack", "prime-probe-llc", *options)
    assert done.returncode == 0
    return project.summary["leakage"]


def by_defense(rows):
    return {row["params"].get("variant", row["defense"]): row for row in rows}


def assert_found(row, share):
    assert (row["verdict"], row["evidence"]) == ("leak", "modelled")
    assert row["recovered"] >= share * row["recoverable"]
    assert "caveat" not in row["notes"]
    activity, matches = row["charts"]["activity"], row["charts"]["matches"]
    assert len(matches["values"]) in CANDIDATES
    assert matches["marked"] == activity["marked"]
    assert matches["values"][matches["marked"]] == max(matches["values"])


def assert_hidden(row):
    assert (row["verdict"], row["notes"]["calibration"]) == ("no-leak", "ok")
    assert row["recovery_p_value"] > 0.001
    assert "no candidate set showed the victim's pattern" in row["reason"]
    assert len(row["charts"]["matches"]["values"]) in CANDIDATES


def test_another_core_sees_the_victim(project):
    (row,) = run(project, "--defense", "none")
    assert (row["verdict"], row["recovered"] > 0.75 * row["recoverable"]) == ("leak", True)


# Several vCPUs follow the host's scheduler, so the exact scores stay out of `make test`.
@pytest.mark.full
def test_exponents_are_recovered_unless_their_code_is_on_secure_pages(project):
    rows = by_defense(run(project, "--defense", "catalyst"))
    assert_found(rows["none"], 0.95)
    assert_hidden(rows["catalyst"])
    assert int(rows["none"]["notes"]["ways"]) == WAYS
    assert int(rows["catalyst"]["notes"]["ways"]) == WAYS - RESERVED_WAYS
    assert {claim["outcome"] for claim in project.summary["claims"]} == {"agrees"}
    page = (project.out / "report.html").read_text()
    assert page.count("Chart of matches against candidate set") == 2
    assert page.count("Chart of candidate set against time slot") == 2


@pytest.mark.full
def test_reserved_ways_alone_hide_nothing_but_a_partition_does(project):
    rows = by_defense(run(project, "--defense", "catalyst:unused", "--defense", "cat-partition"))
    assert_found(rows["unused"], 0.95)
    assert_hidden(rows["cat-partition"])


@pytest.mark.full
def test_aes_tables_leak_unless_a_defense_covers_them(project):
    rows = run(project, "--tier", "full", "--victim", "aes-tables")
    rows = by_defense(row for row in rows if "victim" in row["params"])
    # The adjacent-line prefetcher hides one bit of each nibble.
    assert_found(rows["none"], 0.75)
    assert_found(rows["unused"], 0.75)
    assert_hidden(rows["catalyst"])
    assert_hidden(rows["cat-partition"])


# Of a sliding window's exponent, 70% of the bits are to be expected.
@pytest.mark.full
@pytest.mark.parametrize(("victim", "share"), [("gnupg-modexp", 0.95), ("tommath-modexp", 0.62)])
def test_a_library_leaks_its_exponent_unless_it_is_on_secure_pages(project, victim, share):
    defenses = ["--defense", "catalyst", "--defense", "catalyst:unused"]
    rows = run(project, "--tier", "full", "--victim", victim, *defenses)
    rows = by_defense(row for row in rows if "victim" in row["params"])
    for row in (rows["none"], rows["unused"]):
        assert (row["verdict"], row["notes"]["sets_found"]) == ("leak", "1 of 1")
        assert row["recovered"] >= share * row["recoverable"]
    hidden = rows["catalyst"]
    assert (hidden["verdict"], hidden["notes"]["sets_found"]) == ("no-leak", "0 of 1")
