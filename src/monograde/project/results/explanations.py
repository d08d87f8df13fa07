"""Why a case has its grade. Only that one case is graded."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from monograde.figures import about, bound_words
from monograde.handover.because import Because
from monograde.handover.drivers import Explainer, driven
from monograde.handover.export import rounded_chances
from monograde.handover.fields import make_fields
from monograde.handover.held_back import THEN, Met, TreeBecause
from monograde.handover.rules.rule import SOURCES as ORIGINS
from monograde.handover.words import Phrasing, either
from monograde.learning.evidence import slips
from monograde.learning.evidence.grades import number_rows
from monograde.learning.evidence.log import Case, split_case
from monograde.learning.evidence.medians import medians
from monograde.models.frozen import ANSWERED, ESTIMATED, SOURCES, Grading
from monograde.models.points import ANSWER
from monograde.models.tree import FrozenTree, Paths, TreeGrading
from monograde.project.log import descriptions
from monograde.project.log.casebook import Casebook
from monograde.project.log.words import statement
from monograde.project.results.whole_cases import against_parts
from monograde.project.shapes import (
    Bound,
    Change,
    Clash,
    Driver,
    Explanation,
    Logged,
    PartGrade,
    Values,
    for_json,
)
from monograde.tables import Cases, to_polars
from monograde.tables.corners import plain_frame, standalone
from monograde.tables.parts import FINAL

SAMPLE = 2000  # rows that stand for the table, beside as many answered ones
MOST_CLASHES = 5


def because_of(book: Casebook) -> Because | TreeBecause:
    """What explains the grades, as the project stands."""
    return book.once(_through_parts) if book.parts else book.once(_flat)


def _through_parts(book: Casebook) -> TreeBecause:
    parts = {name: own.once(_flat) for name, own in book.parts.items()}
    models = {name: because.model for name, because in parts.items()}
    sample = standalone(book.learner.cases.take(np.arange(0)))
    return TreeBecause(FrozenTree(book.spec, sample, models), parts)


def _flat(book: Casebook) -> Because:
    edition, learner = book.edition, book.learner
    model, rng = learner.freeze(), np.random.default_rng(0)
    rows = rng.choice(len(edition.table), min(SAMPLE, len(edition.table)), replace=False)
    answered = learner.state.standing.answers.row
    rows = np.union1d(rows, answered[answered >= 0][-SAMPLE:])
    sample, reader = edition.table[rows], model.coding.reader
    plain = reader.read(sample)[0]
    fields = make_fields(sample, plain, reader, edition.look) if learner.stated_rules else {}
    say = Phrasing(fields, edition.look.decimal)
    return Because(learner, edition.ids, Explainer(model, plain), say, edition.look)


def explain(book: Casebook, id: str | int) -> Explanation:
    case, learner = book.find(id), book.learner
    points, model = learner.points, because_of(book).model
    own = points.case == book.log.number(case)
    if isinstance(case, int):
        plain = model.coding.reader.read(book.edition.table[case : case + 1])[0]
        grading = learner.grading_of([case])
    else:
        plain = plain_frame(model.coding, [split_case(case)[0]])
        grading, answers = (
            model.grading(model.coding.cases(plain, new=True)),
            own & (points.kind == ANSWER),
        )
        _, low, high = medians(points.case[answers], points.low[answers], points.high[answers])
        clash = points.in_clash[answers].any(keepdims=True) | bool(against_parts(book, case))
        source = np.where(low == high, ANSWERED, np.where(clash, ESTIMATED, grading.source))
        grading = replace(grading, grade=grading.grade.clip(low, high), source=source, clash=clash)
    pairs = slips.clashes_of(learner.state.standing, points.entry[own].tolist(), MOST_CLASHES)
    graded = (_GradedByParts if book.parts else _Graded)(book, plain, grading, case)
    return graded.explanation(book.values(case), [descriptions.clash(book, pair) for pair in pairs])


def explain_values(book: Casebook, values: Mapping[str, object]) -> Explanation:
    """Of a case that is only tried."""
    model, kind = because_of(book).model, _GradedByParts if book.parts else _Graded
    parsed = model.coding.reader.read(to_polars([dict(values)]), inputs=True)[0]
    plain = parsed[:, : len(book.spec.columns)]
    graded = kind(book, plain, model.grading(model.coding.cases(plain, new=True)))
    return graded.explanation(for_json(parsed.row(0, named=True)), [])


class _Graded:
    """One graded case, and the parts of its explanation."""

    def __init__(
        self, book: Casebook, plain: pl.DataFrame, grading: Grading, case: Case | None = None
    ) -> None:
        self.book, self.grading, self.case = book, grading, case
        self.grades, self.look = book.spec.grades, book.edition.look
        self.id = None if case is None else book.id_of(case)
        self.plain = plain.row(0, named=True)
        self.cases: Cases = because_of(book).model.coding.cases(plain, new=True)

    @property
    def explainer(self) -> Explainer:
        return self.book.once(_flat).explainer

    def explanation(self, values: Values, clashes: list[Clash]) -> Explanation:
        grading, grades = self.grading, self.grades
        chances = rounded_chances(grading.chances)[0].tolist()
        raised, held = self._raised_and_held()
        floor, ceiling = self._bounds()
        found = Explanation(
            id=self.id,
            part=self.book.part or None,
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
            answers=self._answers_on(self.case),
            floor=floor,
            ceiling=ceiling,
            raised_by=raised,
            held_back_by=held,
            change_up=self._change(1),
            change_down=self._change(-1),
            summary=[],
            parts=self._parts(),
            against_parts=[] if self.case is None else against_parts(self.book, self.case),
        )
        found["summary"] = [
            *self._standing(found),
            *self._number(),
            *map(self._clash, clashes),
            *self._causes(found),
        ]
        return found

    def _number(self) -> list[str]:
        """The export's estimate, unless the case has a number of its own or no case has one."""
        if self.book.spec.number is None:
            return []
        if isinstance(self.case, int):
            own = number_rows(
                self.book.learner.state, np.array([self.case]), self.grading.predicted
            )
        else:
            own = self.explainer.model.numbers(self.cases, self.grading.predicted)
        number, low, high = (float(part[0]) for part in own)
        return [f"Its number is {about(number, low, high)}."] if 0 < high - low < np.inf else []

    def _bounds(self) -> tuple[Bound | None, Bound | None]:
        """What bounds it, apart from its own answers, as far as that agrees with its grade."""
        points, grade = self.explainer.model.points, self.grading.grade[0]
        others = (
            points if self.case is None else points[points.case != self.book.log.number(self.case)]
        )
        lower, upper, floor, ceiling = (int(part[0]) for part in others.bounds(self.cases))

        def bound(point: int, level: int, below: bool) -> Bound:
            (entry,) = descriptions.at_indices(self.book, [others.entry[point]])
            theirs, own = descriptions.values_now(self.book, entry), for_json(self.plain)
            case = self.book.case(self.book.history[entry["entry"]])
            lead = f"It is {bound_words(self.grades, level, below)}"
            said, side = statement(self.book, entry), "lower" if below else "higher"
            text = f"{lead}, since {said}, and this case ranks {side} in no column."
            return Bound(
                id=entry["id"],
                grade=self.grades[level],
                source=ORIGINS[others.kind[point]],
                answers=[entry] if entry["bound"] else self._answers_on(case),
                columns=descriptions.side_by_side(
                    self.book.spec, *(theirs, own)[:: 1 if below else -1]
                ),
                text=f"{lead}, by {said}." if entry["bound"] else text,
            )

        return (
            bound(floor, lower, True) if floor >= 0 and lower <= grade else None,
            bound(ceiling, upper, False) if ceiling >= 0 and upper >= grade else None,
        )

    def _parts(self) -> list[PartGrade]:
        return []

    def _raised_and_held(self) -> Iterable[list[Driver]]:
        return map(self._drivers, self.explainer.drivers(self.cases, self.grading))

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
        if not self.book.learner.trusted:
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
        spec = self.book.edition.spec
        untried = [name for name in spec.formulas.inputs if name in spec.columns]
        other = f" other than {either(untried)}" if untried else ""
        none = f"Within the table's values, no change in one column{other} would alter it."
        lines += changes or [none]
        named = [driver["column"] for driver in (*found["raised_by"], *found["held_back_by"])]
        unknown = (n for n, value in self.plain.items() if value is None and n not in named)
        if blanks := [name for name in unknown if not spec.columns[name].blank]:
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
            return f"{what} clashes with {statement(self.book, other)}."
        by = f" ({other['by']})" if other["by"] else ""
        partner = f"{what} clashes with case {other['id']}, which is {other['grade']}{by}"
        return f"{partner}." if own["bound"] else f"{partner} though it ranks {rank} in any column."

    def _shown(self, column: str) -> str:
        return self.look.text(column, self.plain[column]) or "blank"

    def _answers_on(self, case: Case | None) -> list[Logged]:
        return descriptions.each_logged(self.book, self.book.answers_on(case).values())


