"""The command ask: question and answer in the terminal."""

import threading
import time
from typing import Annotated

from typer import Option

from monograde.cli import clashes, measures, reasons, wording
from monograde.cli.keys import Keys
from monograde.cli.options import By, Part, ProjectPath, Review
from monograde.cli.output import print_table, progress_bar, safe, say
from monograde.errors import MonogradeError, SpecError, StaleError
from monograde.figures import counted
from monograde.project import Project
from monograde.project.shapes import Explanation, Question, Questions, Recorded

ADVISE_EVERY = 10  # answers
PAUSE = 0.25  # seconds from a key to the next question, so that a double press answers only one
REVIEW = (
    "\nA review: these cases were answered before, likeliest slip first. Grade each afresh, and "
    "stop when you like."
)
VALIDATION = (
    "\nA validation: these cases are drawn at random, to measure how often the grades are right. "
    "Grade each if you can: a skip makes the result less sure."
)


def ask(
    path: ProjectPath,
    by: By = None,
    part: Part = None,
    review: Review = False,
    resolve: Annotated[
        bool, Option("--resolve", help="Go through the clashes, and change one side of each.")
    ] = False,
    validate: Annotated[
        int | None,
        Option(
            metavar="N", min=1, help="Ask N random rows, to measure how often grades are right."
        ),
    ] = None,
    focus: measures.Focus = None,
) -> None:
    """Answer questions in the terminal, one key each. Every answer is saved at once.

    \b
      monograde ask loans.monograde --by Ada
      monograde ask loans.monograde --validate 30
    """
    if review + resolve + bool(validate) > 1:
        raise MonogradeError("Give only one of --review, --resolve and --validate.")
    if focus is not None and not validate:
        raise MonogradeError("--focus aims a validation. Add --validate 100.")
    with progress_bar("Opening the project"):
        project = Project(path)
        project.casebook.of_part(part)
        progress = project.progress()
    say(wording.progress_line(progress))
    _show_definitions(project)
    if resolve:
        clashes.resolve(project, by, part)
    else:
        _offer_claim(project, by)
        if validate:
            Interview(project, by, part=part, validating=True).validate(validate, focus)
        else:
            Interview(project, by, review, part=part).run()
    export = wording.command("export", path, "graded.xlsx")
    say(f"Everything is saved. For the graded table: {export}")


def _show_definitions(project: Project) -> None:
    """What the columns and the grades mean, if the project's file said so.

    A hierarchy has too many columns for that, so each question shows its own.
    """
    found = project.definitions()
    columns = [(name, own["definition"]) for name, own in found["columns"].items()]
    if project.spec.parts:
        columns = []
    if words := [pair for pair in [*columns, *found["grades"].items()] if pair[1]]:
        say()
        print_table(["", ""], words)


def _offer_claim(project: Project, by: str | None) -> None:
    """Whoever takes a name midway would otherwise clash with their own earlier answers."""
    book = project.casebook
    if by and book.history.last_step(by) is None and (unnamed := book.count_unnamed()):
        have = counted(unnamed, "answer has", "answers have")
        claim = wording.command("claim", project.path, "--by", by)
        say(f"{have} no name. If they are yours: {claim}")


def _bounds(case: Explanation) -> str:
    if case["lowest"] == case["highest"]:
        return safe(f"The answers leave it only {case['lowest']}.")
    return safe(f"The answers leave it anything from {case['lowest']} to {case['highest']}.")


