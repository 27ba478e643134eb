import numpy as np
import pytest

from curvezoo.runtime.evaluation.ranking import Ranking, phase_ranks, ranks, shortlist
from curvezoo.runtime.evaluation.selection import SIGNS

# Tables 8 to 11 of the duration paper: scores, their ranks, phase ranks, then base, period, total and final.
PAPER = {
    "US": (
        [
            [0.2855, 0.2034, 56.71, 0.22, 1.10, 12.36],
            [0.2841, 0.2031, 56.58, 0.39, 1.18, 12.10],
            [0.2527, 0.1798, 56.50, 0.46, 1.20, 12.34],
        ],
        [[3, 3, 1, 3, 3, 3], [2, 2, 2, 2, 2, 1], [1, 1, 3, 1, 1, 2]],
        [[1, 1, 3, 2], [1, 3, 1, 1], [1, 2, 2, 2]],
        [[16, 2, 18, 3], [11, 1, 12, 2], [9, 2, 11, 1]],
    ),
    "Europe": (
        [
            [0.1901, 0.1288, 53.28, 0.59, 1.29, 10.02],
            [0.1989, 0.1336, 53.28, 0.36, 1.17, 9.23],
            [0.2013, 0.1368, 53.42, 0.43, 1.22, 9.27],
        ],
        [[1, 1, 2, 1, 1, 3], [2, 2, 2, 3, 3, 1], [3, 3, 1, 2, 2, 2]],
        [[2, 3, 1, 1], [3, 1, 1, 2], [1, 2, 1, 2]],
        [[9, 2, 11, 1], [13, 2, 15, 3], [13, 1, 14, 2]],
    ),
}


@pytest.mark.parametrize("region", PAPER)
def test_the_papers_rankings_follow_from_its_scores(region):
    table8, table9, table10, table11 = map(np.array, PAPER[region])
    ranking = Ranking(ranks(table8 * list(SIGNS.values())), table10)
    final = np.argsort(ranking.order) + 1
    assert (ranking.score_ranks == table9).all()
    assert (
        np.column_stack([ranking.base_score, ranking.period_score, ranking.total, final]) == table11
    ).all()


def test_a_tie_goes_to_the_lower_base_score():
    ranking = Ranking(np.array([[10], [9]]), np.array([[1], [2]]))
    assert ranking.total.tolist() == [11, 11]
    assert ranking.order.tolist() == [1, 0]


def test_phases_rank_the_sum_of_ranks():
    opposed, agreed = [[1, 3], [2, 2], [3, 1]], [[2, 5], [1, 4], [np.nan, 6]]
    assert phase_ranks(np.stack([opposed, agreed], 1)).tolist() == [[1, 2], [1, 1], [1, 3]]


def test_the_shortlist_is_what_tightening_a_percentile_leaves():
    exact = 0
    for seed in range(40):
        scores = np.random.default_rng(seed).normal(size=(30, 6))
        levels = [(scores <= np.percentile(scores, level, axis=0)).all(1) for level in range(100, 0, -1)]
        last = np.flatnonzero([standing for standing in levels if standing.sum() >= 3][-1])
        kept, _ = shortlist(scores)
        assert len(kept) == 3
        assert set(kept) <= set(last)
        exact += len(last) == 3
    assert exact > 20


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        (np.ones((9, 6)), [0, 1, 2]),
        (np.full((5, 6), np.nan), [0, 1, 2]),
        (np.ones((1, 6)), [0]),
        (np.array([[0, np.nan], [1, 1], [2, 2], [3, -np.inf], [4, 0]]), [1, 2, 3]),
    ],
)
def test_the_filter_always_ends(scores, expected):
    assert shortlist(scores)[0].tolist() == expected
