"""A full table of grades as a few rules, of which the first that matches counts."""

from collections.abc import Iterator

import numpy as np


def cover(grades: np.ndarray) -> Iterator[tuple[list[np.ndarray], int]]:
    """`grades` has an axis for each column. Each rule has a mask for each axis, and its grade.

    The highest grade comes first, so a rule may reach into the cells of any higher one.

    >>> [([m.tolist() for m in masks], g) for masks, g in cover(np.array([[0, 1], [0, 1]]))]
    [([[True, True], [False, True]], 1), ([[True, True], [True, True]], 0)]
    """
    for grade in np.unique(grades)[::-1].tolist():
        allowed, left = grades >= grade, np.array(grades == grade)
        while left.any():
            cell = np.unravel_index(left.argmax(), left.shape)
            masks = [np.arange(size) == at for size, at in zip(left.shape, cell, strict=True)]
            for axis, size in enumerate(left.shape):
                masks[axis] = np.ones(size, bool)
                others = tuple(other for other in range(left.ndim) if other != axis)
                masks[axis] = allowed[np.ix_(*masks)].all(axis=others)
            left[np.ix_(*masks)] = False
            yield masks, grade
