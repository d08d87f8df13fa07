"""The shapes of what is found about drift and about two scorecards. It loads nothing."""

from typing import TypedDict


class Shift(TypedDict):
    column: str
    index: float
    message: str


class Drift(TypedDict):
    columns: list[Shift]  # those that have shifted, the furthest first
    shares: dict[str, dict[str, float]]  # by grade: in the "table", and "now"
    message: str | None  # the change in the shares, if they or any column have shifted


class Edit(TypedDict):
    """One way in which a scorecard differs from another."""

    kind: str  # names, grades, reading, points, cutoff, rule or part
    column: str | None
    text: str
