# SPDX-License-Identifier: MIT
import json
import os
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from leakbench.cli import app
from leakbench.errors import BadInput, printable
from leakbench.results.summary import MachineInfo, Provenance, Summary
from leakbench.tools.compare import baseline

HOSTILE = "<img src=x>|\\|`a` **b** [c](https://d) &amp; ]]> \x1b[2J\n# e\x00"


def command(*arguments):
    return CliRunner().invoke(app, ["compare", *map(str, arguments)])


@pytest.fixture
def results(tmp_path, rows):
    def saved(folder, verdict="no-leak", control="leak", kernel="6.12", name="lab"):
        leakage = [rows.leakage(control, "none"), rows.leakage(verdict)]
        for row in leakage:
            row.machine = row.attack = row.reason = name
        info = MachineInfo(platform="intel", evidence="measured", facts={"Kernel": kernel})
        provenance = Provenance(machines={name: info}, runs=[{"date": folder}])
        summary = Summary(leakage=leakage, overhead=[rows.cost(noise=0.001)], provenance=provenance)
        summary.save(tmp_path / folder / "summary.json")
        (tmp_path / folder / "plan.json").touch()
        return tmp_path / folder

    return saved


def test_exit_statuses_and_the_environment(project, results):
    old = results("old")
    done = project.leakbench(
        "compare", old, results("new", kernel="6.13") / "summary.json", "--json"
    )
    assert done.returncode == json.loads(done.stdout)["exit_status"] == 0
    changed = {"what": "lab: Kernel", "old": "6.12", "new": "6.13"}
    assert json.loads(done.stdout)["environment"] == [changed]
    assert command(old, results("leaks", "leak")).exit_code == 1
    assert command(old, results("lost", "inconclusive", "inconclusive")).exit_code == 3
    done = project.leakbench("compare", old, "nowhere")
    assert done.returncode == 2 and done.stderr.count("\n") == 1


def test_accepting_a_baseline(results, tmp_path):
    file, good, bad = tmp_path / "baselines/intel.json", results("good"), results("bad", "leak")
    assert command(file, good, "--accept").exit_code == 0
    assert baseline.read(file).overhead == baseline.read(good).overhead
    assert [command(file, new).exit_code for new in (good, bad)] == [0, 1]
    assert command(file, bad, "--accept").exit_code == 0
    assert command(file, bad).exit_code == 0

    kept = file.read_bytes()
    assert command(file, results("lost", control="inconclusive"), "--accept").exit_code == 3
    assert file.read_bytes() == kept


def test_nothing_overwrites_results(results):
    old, new = results("old"), results("new", "leak")
    kept = (old / "summary.json").read_bytes()
    for options in (["--accept"], ["--junit", old / "summary.json"], ["--markdown", old]):
        assert isinstance(command(old, new, *options).exception, BadInput)
    assert (old / "summary.json").read_bytes() == kept


def test_names_stay_text(results, tmp_path):
    old, new = results("old", name=HOSTILE), results("new", "leak", kernel=HOSTILE, name=HOSTILE)
    done = command(old, new, "--markdown", tmp_path / "md", "--junit", tmp_path / "xml")
    assert done.exit_code == 1 and printable(HOSTILE) in done.stdout
    assert all(line.isprintable() for line in done.stdout.split("\n"))

    tokens = MarkdownIt().enable("table").parse((tmp_path / "md").read_text())
    cells = [tokens[n + 1].children for n, token in enumerate(tokens) if token.type == "td_open"]
    assert all([part.type for part in cell] == ["text"] for cell in cells)
    assert [cell[0].content for cell in cells].count(printable(HOSTILE)) == 2

    suite = ElementTree.parse(tmp_path / "xml").find("testsuite")
    assert [suite.get(count) for count in ("tests", "failures", "errors")] == ["3", "1", "0"]
    assert suite.find("testcase[failure]").get("name") == f"{printable(HOSTILE)}, prefence"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data.update(format=99), "upgrade leakbench"),
        (lambda data: data.update(leakage=3), "damaged"),
        (lambda data: data.update(leakage=[], overhead=[]), "no rows"),
        (lambda data: data["leakage"].append(data["leakage"][0]), "twice"),
        (lambda data: data["overhead"][0].update(ratio=float("nan")), "impossible ratio"),
        (lambda data: data["overhead"][0].update(log_error=float("inf")), "impossible log_error"),
        (lambda data: data["leakage"][0].update(p_value=float("nan")), "impossible p_value"),
    ],
)
def test_a_spoilt_summary_is_refused(results, spoil, cause):
    file = results("old") / "summary.json"
    data = json.loads(file.read_text())
    spoil(data)
    file.write_text(json.dumps(data))
    with pytest.raises(BadInput, match=cause):
        baseline.read(file)


def test_files_that_are_no_summary_are_refused(tmp_path):
    file = tmp_path / "file"
    file.write_text("[" * 100_000)
    with pytest.raises(BadInput):
        baseline.read(file)
    os.truncate(file, baseline.MAX_BYTES + 1)
    with pytest.raises(BadInput, match="over 64 MiB"):
        baseline.read(file)
