"""What is said of a doubted column. It stands apart, so that results need no numeric library."""

from typing import Literal, TypedDict

Verdict = Literal["reversed", "unfounded", "best in the middle", "worst in the middle"]


class Suspect(TypedDict):
    column: str
    verdict: Verdict
    reversible: bool  # whether reversing it is the remedy
    middle: str | None  # about where a column is best or worst, as its value is written
    clash_rate: float
    clash_rate_if_reversed: float
    message: str


class SuggestedFormula(TypedDict):
    """A column that the spec lacks."""

    name: str
    formula: str
    order: str
    message: str
