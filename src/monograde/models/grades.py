"""From the user's labels to grades 0 to k-1, and from cumulative chances back to grades."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from monograde.errors import MonogradeError


@dataclass(frozen=True)
class Scale:
    """The labels of the grades, lowest first, spelt and typed as in the training target."""

    labels: np.ndarray

    @classmethod
    def of(cls, y: np.ndarray, grades: Iterable[Any] | None = None) -> "Scale":
        """The declared `grades`, or else the numbers that occur in `y`."""
        seen = list(dict.fromkeys(y.tolist()))
        declared = _in_numeric_order(seen) if grades is None else list(grades)
        keys = [_key(grade) for grade in declared]
        if len(set(keys)) < len(keys):
            raise MonogradeError(f"grades={declared} names a grade twice. List each one once.")
        if len(keys) < 2:
            raise MonogradeError(
                f"There is only one grade (one class): {declared}. Give rows of two or more "
                "grades, or declare them all, lowest first, with grades=[...]."
            )
        if strays := [label for label in seen if _key(label) not in keys]:
            raise MonogradeError(_stray_message(y, strays[0], declared))

        # Predictions must compare equal to y, so y's own spelling and type win.
        if all(isinstance(label, str) for label in seen):
            spelt = {_key(label): label for label in seen}
            words = [spelt.get(_key(grade), str(grade)) for grade in declared]
            return cls(np.array(words, dtype=object))
        numbers = np.array(keys)
        if numbers.dtype.kind != "f":
            raise MonogradeError(f"grades={declared} holds words, so give y as text too.")
        typed = numbers.astype(np.array(seen).dtype)
        return cls(typed if (typed == numbers).all() else numbers)

    def __len__(self) -> int:
        return len(self.labels)

    def grades(self, y: np.ndarray) -> np.ndarray:
        """Each label's grade, 0 to k-1."""
        position = {_key(label): grade for grade, label in enumerate(self.labels.tolist())}
        distinct, inverse = np.unique(
            y.astype(str) if y.dtype == object else y, return_inverse=True
        )
        return np.array([position[_key(label)] for label in distinct.tolist()])[inverse]


def _key(label: Any) -> float | str:
    """What two spellings of one grade share: 3, 3.0 and "3"; "High " and "high"."""
    try:
        number = float(label)
    except (TypeError, ValueError):
        number = np.nan
    return number if np.isfinite(number) else str(label).strip().casefold()


def _in_numeric_order(labels: list[Any]) -> list[float]:
    keys = {_key(label) for label in labels}
    numbers = sorted(key for key in keys if isinstance(key, float))
    if len(numbers) < len(keys):
        raise MonogradeError(
            f"y holds words ({', '.join(map(repr, labels[:5]))}), and their spelling does not say "
            "which is higher. List them, lowest first, with grades=[...]."
        )
    return numbers


def _stray_message(y: np.ndarray, stray: Any, declared: list[Any]) -> str:
    message = f"y holds {stray!r}, which is not one of the grades {declared}."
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
