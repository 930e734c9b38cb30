# SPDX-License-Identifier: MIT
"""The mode without a sandbox stays off everywhere but in its image."""

import os

import pytest

from leakbench import preflight
from leakbench.build.container import mode


@pytest.fixture
def image(tmp_path, monkeypatch):
    """What the guard looks at in the image. Tests here only ask it, and start nothing."""
    monkeypatch.setattr(mode, "MARKER", tmp_path / "marker")
    monkeypatch.setattr(mode, "OS_RELEASE", tmp_path / "os-release")
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setenv(mode.VARIABLE, "none")
    monkeypatch.delenv("LEAKBENCH_MIRROR", raising=False)
    mode.MARKER.touch()
    mode.OS_RELEASE.write_text("ID=debian\nVERSION_CODENAME=trixie\n")


def test_the_image_needs_no_namespaces_or_bootstrap_tools(image, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert not mode.refusal()
    assert not {"User namespaces", "Subordinate ids"} & {each.what for each in preflight.findings()}
    assert preflight.missing_packages() == ["util-linux"]


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda patch: mode.MARKER.unlink(), "not leakbench's container image"),
        (lambda patch: mode.OS_RELEASE.write_text("VERSION_CODENAME=noble\n"), "Debian 13"),
        (lambda patch: patch.setattr(os, "geteuid", lambda: 1000), "without --user"),
        (lambda patch: patch.setenv(mode.VARIABLE, "off"), "not 'off'"),
        (lambda patch: patch.setenv("LEAKBENCH_MIRROR", "file:/debian"), "own apt sources"),
    ],
)
def test_each_condition_is_needed(image, monkeypatch, spoil, said):
    spoil(monkeypatch)
    assert said in preflight.container().fix


def test_the_marker_alone_changes_nothing(image, monkeypatch):
    monkeypatch.delenv(mode.VARIABLE)
    assert not mode.requested()


@pytest.mark.skipif(mode.MARKER.exists(), reason="this is the image")
def test_the_variable_alone_is_bad_input(project, monkeypatch):
    monkeypatch.setenv(mode.VARIABLE, "none")
    done = project.run("--attack", "flush-reload", "--dry-run")
    assert done.returncode == 2
    assert "unset LEAKBENCH_SANDBOX" in done.stderr
