"""What `status` says of each grader."""

from typing import TypedDict


class Estimate(TypedDict):
    """A share from 0 to 1, with its 95% interval."""

    share: float
    low: float
    high: float


class Grader(TypedDict):
    by: str | None
    answers: int  # that stand
    overruled: int  # those that another grader replaced with another grade
    compared: int  # answers that could have clashed with another grader's, or were overruled
    agreed: int  # those that were not overruled, and that no such clash counts against
    agreement: Estimate | None  # their share
    shared: int  # answers to cases that another grader answered too
    shared_agreed: int
    lean: str | None  # "lower" or "higher", if that is beyond chance
    lean_share: Estimate | None  # of the cases that could go a grade further that way
    message: str  # the lean in words
