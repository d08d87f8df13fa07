"""When to ask about an implied row. Without that, a careless grader would never be found out."""

from math import isqrt

from monograde.learning.state import State

BEFORE_DONE = 2  # the fewest checks that a finished table has had
AFTER_A_CLASH = 2  # further checks, to tell one slip from a habit


def check_is_due(state: State) -> bool:
    """Checks fall on questions 6, 12, 20, 30, 42 and so on: the n-th on (n + 1)(n + 2)."""
    ledger = state.ledger
    question = ledger.n_unseen + len(state.pending) + 1
    due = (isqrt(4 * question + 1) - 3) // 2
    if len(state.open) == 0 and not state.pending:
        due = max(due, BEFORE_DONE)
    asked, held = ledger.spot_checks
    if held < asked or ledger.evidence.in_clash.any():
        due += AFTER_A_CLASH
    return asked + sum(state.lower[row] == state.upper[row] for row in state.pending) < due
