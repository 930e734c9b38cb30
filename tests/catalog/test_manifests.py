# SPDX-License-Identifier: MIT
import pickle

import pytest

from leakbench import paths
from leakbench.catalog.index import Catalog
from leakbench.errors import BadInput

HEAD = "format: 1\nname: mine\nsummary: text\n"
DEFENSE = "defenses/mine/defense.yaml"
EXPERIMENT = "experiments/mine.yaml"


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        (DEFENSE, HEAD + "lanchers: {}", "lanchers: unknown field; did you mean 'launchers'?"),
        (DEFENSE, HEAD + "launchers: {victm: x}", "did you mean 'victim'?"),
        (DEFENSE, HEAD + "needs: [prefech-control]", "did you mean 'prefetch-control'?"),
        (DEFENSE, HEAD + "programs: {a: {sorces: [a.c]}}", "programs.a.sorces: unknown field; did"),
        (DEFENSE, HEAD + "programs: {a: {sources: [a.c]}}", "'a.c' does not exist"),
        (DEFENSE, HEAD + "kernel: {patches: ../..}", "outside the manifest's folder"),
        (DEFENSE, HEAD + "cpus: many", "cpus: input should be a valid integer"),
        (DEFENSE, HEAD + "cpus: 1\ncpus: 2", "line 5: not valid YAML: 'cpus' appears twice"),
        (DEFENSE, HEAD + "launchers:\n\tvictim: x", "not tabs"),
        (DEFENSE, f"```yaml\n{HEAD}```", "remove the ``` lines"),
        (DEFENSE, HEAD.replace("name: ", "name:\N{NO-BREAK SPACE}"), "no-break space"),
        (DEFENSE, "format: '1'\nname: mine", "summary: missing"),
        (DEFENSE, "format: 1\nname: mine", "summary: missing"),
        (DEFENSE, "", "starting with `format: 1`"),
        (DEFENSE, HEAD.replace("1", "2"), "needs a newer leakbench"),
        (DEFENSE, HEAD.replace("mine", "prefetch-off"), "'prefetch-off' is taken"),
        (DEFENSE, HEAD.replace("mine", "none"), "is the baseline"),
        (EXPERIMENT, HEAD + "leakage: [{attacks: [shinn]}]", "leakage.0.attacks: unknown attack"),
        (EXPERIMENT, HEAD + "leakage: [{attacks: [shin], tier: ful}]", "did you mean 'full'?"),
        (EXPERIMENT, HEAD + "leakage: [{attacks: [shin], params: {scop: [a]}}]", "mean 'scope'?"),
        (EXPERIMENT, HEAD + "overhead: [{workloads: [lmbench], machines: [comet]}]", "comet-lake"),
    ],
)
def test_a_wrong_manifest_gets_one_line_with_file_and_field(project, file, text, message):
    path = project.write(file, text)
    with pytest.raises(BadInput) as raised:
        Catalog()
    assert str(raised.value).startswith(f"{path}: ")
    assert message in str(raised.value)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_saved_on_windows_reads_the_same(project, encoding):
    path = project.write(DEFENSE, "")
    path.write_bytes((HEAD + "boot: [a=b]\n").replace("\n", "\r\n").encode(encoding))
    assert Catalog().defenses["mine"].boot == ["a=b"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("words", ["1 \u03bcs", "\u22123", "\u2713 ok", "Gr\xf6\xdfe"])
def test_symbols_in_a_short_manifest_stay_as_typed(project, words, encoding):
    text = f"summary: {words}\nformat: 1\nname: mine\n# {words}, {words}\n"
    project.write(DEFENSE, "").write_bytes(text.encode(encoding))
    assert Catalog().defenses["mine"].summary == words


def test_two_compilers_cannot_be_stacked(project):
    project.defense("a", cc="{cc} -O0")
    project.defense("b", cc="{cc} -O1")
    with pytest.raises(BadInput, match="a and b both set `cc`"):
        Catalog().stack("b+a", "--defense")


@pytest.mark.parametrize(
    ("arguments", "nearest"),
    [
        (["--attack", "flush-relod"], "flush-reload"),
        (["--defense", "none+prefetch-of"], "prefetch-off"),
        (["--workload", "LMbench"], "lmbench"),
        (["--machine", "cometlake"], "comet-lake"),
        (["--platform", "twim"], "twin"),
        (["--tier", "quik"], "quick"),
    ],
)
def test_a_wrong_name_exits_2_before_anything_is_written(project, arguments, nearest):
    done = project.run(*arguments)
    assert done.returncode == 2
    assert done.stderr.endswith(f"did you mean '{nearest}'?\n")
    assert done.stderr.count("\n") == 1
    assert not project.out.exists()


@pytest.mark.parametrize("name", ["timing", "trace", "flush-latency"])
def test_a_name_that_was_shipped_later_stays_the_users(tmp_path, name):
    (folder := tmp_path / "attacks/mine").mkdir(parents=True)
    (folder / "a.c").touch()
    rest = "victim: table-lookup\nclasses: 2\nbuild: {sources: [a.c]}"
    (folder / "attack.yaml").write_text(HEAD.replace("mine", name) + rest)
    assert Catalog([paths.shipped(), tmp_path]).attacks[name].folder == folder


TYPED = [
    "0x0f",
    "010",
    "1.10",
    "1:30",
    "0011",
    "1_000",
    "+5",
    "1e3",
    ".5",
    "off",
    "2026-13-01",
    "=",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_values_stay_as_typed(project, encoding):
    env = "".join(f"  V{index}: {value}\n" for index, value in enumerate(TYPED))
    text = f"{HEAD}cpus: 010\ncompared: no\nbenchmarks: {{a: {{run: true}}}}\nenv:\n{env}"
    project.write("workloads/w/workload.yaml", "").write_bytes(text.encode(encoding))
    mine = pickle.loads(pickle.dumps(Catalog().workloads["mine"]))
    assert [*mine.env.values()] == TYPED
    assert (mine.cpus, mine.compared, mine.benchmarks["a"].run) == (10, False, "true")


def test_a_shipped_study_gives_way_with_its_defense(project):
    assert "spectre-hardening" in Catalog().experiments
    path = project.defense("slh", cc="{cc} -O0")
    assert Catalog().defenses["slh"].path == path
