# SPDX-License-Identifier: MIT
"""Figures must show the signal that is there, and no other."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakbench.report import trials


def test_outliers_do_not_stretch_the_axis_and_are_still_counted():
    values = np.r_[np.tile(np.arange(200.0, 240), 50), np.full(40, 1e6)]
    edges = trials.bin_edges([values])
    assert edges[0] < 200 and 240 < edges[-1] < 300
    assert trials.shares(values, edges)[-1] == pytest.approx(100 * 40 / len(values))


@pytest.mark.parametrize("steps", [10, 170])
def test_a_coarse_timer_draws_no_false_peaks(steps):
    values = np.tile(7 + 26.0 * np.arange(steps), 1000)
    shares = trials.shares(values, trials.bin_edges([values]))
    assert len(set(np.trim_zeros(shares)[:-1])) == 1


def test_a_near_threshold_is_in_view_and_a_wild_one_is_not():
    values = np.arange(200.0, 240)
    assert trials.bin_edges([values], [120])[0] < 120
    assert trials.bin_edges([values], [4e9])[-1] < 300


@given(
    st.lists(st.integers(-(2**40), 2**40), min_size=1)
    | st.lists(st.integers(-(10**6), 10**6).map(lambda value: value / 1000), min_size=1)
)
def test_any_observations_get_bins_that_hold_them_all(observations):
    values = np.array(observations, dtype=float)
    edges = trials.bin_edges([values])
    assert 2 <= len(edges) <= trials.MAX_BINS + 6
    assert (np.diff(edges) > 0).all()
    assert trials.shares(values, edges).sum() == pytest.approx(100)


@pytest.mark.parametrize("machine", ["desk", "model"])
def test_the_map_lights_the_planted_channels_despite_interrupts(summary, tables, machine):
    row = next(r for r in summary.leakage if (r.attack, r.machine) == ("sets", machine))
    digest = trials.digest(row, tables(row))
    grid = digest.map
    for secret in range(len(grid.classes)):
        part = grid.cells[:, grid.edges[secret] : grid.edges[secret + 1]].mean(axis=1)
        assert np.flatnonzero(abs(part) > 12).tolist() == [8 * secret + 3]
    assert digest.channel in {f"set{8 * secret + 3}" for secret in range(len(grid.classes))}


def test_one_class_of_many_is_set_against_the_rest(summary):
    secret = np.tile(np.arange(256), 20)
    table = pd.DataFrame({"block": 0, "secret": secret, "time": np.where(secret == 77, 40, 200)})
    samples = dict(trials.digest(summary.leakage[0], table).samples)
    assert {name: set(values) for name, values in samples.items()} == {
        "the other 255 classes": {200},
        "secret 77": {40},
    }


@pytest.mark.parametrize("note", ["", "unknown", "nan"])
def test_a_threshold_that_is_no_number_is_left_out(summary, note):
    row = summary.leakage[0].model_copy(update={"notes": {"threshold": note}})
    assert trials.threshold(row) is None
