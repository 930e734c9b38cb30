# SPDX-License-Identifier: MIT
"""The workloads that drive a user's tools, against mock installations."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from leakbench import paths
from leakbench.build import debian
from leakbench.build.arch import ARCHES
from leakbench.catalog.index import Catalog
from leakbench.errors import BadInput
from leakbench.formats import benchmarks

WORKLOADS = Catalog([paths.shipped()]).workloads
NEEDED = "sh cat cksum tr mkdir mv chmod sed tail grep env printenv cp rm ln"  # and no compiler
SAMPLES = Path(__file__).parent / "samples"

# Like the real one, it builds unless the config holds a checksum, and runs through `submit`.
RUNCPU = r"""
for word; do
    case $word in --config=*) config=${word#*=} ;; --size=*) size=${word#*=} ;; esac
done
work=$(sed -n 's/^%define work //p' "$config")
out=$(sed -n "s|^output_root = %{work}|$work|p" "$config")
mkdir -p "$out/result"
if [ $word = 502.gcc_r ]; then echo "Error building $word"; exit 1; fi
if ! grep -q "^__HASH__ $word" "$config"; then
    echo $word >> "$out/built"; echo "__HASH__ $word" >> "$config"
fi
command='printenv SLOW'
seconds=$(eval "$(sed -n "s|^submit = %{work}|$work|p" "$config")") || seconds=100
[ $word = 557.xz_r ] && valid=RE seconds=0.01 || valid=S
key=spec.cpu2017.results.$(echo $word | tr . _).base.000
printf '%s\n' "spec.cpu2017.size: $size" "$key.reported_time: $seconds" "$key.valid: $valid" \
    > "$out/result/1.rsf"
echo "    format: raw -> $out/result/1.rsf"
"""

# Like the real one, it writes in its own folder, and prints its report last.
UNIXBENCH = r"""
: > results/report
echo "1 x Execl Throughput  1"
[ "$5" != spawn ] || { echo 'Run: "Process Creation": fork failed; aborting' >&2; exit 1; }
[ "$5" != pipe ] || exit 0
echo "Benchmark Run: Mon Jan 01 2024 10:00:00 - 10:00:35"
echo "4 CPUs in system; running $2 parallel copy of tests"
echo "Execl Throughput    ${RATE:-4000.5} lps   (30.0 s, $4 samples)"
echo "System Benchmarks Index Score (Partial Only)    930.3"
"""

# Like the real one, it writes in the current folder, has no answer for parr and pchase, and runs
# on as two processes if it cannot start python3. The log's lines are those that the driver reads.
FETCHBENCH = r"""
answer='{"identified": true, "given": "'"$*"'"}'
case $4 in parr | pchase) answer=null ;; esac
[ -z "${THREAD:-}" ] || echo "Starting counter thread on CPU $8"
echo "Threshold: ${TIMES:-150 (50 - 250)}"
echo "Using Flush+Reload threshold: 150, noise threshold: 2, use_nanosleep: 1"
python3 plot_stride.py || answer='"written by two processes"'
echo '{ noise'
echo "{\"identification\": $answer}" > results-$4.json
"""
CACHE = "sys/devices/system/cpu/cpu0/cache/index3"
POOL = "sys/kernel/mm/hugepages/hugepages-2048kB"


class Lab:
    """What a lab host gives a workload that names a tool."""

    def __init__(self, folder, builds):
        self.folder, self.builds = folder, builds
        self.tool = folder / 'it\'s a "tool" $(touch pwned)'
        self.tool.mkdir()
        self.bin = folder / "bin"
        self.bin.mkdir()
        for name in NEEDED.split():
            (self.bin / name).symlink_to(shutil.which(name))
        for name in ("gcc", "g++"):
            self.program(self.bin / name, "echo 14")
        self.cpus("GenuineIntel", 0, 1, 2, 3)
        self.write("proc/meminfo", "Hugepagesize:       2048 kB")
        self.write(f"{CACHE}/size", "8192K")
        self.write(f"{CACHE}/number_of_sets", 8192)
        self.write(f"{POOL}/free_hugepages", 64)

    def write(self, name, value):
        path = self.folder / "system" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{value}\n")
        return path

    def cpus(self, vendor, *online):
        self.write(
            "proc/cpuinfo", "".join(f"processor\t: {n}\nvendor_id\t: {vendor}\n\n" for n in online)
        )

    def program(self, path, script):
        path = self.tool / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def run(self, name, benchmark, **given):
        workload = WORKLOADS[name]
        share = self.folder / "root/usr/local/share" / name
        share.mkdir(parents=True, exist_ok=True)
        for file in workload.files:
            shutil.copy(workload.folder / file, share)
        env = workload.env | workload.sizes.get("measured", {})
        env |= {"TOOL": self.tool, "ROOT": self.folder / "root", "PATH": self.bin}
        env |= {"BUILDS": self.builds, "ARCH": "x86_64", "CPUS": "2,3", "LAUNCHER": ""}
        env |= {"SYSROOT": self.folder / "system"}
        return subprocess.run(
            ["/bin/sh", "-ec", workload.benchmarks[benchmark].run],
            cwd=tempfile.mkdtemp(dir=self.folder),
            env=env | given,
            capture_output=True,
        )

    def read(self, name, benchmark, **given):
        done = self.run(name, benchmark, **given)
        assert done.returncode == 0, done.stderr
        output = WORKLOADS[name].benchmarks[benchmark].output
        return benchmarks.read(output, done.stdout, done.stderr)

    def found(self, name, benchmark, **given):
        return {each.metric: each.value for each in self.read(name, benchmark, **given)}

    def reason(self, status, name, benchmark, **given):
        done = self.run(name, benchmark, **given)
        assert (done.returncode, done.stdout) == (status, b""), done.stderr
        return done.stderr.decode().splitlines()[-1]


@pytest.fixture
def lab(tmp_path):
    yield Lab(tmp_path, tmp_path / "builds")
    assert not list(tmp_path.rglob("pwned"))


@pytest.fixture
def spec(lab):
    lab.program("bin/runcpu", RUNCPU)
    lab.program("shrc", 'echo $UNSET; false; PATH="$PWD/bin:$PATH"')
    return lab


@pytest.mark.parametrize(("arch", "system"), [("x86_64", "X64"), ("aarch64", "AARCH64")])
def test_spec_builds_once_outside_its_installation_and_wraps_each_run(spec, arch, system):
    before = sorted(spec.tool.rglob("*"))
    launchers = ["", "env 'A=b c' SLOW=125", ""]
    runs = [spec.read("spec", "505.mcf_r", ARCH=arch, LAUNCHER=each) for each in launchers]
    assert [(m.metric, m.value, m.params) for (m,) in runs] == [
        ("505.mcf_r", seconds, {"size": "ref"}) for seconds in (100, 125, 100)
    ]
    (work,) = spec.builds.iterdir()
    assert (work / "built").read_text() == "505.mcf_r\n"
    assert f"%define system LINUX_{system}\n" in (work / "leakbench.cfg").read_text()
    assert sorted(spec.tool.rglob("*")) == before


def test_each_spec_failure_has_its_reason(spec):
    with pytest.raises(BadInput, match=r"557\.xz_r: it failed while running"):
        spec.read("spec", "557.xz_r")
    for benchmark, status, said in [
        ("502.gcc_r", 1, b"Error building 502.gcc_r"),
        ("548.exchange2_r", 77, b"needs gfortran"),
    ]:
        done = spec.run("spec", benchmark)
        assert (done.returncode, done.stdout) == (status, b"")
        assert said in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("name", ["spec", "fetchbench", "mastik", "unixbench"])
def test_a_wrong_path_is_unsupported_and_names_the_setting(lab, name):
    done = lab.run(name, next(iter(WORKLOADS[name].benchmarks)))
    assert done.returncode == 77
    assert f"tools.{name}" in done.stderr.decode()
    assert str(lab.tool) in done.stderr.decode()


@pytest.fixture
def unixbench(lab):
    lab.program("UnixBench/Run", UNIXBENCH)
    lab.program("UnixBench/pgms/execl", "")
    lab.program(lab.bin / "perl", 'exec sh "$@"')
    lab.program(lab.bin / "make", "")
    return lab


def test_unixbench_runs_in_a_copy_and_under_the_launcher(unixbench):
    before = sorted(unixbench.tool.rglob("*"))
    for launcher, rate in [("", 4000.5), ("env 'A=b c' RATE=600", 600)]:
        (found,) = unixbench.read("unixbench", "execl", LAUNCHER=launcher)
        assert (found.metric, found.value) == ("Execl Throughput", rate)
        assert (found.higher_is_better, found.params) == (True, {"copies": 1})
    assert sorted(unixbench.tool.rglob("*")) == before


def test_each_unixbench_failure_has_its_reason(unixbench):
    def last_words(benchmark, status):
        done = unixbench.run("unixbench", benchmark)
        assert (done.returncode, done.stdout) == (status, b"")
        return done.stderr.decode().splitlines()[-1]

    assert "fork failed" in last_words("spawn", 1)
    assert "no result (status 0)" in last_words("pipe", 1)
    (unixbench.bin / "perl").unlink()
    assert "needs perl" in last_words("execl", 77)
    (unixbench.tool / "UnixBench/pgms/execl").unlink()
    assert "run make" in last_words("execl", 77)


@pytest.fixture
def fetchbench(lab):
    lab.program("fetchbench/build/fetchbench", FETCHBENCH)
    return lab


@pytest.mark.parametrize(
    "path", ["", "fetchbench", "fetchbench/build", "fetchbench/build/fetchbench"]
)
def test_fetchbench_is_found_from_any_folder_above_it(fetchbench, path):
    assert fetchbench.found("fetchbench", "sms", TOOL=fetchbench.tool / path) == {
        "sms identified": True,
        "sms given": "-i 1 -t sms -c 2 -e 3",
        "sms hit time": 50,
        "sms miss time": 250,
        "sms hit threshold": 150,
        "sms noise threshold": 2,
    }


@pytest.mark.parametrize(("cpu", "counter"), [(1, 2), (2, 4), (4, 2)])
def test_the_counter_thread_gets_another_online_cpu(fetchbench, cpu, counter):
    fetchbench.cpus("GenuineIntel", 0, 1, 2, 4)
    found = fetchbench.found("fetchbench", "sms", CPUS=str(cpu), THREAD="1")
    assert found["sms given"].endswith(f"-c {cpu} -e {counter}")


def test_only_a_counter_thread_needs_a_second_cpu(fetchbench):
    fetchbench.cpus("GenuineIntel", 0)
    assert fetchbench.found("fetchbench", "sms", CPUS="0")["sms identified"] is True
    assert "one CPU" in fetchbench.reason(77, "fetchbench", "sms", CPUS="0", THREAD="1")


@pytest.mark.parametrize("times", ["50 (50 - 50)", "150 (250 - 50)"])
def test_a_timer_that_cannot_tell_hits_from_misses_gives_no_answer(fetchbench, times):
    assert fetchbench.found("fetchbench", "sms", TIMES=times)["sms identified"] == "unclear"


@pytest.mark.parametrize("test", ["parr", "pchase"])
def test_fetchbench_tests_that_only_plot_are_unsupported(fetchbench, test):
    assert "only plots" in fetchbench.reason(77, "fetchbench", test)


@pytest.mark.parametrize(
    ("script", "status", "said"),
    [
        ("echo WRMSR open error: Operation not permitted; exit 1", 77, "Secure Boot"),
        ("echo RDMSR pread error: Input/output error; exit 1", 77, "Input/output error"),
        ("exit 136", 1, "finer timer"),
        ("exit 132", 1, "status 132"),
        ("echo bye", 1, "(status 0): bye"),
    ],
)
def test_each_fetchbench_failure_has_its_reason(lab, script, status, said):
    lab.program("fetchbench", script)
    assert said in lab.reason(status, "fetchbench", "stride")


def test_on_arm_fetchbench_is_given_the_cycle_counter(lab):
    lab.program("fetchbench", f'[ -n "$COUNTER" ] || exit 132{FETCHBENCH}')
    lab.program(lab.bin / "with-cycle-counter", 'COUNTER=$PMU exec "$@"')
    assert lab.found("fetchbench", "sms", ARCH="aarch64", PMU="1")["sms identified"] is True
    assert "cycle counter" in lab.reason(77, "fetchbench", "sms", ARCH="aarch64")


@pytest.mark.toolchain
@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the register is Intel's")
def test_the_prefetch_register_is_saved_and_restored_by_busybox(tmp_path):
    busybox = debian.binaries(ARCHES["x86_64"], ["busybox-static"]).ensure() / "usr/bin/busybox"
    for name in ("sh", "dd", "od", "tr"):
        (tmp_path / name).symlink_to(busybox)

    def msr(action, *saved):
        script = WORKLOADS["fetchbench"].folder / "msr.sh"
        line = [tmp_path / "sh", script, action, tmp_path / "cpu", *saved]
        return subprocess.run(line, env={"PATH": tmp_path}, capture_output=True, text=True)

    unreadable = msr("save")
    assert (unreadable.returncode, unreadable.stdout) == (0, "")
    files = {}
    for cpu, value in ((0, 0xF), (11, 0xFF00_0A25_5C00_0005)):
        path = tmp_path / f"cpu/{cpu}/msr"
        path.parent.mkdir(parents=True)
        files[path] = b"a" * 0x1A4 + value.to_bytes(8, "little") + b"z" * 9
        path.write_bytes(files[path])
    saved = msr("save").stdout.split()
    for path in files:
        path.write_bytes(b"a" * 0x1A4 + bytes(8) + b"z" * 9)
    assert msr("restore", *saved).returncode == 0
    assert {path: path.read_bytes() for path in files} == files

    # A locked-down kernel refuses every write, so an unchanged register must get none.
    for path in files:
        os.utime(path, (0, 0))
    assert msr("restore", *saved).returncode == 0
    assert {path.stat().st_mtime for path in files} == {0}


@pytest.fixture
def mastik(lab):
    for demo in WORKLOADS["mastik"].benchmarks:
        shutil.copy(SAMPLES / f"{demo}.txt", lab.tool)
        lab.program(f"demo/{demo}", f'printf careful >&2; cat "$TOOL/{demo}.txt"')
    return lab


@pytest.mark.parametrize(
    ("demo", "columns", "expected", "unit"),
    [
        ("L1-capture", 64, None, "cycles"),
        ("L3-capture", 128, 128, "cycles"),
        ("L3-capturecount", 128, 128, "misses"),
    ],
)
def test_mastik(mastik, demo, columns, expected, unit):
    found = mastik.found("mastik", demo)
    assert (found["columns"], found.get("expected columns")) == (columns, expected)
    assert {each.unit for each in mastik.read("mastik", demo)} == {"", unit}


def test_mastik_counts_saturated_probes_apart(lab):
    lab.program("L1-capture", 'echo "40 $1"; echo "42 65535"')
    found = lab.found("mastik", "L1-capture")
    assert (found["highest column's mean"], found["missed or saturated probes"]) == (10000, 1)


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("echo; echo", "found no eviction set"),
        ("echo 'Error allocating buffer!' >&2; exit 255", "ran out of memory"),
        ("exit 139", "status 139"),
    ],
)
def test_each_mastik_failure_has_its_reason(lab, script, said):
    lab.program("demo/L3-capture", script)
    assert said in lab.reason(1, "mastik", "L3-capture")


def test_an_l3_demo_cannot_map_more_than_the_huge_pages(lab):
    lab.program("demo/L3-capture", "echo $(($(ulimit -v) / 2048))")
    assert lab.found("mastik", "L3-capture")["median probe"] == 64


@pytest.mark.parametrize(
    ("file", "value", "said"),
    [
        (f"{POOL}/free_hugepages", 63, "needs 64 free huge pages, and the host found 63"),
        (f"{CACHE}/size", "30720K", "needs 152 free huge pages"),
        ("proc/meminfo", "Hugepagesize:    1048576 kB", "2 MiB"),
    ],
)
def test_only_the_l3_demos_need_huge_pages(mastik, file, value, said):
    mastik.write(file, value)
    assert said in mastik.reason(77, "mastik", "L3-capture")
    assert mastik.found("mastik", "L1-capture")["columns"] == 64


def test_mastik_needs_an_intel_cpu(mastik):
    assert "x86-64" in mastik.reason(77, "mastik", "L1-capture", ARCH="aarch64")
    mastik.cpus("AuthenticAMD", 0)
    assert "Intel" in mastik.reason(77, "mastik", "L1-capture")


def test_huge_pages_are_added_to_the_hosts_own_and_given_back(lab):
    workload = WORKLOADS["mastik"]
    (setting,) = workload.settings

    def run(script, saved=""):
        script = script.replace("/usr/local/share/mastik", str(workload.folder))
        env = {"SYSROOT": lab.folder / "system", "PATH": lab.bin, "SAVED": saved}
        return subprocess.check_output(["/bin/sh", "-c", script], env=env, text=True).strip()

    pool = lab.write(f"{POOL}/nr_hugepages", 5)
    saved = run(setting.save)
    run(setting.apply)
    assert pool.read_text() == "69\n"
    run(setting.restore, saved)
    assert pool.read_text() == "5\n"

    shutil.rmtree(pool.parent)  # a kernel without hugetlbfs
    assert [run(setting.save), run(setting.apply), run(setting.restore)] == ["", "", ""]
