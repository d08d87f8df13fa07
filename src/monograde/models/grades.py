"""From the user's labels to grades 0 to k-1, and from cumulative chances back to grades."""

from collections.abc import Iterable, Set
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np
import polars as pl

from monograde.errors import MonogradeError
from monograde.tables.names import listed, match_key


@dataclass(frozen=True)
class GradeLabels:
    """The labels of the grades, lowest first, spelt and typed as in the training target."""

    labels: np.ndarray

    @classmethod
    def of(cls, y: np.ndarray, grades: Iterable[Any] | None = None) -> "GradeLabels":
        """The declared `grades`, or else the numbers that occur in `y`."""
        if isinstance(grades, str | Set | Number):
            raise MonogradeError('Give grades as a list, lowest first, such as ["low", "high"].')
        seen = {match_key(label): label for label in dict.fromkeys(y.tolist())}
        declared = _in_numeric_order(list(seen.values())) if grades is None else list(grades)
        keys = [match_key(grade) for grade in declared]
        if len(set(keys)) < len(keys):
            raise MonogradeError(f"grades=[{listed(declared)}] names a grade twice. List it once.")
        if len(keys) < 2:
            raise MonogradeError(
                f"There is only one grade (one class): {listed(declared)}. Give rows of two or "
                "more grades, or declare them all, lowest first, with grades=[...]."
            )
        if strays := [label for key, label in seen.items() if key not in keys]:
            raise MonogradeError(_stray_message(y, strays[0], declared))

        # Predictions must compare equal to y, so y's own spelling and type win.
        labels = [seen.get(key, grade) for key, grade in zip(keys, declared, strict=True)]
        if any(isinstance(label, str) for label in seen.values()):
            return cls(np.array([str(label) for label in labels], dtype=object))
        numbers = np.array([_number(label) for label in labels])
        if np.isnan(numbers).any():
            raise MonogradeError(f"The grades {listed(declared)} hold words, so give y as text.")
        typed = numbers.astype(np.array(list(seen.values())).dtype)
        return cls(typed if (typed == numbers).all() else numbers)

    def __len__(self) -> int:
        return len(self.labels)

    def grades(self, y: np.ndarray) -> np.ndarray:
        """Each label's grade, 0 to k-1."""
        position = {match_key(label): grade for grade, label in enumerate(self.labels.tolist())}
        distinct, inverse = np.unique(
            y.astype(str) if y.dtype == object else y, return_inverse=True
        )
        return np.array([position[match_key(label)] for label in distinct.tolist()])[inverse]


def category_order(y: Any) -> list[Any] | None:
    """The categories of `y`, lowest first, if it is an ordered category or a Polars Enum."""
    dtype = next(iter(y.dtypes)) if hasattr(type(y), "columns") else getattr(y, "dtype", None)
    ordered = isinstance(dtype, pl.Enum) or getattr(dtype, "ordered", False)
    return list(dtype.categories) if dtype is not None and ordered else None


def _number(label: Any) -> float:
    """The number that a label spells, or NaN for a word."""
    try:
        return float(label)
    except (TypeError, ValueError):
        return np.nan


def _in_numeric_order(labels: list[Any]) -> list[Any]:
    if np.isnan([_number(label) for label in labels]).any():
        raise MonogradeError(
            f"y holds words ({listed(labels)}), and their spelling does not say which is higher. "
            "List them, lowest first, with grades=[...]."
        )
    return sorted(labels, key=_number)


def _stray_message(y: np.ndarray, stray: Any, declared: list[Any]) -> str:
    message = f"y holds {stray!r}, which is not one of the grades {listed(declared)}."
    if y.dtype.kind in "iu" and y.min() >= 0 and y.max() < len(declared):
        return (
            f"{message} cross_val_predict(method='predict_proba') causes this: it recodes labels "
            f"by spelling, which loses their order. Give y as grades 0 to {len(declared) - 1}, "
            f"lowest first, with grades={list(range(len(declared)))}."
        )
    return f"{message} Correct the label, or add it to the grades."


def median_grade(at_least: np.ndarray) -> np.ndarray:
    """The median grade, from (n, k-1) chances of reaching grades 1 to k-1.

    The median rises whenever those chances do; the likeliest grade need not.
    """
    return (at_least >= 0.5).sum(axis=1)


def grade_chances(at_least: np.ndarray) -> np.ndarray:
    """The (n, k) chance of each grade, from (n, k-1) chances of reaching grades 1 to k-1."""
    return np.maximum(-np.diff(at_least, axis=1, prepend=1.0, append=0.0), 0.0)
