import numpy as np
import pandas as pd
import polars as pl
import pytest

from monograde.models import ConeClassifier
from monograde.models.grades import GradeLabels, grade_chances, median_grade


@pytest.mark.parametrize(
    ("y", "grades", "labels", "positions"),
    [
        ([30, 4], None, [4, 30], [1, 0]),
        (["10", "9"], None, ["9", "10"], [1, 0]),
        ([True, False], None, [False, True], [1, 0]),
        ([3, 1], ["1", "2", "3"], [1, 2, 3], [2, 0]),
        ([3.0, 1.0], [3, 2, 1], [3.0, 2.0, 1.0], [0, 2]),
        ([1, 2], [1, 1.5, 2], [1.0, 1.5, 2.0], [0, 2]),
        (["High", "None"], ["none", "low", "high"], ["None", "low", "High"], [2, 0]),
    ],
)
def test_labels_keep_the_targets_spelling_and_type(y, grades, labels, positions):
    scale = GradeLabels.of(np.array(y), grades)
    assert repr(scale.labels.tolist()) == repr(labels)
    assert scale.grades(np.array(y)).tolist() == positions


def test_the_median_rises_where_the_likeliest_grade_falls():
    at_least = np.array([[0.6, 0.15, 0.0], [0.6, 0.4, 0.2]])
    assert grade_chances(at_least).argmax(axis=1).tolist() == [1, 0]
    assert median_grade(at_least).tolist() == [1, 1]


@pytest.mark.parametrize("order", [[3, 2, 1], ["low", "medium", "high"]])
def test_an_ordered_category_declares_the_order_of_the_grades(order):
    X, labels = np.arange(9.0)[:, None], np.repeat(order, 3).tolist()
    category = pd.Categorical(labels, categories=order, ordered=True)
    enum = pl.Series(map(str, labels), dtype=pl.Enum(map(str, order)))
    for y in (category, pd.Series(category), enum):
        assert ConeClassifier().fit(X, y).predict(X).tolist() == list(y)
