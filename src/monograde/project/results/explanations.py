"""Why a case has its grade. Only that one case is graded."""

import numpy as np
import polars as pl

from monograde.handover.because import Because, bound_words
from monograde.handover.drivers import Explainer, driven
from monograde.handover.export import rounded_chances
from monograde.handover.fields import make_fields
from monograde.handover.rules.rule import SOURCES as ORIGINS
from monograde.handover.words import Phrasing, either
from monograde.learning.evidence import slips
from monograde.models.frozen import SOURCES, Grading
from monograde.project.editions.edition import for_json
from monograde.project.log import descriptions
from monograde.project.log.project_file import Cache
from monograde.project.shapes import Bound, Change, Clash, Driver, Explanation, Logged, Values
from monograde.tables import Cases

SAMPLE = 2000  # rows that stand for the table, beside as many answered ones
MOST_CLASHES = 5


def make_because(cache: Cache) -> Because:
    """What explains the grades, as the project stands."""
    edition, learner = cache.edition, cache.learner()
    model, rng = learner.freeze(), np.random.default_rng(0)
    rows = rng.choice(len(edition.table), min(SAMPLE, len(edition.table)), replace=False)
    rows = np.union1d(rows, learner.state.standing.answers.row[-SAMPLE:])
    sample, reader = edition.table[rows], model.coding.reader
    plain = reader.read(sample)[0]
    fields = make_fields(sample, plain, reader, edition.look) if learner.stated_rules else {}
    say = Phrasing(fields, edition.look.decimal)
    return Because(learner, edition.ids, Explainer(model, plain), say, edition.look)


def explain_row(cache: Cache, explainer: Explainer, row: int) -> Explanation:
    edition, learner = cache.edition, cache.learner()
    plain = explainer.model.coding.reader.read(edition.table[row : row + 1])[0]
    points = learner.points
    own = points.entry[points.row == row].tolist()
    clashes = descriptions.clashes(
        cache, slips.clashes_of(learner.state.standing, own, MOST_CLASHES)
    )
    case = _Case(cache, explainer, plain, learner.grading_of([row]), row)
    return case.explanation(edition.values(row), _answers_on(cache, row), clashes)


def explain_new(cache: Cache, explainer: Explainer, cells: pl.DataFrame) -> Explanation:
    model = explainer.model
    plain = model.coding.reader.read(cells)[0]
    case = _Case(cache, explainer, plain, model.grading(model.coding.cases(plain, new=True)))
    return case.explanation(for_json(case.plain), [], [])


