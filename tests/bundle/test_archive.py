# SPDX-License-Identifier: MIT
"""Damaged, hostile and oversized bundles are refused, and write nothing outside their folder."""

import gzip
import json
import stat
import zipfile

import pytest

from leakbench.errors import BadInput
from leakbench.tools.bundle import archive, contents

MACHINES = {"m": {"platform": "twin", "evidence": "modelled"}}
TEST = {"id": "t", "kind": "attack", "subject": "a", "machine": "m", "defense": "none", "group": ""}
ROW = {"attack": "a", "defense": "d", "machine": "m", "evidence": "modelled", "verdict": "leak"}
FAILURE = {"test": "t", "machine": "m", "state": "failed", "reason": ""}
DOCUMENTS = {
    "plan.json": {"tests": [TEST], "provenance": {"runs": [{}], "machines": MACHINES}},
    "summary.json": {},
    "sources.json": {"request": {}, "python": "3", "code": ""},
}


@pytest.fixture
def forge(tmp_path):
    def forge(*members, **changes):
        path = tmp_path / "b.zip"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
            for name, fields in DOCUMENTS.items():
                changed = changes.get(name.removesuffix(".json"), {})
                file.writestr(name, json.dumps({"format": 1} | fields | changed))
            for member, content in members:
                file.writestr(member, content)
        archive.seal(path)
        return path

    return forge


def refusal(path):
    folder = path.parent / "deep" / "in"
    folder.mkdir(parents=True, exist_ok=True)
    with pytest.raises(BadInput) as caught:
        contents.unpack(path, folder)
    outside = {each for each in path.parent.rglob("*") if not each.is_relative_to(folder)}
    assert outside == {path, folder.parent}
    return str(caught.value)


def test_a_sound_bundle_unpacks(forge, tmp_path):
    (tmp_path / "in").mkdir()
    contents.unpack(forge(("logs/a", "text")), tmp_path / "in")
    assert (tmp_path / "in/logs/a").read_text() == "text"


def test_any_changed_byte_and_any_cut_is_noticed(forge):
    path = forge()
    whole = path.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x81]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            assert str(path) in refusal(path)
    assert not list(path.parent.glob("deep/in/*"))


@pytest.mark.parametrize("name", ["../x", "a/../../x", "{folder}/x", "./plan.json", "a//b"])
def test_no_name_leads_out(forge, tmp_path, name):
    assert "not a plain path" in refusal(forge((name.format(folder=tmp_path), "x")))


@pytest.mark.parametrize("kind", [stat.S_IFLNK, stat.S_IFCHR, stat.S_IFBLK, stat.S_IFIFO])
def test_only_plain_files_are_taken(forge, kind):
    member = zipfile.ZipInfo("link")
    member.external_attr = (kind | 0o777) << 16
    assert "special file" in refusal(forge((member, ".."), ("link/x", "x")))


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_no_file_replaces_another(forge):
    assert "appears twice" in refusal(forge(("plan.json", "{}")))
    assert "cannot be unpacked" in refusal(forge(("plan.json/x", "")))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"plan": {"tests": [TEST | {"id": "../../x"}]}}, "plan.json is damaged"),
        ({"plan": {"tests": [TEST | {"id": ".."}]}}, "plan.json is damaged"),
        ({"plan": {"tests": [TEST | {"machine": "other"}]}}, "plan.json is damaged"),
        ({"summary": {"leakage": [ROW | {"reason": "", "table": "/x"}]}}, "outside its folder"),
        ({"summary": {"failures": [FAILURE | {"log": "../x"}]}}, "outside its folder"),
        ({"sources": {"folders": ["../../../x"]}}, "sources.json is damaged"),
        ({"sources": {"relocated": {"/x": {}}}}, "sources.json is damaged"),
        ({"sources": {"roots": [".."]}}, "sources.json is damaged"),
        ({"sources": {"files": {"x": {"sha256": "0"}}}}, "not as it was"),
        ({"plan": {"format": 99}}, "upgrade leakbench"),
    ],
)
def test_what_the_files_say_is_checked_too(forge, changes, message):
    assert message in refusal(forge(**changes))


def test_a_newer_format_asks_for_an_upgrade(forge, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(archive, "FORMAT", 12)
        path = forge()
    assert "format 12, and this leakbench reads up to 1; upgrade" in refusal(path)


@pytest.mark.parametrize(
    ("limit", "value"),
    [
        ("MAX_MEMBERS", 3),
        ("MAX_BYTES", 100),
        ("MAX_BYTES", 5000),
        ("MAX_MEMBER_BYTES", 5000),
        ("MAX_JSON_BYTES", 100),
        ("MAX_INDEX_BYTES", 100),
    ],
)
def test_limits_apply_before_anything_is_unpacked(forge, monkeypatch, limit, value):
    path = forge(("zeros", bytes(10_000)))
    monkeypatch.setattr(archive, limit, value)
    assert f"limit of {value:,}" in refusal(path)
    assert not list(path.parent.glob("deep/in/*"))


def test_a_test_s_own_gzip_hides_no_size(forge, monkeypatch):
    monkeypatch.setattr(archive, "MAX_MEMBER_BYTES", 5000)
    assert "limit of 5,000" in refusal(forge(("runs/t/stdout.gz", gzip.compress(bytes(10_000)))))
