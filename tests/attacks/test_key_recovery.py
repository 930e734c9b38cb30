# SPDX-License-Identifier: MIT
"""From an attacker's key notes to a verdict and a figure, on output made up for the purpose."""

import re

import numpy as np
import pandas as pd
import pytest

from leakbench.analysis import leakage, outcomes
from leakbench.errors import BadInput
from leakbench.formats.attack import read
from leakbench.report import trials
from leakbench.report.html import render
from leakbench.results import plan
from leakbench.results.raw import RawFiles, Result
from leakbench.results.summary import Provenance, Summary

TRIALS, KEYS = 6000, 50
ONE_TRIAL = "block,secret,line\n0,0,1\n"


def output(*, trials_leak, keys_known):
    random = np.random.default_rng(1)
    secret = random.permuted(np.tile([0, 1], (TRIALS // 2, 1)), axis=1).ravel()
    line = random.integers(200, 230, TRIALS) - 150 * secret * trials_leak
    table = pd.DataFrame({"block": np.arange(TRIALS) // 2, "secret": secret, "line": line})
    lines = [f"# keys={KEYS}", f"# key_mask={'f0' * 16}"]
    for index in range(KEYS):
        planted, wild = random.bytes(16).hex(), random.bytes(16).hex()
        lines.append(f"# key.{index}={planted} {planted if index < keys_known else wild}")
    return "\n".join([*lines, table.to_csv(index=False)]).encode()


@pytest.fixture
def judge(tmp_path):
    def rows(undefended, defended):
        group = []
        for defense, stdout in {"none": undefended, "shield": defended}.items():
            names = {"id": defense, "subject": "a", "machine": "m", "group": "g"}
            test = plan.Test(kind="attack", defense=defense, trials=TRIALS, **names)
            RawFiles(tmp_path, test.id).save(Result(), stdout)
            group.append(outcomes.of(test, tmp_path))
        return list(leakage.rows(group, "modelled", tmp_path))

    return rows


@pytest.fixture
def stopped(judge):
    return judge(output(trials_leak=True, keys_known=KEYS), output(trials_leak=False, keys_known=0))


def test_only_the_masked_bits_are_scored():
    observed = read(f"# keys=1\n# key_mask=c001\n# key.0=8000 ff7e\n{ONE_TRIAL}".encode())
    assert observed.correct.tolist() == [[True, False, True]]
    assert "key.0" not in observed.notes


@pytest.mark.parametrize(
    ("notes", "named"),
    [
        ("keys=2;key_mask=f0;key.0=00 00", "printed 1 keys and announced 2"),
        ("keys=2;key_mask=f0", "printed 0 keys"),
        ("key_mask=f0;key.0=00 00", "announced none"),
        ("keys=1;key.0=00 00", "key_mask is missing"),
        ("keys=1;key_mask=f0;key.0=00", "a planted and a guessed key"),
        ("keys=1;key_mask=f0;key.0=00 0000", "as long as key_mask"),
        ("keys=1;key_mask=f0;key.0=00 zz", "'zz'"),
    ],
)
def test_broken_key_notes_are_refused(notes, named):
    text = "".join(f"# {note}\n" for note in notes.split(";")) + ONE_TRIAL
    with pytest.raises(BadInput, match=named):
        read(text.encode())


def test_a_defense_that_leaves_only_guessing_is_no_leak(stopped):
    control, defended = stopped
    assert (control.verdict, control.recovered, control.recoverable) == ("leak", 64, 64)
    assert defended.verdict == "no-leak"
    assert defended.reason.endswith("is at chance")
    assert defended.recovered == pytest.approx(np.mean(defended.recovered_by_key))


def test_one_recovered_key_is_a_leak_though_the_trials_are_clean(judge):
    _, defended = judge(
        output(trials_leak=True, keys_known=KEYS), output(trials_leak=False, keys_known=1)
    )
    assert defended.p_value > 0.001 > defended.recovery_p_value
    assert defended.verdict == "leak"


def test_a_lucky_guess_does_not_overrule_clean_trials(judge):
    # Of one key, 52 bits in 64: among 50 keys, a coin does that about once in 15,000 runs.
    lucky = b"# key.0=" + b"00" * 16 + b" " + b"f0" * 3 + b"00" * 13
    defended = re.sub(rb"# key\.0=.*", lucky, output(trials_leak=False, keys_known=0))
    _, row = judge(output(trials_leak=True, keys_known=KEYS), defended)
    assert 1e-6 < row.recovery_p_value < 0.001
    assert row.verdict == "inconclusive"
    assert "another --seed would settle it" in row.reason


def test_a_recovery_that_never_worked_is_not_credited_to_the_defense(judge):
    control, defended = judge(
        output(trials_leak=True, keys_known=0), output(trials_leak=False, keys_known=0)
    )
    assert control.verdict == "leak"
    assert defended.reason.endswith("so it is without the defense")


def test_the_report_draws_the_keys_beside_guessing_even_without_the_trials(stopped):
    bits = stopped[0].recoverable
    found = trials.key_shares(stopped[0].recovered_by_key, bits)
    guessing = trials.guessing_shares(bits)
    assert (found[64], found.sum()) == (100, 100)
    assert (guessing.argmax(), guessing.sum()) == (32, pytest.approx(100))
    page = render(Summary(leakage=stopped, provenance=Provenance()), lambda row: None)
    assert page.count("Histogram of bits recovered from each key") == 2
