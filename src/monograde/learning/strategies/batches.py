"""From a strategy's choices to questions, one at a time or in a batch."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from monograde.errors import MonogradeError
from monograde.learning.evidence.state import State
from monograde.learning.strategies import Strategy
from monograde.order.dominance import count_below, related

WIDE_SAMPLE = 2000


class Question(NamedTuple):
    """A row's position, or the values of a case that is in no row.

    `kind` is "new" or "spot check", which the grader must not be told.
    """

    row: Any
    kind: str


def choose_questions(
    state: State, strategy: Strategy, n: int, rng: np.random.Generator
) -> list[Question]:
    """Up to `n` questions, none of which can settle another."""
    chosen, cases = _batch(state, strategy, n, rng)
    if not cases and 0 < len(chosen) < n and len(state.open) > len(chosen):
        # The best questions compare with many rows, and so leave few for the rest of a batch.
        wide = _incomparable_rows(state, n, rng)
        chosen = max(chosen, wide, key=len)

    questions: list[Question] = []
    for choice in chosen:
        row = state.pool.first[choice]
        if not state.unasked[choice]:  # a noisy grader is asked about an equal row too
            row = np.setdiff1d(np.flatnonzero(state.pool.inverse == choice), state.standing.used)[0]
        settled = state.lower[choice] == state.upper[choice]
        questions.append(Question(int(row), "spot check" if settled else "new"))
    return questions + [Question(case, "new") for case in cases]


def _batch(
    state: State, strategy: Strategy, n: int, rng: np.random.Generator
) -> tuple[list[int], list[Mapping[Any, Any]]]:
    """Distinct rows, and perhaps one case that is in no row, which ends the batch."""
    chosen: list[int] = []
    while (choice := strategy.choose(state, rng)) is not None:
        if isinstance(choice, Mapping):
            return chosen, [choice]
        _check(choice, state, strategy)
        chosen.append(int(choice))
        if len(chosen) == n:
            break
        barred = np.zeros(len(state.ranks), bool)
        if state.trusted and state.lower[choice] < state.upper[choice]:
            barred = np.logical_or(*related(state.ranks, state.ranks[choice]))
        barred[choice] = True
        state = state.without(barred, chosen)
    return chosen, []


def _check(choice: object, state: State, strategy: Strategy) -> None:
    if isinstance(choice, int | np.integer) and 0 <= choice < len(state.ranks):
        used = np.count_nonzero(state.pool.inverse[state.standing.used] == choice)
        if used < state.counts[choice] and choice not in state.pending:
            return
    raise MonogradeError(
        f"{type(strategy).__name__}.choose returned {choice!r}, which is not a row that can be "
        "asked. Return one of state.open, or None."
    )


def _incomparable_rows(state: State, n: int, rng: np.random.Generator) -> list[int]:
    """Up to `n` open rows, no two comparable: each time, the one that rules out the fewest."""
    rows = rng.choice(state.open, min(len(state.open), WIDE_SAMPLE + n), replace=False)
    ranks = np.asfortranarray(state.ranks[rows])
    degree = count_below(ranks, ranks) + count_below(-ranks, -ranks)
    free = np.ones(len(rows), bool)
    chosen: list[int] = []
    for index in np.argsort(degree, kind="stable"):
        if free[index] and len(chosen) < n:
            chosen.append(int(rows[index]))
            free &= ~np.logical_or(*related(ranks, ranks[index]))
    return chosen
