# SPDX-License-Identifier: MIT
"""Files lent to a system, which here is a folder."""

from leakbench.build.container.overlay import Overlay


def tree(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def listing(system):
    found = (system / "usr").rglob("*")
    return {str(path.relative_to(system)): path.is_file() and path.read_text() for path in found}


def test_later_trees_win_but_never_over_the_system(tmp_path):
    system = tree(tmp_path / "system", {"usr/bin/sh": "own"})
    before, overlay = listing(system), Overlay(system)
    with overlay.held():
        overlay.add(tree(tmp_path / "a", {"usr/bin/sh": "a", "usr/new/tool": "a"}))
        overlay.add(tree(tmp_path / "b", {"usr/bin/sh": "b", "usr/new/tool": "b"}))
        assert listing(system) == before | {"usr/new": False, "usr/new/tool": "b"}
    assert listing(system) == before


def test_the_next_holder_clears_what_a_killed_one_left(tmp_path):
    system = tree(tmp_path / "system", {"usr/bin/sh": "own"})
    before = listing(system)
    Overlay(system).add(tree(tmp_path / "a", {"usr/new/tool": "a"}))
    assert listing(system) != before
    with Overlay(system).held():
        assert listing(system) == before
