"""Four tables to try things on, each as a Polars frame with its spec."""

from importlib.resources import files

import polars as pl

from monograde.tables import Spec, make_grid

CARS_CREDIT = "Auto MPG: StatLib, R. Quinlan, UCI Machine Learning Repository (CC BY 4.0)"


def cars() -> tuple[pl.DataFrame, Spec]:
    """392 cars of 1970 to 1982, to be graded by fuel economy. See `CARS_CREDIT`.

    The columns `mpg` and `economy` hold the recorded figure and its band, so they can answer.

    >>> table, spec = cars()
    >>> len(table), spec.grades
    (392, ('low', 'medium', 'high'))
    """
    table = pl.read_csv(read_file("cars.csv"), infer_schema_length=None)
    return table, Spec.from_toml(read_file("cars.toml").decode())


def loans() -> tuple[pl.DataFrame, Spec]:
    """1,500 made-up loan applications, of which few are declined.

    The column `decision` holds what a made-up policy says, so it can answer.

    >>> table, spec = loans()
    >>> len(table), spec.grades
    (1500, ('decline', 'refer', 'accept'))
    """
    return pl.read_csv(read_file("loans.csv")), Spec.from_toml(read_file("loans.toml").decode())


def incidents() -> tuple[pl.DataFrame, Spec]:
    """A grid of 96 kinds of fault in an online service, to be graded by urgency."""
    spec = Spec.from_toml(read_file("incidents.toml").decode())
    return make_grid(spec), spec


def suppliers() -> tuple[pl.DataFrame, Spec]:
    """About 2,000 made-up suppliers, to be graded by a tree of twelve columns and five parts.

    >>> table, spec = suppliers()
    >>> table.width, list(spec.parts)
    (12, ['cost', 'quality', 'delivery', 'performance', 'standing', ''])
    """
    spec = Spec.from_toml(read_file("suppliers.toml").decode())
    return make_grid(spec), spec


def read_file(name: str) -> bytes:
    """The content of loans.csv or cars.csv, or of any example's spec, such as suppliers.toml."""
    return files(__name__).joinpath(name).read_bytes()
