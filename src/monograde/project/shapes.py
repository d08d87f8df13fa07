"""What Project's methods return: plain dictionaries, exactly as `--json` prints them.

Cases go by their ids and grades by their names. A range of grades reads "low..high".
"""

import math
from datetime import date, time
from decimal import Decimal
from typing import Any, Literal, NotRequired, TypedDict

from monograde.findings import Drift, Edit
from monograde.learning.claims.suspects import SuggestedFormula, Suspect

Values = dict[str, Any]  # column name -> number, text, ISO date, or None for a blank


def for_json(value: Any) -> Any:
    """A cell, or a collection of cells, in the types that JSON has."""
    match value:
        case None | bool() | int() | str():
            return value
        case float() if not math.isfinite(value):
            return None if math.isnan(value) else str(value)
        case float():
            return int(value) if value.is_integer() and abs(value) < 2**53 else value
        case Decimal():
            return for_json(float(value))
        case date() | time():
            return value.isoformat().removesuffix("T00:00:00")
        case dict():
            return {name: for_json(item) for name, item in value.items()}
        case list():
            return [for_json(item) for item in value]
    return str(value)


class Progress(TypedDict):
    revision: int  # the number of the log's last entry
    rows: int  # = answered + implied + estimated
    answered: int
    implied: int
    estimated: int
    clashes: int  # pairs of answers
    sample: NotRequired[bool]  # the rows only stand in for a hierarchy's grid


class Question(TypedDict):
    """Nothing marks a spot check."""

    id: str
    values: Values  # of a part's case: just that part's inputs
    part: str | None  # None for the final grade
    grades: list[str]  # to choose from


class Questions(TypedDict):
    done: bool
    questions: list[Question]
    revision: int
    to_review: int | None  # once done: the answers that a review would ask again
    open_by_clashes: int  # once nothing new is left: the questions are then cases in clashes
    message: str | None  # says so
    in_no_row: NotRequired[int]  # with a sheet: the waiting cases that it cannot hold


class Logged(TypedDict):
    """One entry of the log."""

    entry: int
    time: str
    # start, answer, reason, rule, skip, failure, unskip, claim, update, sign, undo, name or focus
    kind: str
    id: str | None  # the case's id now; if it is flagged or undone, its id at the time
    part: str | None  # None for the final grade
    values: Values | None  # its case's ordered columns then; those that a reason or rule names
    grade: str | None
    number: float | None  # that an answer was given as
    bound: str | None  # "at least" or "at most", for a reason or a stated rule
    by: str | None
    note: str | None
    peeked: bool
    target: int | None  # the entry that this one undoes, takes the place of, or is a reason for
    state: str  # standing, revised, undone or flagged
    flag: str | None  # why it is set aside; or, if it still counts, why its case is in no row
    detail: dict[str, Any] | None  # such as an update's renames


class Recorded(TypedDict):
    """The acknowledgement of an answer or a skip, which is on disk by now."""

    entry: int
    id: str
    part: str | None
    grade: str | None  # None for a skip
    number: float | None  # that it was given as
    earlier: str | None  # the grade that it revises or confirms
    reasons: list[Logged]
    reasons_dropped: int  # those of the answer that it revises
    settled: int  # rows that it settled, its own among them; of a part's own table, if it has one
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


class Undone(TypedDict):
    entry: int | None  # None for a trial
    undone: Logged
    flagged: list[Logged]  # what relied on the undone update, and is set aside
    restored: list[Logged]  # what was set aside, and counts again
    outlived: int  # answers that lose their row with the undone update, and still count
    progress: Progress


class Move(TypedDict):
    """So many go from one grade to another."""

    old: str
    new: str
    count: int


class Regraded(TypedDict):
    answers: list[Move]
    rows: list[Move] | None  # None if the table changes too


class Updated(TypedDict):
    entry: int | None  # None for a trial
    kept: int  # answers that are on a row of the new table
    added: int  # answers that came from its column of known grades
    outlived: int  # answers that are in no row of it, and count by their own values
    rules_kept: int
    flagged: list[Logged]  # all that is set aside, by this update or an earlier one
    blank_rows: int
    regraded: NotRequired[Regraded]  # of a trial that changes the cuts
    before: Progress
    progress: Progress


class Difference(TypedDict):
    """One ordered column of two cases, of which `lower` cannot deserve the higher grade."""

    column: str
    lower: Any
    higher: Any
    alike: NotRequired[bool]  # present if the two differ, but lie in one best or worst range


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