class Interview:
    """One sitting of one grader."""

    def __init__(
        self,
        project: Project,
        by: str | None,
        review: bool = False,
        validating: bool = False,
        part: str | None = None,
    ) -> None:
        self.project = project
        self.by = by
        self.part = part
        self.review = review
        self.validating = validating
        self.graded: set[int] = set()  # this sitting's answers, though they be undone
        self.entries: list[int] = []  # this sitting's, so that undo never takes another's
        self.answered: Recorded | None = None  # the last answer, which may yet get reasons
        self.replied = 0.0
        self.peeked: set[str] = set()  # ids whose bounds were shown

    def run(self) -> None:
        if self.review:
            say(REVIEW, "cyan")
        elif not self._opens():
            return
        while True:
            with progress_bar("Choosing a question"):
                asked = self.project.next(review=self.review, part=self.part)
            if asked["message"] and not self.review:
                if self._resolves(asked["message"]):
                    continue
                return
            if asked["done"]:
                say(
                    "\nNothing is left to review."
                    if asked["message"]
                    else "\nDone: nothing is left to ask.",
                    "bold",
                )
                wording.show_open_by_clashes(self.project, asked["message"])
                if not self._takes_up_review(asked["to_review"] or 0):
                    return
                continue
            if not self._put_first(asked):
                say(f"\n{self.project.advice()['message']}")
                return

    def _opens(self) -> bool:
        """On the first run, put one question while the model is compiled. False if they leave."""
        from monograde.project.warm_up import opening_question, warm_up_questions

        interactive = Keys(self.project.spec.grades).interactive
        asked = opening_question(self.project.casebook.of_part(self.part)) if interactive else None
        if asked is None:
            return True
        compiler = threading.Thread(target=warm_up_questions, daemon=True)
        compiler.start()
        stays = self._put_first(asked)
        with progress_bar("Preparing the model, which is done only once"):
            compiler.join()
        return stays

    def validate(self, n: int, focus: str | None) -> None:
        """Ask random rows until `n` are answered, and only then say how the grades fared."""
        say(VALIDATION, "cyan")
        while (done := len(self.graded.intersection(self.entries))) < n:
            asked = self.project.next(validate=True, focus=focus, part=self.part)
            if asked["done"]:
                say("\nEvery row is answered or skipped.", "bold")
                break
            if not self._put_first(asked, f" ({done + 1} of {n})"):
                break
        measures.show_validation(self.project.validation())
        if (signed := self.project.signature()) and signed["validation"]:
            say(f"\n{signed['validation']['message']}", "bold")

    def _resolves(self, message: str) -> bool:
        """Lead on to the clashes. True if they are resolved, so that questions may go on."""
        keys = Keys(self.project.spec.grades)
        if not keys.interactive:
            say()
            wording.show_open_by_clashes(self.project, message)
            return False
        say(f"\nNothing new is left to ask, but {message}", "yellow")
        reply = keys.line("Resolve them now? [Y/n] ", allow_empty=True)
        wanted = reply is not None and reply.casefold() not in ("n", "no")
        return wanted and clashes.resolve(self.project, self.by, self.part)

    def _takes_up_review(self, unconfirmed: int) -> bool:
        if not unconfirmed:
            return False
        say(f"{wording.unconfirmed(unconfirmed)} `ask --review` asks them again.")
        keys = Keys(self.project.spec.grades)
        reply = keys.line("Review them now? [y/N] ", allow_empty=True) if keys.interactive else ""
        self.review = (reply or "").casefold() in ("y", "yes")
        if self.review:
            say(REVIEW, "cyan")
        return self.review

    def _put_first(self, asked: Questions, count: str = "") -> bool:
        """The first of these questions. If it has gone stale, say so and go on."""
        try:
            return self._put(asked["questions"][0], asked["revision"], count)
        except StaleError as error:
            say(str(error), "yellow")
            return True

    def _put(self, question: Question, seen: int, count: str) -> bool:
        """Show a question and act on the reply. False if the grader leaves."""
        project, id, note = self.project, question["id"], None
        keys = Keys(question["grades"], numbers=project.spec.number is not None)
        if keys.single:
            time.sleep(max(self.replied + PAUSE - time.monotonic(), 0))
        asked = f": grade its {question['part']}" if question["part"] else ""
        say("\n" + safe(f"Case {id}{count}{asked}"), "bold")
        self._show(id)
        keys.show()
        while True:
            action, grade = keys.read()
            self.replied = time.monotonic()
            if action == "range":
                typed = keys.line("Lowest..highest, such as 1..2: ", allow_empty=keys.interactive)
                if typed is None:
                    return False
                if not typed:
                    keys.show()
                    continue
                grade = keys.named(typed)
            try:
                match action:
                    case "quit":
                        return False
                    case "undo":
                        self._undo()
                        return True
                    case "why":
                        self._why()
                        return True
                    case "note":
                        note = keys.line("Note: ", allow_empty=True)
                        if note is None:
                            return False
                        say("The note will be kept with your answer.")
                        continue
                    case "bounds" if self.validating:
                        say("A validation is blind, so the bounds stay hidden.", "yellow")
                        continue
                    case "bounds":
                        self.peeked.add(id)
                        say(_bounds(project.explain(id)))
                        continue
                    case "skip":
                        recorded = project.skip(id, note=note, by=self.by, seen=seen)
                    case _:
                        peeked = id in self.peeked
                        recorded = project.answer(
                            id,
                            None if action == "number" else grade,
                            number=grade if action == "number" else None,
                            note=note,
                            by=self.by,
                            keep_reasons=True,
                            peeked=peeked,
                            validate=self.validating,
                            seen=seen,
                        )
                        self.graded.add(recorded["entry"])
            except SpecError as error:
                if not keys.interactive:  # the lines that follow would meet the wrong questions
                    raise
                say(str(error), "red")
                continue
            self.entries.append(recorded["entry"])
            self.answered = recorded if recorded["grade"] else None
            wording.show_recorded(project, recorded)
            if recorded["reasons"]:
                reasons.check_reasons(project, recorded, self.by)
            if len(self.entries) % ADVISE_EVERY == 0 and not self.validating:
                say(project.advice()["message"], "cyan")
            return True

    def _show(self, id: str) -> None:
        """The case, with its levels' definitions if it has any."""
        columns = self.project.definitions()["columns"]
        if not columns:
            wording.show_case(self.project, id)
            return

        def meaning(name: str, value: str) -> str:
            if (own := columns.get(name)) is None:
                return ""
            whole = own["definition"] if self.project.spec.parts else None
            return " | ".join(filter(None, [whole, own["levels"].get(value)]))

        shown = wording.case_text(self.project, id).items()
        print_table(["", "", ""], ([name, value, meaning(name, value)] for name, value in shown))

    def _why(self) -> None:
        if self.answered is None:
            say("Give a grade first: reasons are for the case that you last answered.", "yellow")
            return
        given = reasons.ask_why(self.project, self.answered, self.by)
        if given is not None:
            self.entries += [reason["entry"] for reason in given["reasons"]]
            wording.show_recorded(self.project, given)

    def _undo(self) -> None:
        if not self.entries:
            say("Nothing to undo in this sitting. `monograde undo` reaches further back.", "yellow")
            return
        undone = self.project.undo(self.entries.pop(), by=self.by)
        if undone["undone"]["kind"] != "reason":
            self.answered = None
        wording.show_undone(self.project, undone)
