"""Check what callers give one of for each row: grades and weights."""

import numpy as np
from numpy.typing import ArrayLike

from monograde.errors import MonogradeError


def as_numbers(name: str, values: ArrayLike, n_rows: int) -> np.ndarray:
    """An array of `n_rows` finite numbers. Whole numbers stay whole."""
    try:
        vector = np.asarray(values)
        if vector.dtype.kind == "O":
            vector = np.asarray(vector.tolist())
    except ValueError as error:
        raise MonogradeError(f"{name} must hold one number for each row: {error}") from error
    if vector.shape != (n_rows,):
        raise MonogradeError(
            f"{name} must hold one number for each of the {n_rows:,} rows, but its shape is "
            f"{vector.shape}."
        )
    if vector.dtype.kind not in "biuf":
        raise MonogradeError(f"{name} must hold only numbers. Number word grades from the lowest.")
    if not np.isfinite(vector).all():
        row = np.argmin(np.isfinite(vector))
        raise MonogradeError(f"{name}[{row}] is NaN or infinite. Fill it, or drop that row.")
    return vector


def positive_weights(weights: ArrayLike | None, n_rows: int) -> np.ndarray:
    """Checked weights, 1 by default. A zero becomes tiny, so that no row changes needlessly."""
    if weights is None:
        return np.ones(n_rows)
    checked = as_numbers("weights", weights, n_rows).astype(np.float64)
    if (checked < 0).any():
        row = np.argmax(checked < 0)
        raise MonogradeError(f"weights[{row}] is {checked[row]}, but none may be negative.")
    if not checked.any():
        return np.ones(n_rows)
    return np.where(checked > 0, checked, 1e-12 * checked[checked > 0].min())
