"""The results that say how good the grades are, and how common. Shares run from 0 to 1."""

from typing import TypedDict


class Validation(TypedDict):
    """The latest validation. Before the first, `asked` is 0."""

    asked: int  # random rows that were answered blind
    right: int  # those whose grade had been the same as the answer
    low: float  # with `high`, a 95% interval on the share of unanswered rows that were right
    high: float
    confusion: dict[str, dict[str, int]]  # counts by the answer, then by the grade before
    unclear: int  # drawn rows with no clear blind answer; the interval allows for either outcome
    not_drawn: int  # answers left out, since the draw has not reached their rows
    revision: int | None  # at which the grades stood
    answers_since: int  # other than its own
    old: bool  # the grades have moved on, so the next validation starts afresh
    message: str


class Share(TypedDict):
    """One grade's share of all rows."""

    share: float
    low: float  # with `high`, a 95% interval
    high: float
    least: float  # with `most`, what the bounds allow
    most: float
