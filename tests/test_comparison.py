import numpy as np
import pytest
from helpers import ROOT, quick_attack, run_main
from scipy import stats

import semdom
from semdom.cli.main import main
from semdom.metrics.statistics import mcnemar_p, mean_interval, paired_interval, wilson_interval


def outcomes(lost, gained, rows):
    same = [True] * (rows - lost - gained)
    return [True] * lost + [False] * gained + same, [False] * lost + [True] * gained + same


def test_intervals_and_tests_match_scipy_stats():
    for hits, rows in ((0, 1), (1, 1), (3, 4), (0, 50), (17, 291), (1000, 1000)):
        assert wilson_interval(hits, rows) == pytest.approx(stats.binomtest(hits, rows).proportion_ci(method="wilson"))
        assert mcnemar_p(*outcomes(hits, rows - hits, rows)) == pytest.approx(stats.binomtest(hits, rows).pvalue)
    assert mean_interval([1, 2, 6]) == pytest.approx(stats.ttest_1samp([1, 2, 6], 0).confidence_interval())


def test_the_paired_interval_agrees_with_the_test():
    for lost, gained, rows in ((a, b, rows) for a in range(0, 13, 2) for b in range(13) for rows in (a + b or 1, 200)):
        pair = outcomes(lost, gained, rows)
        low, high = paired_interval(*pair)
        assert (low > 0 or high < 0) == (mcnemar_p(*pair) < 0.05)
        assert -1 <= low <= (gained - lost) / rows <= high <= 1


@pytest.mark.parametrize("lost, gained, rows", [(0.02, 0.1, 30), (0.2, 0.1, 40)])
def test_the_paired_interval_covers_the_truth_without_being_vague(lost, gained, rows):
    draws = np.array([(a, b, rows - a - b) for a in range(18) for b in range(13)])
    chances = stats.multinomial.pmf(draws, rows, [lost, gained, 1 - lost - gained])
    low, high = np.array([paired_interval(*outcomes(a, b, rows)) for a, b, _ in draws]).T
    assert chances @ ((low <= gained - lost) & (gained - lost <= high)) >= 0.95
    assert chances @ (high - low) < 3.92 * np.sqrt((lost + gained) / rows) + 3 / rows


@pytest.mark.parametrize(
    "settings, named",
    [
        ({"max_edits": 1}, "--max-edits was not set, now 1"),
        ({"protect": "good"}, "--protect was not set, now good"),
        ({"target": "negative"}, "--target was not set, now negative"),
    ],
)
def test_runs_that_were_attacked_differently_say_how(settings, named, tmp_path, capsys):
    runs = [quick_attack().path, quick_attack(**settings).path]
    assert run_main(main, "compare", *runs, "--out", tmp_path / "both.html") == 0
    for shown in (capsys.readouterr().out, (tmp_path / "both.html").read_text()):
        assert named in shown and "were attacked differently" in shown


def test_a_run_of_format_1_compares(tmp_path):
    (change,) = semdom.compare(ROOT / "tests/fixtures/format-1/run", quick_attack(), out=tmp_path / "both.html")
    assert change.under_attack.rows == 5 and change.under_attack.difference == 0


def test_runs_on_other_rows_have_no_verdict(tmp_path):
    (change,) = semdom.compare(quick_attack(), quick_attack(["So good."]), out=tmp_path / "both.html")
    assert "no rows in common" in change.verdict and not change.worse
