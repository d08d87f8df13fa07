"""monograde's question choice as a scikit-activeml query strategy (`monograde[activeml]`)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from skactiveml.base import SingleAnnotatorPoolQueryStrategy
from skactiveml.utils import MISSING_LABEL, is_labeled

from monograde.errors import MonogradeError
from monograde.learning.evidence.log import Answer, Skip
from monograde.learning.learner import Learner
from monograde.learning.strategies import Strategy
from monograde.order.ranks import distinct_rows


class MonotoneSampling(SingleAnnotatorPoolQueryStrategy):
    """Query the samples that teach most when larger features never mean a lower class.

    Parameters
    ----------
    classes : every class label, lowest first. Their spelling says nothing of their order.
    strategy : any strategy that `Learner` takes.
    missing_label, random_state : as everywhere in scikit-activeml.

    >>> X, y = [[1], [2], [3], [4], [5]], [float("nan")] * 5
    >>> MonotoneSampling([0, 1], strategy="greedy").query(X, y).tolist()
    [2]
    """

    def __init__(
        self,
        classes: Sequence[Any],
        strategy: str | Strategy = "auto",
        missing_label: Any = MISSING_LABEL,
        random_state: Any = None,
    ) -> None:
        super().__init__(missing_label=missing_label, random_state=random_state)
        self.classes = classes
        self.strategy = strategy

    def query(
        self,
        X: Any,
        y: Any,
        candidates: Any = None,
        batch_size: int = 1,
        return_utilities: bool = False,
    ) -> Any:
        """The indices of `batch_size` candidates, with their utilities on request.

        The arguments and shapes are those of scikit-activeml's pool strategies. A strategy
        names its choice and no scores, so a utility is 1 for the chosen sample and 0 for the other
        candidates. Once it has nothing left to ask, the least confident candidates follow.
        """
        X, y, candidates, batch_size, return_utilities = self._validate_data(
            X, y, candidates, batch_size, return_utilities, True, {"ensure_all_finite": "allow-nan"}
        )
        samples, mapping = self._transform_candidates(candidates, X, y)
        chosen = self._choose(X, y, samples, mapping, batch_size) if batch_size else []
        places = np.arange(len(samples)) if mapping is None else mapping
        indices = places[np.array(chosen, int)]
        if not return_utilities:
            return indices
        utilities = np.full((batch_size, len(samples if mapping is None else X)), np.nan)
        utilities[:, places] = 0
        for turn, index in enumerate(indices):
            utilities[turn, index], utilities[turn + 1 :, index] = 1, np.nan
        return indices, utilities

    def _choose(
        self, X: np.ndarray, y: np.ndarray, samples: np.ndarray, mapping: np.ndarray | None, n: int
    ) -> list[int]:
        """`n` positions in `samples`."""
        # The candidates come first in the pool, since a learner asks the first of equal rows.
        own = np.empty(0, int) if mapping is None else mapping
        rest = np.setdiff1d(np.arange(len(X)), own)
        row_of = np.empty(len(X), int)
        row_of[own], row_of[rest] = np.arange(len(own)), len(samples) + np.arange(len(rest))
        learner = Learner(
            np.concatenate([samples, X[rest]]),
            len(self.classes),
            strategy=self.strategy,
            random_state=int(self.random_state_.randint(2**31 - 1)),
        )
        first, _ = distinct_rows(learner.cases.ranks)
        labelled = np.flatnonzero(is_labeled(y, self.missing_label_))
        barred = np.setdiff1d(first[first >= len(samples)], row_of[labelled])
        learner.replay(map(Skip, barred.tolist()))
        grades = zip(row_of[labelled].tolist(), self._grades(y[labelled]), strict=True)
        learner.replay(Answer(row, grade, grade) for row, grade in grades)

        chosen = [question.row for question in learner.questions(n) if question.row < len(samples)]
        if len(chosen) < n:
            by_doubt = np.argsort(learner.grading().confidence[: len(samples)], kind="stable")
            chosen += by_doubt[~np.isin(by_doubt, chosen)][: n - len(chosen)].tolist()
        return chosen

    def _grades(self, labels: np.ndarray) -> list[int]:
        grades = {label: grade for grade, label in enumerate(self.classes)}
        if len(grades) < len(self.classes):
            raise MonogradeError(f"classes={self.classes!r} repeats a label. Name each once.")
        if unknown := [label for label in labels.tolist() if label not in grades]:
            raise MonogradeError(
                f"y holds the label {unknown[0]!r}, which is not among classes={self.classes!r}. "
                "Add it, or pass it as missing_label."
            )
        return [grades[label] for label in labels.tolist()]
