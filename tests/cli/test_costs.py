# SPDX-License-Identifier: MIT
"""Ordinary files on which a plain ratio of means would be wrong."""

import gzip
import json
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from typer.testing import CliRunner

import leakbench
from leakbench.cli import app
from leakbench.errors import BadInput
from leakbench.formats import table_file

SIDES = {"base": 1, "new": 2}
COMMAND = [sys.executable, "-m", "leakbench"]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)


def costs(*options):
    return json.loads(run("overhead", "t.csv", "--baseline", "base", "--json", *options).stdout)


def table(header, rows):
    Path("t.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in [[header], *rows]))


def with_column(labels, sizes):
    noise = np.random.default_rng(0).lognormal
    rows = [
        (config, number, size * slower * noise(0, 0.03), label.format(f"{config}{number}"))
        for config, slower in SIDES.items()
        for number in range(5)
        for label, size in zip(labels, sizes, strict=True)
    ]
    table("config,run,value,extra", rows)


@pytest.mark.parametrize(
    ("labels", "sizes"),
    [(["mcf", "xz"], [1, 1]), (["1", "2"], [1, 1.5]), (["64", "4096"], [1, 99])],
)
def test_a_skipped_column_that_tells_values_apart_is_named(labels, sizes):
    with_column(labels, sizes)
    with pytest.raises(BadInput, match="column 'extra' is not read"):
        costs()
    with pytest.raises(BadInput, match="column 'extra' is not read"):
        leakbench.overhead(pd.read_csv("t.csv"), "base")
    pd.read_csv("t.csv").to_parquet("t.csv")
    with pytest.raises(BadInput, match="column 'extra' is not read"):
        costs()


@pytest.mark.parametrize("labels", [["1", "2", "3"], ["{} a", "{} b", "{} c"], ["", "", "fan on"]])
def test_a_count_of_repeats_a_stamp_or_a_note_is_skipped(labels):
    with_column(labels, [1, 1, 1])
    assert costs()[0]["ratio"] == pytest.approx(2, rel=0.05)


@pytest.mark.parametrize("last", ["new,3,2,", 'new,3,2,fan off"'])
def test_a_quote_cannot_swallow_rows(last):
    table("config,run,value,note", [["base,1,1,"], ['new,1,1,"fan on'], ["new,2,2,"], [last]])
    with pytest.raises(BadInput, match="line 3: a double quote"):
        costs()


@pytest.mark.parametrize(
    ("before", "after", "ratio"),
    [
        ("500,ms", "1,s", 2),
        ("500,\N{MICRO SIGN}s", "1,Milliseconds", 2),
        ("1,MiB", "512,KiB", 0.5),
        ("100,requests/s", "50,requests/s", 2),
        ("1,ops per ms", "500,ops/sec", 2),
        ("1,ns/op", "2,ns/op", 2),
        ("1,s/GiB", "2,s/GiB", 2),
        ("100,lps", "50,lps", 2),
    ],
)
def test_units_convert_and_tell_the_direction(before, after, ratio):
    table("config,run,value,unit", [["base,1", before], ["new,1", after]])
    assert costs()[0]["ratio"] == pytest.approx(ratio)


@pytest.mark.parametrize(
    ("after", "options", "message"),
    [("B", [], "line 3: unit 'B'"), ("", [], "line 3"), ("s", ["--higher-is-better"], "lower is")],
)
def test_units_that_do_not_fit_are_refused(after, options, message):
    table("config,run,value,unit", [["base,1,1,s"], ["new,1,2", after]])
    with pytest.raises(BadInput, match=message):
        costs(*options)


def test_pairs_are_matched_by_name():
    rng = np.random.default_rng(0)
    before = rng.lognormal(0, 0.1, 10)
    after = before * rng.lognormal(0.05, 0.001, 10)
    rows = [*(("base", *each) for each in enumerate(before)), ("base", "single", 1)]
    table("config,run,value", [*rows, *(("new", *each) for each in [*enumerate(after)][::-1])])
    (row,) = costs("--paired")
    expected = np.exp(stats.ttest_rel(np.log(after), np.log(before)).confidence_interval())
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(expected)
    assert "leaves out 1 of the runs" in row["reason"]
    assert costs()[0]["ci_low"] < 1 < row["ci_low"]
    frame = leakbench.overhead(pd.read_csv("t.csv"), "base", paired=True)
    assert frame.ci_low[0] == pytest.approx(row["ci_low"])


def test_runs_that_share_no_name_are_no_pairs():
    table("config,run,value", [["base,a,1"], ["new,b,2"]])
    with pytest.raises(BadInput, match="no `run` in common"):
        costs("--paired")


@pytest.mark.parametrize(("last", "named"), [(40, True), (10.5, False)])
def test_an_odd_run_is_named(last, named):
    rows = [
        (config, i, 10 * slower + i / 100) for config, slower in SIDES.items() for i in range(4)
    ]
    table("config,run,value", [*rows, ("base", "friday", last)])
    assert ("run friday of the baseline is odd" in (costs()[0]["reason"] or "")) == named


def imported(write):
    for config, slower in SIDES.items():
        files = [path for number in range(3) for path in write(f"{config}{number}", slower, number)]
        run("import", *files, "--config", config, "--out", "t.csv", "--append")
    return costs()


def saved(name, text):
    Path(name).write_text(text)
    return name


def test_a_curve_counts_once():
    curve = '"stride=128\n' + "".join(f"{size}.00000 2.000\n" for size in range(1, 20))

    def write(name, slower, _):
        return [saved(name, f"Simple syscall: {slower**2} microseconds\n{curve}")]

    assert imported(write)[-1]["ratio"] == pytest.approx(2)


def test_a_short_run_of_wrk2_costs_latency():
    def write(name, slower, _):
        text = f"Running 5s test @ http://a/\n Latency {slower}.00ms\n Req/Sec -nan -nan\n"
        return [saved(name, text + "Requests/sec: 1999.10\n")]

    assert imported(write)[0]["ratio"] == pytest.approx(2)


@pytest.mark.parametrize("other", ["{}.txt", "{}.rsf", "copy-of-{}.rsf"])
def test_a_spec_run_in_two_formats_is_one_run(other):
    def write(name, slower, number):
        seconds, key = slower * 100.123456 + number, "spec.cpu2017.results.505_mcf_r.base.000"
        raw = f"spec.cpu2017.size: ref\n{key}.valid: S\n{key}.reported_time: {seconds:.6f}\n"
        text = f"Benchmarks Copies Run Time Rate\n505.mcf_r 1 {seconds:.0f} 4.04 *\n"
        report = "Benchmark,Base # Copies,Base Run Time,Base Status,Description\n"
        report += f"505.mcf_r,1,{seconds:.6f},S,refrate\n"
        return [
            saved(other.format(name), raw if "rsf" in other else text),
            saved(f"{name}.csv", report),
        ]

    (row,) = imported(write)
    assert row["runs"] == 3
    assert row["ratio"] == pytest.approx(201.246912 / 101.123456, rel=1e-4)


def test_memory_is_not_compared_with_time():
    def write(name, slower, _):
        metadata = {"name": "work", "unit": "byte" if slower > 1 else "second"}
        return [
            saved(
                name,
                json.dumps({"metadata": metadata, "benchmarks": [{"runs": [{"values": [1]}]}]}),
            )
        ]

    with pytest.raises(BadInput, match="unit 'B' cannot be compared"):
        imported(write)


def test_other_settings_are_another_benchmark():
    def write(name, slower, _):
        text = f"====== SET ======\n {50 * slower} parallel clients\n100.00 requests per second\n"
        return [saved(name, text)]

    assert {row["ratio"] for row in imported(write)} == {None}


def test_imports_at_once_lose_no_row():
    saved("a", "Simple syscall: 1 microseconds\n")
    line = [*COMMAND, "import", "a", "--out", "t.csv", "--append", "--config"]
    started = [subprocess.Popen([*line, f"c{number}"]) for number in range(6)]
    assert [process.wait() for process in started] == [0] * 6
    assert sorted(pd.read_csv("t.csv").config) == [f"c{number}" for number in range(6)]
    assert sorted(path.name for path in Path().iterdir()) == ["a", "t.csv"]


def test_too_many_rows_are_refused_unparsed(monkeypatch):
    monkeypatch.setattr(table_file, "MAX_ROWS", 1000)
    monkeypatch.delattr(table_file, "_parse")
    Path("t.gz").write_bytes(gzip.compress(b"secret,observation\n" + b"0,1\n1,2\n" * 1000))
    with pytest.raises(BadInput, match="limit of 1,000;"):
        run("leakage", "t.gz")


@pytest.mark.parametrize(
    ("millions", "status", "said"), [(250, 2, "limit of"), (48, 1, "out of memory")]
)
def test_a_small_file_of_many_rows_gets_one_line(millions, status, said):
    rows = gzip.compress(b"0,1\n1,2\n" * 500_000)
    Path("t.gz").write_bytes(gzip.compress(b"secret,observation\n") + rows * millions)
    done = subprocess.run(
        [*COMMAND, "leakage", "t.gz"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30)),
    )
    assert (done.returncode, done.stderr.count("\n")) == (status, 1)
    assert said in done.stderr


@pytest.mark.parametrize("typed", ["BASE", "base.", "\uff42ase", "New", "other"])
def test_a_config_that_looks_like_another_is_named(typed):
    rows = [(name, i, time + i / 100) for name, time in SIDES.items() for i in range(3)]
    table("config,run,value", [*rows, (typed, 3, 1)])
    row = costs()[0]
    assert (row["defense"], row["ratio"]) == ("new", pytest.approx(1.99, abs=0.005))
    assert ("count as two configs" in (row["reason"] or "")) == (typed != "other")
