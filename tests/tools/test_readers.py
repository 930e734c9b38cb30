# SPDX-License-Identifier: MIT
"""The readers of benchmark and timing tools, on what those tools wrote."""

import json
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from leakbench.cli import app
from leakbench.errors import BadInput
from leakbench.formats import benchmarks, tidy, timings

SAMPLES = Path(__file__).parent / "samples"
SPEC = """\
Benchmarks      Threads  Run Time     Ratio      Threads  Run Time     Ratio
--------------- -------  ---------  ---------    -------  ---------  ---------
600.perlbench_s       4        150      11.8   S       4      140        12.7   *
600.perlbench_s       4        152      11.7   *
602.gcc_s             4         12            VE
605.mcf_s             1         --            CE
=================================================================================
600.perlbench_s       4        152      11.7   *       4      140        12.7   *
602.gcc_s                                     NR
"""


def run(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False).stdout


def read(text):
    return tidy.Imported(Path(), "", benchmarks.parse(benchmarks.detect(text), text))


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("hyperfine.json", 6, ("sleep 0.01", 0.01459616, "s")),
        ("hyperfine.csv", 2, ("sleep 0.01", 0.015129473333333332, "s")),
        ("hyperfine.txt", 2, ("sleep 0.01", 15.1, "ms")),
        ("google-benchmark.json", 6, ("BM_copy/64", 8.116465278800014, "ns")),
        ("google-benchmark.txt", 6, ("BM_copy/64", 8.12, "ns")),
        ("google-benchmark.csv", 3, ("BM_copy/64", 4.11666, "ns")),
        ("perf-stat.txt", 1, ("sleep 0.12", 0.121941036, "s")),
        ("perf-stat-repeated.txt", 1, ("sleep 0.12", 0.122716, "s")),
        ("perf-stat.csv", 1, ("task-clock", 1.3, "msec")),
        ("perf-stat.json", 1, ("task-clock", 1.539438, "msec")),
    ],
)
def test_costs(name, count, first):
    (file,) = tidy.load([SAMPLES / name], None)
    found = [(each.metric, each.value, each.unit) for each in file.costs]
    assert (len(found), found[0]) == (count, first)
    assert [gap.metric for gap in file.gaps] == ["BM_broken"] * name.startswith("google")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ((SAMPLES / "hyperfine-failed.json").read_text(), "the command failed"),
        ((SAMPLES / "hyperfine-failed.txt").read_text(), "the command failed"),
        ("sh: Segmentation fault\n" + (SAMPLES / "perf-stat.txt").read_text(), "did not finish"),
        ((SAMPLES / "perf-stat.txt").read_text()[:200], "cut short"),
        (
            "Complete requests: 9\nFailed requests: 0\nTotal transferred: 0 bytes\n"
            "Requests per second: 1400.00\n",
            "nothing was transferred",
        ),
        ("1.05 16000.00\n", "--format bw_mem"),
    ],
    ids=range(6),
)
def test_failures_give_no_figure(text, message):
    with pytest.raises(BadInput, match=message):
        read(text)


def test_perf_in_another_locale():
    text = "Performance counter stats for 'a':\n 1.234 cycles\n 1,500000 seconds time elapsed\n"
    assert [each.value for each in read(text).entries] == [1.5, 1234]


def test_the_commands_of_one_file_as_configs(tmp_path):
    run("import", SAMPLES / "hyperfine.json", "--workload", "nap", "--out", tmp_path / "t")
    (row,) = json.loads(run("overhead", tmp_path / "t", "--baseline", "sleep 0.01", "--json"))
    assert (row["workload"], row["runs"], round(row["ratio"], 2)) == ("nap", 3, 1.58)
    with pytest.raises(BadInput, match="would mix them"):
        run("import", SAMPLES / "hyperfine.json", "--workload", "nap", "--config", "a")


def test_the_text_report_of_spec():
    found = read(SPEC)
    base = {"size": "ref", "threads": 4}
    expected = [(150, base), (140, base | {"tune": "peak"}), (152, base)]
    assert [(each.value, each.params) for each in found.costs] == expected
    assert [gap.metric for gap in found.gaps] == ["602.gcc_s", "605.mcf_s"]


@pytest.mark.parametrize(
    "curve", ['"size=0k ovr=1.00\n2 3.00', '"stride=128\n0.00049 3.000', '"mappings\n2.097152 3']
)
def test_a_bandwidth_is_not_given_to_the_heading_above(curve):
    found = read(f"[lmbench3.0]\n{curve}\n1.05 16000.00\n4.19 9000.00\n")
    assert [each.value for each in found.costs] == [3]
    assert "--format bw_mem" in found.gaps[0].reason


def test_a_bandwidth_is_read_once_its_program_is_named():
    (found,) = benchmarks.parse("bw_mem", "1.05 16000.00\n")
    assert (found.value, found.unit, found.higher_is_better) == (16000, "MB/s", True)


@pytest.mark.parametrize(
    ("name", "verdict", "trials"),
    [
        ("tlsfuzzer-timing.csv", "leak", 180),
        ("tlsfuzzer-measurements.csv", "inconclusive", 120),
        ("dudect-bencher.csv", "leak", pytest.approx(50, abs=20)),
    ],
)
def test_timing_tables(name, verdict, trials):
    row = json.loads(run("leakage", SAMPLES / name, "--json"))
    assert (row["verdict"], row["trials"]) == (verdict, trials)
    assert "word that it was random" in row["reason"]
    with pytest.raises(BadInput, match="leakbench leakage"):
        run("import", SAMPLES / name)


def test_the_lost_order_of_dudect_bencher_makes_no_leak_of_drift(tmp_path):
    rng = np.random.default_rng(1)
    for _ in range(10):
        left, times = rng.random(6000) < 0.5, np.arange(6000) + rng.normal(0, 1, 6000)
        pairs = zip(times[left], times[~left], strict=False)
        rows = "".join(f"\nb,0,{a:.0f}\nb,0,{b:.0f}" for a, b in pairs)
        (tmp_path / "t").write_text("benchname,class,runtime" + rows)
        assert not run("leakage", tmp_path / "t").startswith("leak")


@pytest.mark.parametrize("form", ["{};{}", "{} {}", "class,cycles\n{},{}"])
def test_classes_and_times_keep_their_order(tmp_path, form):
    *header, row = form.split("\n")
    (tmp_path / "t").write_text("\n".join([*header, *map(row.format, "0110", "5678")]))
    (trials,), caveat = timings.read(tmp_path / "t")
    assert (trials.secret.tolist(), caveat) == ([0, 1, 1, 0], None)
    assert trials.observations[:, 0].tolist() == [5, 6, 7, 8]


@pytest.mark.parametrize(("old", "new"), [(",", ";"), (",", "\t"), (",", ", "), ("\n", "\r")])
@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("import", "hyperfine.csv"),
        ("import", "google-benchmark.csv"),
        ("leakage", "tlsfuzzer-timing.csv"),
        ("leakage", "tlsfuzzer-measurements.csv"),
    ],
)
def test_a_tools_table_may_have_been_saved_again(tmp_path, command, name, old, new):
    text = (SAMPLES / name).read_text()
    (tmp_path / name).write_text(text)
    expected = run(command, tmp_path / name)
    (tmp_path / name).write_text(text.replace(old, new), newline="")
    assert run(command, tmp_path / name) == expected != ""
