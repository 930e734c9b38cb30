# SPDX-License-Identifier: MIT
import shutil
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from leakbench import storage
from leakbench.build.recipe import Recipe
from leakbench.errors import BadInput, LeakbenchError

pytestmark = pytest.mark.toolchain


@pytest.fixture
def fresh(project):
    made = []

    def make(script, **fields):
        made.append(Recipe(f"test-{uuid.uuid4().hex}", script, **fields))
        return made[-1]

    yield make
    for recipe in made:
        shutil.rmtree(recipe.folder, ignore_errors=True)
        recipe.log.unlink(missing_ok=True)


def test_the_key_follows_content_and_not_place(tmp_path):
    for name, text in {"a": "same", "b": "same", "c": "other"}.items():
        (tmp_path / name).write_text(text)
    a, b, c = (Recipe("r", "true", {"file": tmp_path / name}).key for name in "abc")
    assert a == b != c


def test_racing_builds_build_once(fresh):
    recipe = fresh("sleep 0.5; cat /proc/sys/kernel/random/uuid >> /run/out/id")
    with ThreadPoolExecutor() as pool:
        seen = set(pool.map(lambda _: (recipe.ensure() / "id").read_text(), range(4)))
    assert len(seen) == 1
    assert seen.pop().count("\n") == 1


def test_a_failed_build_leaves_nothing_that_passes_for_one(fresh):
    recipe = fresh("touch /run/out/half; echo 'a.c:3: error: no'; false")
    with pytest.raises(LeakbenchError, match=r"a\.c:3: error: no \(see "):
        recipe.ensure()
    assert not recipe.built


def test_nothing_is_built_during_a_measurement(fresh):
    recipe = fresh("true")
    code = f"from leakbench.build.recipe import *; Recipe({recipe.name!r}, 'true').ensure()"
    with storage.machine(alone=True):
        builder = subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE)
        assert b"waiting for another leakbench" in builder.stderr.readline()
        assert not recipe.built
    assert builder.wait() == 0
    assert recipe.built


@pytest.mark.parametrize("harm", ["out/a", "packages.json", "checksums.json"])
@pytest.mark.parametrize("content", [None, "", "whale"])
def test_a_damaged_build_is_named_and_built_again(fresh, capsys, harm, content):
    recipe = fresh("printf whole > /run/out/a")
    recipe.ensure()
    (recipe.folder / harm).unlink()
    if content is not None:
        (recipe.folder / harm).write_text(content)
    assert (recipe.ensure() / "a").read_text() == "whole"
    assert f"{recipe.folder / harm} is damaged" in capsys.readouterr().err
    assert not recipe.damage


def test_an_edit_after_planning_is_not_built_under_the_old_name(fresh, tmp_path):
    (tmp_path / "a").write_text("before")
    recipe = fresh("cp /run/in/a /run/out", inputs={"a": tmp_path / "a"})
    assert not recipe.built
    (tmp_path / "a").write_text("after")
    with pytest.raises(LeakbenchError, match="changed during the run"):
        recipe.ensure()


def test_a_taken_lock_can_refuse(tmp_path):
    lock = tmp_path / "lock"
    with storage.locked(lock), pytest.raises(BadInput, match="busy"):
        storage.locked(lock, busy="busy").__enter__()