class Estimate(TypedDict):
    """A share from 0 to 1, with its 95% interval."""

    share: float
    low: float
    high: float


class Focus(TypedDict):
    """What a validation says of the grade that it was aimed at."""

    grade: str
    precision: Estimate | None  # of the unanswered rows that were given it, those that have it
    recall: Estimate | None  # of the unanswered rows that have it, those that were given it
    share: Estimate  # of all rows


class Validation(TypedDict):
    """The latest validation. Before the first, `asked` is 0."""

    asked: int  # random rows that were answered blind
    right: int  # those whose grade had been the same as the answer
    accuracy: float | None  # the share of unanswered rows that were right
    low: float  # with `high`, a 95% interval on that
    high: float
    focus: Focus | None
    confusion: dict[str, dict[str, int]]  # counts by the answer, then by the grade before
    unclear: int  # drawn rows with no clear blind answer; the interval allows for either outcome
    not_drawn: int  # answers left out, since the draw has not reached their rows
    revision: int | None  # at which the grades stood
    answers_since: int  # other than its own
    old: bool  # the grades have moved on, so the next validation starts afresh
    message: str


class Share(Estimate):
    """One grade's share of all rows."""

    least: float  # with `most`, what the bounds allow
    most: float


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


class Ground(TypedDict):
    """An answer, reason or stated rule that bounds a whole case's grade in one part."""

    part: str | None  # None for the final grade
    bound: str  # "at least" or "at most"
    grade: str
    entry: Logged
    text: str


class AgainstParts(TypedDict):
    """An answer to a whole case that the parts rule out. It, or an entry of its path, is wrong."""

    answer: Logged
    text: str
    path: list[Ground]  # from the final grade down


class PartStatus(TypedDict):
    """One part's own table, whose rows are called cells."""

    part: str | None  # None for the final grade
    inputs: list[str]
    grades: list[str]
    cells: int  # = answered + implied + estimated
    answered: int
    implied: int
    estimated: int
    clashes: int
    trusted: bool
    to_restore_trust: str | None
    to_review: int
    column_evidence: list[Suspect]  # its doubted inputs


class CardValidation(TypedDict):
    """How the signed scorecard did on the random rows that were answered blind since."""

    asked: int
    right: int
    low: float  # with `high`, a 95% interval on its accuracy
    high: float
    confusion: dict[str, dict[str, int]]  # counts by the answer, then by the card's grade
    message: str


class Signed(TypedDict):
    """The signed scorecard, and how it stands with what has come since."""

    entry: int
    time: str
    by: str | None
    note: str | None
    card: str  # its fingerprint
    signed_as: str  # the one that it had then, before any grade or column was renamed
    terms: int
    misfit: str | None  # how the spec has changed under it; nothing else is checked then
    broken_rules: list[str]  # stated rules that it can go against, each with a case
    withdrawn_rules: list[str]  # that it has as stated
    newer_answers: int
    answers_against: int  # of those
    against: list[Logged]  # the latest of them
    contradicted: bool  # whether there are any `warnings`
    validation: CardValidation | None
    message: str  # who signed it, and when
    warnings: list[str]


class Signing(Signed):
    repeated: bool  # it was signed already, so nothing was added


class Status(Progress):
    grades: list[str]
    answers: int  # standing ones
    answers_in_no_row: int  # of those
    reasons: int
    stated_rules: list[Logged]
    blank_rows: int  # rows compared with no other, for a blank in an ordered column
    spot_checks: SpotChecks
    trusted: bool  # implication is relied on
    to_restore_trust: str | None
    advice: Advice
    validation: Validation
    scorecard: Signed | None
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
    suggested_formulas: list[SuggestedFormula]  # at most one
    skipped: list[str]
    failures: list[Logged]  # an oracle's last failed reply, for each case still unanswered
    flagged: list[Logged]  # answers, reasons and stated rules set aside by an update
    parts: list[PartStatus]  # of a hierarchy; each after those that it takes
    against_parts: int  # answers to whole cases that the parts rule out
    worst_against_parts: list[AgainstParts]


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


class PartGrade(TypedDict):
    """A whole case in one part."""

    part: str | None  # None for the final grade
    id: str | None  # of its cell, if the part's own table has that
    values: Values
    grade: str
    lowest: str
    highest: str


