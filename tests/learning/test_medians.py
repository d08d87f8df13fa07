import numpy as np

from monograde.learning.evidence.medians import medians


def test_the_median_is_nearest_to_the_answers_and_a_split_gives_its_lower_end():
    rng = np.random.default_rng(0)
    row = rng.integers(200, size=600)
    low = rng.integers(5, size=600)
    high = np.minimum(low + rng.choice([0, 0, 1, 3], 600), 4)
    first, *ends = medians(row, low, high)
    assert row[first].tolist() == sorted(set(row))
    for one, least, most in zip(row[first], *ends, strict=True):
        ranges = list(zip(low[row == one], high[row == one], strict=True))
        away = [sum(max(a - grade, grade - b, 0) for a, b in ranges) for grade in range(5)]
        best = [grade for grade in range(5) if away[grade] == min(away)]
        split = not any(a <= best[0] and best[-1] <= b for a, b in ranges)
        assert (least, most) == (best[0], best[0] if split else best[-1])
