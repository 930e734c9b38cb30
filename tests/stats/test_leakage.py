# SPDX-License-Identifier: MIT
"""Seeded simulations of the leakage test. `pytest -s` prints their error rates."""

import math

import numpy as np
import pytest
from scipy import integrate, signal, stats

from leakbench.errors import BadInput
from leakbench.stats import significance
from leakbench.stats.blocks import Blocks
from leakbench.stats.leakage import assess, assess_replicates
from leakbench.stats.order import p_value_in_blocks
from leakbench.stats.size import BITS_BOUND, trials_needed
from leakbench.stats.trials import Trials
from leakbench.stats.verdict import Control, decide


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def shuffled(rng, classes, trials):
    """Secrets and block numbers, as the harness plans them."""
    secret = rng.permuted(np.tile(np.arange(classes), (trials // classes, 1)), axis=1).ravel()
    return secret, np.arange(len(secret)) // classes


def hostile(rng, trials, channels=1):
    """Drift, autocorrelation, heavy tails and a coarse timer at once, each of random strength."""
    shape = (trials, channels)
    drift = rng.normal(0, rng.uniform(0, 0.3), (trials, 1)).cumsum(axis=0)
    drift += np.linspace(0, rng.uniform(0, 10), trials)[:, None]
    noise = signal.lfilter([1], [1, -rng.uniform(0, 0.95)], rng.normal(size=shape), axis=0)
    spikes = (rng.random(shape) < 0.02) * rng.pareto(1.1, shape) * 20
    tick = rng.choice([0.1, 1, 4, 16])
    return np.round((100 + drift + noise + spikes) / tick) * tick


def verdict(trials):
    return decide(assess(trials), Control.LEAKED)[0]


def incomplete(rng, classes, trials):
    secret, block = shuffled(rng, classes, trials)
    kept = rng.random(len(secret)) < 0.7
    return secret[kept], block[kept]


def shifting_mix(rng, classes, trials):
    """Class 0 grows rarer as time goes on, so a test that ignored blocks would blame the drift."""
    block = np.arange(trials) // 20
    zero = rng.random(trials) < 0.9 - 0.8 * block / block.max()
    return np.where(zero, 0, rng.integers(1, classes, trials)), block


def no_blocks(rng, classes, trials):
    return rng.integers(classes, size=trials), None


@pytest.mark.parametrize(
    ("design", "classes", "trials", "channels", "sets"),
    [
        (shuffled, 2, 4000, 1, 1000),
        (shuffled, 2, 60, 1, 1000),
        (shuffled, 16, 2000, 1, 1000),
        (incomplete, 4, 2000, 1, 1000),
        (shifting_mix, 2, 2000, 1, 1000),
        (shifting_mix, 4, 2000, 1, 1000),
        (no_blocks, 2, 2000, 1, 1000),
        (shuffled, 256, 16384, 1, 200),
        (shuffled, 2, 1000, 64, 100),
    ],
)
def test_false_alarms(rng, design, classes, trials, channels, sets):
    p_values = np.empty(sets)
    for i in range(sets):
        secret, block = design(rng, classes, trials)
        p_values[i] = assess(Trials(secret, hostile(rng, len(secret), channels), block)).p_value
    alarms = int((p_values < 0.05).sum()), int((p_values < 0.001).sum())
    print(f"false alarms, {design.__name__} {classes}x{channels}: {alarms} of {sets}")
    # The 99.9% limits of an exact test: 73 and 5 of 1,000.
    assert alarms[0] <= stats.binom.ppf(0.999, sets, 0.05)
    assert alarms[1] <= stats.binom.ppf(0.999, sets, 0.001)


def test_blocks_of_two_give_mcnemars_test(rng):
    secret, block = shuffled(rng, 2, 30)
    slow = np.where(block < 13, secret, 1 - secret)  # 13 blocks one way and 2 the other
    exact = stats.binomtest(13, 15).pvalue
    assert significance.p_value(Blocks(secret, block), slow) == pytest.approx(2 * exact)


def test_one_block_gives_pearsons_test(rng):
    secret = rng.integers(4, size=2000)
    bins = np.where(rng.random(2000) < 0.1, secret, rng.integers(4, size=2000))
    pearson = stats.chi2_contingency(stats.contingency.crosstab(secret, bins).count).statistic
    found = significance.p_value(Blocks(secret, np.zeros(2000, int)), bins)
    assert found == pytest.approx(2 * stats.chi2.sf(pearson * 1999 / 2000, 9), rel=1e-6, abs=0)


def in_variance(rng, secret, noise):
    return noise * (1 + 0.25 * secret[:, None])


def in_tail(rng, secret, noise):
    return noise + 6 * (secret * (rng.random(len(secret)) < 0.02))[:, None]


def in_one_channel(rng, secret, noise):
    noise[:, 37] += 0.3 * secret
    return noise


def spread_thinly(rng, secret, noise):
    return noise + 0.03 * secret[:, None]


def in_one_class(rng, secret, noise):
    return noise + (secret == 200)[:, None]


def under_drift(rng, secret, noise):
    return noise + 0.4 * secret[:, None] + 500 * np.sin(np.arange(len(secret)) / 3000)[:, None]


def under_random_walk(rng, secret, noise):
    return noise + 0.5 * secret[:, None] + rng.normal(0, 0.5, noise.shape).cumsum(axis=0)


def one_trial_late(rng, secret, noise):
    noise[1:, 0] += 0.5 * secret[:-1]
    return noise


@pytest.mark.parametrize(
    ("leak", "classes", "channels", "view"),
    [
        (in_variance, 2, 1, "observation"),
        (in_tail, 2, 1, "observation"),
        (in_one_channel, 2, 64, "channel 37"),
        (spread_thinly, 2, 64, "mean over channels"),
        (in_one_class, 256, 1, "observation"),
        (under_drift, 2, 1, "running median"),
        (under_random_walk, 2, 1, "running median"),
        (one_trial_late, 2, 1, "previous trial"),
    ],
)
def test_finds_a_leak_in_the_planned_trials(rng, leak, classes, channels, view):
    found = []
    for _ in range(20):
        secret, block = shuffled(rng, classes, trials_needed(classes, channels))
        noise = rng.normal(size=(len(secret), channels))
        result = assess(Trials(secret, leak(rng, secret, noise), block))
        found.append(result.significant and view in result.view)
    print(f"found and named, {leak.__name__}: {sum(found)} of 20")
    assert sum(found) >= 18


def entropy(p):
    return stats.entropy([p, 1 - p], base=2)


def gaussian_bits(shift):
    def surprise(x):
        density = (stats.norm.pdf(x) + stats.norm.pdf(x, shift)) / 2
        return -density * math.log2(density)

    return integrate.quad(surprise, -10, 10 + shift)[0] - math.log2(2 * math.pi * math.e) / 2


def flipping(rate):
    return lambda rng, secret: secret ^ (rng.random(len(secret)) < rate)


def erasing(rate):
    return lambda rng, secret: np.where(rng.random(len(secret)) < rate, -1, secret)


def shifting(shift):
    return lambda rng, secret: rng.normal(shift * secret)


def late(channel):
    return lambda rng, secret: np.roll(channel(rng, secret), 1)


def drifting(channel):
    return lambda rng, secret: channel(rng, secret) + 100 * (np.arange(len(secret)) // 500)


CHANNELS = {
    "flips 10%": (2, flipping(0.1), 1 - entropy(0.1)),
    "flips 45%": (2, flipping(0.45), 1 - entropy(0.45)),
    "flips 10%, late": (2, late(flipping(0.1)), 1 - entropy(0.1)),
    "erases 70%": (2, erasing(0.7), 0.3),
    "gaussian 0.2": (2, shifting(0.2), gaussian_bits(0.2)),
    "gaussian 2": (2, shifting(2), gaussian_bits(2)),
    "gaussian 0.3, drifting": (2, drifting(shifting(0.3)), gaussian_bits(0.3)),
    "16 classes, erases 50%": (16, erasing(0.5), 2.0),
    "256 classes, exact": (256, erasing(0), 8.0),
}


@pytest.mark.parametrize("name", CHANNELS)
def test_bits_match_a_known_channel(rng, name):
    classes, channel, truth = CHANNELS[name]
    results = []
    for _ in range(1000 if classes == 2 else 100):
        secret, block = shuffled(rng, classes, trials_needed(classes, 1))
        results.append(assess(Trials(secret, channel(rng, secret), block)))
    bits = np.mean([result.bits for result in results])
    covered = np.mean([result.bits_upper >= truth for result in results])
    print(f"bits, {name}: {bits:.4f} of {truth:.4f}, covered {covered:.1%}")
    assert bits == pytest.approx(truth, rel=0.05, abs=BITS_BOUND / 10)
    assert covered >= 0.93


@pytest.mark.parametrize(
    ("classes", "channels", "sets"), [(2, 1, 2000), (16, 1, 300), (256, 1, 100), (2, 64, 30)]
)
def test_planned_trials_meet_the_bound(rng, classes, channels, sets):
    trials = trials_needed(classes, channels)
    assert trials % classes == 0
    bounds = np.empty(sets)
    for i in range(sets):
        secret, block = shuffled(rng, classes, trials)
        noise = hostile(rng, trials, channels) if i % 2 else rng.normal(size=(trials, channels))
        bounds[i] = assess(Trials(secret, noise, block)).bits_upper
    misses = (bounds >= BITS_BOUND).sum()
    print(f"plan, {classes}x{channels}: {misses} of {sets} miss, worst {bounds.max():.4f}")
    assert misses <= stats.binom.ppf(0.999, sets, 0.001)
    assert bounds.max() > BITS_BOUND / 2  # the plan is not wasteful either


def test_drift_with_a_shifting_mix_is_not_information(rng):
    secret, block = shifting_mix(rng, 2, 20000)
    result = assess(Trials(secret, rng.normal(np.linspace(0, 20, 20000)), block))
    assert decide(result, Control.LEAKED)[0] == "no-leak"
    assert result.bits < 0.001


def test_constant_observations(rng):
    secret, block = shuffled(rng, 2, 4000)
    result = assess(Trials(secret, np.full(4000, 7), block))
    assert (result.p_value, result.bits) == (1, 0)
    assert 0 < result.bits_upper < BITS_BOUND
    found, reason = decide(result, Control.LEAKED)
    assert found == "inconclusive" and "never change" in reason


def test_a_difference_inside_blocks_that_lie_far_apart_is_found(rng):
    secret, block = shuffled(rng, 2, 8000)
    observations = rng.uniform(0, 10000, 4000)[block] + rng.normal(2 * secret, 8)
    result = assess(Trials(secret, observations.round(), block))
    assert result.significant and "others of its block" in result.view
    assert result.bits < gaussian_bits(0.25)


BATCHED = {
    "sorted": lambda rng: (np.arange(8000) // 4000, np.zeros(8000, int)),
    "batches of 100": lambda rng: (np.arange(8000) // 100 % 2, np.arange(8000) // 200),
    "shuffled batches": lambda rng: (shuffled(rng, 2, 80)[0].repeat(100), np.arange(8000) // 200),
    "shuffled fives": lambda rng: (shuffled(rng, 2, 1600)[0].repeat(5), np.arange(8000) // 10),
    "in turns": lambda rng: (np.arange(8000) % 2, np.arange(8000) // 2),
    "mirrored": lambda rng: (np.tile([0, 1, 1, 0], 2000), np.arange(8000) // 2),
    "4 classes in turns": lambda rng: (np.arange(8000) % 4, np.arange(8000) // 4),
}


@pytest.mark.parametrize("design", BATCHED)
def test_blocks_that_were_not_shuffled_give_no_verdict(rng, design):
    found = []
    for _ in range(40):
        secret, block = BATCHED[design](rng)
        found.append(verdict(Trials(secret, hostile(rng, 8000), block)))
    print(f"{design}: {found.count('inconclusive')} of 40 inconclusive")
    assert set(found) == {"inconclusive"}


@pytest.mark.parametrize("design", [shuffled, incomplete, shifting_mix])
@pytest.mark.parametrize("classes", [2, 16])
def test_shuffled_blocks_pass_the_test_of_their_order(rng, design, classes):
    orders = (Trials(s, s, b) for s, b in (design(rng, classes, 2000) for _ in range(1000)))
    refused = sum(p_value_in_blocks(each.secret, each.block) < 0.001 for each in orders)
    print(f"orders refused, {design.__name__} {classes}: {refused} of 1000")
    assert refused <= 5


def test_false_alarms_over_replicates(rng):
    p_values = np.empty(300)
    for i in range(len(p_values)):
        plans = (shuffled(rng, 2, 1000) for _ in range(5))
        parts = [Trials(secret, hostile(rng, 1000), block) for secret, block in plans]
        p_values[i] = assess_replicates(parts).p_value
    print(f"false alarms, replicates: {(p_values < 0.05).sum(), (p_values < 0.001).sum()} of 300")
    assert (p_values < 0.05).sum() <= stats.binom.ppf(0.999, 300, 0.05)


def test_a_leak_in_one_replicate_of_five_is_a_leak(rng):
    plans = [shuffled(rng, 2, 4008) for _ in range(5)]
    shifts = [0, 0, 0.3, 0, 0]
    parts = [Trials(s, rng.normal(by * s), b) for (s, b), by in zip(plans, shifts, strict=True)]
    result = assess_replicates(parts)
    assert (result.significant, result.trials) == (True, 20040)
    assert [bits > 0 for bits in result.bits_by_replicate] == [by > 0 for by in shifts]


def test_a_random_order_without_blocks_gives_a_verdict(rng):
    secret, noise = rng.integers(2, size=6000), hostile(rng, 6000)[:, 0]
    assert verdict(Trials(secret, noise)) == "no-leak"
    assert verdict(Trials(secret, noise + 5 * secret)) == "leak"


def test_blocks_are_found_without_their_column(rng):
    secret, block = shuffled(rng, 4, 4000)
    noise = rng.normal(0.2 * secret)
    assert assess(Trials(secret, noise)) == assess(Trials(secret, noise, block))


@pytest.mark.parametrize(("classes", "run"), [(2, 3000), (2, 1), (2, 2), (2, 50), (5, 1), (8, 750)])
def test_a_regular_order_without_blocks_is_inconclusive(rng, classes, run):
    secret = np.arange(6000) // run % classes
    for observations in (rng.normal(size=6000), rng.normal(secret)):
        found, reason = decide(assess(Trials(secret, observations)), Control.BARE)
        assert found == "inconclusive" and "does not look random" in reason


def test_a_rare_class_cannot_earn_no_leak(rng):
    secret = rng.permutation(np.arange(20000) < 5)
    assert verdict(Trials(secret, rng.normal(secret))) == "inconclusive"


def test_blocks_of_one_class_cannot_earn_a_verdict(rng):
    block = np.arange(8000) // 100
    assert verdict(Trials(block % 2, rng.normal(block % 2), block)) == "inconclusive"


@pytest.mark.parametrize("trials", [2, 4, 10])
def test_a_few_trials_are_inconclusive(rng, trials):
    secret, block = shuffled(rng, 2, trials)
    assert verdict(Trials(secret, secret * 100.0, block)) == "inconclusive"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 0], [1, 2]), "never changes"),
        (([0, 1], [1, np.inf]), "trial 2"),
        (([0, np.nan], [1, 2]), "no secret"),
        ((["a", None], [1, 2]), "no secret"),
        (([0, 1], [1, 2, 3]), "2 secrets but 3"),
        (([0, 1], [1, 2], [0]), "block labels"),
        ((range(5000), range(5000)), "limit"),
    ],
)
def test_bad_trials(arguments, message):
    with pytest.raises(BadInput, match=message):
        Trials(*arguments)