class Explanation(TypedDict):
    id: str | None  # None for a case that is only tried
    part: str | None  # None for the final grade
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
    held_back_by: list[Driver]  # in a hierarchy: a path of parts, and then the last one's columns
    change_up: Change | None  # the smallest change in one column that raises an estimated grade
    change_down: Change | None
    summary: list[str]  # all that in sentences, but for the bounds' own `text`
    parts: list[PartGrade]  # of a whole case in a hierarchy
    against_parts: list[AgainstParts]  # of its own answers


class Top(TypedDict):
    """How many of the highest ranked rows should have the top grade."""

    grade: str
    rows: int
    expected: float


class Written(TypedDict):
    out: str
    rows: int
    renamed: dict[str, str]  # added columns whose usual name the table had taken
    grades: dict[str, int]  # rows, by grade
    sources: dict[str, int]
    clashing: int  # rows whose `grade` is an answer in a clash
    blank_rows: int  # rows with a blank in an ordered column
    unseen: dict[str, dict[str, int]]  # rows, by unordered column and value that the table lacks
    top: NotRequired[list[Top]]  # of the project's own table
    drift: NotRequired[Drift]  # of new rows, from the project's table
    left_out: NotRequired[list[str]]  # of a decision table: columns that never change the grade
    tables: NotRequired[int]  # of DEXi's format or DMN; `rows` then counts their rows
    note: NotRequired[str]  # what to know of those tables


class Scored(TypedDict):
    """What grading a file by a scorecard gave."""

    out: str
    rows: int
    card: str  # its fingerprint
    renamed: dict[str, str]  # these three as in `Written`
    grades: dict[str, int]
    unseen: dict[str, dict[str, int]]
    drift: Drift


class Compared(TypedDict):
    old: str  # the cards' fingerprints
    new: str
    changes: list[Edit]
    rows: int
    moved: int  # rows whose grade differs
    moves: dict[str, dict[str, int]]  # rows by the old grade, then by the new one
    out: str | None


class ColumnDefinition(TypedDict):
    definition: str | None
    levels: dict[str, str]


class Definitions(TypedDict):
    """What the file that a project came from says its words mean. Most files say nothing."""

    columns: dict[str, ColumnDefinition]
    grades: dict[str, str]


class DealtSheet(TypedDict):
    by: str
    path: str
    ids: list[str]


class Dealt(Questions):
    """`questions` holds each case once. A grader for whom nothing is left gets no sheet."""

    sheets: list[DealtSheet]
    shared: int  # cases that are on every sheet


class LeftOut(TypedDict):
    """An answer, reason or stated rule of another project that has no place in this one."""

    kind: str
    entry: int  # its number in the other project
    id: str | None  # its case's id there
    what: str
    cause: str


class Imported(TypedDict):
    source: str  # "sheet" or "project"
    recorded: int  # answers
    revised: int  # of those, the ones that took the place of another grade
    in_no_row: int  # of those, the answers to cases that this table lacks
    validating: int  # of those, the answers to validation questions
    reasons: int
    rules: int
    signed: bool  # whether a signed scorecard came too
    blank: int  # lines without a grade
    repeated: int  # answers and rules that this project had already
    outdated: int  # answers and rules that were undone or revised here since
    unnamed_as: str | None  # the name that another project's unnamed answers were given
    unmatched: list[LeftOut]
    undone_there: list[Logged]  # they stand here, but the other project has taken them back
    progress: Progress


class Reply(TypedDict):
    """What came of one call."""

    id: str
    grade: str | None
    number: float | None
    settled: int
    clash: bool
    failure: str | None  # why there is no grade


class Run(TypedDict):
    asked: int  # calls made; a failed one uses up the budget too
    answered: int
    failures: list[Reply]
    stopped: Literal["budget", "done", "failing", "advice"]
    message: str | None  # the advice; or if it is done, that clashes remain
    progress: Progress


class Lost(TypedDict):
    """An entry that was not saved. If it is damaged, this is what it seems to say."""

    entry: int
    kind: str | None
    id: str | None
    grade: str | None
    words: str  # all that is needed to enter it again
    cause: str  # "damaged", or why it is in doubt


class Recovered(TypedDict):
    out: str
    entries: int  # that were saved
    lost: list[Lost]
    checked: bool  # whether checksums prove what was saved
    updates_kept: bool  # whether they can still be undone
    settings_kept: bool  # the strategy and the seed