class _GradedByParts(_Graded):
    """A whole case of a hierarchy. Its bounds come from many answers, so none is named."""

    grading: TreeGrading

    @property
    def tree(self) -> TreeBecause:
        return self.book.once(_through_parts)

    def _met(self, part: str) -> Met:
        return self.tree.met(part, self.cases, self.grading, np.arange(1))

    def _in(self, part: str, met: Met) -> _Graded:
        return _Graded(self.book.parts[part], met.plain, met.grading)

    def _grade_in(self, part: str) -> str:
        return self.book.spec.parts[part].grades[self.grading.parts[part][0]]

    def _bounds(self) -> tuple[None, None]:
        return None, None

    def _parts(self) -> list[PartGrade]:
        assert self.cases.plain is not None
        lower, upper = Paths(self.book.spec, self.cases.plain).bounds(self.tree.model.relied_on)
        known, found = self.plain | {name: self._grade_in(name) for name in self.book.parts}, []
        for name, own in self.book.parts.items():
            values = {one: known[one] for one in own.spec.columns}
            row = own.edition.cell(values)
            found.append(
                PartGrade(
                    part=name or None,
                    id=None if row is None else own.id_of(row),
                    values=for_json(values),
                    grade=known[name],
                    lowest=own.spec.grades[lower[name][0]],
                    highest=own.spec.grades[upper[name][0]],
                )
            )
        return found

    def _raised_and_held(self) -> Iterable[list[Driver]]:
        ways = self.grading.held_back_by
        held = [
            Driver(column=name, value=self._grade_in(name), text=f"{name} ({self._grade_in(name)})")
            for name in reversed(self.book.parts)
            if name and ways[name][0]
        ]
        for name, _ in self.tree.ends(self.grading):
            met = self._met(name)
            held += self._in(name, met)._drivers(self.tree.columns(name, met, ways[name]))
        return [], held

    def _change(self, sign: int) -> Change | None:
        """In one input of the final grade."""
        is_predicted = self.grading.grade[0] == self.grading.predicted[0]
        return self._in(FINAL, self._met(FINAL))._change(sign) if is_predicted else None

    def _causes(self, found: Explanation) -> list[str]:
        lines = [change["text"] for change in (found["change_up"], found["change_down"]) if change]
        if held := found["held_back_by"]:
            parts = [one["text"] for one in held if one["column"] in self.book.parts]
            columns = ", ".join(one["text"] for one in held[len(parts) :])
            path = THEN.join(filter(None, [*parts, columns]))
            lines.insert(
                0, f"Held back from {self.grades[self.grading.predicted[0] + 1]} by {path}."
            )
        return lines
