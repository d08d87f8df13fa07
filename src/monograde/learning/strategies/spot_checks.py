"""When to ask about an implied row. Without that, a careless grader would never be found out."""

from math import isqrt

from monograde.learning.evidence.state import State

BEFORE_DONE = 2  # the fewest checks that a finished table has had
AFTER_A_MISHAP = 2  # further checks, to tell one slip from a habit
IN_REACH = 10  # checks still to hold, up to which a lost trust is worth winning back


def check_is_due(state: State, done: bool) -> bool:
    """Whether fewer checks were asked than the schedule wants by the next question.

    `done` says that nothing else is left to ask.
    """
    standing = state.standing
    if standing.evading:
        return False
    if not state.trusted:
        return _may_restore_trust(state) or check_falls_now(state)
    due = _scheduled(standing.n_unseen + len(state.pending) + 1)
    checks = sum(state.lower[row] == state.upper[row] for row in state.pending)
    if done and checks == len(state.pending):
        due = max(due, _before_done(state))
    asked, held = standing.trust.spot_checks
    due += AFTER_A_MISHAP * max(asked - held, int(standing.points.in_clash.any()))
    return asked + checks < due


def check_can_wait(state: State) -> bool:
    """Whether a check that is due may give way to a question that teaches much more.

    It may while nothing has gone wrong and rows are open, but the n-th falls by 6 (n + 1)^2.
    """
    standing = state.standing
    asked, held = standing.trust.spot_checks
    if asked > held or standing.points.in_clash.any() or len(state.open) == 0 or state.pending:
        return False
    return standing.n_unseen + 1 < 6 * (asked + 2) ** 2


def _before_done(state: State) -> int:
    """One check for each doubling of the implied rows that rest on an answer."""
    implied = int(state.counts[state.unasked & state.unruled].sum())
    return max((implied // max(len(state.standing.answers), 1)).bit_length(), BEFORE_DONE)


def _may_restore_trust(state: State) -> bool:
    """While a few checks that hold would restore it, every other question is one."""
    trust = state.standing.trust
    in_reach = trust.checks_needed <= IN_REACH and not trust.clashes_to_resolve
    return in_reach and (state.standing.n_unseen + len(state.pending)) % 2 == 0


def check_falls_now(state: State) -> bool:
    """Whether the schedule puts a check on the very next question."""
    asked = state.standing.n_unseen + len(state.pending)
    return _scheduled(asked + 1) > _scheduled(asked)


def _scheduled(questions: int) -> int:
    """Checks fall on questions 6, 12, 20, 30, 42 and so on: the n-th on (n + 1)(n + 2)."""
    return max((isqrt(4 * questions + 1) - 3) // 2, 0)
