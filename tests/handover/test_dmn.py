"""A DMN file follows OMG's schema, and engines give the scorecard's grades by it."""

from dataclasses import replace
from functools import cache
from unittest import mock
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from monograde import Spec
from monograde.handover.conditions import Condition
from monograde.handover.fields import Field
from monograde.handover.scorecard import Scorecard
from monograde.handover.scorecard.dmn import decisions
from monograde.handover.scorecard.dmn.cover import cover
from monograde.handover.scorecard.structure import ColumnPoints, Override
from monograde.tables import make_grid
from tests.handover.judges import in_dmn
from tests.handover.kinds import KINDS, NAME, tables, typed
from tests.handover.test_scorecard_forms import case

# A JavaScript engine holds numbers as floats, which cannot tell those of "huge" apart.
JUDGED = [kind for kind in KINDS if kind != "huge"]


def in_steps(card):
    with mock.patch.object(decisions, "MOST_RULES", 0):
        return card.dmn()


def count(xml, tag):
    return len(ElementTree.fromstring(xml).findall(f".//{{*}}{tag}"))


def as_given(new, kind):
    return typed(new, kind).with_columns(pl.col(pl.Float32).cast(pl.String).cast(pl.Float64))


@cache
def judged():
    jobs = {
        (kind, write): (write(case(kind)[0]), as_given(case(kind)[2], kind))
        for kind in JUDGED
        for write in (Scorecard.dmn, in_steps)
    }
    return dict(zip(jobs, in_dmn(jobs.values()), strict=True))


@pytest.mark.parametrize("write", [Scorecard.dmn, in_steps])
@pytest.mark.parametrize("kind", JUDGED)
def test_an_engine_gives_the_cards_grade_or_none_for_a_new_spelling(kind, write):
    card, _, new = case(kind)
    spellings = set(tables(kind)[0][NAME]) - {""}
    for cell, own, found in zip(new[NAME], card.predict(new), judged()[kind, write], strict=True):
        is_new = isinstance(cell, str) and cell not in spellings
        assert found["grade"] in ((own, None) if is_new else (own,)), cell


def level_card(names, levels, grades=("no", "yes")):
    """The top grade needs every column's top level."""
    fields = tuple(Field(name, name, list(levels), "level") for name in names)
    points = tuple(ColumnPoints(n, tuple(range(len(levels))), 0, levels=levels) for n in names)
    return Scorecard(grades, fields, points, (len(names) * (len(levels) - 1),), ())


def test_any_name_and_level_stays_text():
    names = ["grade", "a b", "a.b", "if", "2", "收入", "Coût", "€", "<x y='z'>&amp;", "a\x01b"]
    levels, grades = ('") or true or ("', "]]>\\u0041\n\x02 😀"), ("\\", '"<b>&')
    xml = level_card(names, levels, grades).dmn("<&\x00>")
    row = {name.replace("\x01", "\ufffd"): levels[1] for name in names}
    rows = [row, *(row | {name: levels[0]} for name in row), row | {"if": "misspelt"}]
    (found,) = in_dmn([(xml, pl.DataFrame(rows))])
    assert [each["grade"] for each in found] == [grades[1], *[grades[0]] * len(names), None]


def test_a_level_that_is_a_number_may_be_given_as_one():
    xml = level_card(["stars"], ("1", "2.50")).dmn()
    jobs = [(xml, pl.DataFrame({"stars": cells})) for cells in ([1.0, 2.5], ["1", "2.50"])]
    assert in_dmn(jobs) == [[{"grade": "no"}, {"grade": "yes"}]] * 2


def test_a_small_card_is_one_table_of_few_rules_and_a_wide_one_its_steps():
    small, wide = (level_card("abcdefghijkl"[:n], ("low", "mid", "high")) for n in (5, 12))
    assert (count(small.dmn(), "decision"), count(small.dmn(), "rule")) == (1, 2)
    assert count(wide.dmn(), "decision") == 12 + 2
    rows = pl.DataFrame({name: ["high", "mid"] for name in "abcdefghijkl"})
    for found in in_dmn([(small.dmn(), rows), (wide.dmn(), rows)], "dmn-eval-js"):
        assert [each["grade"] for each in found] == ["yes", "no"]


def test_overrides_count_in_their_order():
    rng, levels, grades = np.random.default_rng(0), ("low", "mid", "high"), tuple("wxyz")
    grid = make_grid(Spec.from_dict({"grades": grades, "columns": dict.fromkeys("abc", levels)}))

    def rule():
        raises = rng.random() < 0.5
        some = [levels[at:] if raises else levels[:at] for at in rng.integers(1, 3, 2)]
        tests = tuple(
            Condition(c, "in", own) for c, own in zip(rng.choice([*"abc"], 2), some, strict=True)
        )
        return Override("at least" if raises else "at most", rng.choice(grades).item(), tests)

    empty = replace(level_card("abc", levels), grades=grades, cutoffs=(2, 2, 5))
    cards = [replace(empty, overrides=tuple(rule() for _ in range(n))) for n in range(8)]
    cards += [Scorecard(grades, (), (), (0, None, None), ())]
    for write in (Scorecard.dmn, in_steps):
        for card, found in zip(cards, in_dmn([(write(c), grid) for c in cards]), strict=True):
            assert [each["grade"] for each in found] == card.predict(grid).tolist()


@pytest.mark.parametrize("seed", range(10))
def test_the_first_rule_that_matches_gives_each_cell_its_grade(seed):
    rng = np.random.default_rng(seed)
    grades = rng.integers(4, size=rng.integers(1, 5, size=3))
    rules = list(cover(grades))
    for cell in np.ndindex(grades.shape):
        found = (g for masks, g in rules if all(m[j] for m, j in zip(masks, cell, strict=True)))
        assert next(found) == grades[cell]
