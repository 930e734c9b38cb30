# SPDX-License-Identifier: MIT
"""`leakbench toolchain`, on a defense whose compiler is a small script."""

import shlex
from pathlib import Path
from typing import Any

import pytest

from leakbench.build.destination import filling
from leakbench.errors import BadInput


def define(project: Any, cc: str = "true", export: str = "") -> Path:
    build = ""
    for name, script in {"my-cc": cc, "export": export}.items():
        if script:
            build += f"printf '#!/bin/sh\\n%s\\n' {shlex.quote(script)} >$OUT/{name}\n"
    toolchain = {"build": build + "chmod +x $OUT/*"}
    project.defense("mine", cc="{toolchain}/my-cc -DMINE", toolchain=toolchain)
    return Path(project.folder, "new", "tools")


def content(folder: Path) -> dict[str, bytes]:
    files = (each for each in folder.rglob("*") if each.is_file())
    return {str(each.relative_to(folder)): each.read_bytes() for each in files}


def fill(folder: Path, *names: str) -> None:
    with filling(folder) as partial:
        for name in names:
            (partial / name).parent.mkdir(exist_ok=True)
            (partial / name).touch()


@pytest.mark.toolchain
def test_without_an_export_script_it_prints_the_whole_command(project: Any) -> None:
    tools = define(project)
    assert project.leakbench("toolchain", "mine", "new/tools").stdout == f"{tools}/my-cc -DMINE\n"


@pytest.mark.toolchain
def test_the_export_script_adds_files_from_the_root(project: Any) -> None:
    tools = define(project, export='cp /etc/debian_version "$OUT"; echo "$CC" >"$OUT/cc"')
    assert project.leakbench("toolchain", "mine", tools).stdout == f"{tools}/my-cc\n"
    assert (tools / "debian_version").read_text().startswith("13")
    assert (tools / "cc").read_text() == "{toolchain}/my-cc -DMINE\n"
    assert not (tools / "export").exists()


@pytest.mark.toolchain
@pytest.mark.parametrize(
    ("broken", "message"),
    [
        ({"export": "echo no luck; false"}, "the `export` of mine failed: no luck"),
        ({"cc": "exit 3"}, "my-cc does not work on this system: exit status 3"),
        ({"cc": "", "export": "true"}, "my-cc: No such file"),
    ],
)
def test_a_failed_update_keeps_the_old_files(
    project: Any, broken: dict[str, str], message: str
) -> None:
    tools = define(project)
    project.leakbench("toolchain", "mine", tools)
    before = content(tools)
    define(project, **broken)
    done = project.leakbench("toolchain", "mine", tools)
    assert (done.returncode, done.stdout, content(tools)) == (1, "", before)
    assert "my-cc" in before
    assert message in done.stderr


@pytest.mark.parametrize(
    ("name", "folder", "message"),
    [
        ("mien", "new", "did you mean 'mine'?"),
        ("none", "new", "not a defense that builds its own compiler; choose from mine"),
        ("slh", "new", "not a defense that builds its own compiler"),
        ("mine+prefence", "new", "not a defense that builds its own compiler"),
        ("mine", "theirs/notes", "is not a folder"),
        ("mine", "theirs/notes/new", "cannot write to"),
        ("mine", "theirs", "holds notes, which leakbench did not put there"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(
    project: Any, name: str, folder: str, message: str
) -> None:
    define(project)
    project.write("theirs/notes", "precious")
    before = content(project.folder)
    done = project.leakbench("toolchain", name, folder)
    (line,) = done.stderr.splitlines()
    assert message in line
    assert (done.returncode, content(project.folder)) == (2, before)
    assert not (project.folder / "new").exists()


def test_an_update_removes_what_is_stale_and_what_a_kill_left(tmp_path: Path) -> None:
    fill(tmp_path, "lib/old", "kept")
    (tmp_path / ".leakbench-partial").mkdir()
    (tmp_path / ".leakbench-partial/half").touch()
    fill(tmp_path, "lib/new", "kept")
    assert set(content(tmp_path)) == {"lib/new", "kept", ".leakbench-files"}


@pytest.mark.parametrize("during_the_build", [False, True])
def test_a_file_that_the_user_added_is_never_lost(tmp_path: Path, during_the_build: bool) -> None:
    fill(tmp_path, "lib/ours")
    theirs = tmp_path / "lib/theirs"
    if not during_the_build:
        theirs.touch()
    with pytest.raises(BadInput, match="holds lib/theirs"), filling(tmp_path):
        theirs.touch()
    assert {"lib/ours", "lib/theirs"} <= set(content(tmp_path))
