"""What a question is worth when its answer will be a number."""

import numpy as np

from monograde.learning.evidence.state import State
from monograde.models.protocol import NumberFit

SCREENED = 6000  # rows whose height is estimated
NEAR = 200  # of them, nearest to a cut, that are compared with each other,
OTHERS = 100  # with so many more, in case the estimate is far off
TARGETS = 120  # of those, the least sure, that stand for the table


def expects_a_number(state: State) -> bool:
    """Whether the last answer was one, and the model can use the next."""
    heights = state.standing.answers.height
    return len(heights) > 0 and not np.isnan(heights[-1]) and isinstance(state.fit, NumberFit)


def most_telling_number(state: State, rows: np.ndarray, rng: np.random.Generator) -> int:
    """The one of `rows` whose number would most shrink the error of the heights near the cuts.

    A row is misgraded about as often as its error is large, so each target counts by its chance of
    lying at a cut.
    """
    fit = state.fit
    assert isinstance(fit, NumberFit)
    cuts, values = fit.cuts, state.pool.distinct.values

    def shortlist(rows: np.ndarray) -> np.ndarray:
        size = SCREENED // (1 + len(state.pending) // 8)  # a long batch takes less care over each
        rows = rng.choice(rows, min(len(rows), max(size, NEAR)), replace=False)
        near = np.abs(fit.heights(values[rows])[:, None] - cuts).min(axis=1).argsort()[:NEAR]
        return rows[np.union1d(near, np.arange(min(len(rows), OTHERS)))]

    asked = shortlist(rows)
    is_check = len(state.open) and (state.lower[asked] == state.upper[asked]).all()
    aimed = shortlist(state.open) if is_check else asked[:0]
    pending = np.array(state.pending[-TARGETS:], np.int64)
    listed = np.concatenate([asked, aimed, pending])
    heights, errors, noise = fit.errors(values[listed])
    unit = noise.min()
    distance = np.abs(heights[:, None] - cuts).min(axis=1) / unit
    errors, noise = _left_to_learn(errors / unit, noise / unit, len(pending)), noise / unit

    variance = np.einsum("ij,ij->i", errors, errors) + 1e-9
    closeness = -(distance**2) / (2 * variance)
    closeness = np.exp(closeness / max(-closeness.max(), 1)) + 1e-12  # some row is always close
    stake = closeness * state.counts[listed]
    targets = np.argsort(-stake, kind="stable")[:TARGETS]
    shared = errors[targets] @ errors[: len(asked)].T
    gain = (stake / np.sqrt(variance))[targets] @ shared**2
    worth = gain * (np.sqrt(closeness) / (variance + noise**2))[: len(asked)]
    return int(asked[worth.argmax()])


def _left_to_learn(errors: np.ndarray, noise: np.ndarray, pending: int) -> np.ndarray:
    """The rows' errors, once the numbers of the last `pending` ones are known."""
    if not pending:
        return errors
    _, sizes, ways = np.linalg.svd(errors[-pending:] / noise[-pending:, None], full_matrices=False)
    return errors - (errors @ ways.T * (1 - 1 / np.hypot(1, sizes))) @ ways