class _Case:
    """One graded case, and the parts of its explanation."""

    def __init__(
        self,
        cache: Cache,
        explainer: Explainer,
        plain: pl.DataFrame,
        grading: Grading,
        row: int | None = None,
    ) -> None:
        self.cache, self.explainer, self.grading, self.row = cache, explainer, grading, row
        self.grades, self.look = cache.edition.spec.grades, cache.edition.look
        self.id = None if row is None else cache.edition.ids[row]
        self.plain = plain.row(0, named=True)
        self.cases: Cases = explainer.model.coding.cases(plain, new=True)

    def explanation(
        self, values: Values, answers: list[Logged], clashes: list[Clash]
    ) -> Explanation:
        grading, grades = self.grading, self.grades
        chances = rounded_chances(grading.chances)[0].tolist()
        raised, held = self.explainer.drivers(self.cases, grading)
        floor, ceiling = self._bounds()
        found = Explanation(
            id=self.id,
            values=values,
            grade=grades[grading.grade[0]],
            source=SOURCES[grading.source[0]],
            predicted=grades[grading.predicted[0]],
            lowest=grades[grading.lowest[0]],
            highest=grades[grading.highest[0]],
            confidence=chances[grading.grade[0]],
            chances=dict(zip(grades, chances, strict=True)),
            clash=bool(grading.clash[0]),
            clashes=clashes,
            answers=answers,
            floor=floor,
            ceiling=ceiling,
            raised_by=self._drivers(raised),
            held_back_by=self._drivers(held),
            change_up=self._change(1),
            change_down=self._change(-1),
            summary=[],
        )
        found["summary"] = [
            *self._standing(found),
            *map(self._clash, clashes),
            *self._causes(found),
        ]
        return found

    def _bounds(self) -> tuple[Bound | None, Bound | None]:
        """What bounds it, apart from its own answers, as far as that agrees with its grade."""
        points, grade = self.explainer.model.points, self.grading.grade[0]
        others = points if self.row is None else points[points.row != self.row]
        lower, upper, floor, ceiling = (int(part[0]) for part in others.bounds(self.cases))

        def bound(point: int, level: int, below: bool) -> Bound:
            (entry,) = descriptions.told(self.cache, [others.entry[point]])
            theirs, own = descriptions.values_now(self.cache, entry), for_json(self.plain)
            lead = f"It is {bound_words(self.grades, level, below)}"
            if entry["kind"] != "answer":
                text = f"{lead}, by {self._named(entry)}."
            else:
                text = (
                    f"{lead}, since case {entry['id']} is {entry['grade']}, and this case ranks "
                    f"{'lower' if below else 'higher'} in no column."
                )
            return Bound(
                id=entry["id"],
                grade=self.grades[level],
                source=ORIGINS[others.kind[point]],
                answers=[entry]
                if entry["bound"]
                else _answers_on(self.cache, int(others.row[point])),
                columns=descriptions.side_by_side(*((theirs, own) if below else (own, theirs))),
                text=text,
            )

        return (
            bound(floor, lower, True) if floor >= 0 and lower <= grade else None,
            bound(ceiling, upper, False) if ceiling >= 0 and upper >= grade else None,
        )

    def _drivers(self, named: np.ndarray) -> list[Driver]:
        names = [self.explainer.ladders[number].column for number in named[:, 0] if number >= 0]
        return [
            Driver(
                column=name, value=for_json(self.plain[name]), text=f"{name} {self._shown(name)}"
            )
            for name in names
        ]

    def _change(self, sign: int) -> Change | None:
        changes = self.explainer.changes(self.cases, self.grading, sign)
        if changes.ladder[0] < 0:
            return None
        ladder, grade = self.explainer.ladders[changes.ladder[0]], self.grades[changes.grade[0]]
        name, value = ladder.column, ladder.plain[int(changes.rung[0])]
        shown = self.look.text(name, value) or "blank"
        text = f"It would be {grade} if {name} were {shown} in place of {self._shown(name)}."
        return Change(column=name, value=for_json(value), grade=grade, text=text)

    def _standing(self, found: Explanation) -> list[str]:
        """How its grade stands to the answers."""
        grade, lowest, highest = found["grade"], found["lowest"], found["highest"]
        if found["source"] == "answered":
            mixed = len({answer["grade"] for answer in found["answers"]}) > 1
            lines = [f"The median of its graders' answers is {grade}."] * mixed
            if found["predicted"] != grade:
                lines.append(f"Going by all the answers, the model predicts {found['predicted']}.")
            return lines
        if found["source"] == "implied":
            return [f"No grade but {grade} fits what was answered or stated."]
        if ranges := [answer["grade"] or "" for answer in found["answers"]]:
            return [f"It was answered as {either(ranges)}; within that, the estimate is {grade}."]
        if not self.cache.learner().trusted:
            return [
                "The answers break the order too often to settle this case, so the model weighs "
                f"them all, and estimates {grade}."
            ]
        if not self.grading.lowest[0] <= self.grading.grade[0] <= self.grading.highest[0]:
            return [f"The model doubts the answers nearest to this case, and estimates {grade}."]
        if (lowest, highest) == (self.grades[0], self.grades[-1]):
            return [f"No answer bounds this case, and the model estimates {grade}."]
        return [
            f"The answers leave it from {lowest} to {highest}, and the model estimates {grade}."
        ]

    def _causes(self, found: Explanation) -> list[str]:
        grade = self.grading.grade[0]
        lines = [
            f"{lead} {self.grades[other]} by {', '.join(driver['text'] for driver in drivers)}."
            for lead, other, drivers in (
                ("Raised above", grade - 1, found["raised_by"]),
                ("Held back from", grade + 1, found["held_back_by"]),
            )
            if drivers
        ]
        if not driven(self.grading)[0]:
            return lines
        changes = [c["text"] for c in (found["change_up"], found["change_down"]) if c]
        lines += changes or ["Within the table's values, no change in one column would alter it."]
        columns = self.cache.edition.spec.columns
        if blanks := [
            n for n, value in self.plain.items() if value is None and not columns[n].blank
        ]:
            lines.append(f"It is blank in {', '.join(blanks)}, which makes the estimate less sure.")
        return lines

    def _clash(self, clash: Clash) -> str:
        own, other = clash["lower"], clash["higher"]
        rank = "no lower"
        if own["id"] != self.id:
            own, other, rank = other, own, "no higher"
        if other["id"] == self.id and not own["bound"] and not other["bound"]:
            said = (f"{e['by'] or 'an unnamed grader'} says {e['grade']}" for e in (own, other))
            return f"Its graders disagree: {', and '.join(said)}."
        what = f"Its {own['kind']}" + (f" from {own['by']}" if own["by"] else "")
        if other["bound"]:
            return f"{what} clashes with {self._named(other)}."
        by = f" ({other['by']})" if other["by"] else ""
        partner = f"{what} clashes with case {other['id']}, which is {other['grade']}{by}"
        return f"{partner}." if own["bound"] else f"{partner} though it ranks {rank} in any column."

    def _named(self, entry: Logged) -> str:
        what = (
            "the stated rule" if entry["kind"] == "rule" else f"the reason for case {entry['id']}"
        )
        grade, below = self.grades.index(entry["grade"] or ""), entry["bound"] == "at least"
        stated = descriptions.rule_text(self.cache, entry)
        conditions = stated.removeprefix(f"{entry['bound']} {entry['grade']}")
        return f"{what}: {bound_words(self.grades, grade, below)}{conditions}"

    def _shown(self, column: str) -> str:
        return self.look.text(column, self.plain[column]) or "blank"


def _answers_on(cache: Cache, row: int) -> list[Logged]:
    return [descriptions.logged(cache, entry) for entry in cache.log.answers_on(row).values()]
