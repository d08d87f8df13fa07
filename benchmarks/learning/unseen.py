"""Tables that no default was chosen on, from the Rdatasets collection.

Each is read from PACKAGE/NAME.csv. Its columns and their directions were fixed by common sense
before any run. The target is cut into four uneven grades, which are relabelled to have no clash.
"""

from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.learning.problems import Problem
from monograde.order import relabel

CUTS = (0.15, 0.6, 0.9)  # quantiles of the target

# The target, and then the columns. A minus sign marks one that pushes the grade down.
UNSEEN = {
    "modeldata/Sacramento": "price sqft beds baths",
    "datasets/airquality": "Ozone Temp Solar.R -Wind",
    "palmerpenguins/penguins": "body_mass_g flipper_length_mm bill_length_mm",
    "AER/Journals": "subs citations pages -price",
    "wooldridge/gpa2": "colgpa sat -hsperc",
    "wooldridge/mlb1": "salary years gamesyr bavg hrunsyr rbisyr",
    "wooldridge/hprice3": "price rooms area land baths year -age",
    "wooldridge/nbasal": "wage exper points rebounds assists minutes",
    "wooldridge/attend": "final priGPA ACT attend",
    "openintro/bdims": "wgt wai_gi che_gi hip_gi thi_gi hgt",
}


def load_unseen(folder: Path, name: str) -> Problem:
    """Its complete rows."""
    words = UNSEEN[name].split()
    frame = pl.read_csv(folder / f"{name}.csv", null_values="NA", infer_schema_length=None)
    values = frame.select(word.removeprefix("-") for word in words).drop_nulls().to_numpy()
    X = values[:, 1:] * [-1.0 if word.startswith("-") else 1.0 for word in words[1:]]
    y = np.searchsorted(np.quantile(values[:, 0], CUTS), values[:, 0])
    return X, relabel(X, y), len(CUTS) + 1
