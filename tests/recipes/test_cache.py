# SPDX-License-Identifier: MIT
import os
import subprocess
import threading
import time

import pytest

from leakbench.build import entry
from leakbench.build.recipe import Recipe


@pytest.fixture
def cache(project, monkeypatch):
    """Two builds and a kernel tree, all last used 40 days ago."""
    monkeypatch.setenv("LEAKBENCH_CACHE", str(project.folder / "cache"))
    recipes = [Recipe(name, "false") for name in ("kept", "stale")]
    for recipe in recipes:
        project.write(recipe.output / "program", recipe.name).chmod(0o755)
        (recipe.output / "link").symlink_to("/usr/bin/program")
        entry.seal(recipe.folder, {})
    tree = project.write("cache/workspaces/linux-x86_64/stock/file", "").parent
    for folder in (tree, *(recipe.folder for recipe in recipes)):
        os.utime(folder, (0, time.time() - 40 * 86400))
    return *recipes, tree


def test_pruning_keeps_what_was_used(project, cache):
    kept, stale, tree = cache
    assert "removed: 0" in project.leakbench("cache", "prune", "--days", 50).stdout
    kept.ensure()
    assert "removed: 2" in project.leakbench("cache", "prune").stdout
    assert (kept.built, stale.built, tree.exists()) == (True, False, False)
    assert "builds" in project.leakbench("cache", "size").stdout


def test_exported_builds_need_no_building_elsewhere(project, cache, monkeypatch):
    assert project.leakbench("cache", "export", "all.tar.gz").returncode == 0
    monkeypatch.setenv("LEAKBENCH_CACHE", str(project.folder / "other"))
    assert "added: 2" in project.leakbench("cache", "import", "all.tar.gz").stdout
    assert "added: 0" in project.leakbench("cache", "import", "all.tar.gz").stdout
    output = cache[0].ensure()
    assert output.is_relative_to(project.folder / "other")
    assert (output / "program").read_text() == "kept"
    assert os.access(output / "program", os.X_OK)
    assert str((output / "link").readlink()) == "/usr/bin/program"


def test_a_cache_that_is_in_use_can_be_exported(project, cache):
    kept = cache[0]
    (kept.output / "large").write_bytes(os.urandom(50 << 20))
    entry.seal(kept.folder, {})
    ended = threading.Event()

    def use():
        while not ended.wait(0.005):
            kept.ensure()

    user = threading.Thread(target=use)
    user.start()
    done = project.leakbench("cache", "export", "all.tar.gz")
    ended.set()
    user.join()
    assert (done.returncode, done.stdout.split()[-1]) == (0, "2")


def test_a_damaged_build_is_named_and_not_exported(project, cache):
    (cache[1].output / "program").write_text("stalf")
    done = project.leakbench("cache", "export", "all.tar.gz")
    assert f"{cache[1].output}/program is damaged" in done.stderr
    assert done.stdout.split()[-1] == "1"


@pytest.mark.parametrize("fault", ["cut short", "another tar", "absent"])
def test_a_bad_archive_adds_nothing(project, cache, monkeypatch, fault):
    archive = project.folder / "all.tar.gz"
    if fault == "cut short":
        project.leakbench("cache", "export", archive)
        archive.write_bytes(archive.read_bytes()[:-40])
    elif fault == "another tar":
        subprocess.run(["tar", "-czf", archive, "-C", project.folder / "cache", "builds"])
    monkeypatch.setenv("LEAKBENCH_CACHE", str(project.folder / "other"))
    done = project.leakbench("cache", "import", archive)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert not list(project.folder.glob("other/**/program"))
