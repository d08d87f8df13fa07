"""What Project's methods return: plain dictionaries, exactly as `--json` prints them.

Cases go by their ids and grades by their names. A range of grades reads "low..high".
"""

from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

from monograde.learning.claims.suspects import Suspect
from monograde.project.habits import Grader
from monograde.project.measures import Share, Validation

if TYPE_CHECKING:
    from monograde.learning.learning_curves import Simulation as Simulation

Values = dict[str, Any]  # column name -> number, text, ISO date, or None for a blank


class Progress(TypedDict):
    revision: int  # the number of the log's last entry
    rows: int  # = answered + implied + estimated
    answered: int
    implied: int
    estimated: int
    clashes: int  # pairs of answers


class Question(TypedDict):
    """Nothing marks a spot check."""

    id: str
    values: Values


class Questions(TypedDict):
    done: bool
    questions: list[Question]
    revision: int
    to_review: int | None  # once done: the answers that a review would ask again
    open_by_clashes: int  # once nothing new is left: the questions are then cases in clashes
    message: str | None  # says so


class Logged(TypedDict):
    """One entry of the log."""

    entry: int
    time: str
    kind: str  # start, answer, reason, rule, skip, failure, unskip, claim, update, undo or name
    id: str | None  # the case's id now; if it is flagged or undone, its id at the time
    values: (
        Values | None
    )  # the case's ordered columns at the time; those that a reason or rule names
    grade: str | None
    bound: str | None  # "at least" or "at most", for a reason or a stated rule
    by: str | None
    note: str | None
    peeked: bool
    target: int | None  # the entry that this one undoes, takes the place of, or is a reason for
    state: str  # standing, revised, undone or flagged
    flag: str | None  # changed, left, changed or left, grade, column or contradiction
    detail: dict[str, Any] | None  # such as an update's renames


class Recorded(TypedDict):
    """The acknowledgement of an answer or a skip, which is on disk by now."""

    entry: int
    id: str
    grade: str | None  # None for a skip
    earlier: str | None  # the grade that it revises or confirms
    reasons: list[Logged]
    reasons_dropped: int  # those of the answer that it revises
    settled: int  # rows that it settled, its own among them
    clash: bool
    repeated: bool  # its key was in the log already, so nothing was added
    progress: Progress


class Stated(TypedDict):
    """What a stated rule did, or would do."""

    entry: int | None  # None for a trial
    rule: Logged
    settled: int  # rows that it newly settled
    covers: int  # rows that meet its conditions
    clashes: int  # answers and reasons that it contradicts
    contradicts: list[Logged]  # the worst of those
    repeated: bool  # it stood already, so nothing was added
    progress: Progress


class Claimed(TypedDict):
    entry: int
    by: str
    answers: int
    progress: Progress


class Blanks(TypedDict):
    """The rows that a blank in an ordered column keeps from comparing with others."""

    rows: int
    columns: list[str]


class Undone(TypedDict):
    entry: int | None  # None for a trial
    undone: Logged
    flagged: list[Logged]  # what relied on the undone update, and is set aside
    restored: list[Logged]  # what was set aside, and counts again
    progress: Progress


class Updated(TypedDict):
    entry: int | None  # None for a trial
    kept: int  # answers that stay with their cases
    rules_kept: int
    flagged: list[Logged]
    blank_rows: int
    before: Progress
    progress: Progress


class Difference(TypedDict):
    """One ordered column of two cases, of which `lower` cannot deserve the higher grade."""

    column: str
    lower: Any
    higher: Any


class Clash(TypedDict):
    lower: Logged  # the answer, reason or rule on the lower (or equal) case, with the higher grade
    higher: Logged
    columns: list[Difference]


class SpotChecks(TypedDict):
    asked: int
    held: int


class Advice(TypedDict):
    right_now: float  # the expected share of rows whose grade is right
    after_ten: float  # the same after ten more answers
    message: str
    stop: bool  # whether stopping is advised


class Status(Progress):
    grades: list[str]
    answers: int  # standing ones
    reasons: int
    stated_rules: list[Logged]
    blank_rows: int  # rows compared with no other, for a blank in an ordered column
    spot_checks: SpotChecks
    trusted: bool  # implication is relied on
    to_restore_trust: str | None
    advice: Advice
    validation: Validation
    shares: dict[str, Share]  # by grade
    graders: list[Grader]
    open_by_clashes: int  # estimated rows that the answers in clashes would settle
    clash_message: str | None  # says so
    worst_clashes: list[Clash]
    reconsider: list[Logged]  # the fewest answers that mend all clashes, likeliest slip first
    to_review: int  # unconfirmed answers that no others imply
    suspect_columns: list[str]
    unfounded_columns: list[str]
    column_evidence: list[Suspect]
    skipped: list[str]
    failures: list[Logged]  # an oracle's last failed reply, for each case still unanswered
    flagged: list[Logged]  # answers, reasons and stated rules set aside by an update


class Bound(TypedDict):
    """The answer, reason or stated rule that sets one of a case's bounds. Never the case's own."""

    id: str | None  # the answered case; None for a stated rule
    grade: str  # the bound
    source: str  # answer, reason or stated
    answers: list[Logged]  # that case's answers; or the reason, or the rule
    columns: list[Difference]
    text: str


class Driver(TypedDict):
    """A column that raised an implied or estimated grade, or held it back."""

    column: str
    value: Any
    text: str  # "income 52,000"


class Change(TypedDict):
    """With this `value` in one column, the case would get this `grade`."""

    column: str
    value: Any
    grade: str
    text: str


class Explanation(TypedDict):
    id: str | None  # None for a case outside the table
    values: Values
    grade: str
    source: str
    predicted: str
    lowest: str
    highest: str
    confidence: float
    chances: dict[str, float]  # by grade
    clash: bool
    clashes: list[Clash]  # those of its own answers and reasons, worst first
    answers: list[Logged]  # its own
    floor: Bound | None  # None too if the grade lies beyond it
    ceiling: Bound | None
    raised_by: list[Driver]  # for an implied or estimated grade, strongest first
    held_back_by: list[Driver]
    change_up: Change | None  # the smallest change in one column that raises an estimated grade
    change_down: Change | None
    summary: list[str]  # all that in sentences, but for the bounds' own `text`


class Written(TypedDict):
    out: str
    rows: int
    renamed: dict[str, str]  # added columns whose usual name the table had taken
    grades: dict[str, int]  # rows, by grade
    sources: dict[str, int]
    clashing: int  # rows whose `grade` is an answer in a clash
    blank_rows: int  # rows with a blank in an ordered column
    unseen: dict[str, dict[str, int]]  # rows, by unordered column and value that the table lacks
    left_out: NotRequired[list[str]]  # of a decision table: columns that never change the grade
