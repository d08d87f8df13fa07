"""One grade, or one range, for a row that several graders have answered."""

import numpy as np


def medians(
    row: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each distinct row: the place of its first answer, and the ends of its answers' median.

    The median is the grades that lie nearest to the answers in all. It runs between the middle two
    of all their ends. If no answer spans that gap, the graders are split: the lower end counts.

    >>> [int(end[0]) for end in medians(np.zeros(3, int), np.array([2, 0, 1]), np.array([2, 0, 2]))]
    [0, 1, 2]
    """
    _, first, inverse, counts = np.unique(row, True, True, True)
    ends = np.append(low, high)
    ends = ends[np.lexsort((ends, np.tile(inverse, 2)))]
    middle = 2 * counts.cumsum() - counts
    least, most = ends[middle - 1], ends[middle]
    spanning = (low <= least[inverse]) & (most[inverse] <= high)
    return first, least, np.where(np.bincount(inverse, spanning) > 0, most, least)


def median_heights(row: np.ndarray, height: np.ndarray) -> np.ndarray:
    """For each distinct row: its middle height, or the lower of two; NaN if it has none.

    >>> median_heights(np.array([7, 3, 7, 7]), np.array([2.5, np.nan, np.nan, 0.5])).tolist()
    [nan, 0.5]
    """
    _, inverse, counts = np.unique(row, return_inverse=True, return_counts=True)
    known = np.bincount(inverse[~np.isnan(height)], minlength=len(counts))
    return height[np.lexsort((height, row))][counts.cumsum() - counts + (known - 1).clip(0) // 2]
