"""Tables that no default was chosen on, from the Rdatasets collection.

Each is read from PACKAGE/NAME.csv. Its columns and their directions were fixed by common sense
before any run. A measured target is cut into four uneven grades, which are relabelled to have no
clash. An outcome is left as it was recorded, and so is noisy.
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

# The higher grade is for the value after "=", or else for a target above 0.
OUTCOMES = {
    "AER/Affairs": "affairs yearsmarried -religiousness -rating",
    "ISLR/Default": "default=Yes balance -income",
    "carData/Arrests": "released=Yes age -checks",
    "modeldata/mlc_churn": "churn=yes total_day_minutes total_eve_minutes total_intl_minutes "
    "number_customer_service_calls -number_vmail_messages",
    "survival/flchain": "death age kappa lambda",
    "wooldridge/apple": "ecolbs faminc educ regprc -ecoprc",
    "wooldridge/catholic": "hsgrad motheduc fatheduc lfaminc read12 math12",
    "wooldridge/crime1": "narr86 -pcnv -qemp86 -inc86",
    "wooldridge/loanapp": "approve chist -hrat -obrat -loanprc -pubrec -unem",
    "wooldridge/smoke": "cigs -educ -restaurn -age",
}


def load_unseen(folder: Path, name: str) -> Problem:
    """Its complete rows."""
    target, *words = (UNSEEN | OUTCOMES)[name].split()
    column, _, value = target.partition("=")
    frame = pl.read_csv(folder / f"{name}.csv", null_values="NA", infer_schema_length=None)
    first = pl.col(column) == value if value else column
    values = frame.select(first, *(w.removeprefix("-") for w in words)).drop_nulls().to_numpy()
    X = values[:, 1:] * [-1.0 if word.startswith("-") else 1.0 for word in words]
    if name in OUTCOMES:
        return X, (values[:, 0] > 0).astype(int), 2
    y = np.searchsorted(np.quantile(values[:, 0], CUTS), values[:, 0])
    return X, relabel(X, y), len(CUTS) + 1
