"""Let a program or a function answer a project's questions."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Any, Literal, TypedDict

from monograde.errors import MonogradeError, SpecError, StaleError
from monograde.project.methods.answering import Answering
from monograde.project.oracle.calls import Failure, call_function, call_program, command_words
from monograde.project.shapes import Progress, Values
from monograde.project.store.entries import FROM_ORACLE
from monograde.tables.column import check_keys

Oracle = str | Sequence[str] | Callable[[Values], Any]

MAX_JOBS = 256
GIVE_UP = 10  # failures in a row, after which the oracle is taken to be broken
MAX_REASON = 400  # characters kept of the reason for a failure


class Reply(TypedDict):
    """What came of one call."""

    id: str
    grade: str | None
    settled: int
    clash: bool
    failure: str | None  # why there is no grade


class Run(TypedDict):
    asked: int  # calls made; a failed one uses up the budget too
    answered: int
    failures: list[Reply]
    stopped: Literal["budget", "done", "failing"]
    message: str | None  # if it is done, yet clashes remain
    progress: Progress


def run_oracle(
    project: Answering,
    oracle: Oracle,
    budget: int,
    timeout: float | None = None,
    jobs: int = 1,
    *,
    by: str | None = None,
    retry: bool = False,
    on_reply: Callable[[Reply], None] | None = None,
) -> Run:
    """Put up to `budget` questions to `oracle`, `jobs` at a time.

    A command gets the row as JSON on its standard input and prints the grade; no shell is
    involved. A function gets the row as a dictionary and returns the grade. Either may give a
    range, "low..high"; or an object with the `grade`, and reasons under `raised_by` and
    `capped_by`. Each reply is saved as it comes, so calling again resumes.

    A call that fails, passes `timeout` seconds or gives no grade is recorded as a failure, and
    its row is not asked again unless a later run has `retry`.
    """
    _check(budget, timeout, jobs)
    call = (
        partial(call_function, oracle)
        if callable(oracle)
        else partial(call_program, command_words(oracle))
    )
    if retry:
        project.undo_skips(failures_only=True)

    replies: list[Reply] = []
    stopped: Literal["budget", "done", "failing"] | None = None
    while stopped is None:
        batch = project.next(max(min(jobs, budget - len(replies)), 1))
        if len(replies) >= GIVE_UP and all(reply["failure"] for reply in replies[-GIVE_UP:]):
            stopped = "failing"
        elif batch["done"] or batch["open_by_clashes"]:  # a program would only repeat itself
            stopped = "done"
        elif len(replies) == budget:
            stopped = "budget"
        else:
            questions = batch["questions"]
            with closing(call([question["values"] for question in questions], timeout)) as calls:
                for place, said in calls:
                    reply = _record(project, questions[place]["id"], said, by, batch["revision"])
                    replies.append(reply)
                    if on_reply:
                        on_reply(reply)

    failures = [reply for reply in replies if reply["failure"]]
    return Run(
        asked=len(replies),
        answered=len(replies) - len(failures),
        failures=failures,
        stopped=stopped,
        message=batch["message"] if stopped == "done" else None,
        progress=project.progress(),
    )


def _check(budget: int, timeout: float | None, jobs: int) -> None:
    if not (budget >= 1 and budget % 1 == 0):
        raise MonogradeError(f"The budget must be a number of questions, 1 or more, not {budget}.")
    if timeout is not None and not 0 < timeout < 10**9:
        raise MonogradeError(f"The time-out must be a number of seconds above 0, not {timeout}.")
    if not 1 <= jobs <= MAX_JOBS:
        raise MonogradeError(f"The number of jobs must be from 1 to {MAX_JOBS}, not {jobs}.")


def _reply(said: Any) -> dict[str, Any]:
    """A reply as arguments of `answer`: a grade, or an object with a grade and its reasons."""
    if isinstance(said, str) and said.startswith("{"):
        with suppress(ValueError, RecursionError):
            said = json.loads(said)
    if not isinstance(said, Mapping):
        return {"grade": said}
    check_keys(said, ("grade", "raised_by", "capped_by"), "the reply")
    reasons = [said.get(key) or [] for key in ("raised_by", "capped_by")]
    named = (
        isinstance(r, str) or (isinstance(r, Sequence) and all(isinstance(n, str) for n in r))
        for r in reasons
    )
    if said.get("grade") is None or not all(named):
        raise SpecError("An object needs a `grade`, and lists of column names as its reasons.")
    return dict(said)


def _record(project: Answering, id: str, said: Any, by: str | None, seen: int) -> Reply:
    """Save a reply as an answer if it is a grade, and otherwise as a failure."""
    try:
        if said is None or (isinstance(said, str) and not said.strip()):
            said = Failure("It gave no grade.")
        if not isinstance(said, Failure):
            try:
                saved = project.answer(id, **_reply(said), by=by, note=FROM_ORACLE, seen=seen)
                return Reply(
                    id=id,
                    grade=saved["grade"],
                    settled=saved["settled"],
                    clash=saved["clash"],
                    failure=None,
                )
            except SpecError as error:
                said = Failure(f"Its reply is unreadable. {error}")
        reason = said.reason[:MAX_REASON]
        project.record_failure(id, reason, by, seen=seen)
    except StaleError as error:  # someone answered the case, or updated the table, meanwhile
        reason = str(error)
    return Reply(id=id, grade=None, settled=0, clash=False, failure=reason)
