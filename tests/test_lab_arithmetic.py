"""The lab's measures against the papers' own tables."""

import numpy as np
import pytest
from scipy import stats

from sayagain.lab.measures import Tally
from sayagain.lab.rates import Rate, calibration_error, overhead, paired_p, percent
from sayagain.lab.trials import Trial


@pytest.mark.parametrize(
    ("ranks", "errors", "extra"),
    [
        ({1: 48, 3: 1, 6: 1}, 0.04, 0.14),  # figure 4a
        ({1: 46, 2: 4}, 0.08, 0.08),  # figure 4b
        ({1: 982, 2: 12, 3: 6}, 0.018, 0.024),  # table 1b
        ({1: 1885, 2: 65, 3: 50}, 0.0575, 0.0825),
    ],
)
def test_powers_transaction_overhead(ranks, errors, extra):
    tally = Tally(Trial("command", rank, "accepted") for rank, n in ranks.items() for _ in range(n))
    assert (1 - tally.first_choice.share, tally.overhead) == pytest.approx((errors, extra))


def test_a_command_that_is_not_listed_costs_the_whole_list():
    assert overhead({1: 9, 0: 1}, 5) == 0.5


def test_lennigs_table_2():
    rows = [  # kind; accepted as itself, accepted as the other, and rejected
        ("command", 1336, 20, 83),
        ("command", 1522, 7, 97),
        ("equivalent", 173, 3, 479),
        ("equivalent", 181, 11, 514),
        ("imposter", 0, 5 + 3, 587),
    ]
    outputs = [(1, "accepted"), (0, "accepted"), (0, "rejected")]
    tally = Tally(
        Trial(kind, *output)
        for kind, *counts in rows
        for output, count in zip(outputs, counts, strict=True)
        for _ in range(count)
    )
    outcomes = ("correct acceptance", "false acceptance", "false rejection", "correct rejection")
    assert [tally.rate(name) for name in outcomes] == [(n, 5021) for n in (3212, 49, 180, 1580)]
    assert tally.rate("false rejection", "command").share == pytest.approx(0.0587, abs=1e-4)
    assert tally.rate("false acceptance", "imposter") == (8, 595)


def test_colers_accuracy_with_rejection_counts_only_what_is_accepted():
    groups = [
        (18_981, 1, 0.9),
        (19, 2, 0.9),
        (919, 1, 0.3),
        (81, 2, 0.3),
    ]  # table 1's last two rows
    trials = (Trial("command", r, "accepted", c, heard="x") for n, r, c in groups for _ in range(n))
    none, some = Tally(trials).curve([0, 0.5])
    assert (none["rejected"], none["accuracy_of_accepted"]) == (0, 0.995)
    assert (some["rejected"], some["accuracy_of_accepted"]) == (0.05, 0.999)


def test_the_curve_honours_an_intents_own_threshold():
    tally = Tally([Trial("command", 1, "rejected", 0.8, heard="x", least=0.9)])
    assert [point["rejected"] for point in tally.curve([0, 0.5])] == [0, 1]


def test_intervals_and_the_paired_test_agree_with_scipy():
    rng = np.random.default_rng(0)
    for total in rng.integers(1, 3000, 60).tolist():
        hits = int(rng.integers(total + 1))
        test = stats.binomtest(hits, total)
        assert Rate(hits, total).interval == pytest.approx(
            tuple(test.proportion_ci(method="wilson")), abs=1e-6
        )
        assert paired_p(hits, total - hits) == pytest.approx(test.pvalue, abs=1e-9)
    assert paired_p(0, 0) == 1


def test_a_planted_calibration_error_is_recovered():
    rng = np.random.default_rng(1)
    confidences = rng.uniform(0.2, 1, 50_000)
    right = rng.random(50_000) < confidences - 0.1
    assert calibration_error(confidences, right) == pytest.approx(0.1, abs=0.01)


def test_a_share_is_never_rounded_to_all_or_none():
    assert list(map(percent, (1, 0.9998, 0.5, 0.0002, 0))) == [
        "100%",
        "99.98%",
        "50.0%",
        "0.02%",
        "0%",
    ]
