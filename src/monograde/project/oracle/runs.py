"""Let a program or a function answer a project's questions."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Any, Literal

from monograde.errors import MonogradeError, SpecError, StaleError
from monograde.project.log.answers import Why, record
from monograde.project.log.descriptions import progress
from monograde.project.log.project_file import ProjectFile
from monograde.project.log.questions import as_questions, to_ask
from monograde.project.log.undo import unskip
from monograde.project.oracle.calls import Failure, Put, call_function, call_program, command_words
from monograde.project.shapes import Reply, Run, Values
from monograde.project.store.entries import FROM_ORACLE, Entry
from monograde.tables.column import check_keys

Oracle = str | Sequence[str] | Callable[[Values], Any]

MAX_JOBS = 256
GIVE_UP = 10  # failures in a row, after which the oracle is taken to be broken
MAX_REASON = 400  # characters kept of the reason for a failure


def run_oracle(
    file: ProjectFile,
    oracle: Oracle,
    budget: int,
    timeout: float | None = None,
    jobs: int = 1,
    *,
    by: str | None = None,
    part: str | None = None,
    retry: bool = False,
    until_advised: bool = False,
    on_reply: Callable[[Reply], None] | None = None,
) -> Run:
    """Put up to `budget` questions to `oracle`, `jobs` at a time.

    A command gets the row as JSON on its standard input and prints the grade; no shell is
    involved. A function gets the row as a dictionary and returns the grade. Either may give a
    range, "low..high"; a number, if the spec has cuts; or an object with the `grade` or the
    `number`, a `note`, and reasons under `raised_by` and `capped_by`. Each reply is saved as it
    comes, so calling again resumes. With `until_advised`, the run ends once stopping is advised.

    In a hierarchy the row holds the inputs of one part, or of the given `part` alone. A function
    finds that part and its grades in the row's attributes `part` and `grades`, and a command in the
    variables MONOGRADE_PART and MONOGRADE_GRADES.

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
        unskip(file, None, "failure")

    replies: list[Reply] = []
    stopped: Literal["budget", "done", "failing", "advice"] | None = None
    while stopped is None:
        book, n = file.refreshed().of_part(part), max(min(jobs, budget - len(replies)), 1)
        batch = as_questions(book, *to_ask(book, n, review=False, rows_only=False))
        if len(replies) >= GIVE_UP and all(reply["failure"] for reply in replies[-GIVE_UP:]):
            stopped = "failing"
        elif batch["done"] or batch["open_by_clashes"]:  # a program would only repeat itself
            stopped = "done"
        elif until_advised and (advice := file.book.learner.advice()).stop:
            stopped, batch["message"] = "advice", advice.message
        elif len(replies) == budget:
            stopped = "budget"
        else:
            asked = batch["questions"]
            with closing(call(list(map(Put, asked)), timeout)) as calls:
                for index, said in calls:
                    reply = _record(file, asked[index]["id"], said, by, batch["revision"])
                    replies.append(reply)
                    if on_reply:
                        on_reply(reply)

    failures = [reply for reply in replies if reply["failure"]]
    return Run(
        asked=len(replies),
        answered=len(replies) - len(failures),
        failures=failures,
        stopped=stopped,
        message=batch["message"] if stopped in ("done", "advice") else None,
        progress=progress(file.book),
    )


def _check(budget: int, timeout: float | None, jobs: int) -> None:
    if not (budget >= 1 and budget % 1 == 0):
        raise MonogradeError(f"The budget must be a number of questions, 1 or more, not {budget}.")
    if timeout is not None and not 0 < timeout < 10**9:
        raise MonogradeError(f"The time-out must be a number of seconds above 0, not {timeout}.")
    if not 1 <= jobs <= MAX_JOBS:
        raise MonogradeError(f"The number of jobs must be from 1 to {MAX_JOBS}, not {jobs}.")


def _reply(said: Any) -> Mapping[str, Any]:
    """A reply as an object, though it came as a bare grade or number."""
    if isinstance(said, str) and said.startswith("{"):
        with suppress(ValueError, RecursionError):
            said = json.loads(said)
    if not isinstance(said, Mapping):
        return {"grade": said}
    check_keys(said, ("grade", "number", "note", "raised_by", "capped_by"), "the reply")
    reasons = [said.get(key) or [] for key in ("raised_by", "capped_by")]
    named = (
        isinstance(r, str) or (isinstance(r, Sequence) and all(isinstance(n, str) for n in r))
        for r in reasons
    )
    if (said.get("grade") is None) == (said.get("number") is None) or not all(named):
        raise SpecError(
            "An object needs a grade or a number, and lists of column names as its reasons."
        )
    return said


def _save(file: ProjectFile, id: str, said: Mapping[str, Any], by: str | None, seen: int) -> Reply:
    draft = Entry(grader=by, note=FROM_ORACLE)
    if said.get("note") not in (None, ""):
        draft = draft._replace(note=str(said["note"])).with_facts(oracle=True)
    why = Why(said.get("raised_by"), said.get("capped_by"))
    saved = record(file, id, draft, said.get("grade"), why, number=said.get("number"), seen=seen)
    grade, number = saved["grade"], saved["number"]
    settled, clash = saved["settled"], saved["clash"]
    return Reply(id=id, grade=grade, number=number, settled=settled, clash=clash, failure=None)


def _record(file: ProjectFile, id: str, said: Any, by: str | None, seen: int) -> Reply:
    """Save a reply as an answer if it is one, and otherwise as a failure."""
    try:
        if said is None or (isinstance(said, str) and not said.strip()):
            said = Failure("It gave no grade.")
        if not isinstance(said, Failure):
            try:
                return _save(file, id, _reply(said), by, seen)
            except SpecError as error:
                said = Failure(f"Its reply is unreadable. {error}")
        reason = said.reason[:MAX_REASON]
        record(file, id, Entry(kind="failure", grader=by, note=reason), seen=seen)
    except StaleError as error:  # someone answered the case, or updated the table, meanwhile
        reason = str(error)
    return Reply(id=id, grade=None, number=None, settled=0, clash=False, failure=reason)
