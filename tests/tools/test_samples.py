# SPDX-License-Identifier: MIT
"""Importing what the real FetchBench wrote. samples/README.md says how it was run."""

import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from leakbench.cli import app
from leakbench.errors import BadInput

SAMPLES = Path(__file__).parent / "samples"


def imported(path: Path) -> dict[str, object]:
    done = CliRunner().invoke(app, ["import", str(path), "--json"], catch_exceptions=False)
    assert done.exit_code == 0
    return {row["metric"]: row["value"] for row in json.loads(done.stdout)}


def test_a_test_without_an_answer_does_not_cost_a_folder_its_others() -> None:
    found = imported(SAMPLES)
    assert found["stride identified"] is True
    assert found["dcreplay identified"] is False
    assert found["pchase identified"] == "not judged"


def test_a_null_from_any_other_test_is_refused(tmp_path: Path) -> None:
    shutil.copy(SAMPLES / "results-pchase.json", tmp_path / "results-sms.json")
    with pytest.raises(BadInput, match="does not say"):
        imported(tmp_path)


@pytest.mark.parametrize("test", ["stride", "dcreplay"])
def test_a_renamed_file_is_told_by_its_subtests(tmp_path: Path, test: str) -> None:
    shutil.copy(SAMPLES / f"results-{test}.json", tmp_path / "copy.json")
    assert f"{test} identified" in imported(tmp_path / "copy.json")
