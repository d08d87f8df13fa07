"""A hierarchy against its known tables, and its passes through the tree against slow twins."""

import pickle
from itertools import product

import numpy as np
import polars as pl
import pytest

from benchmarks import hierarchies
from benchmarks.trees import made_up, policy
from monograde import Learner, MonogradeError, Spec
from monograde.learning import Hierarchy, PartCell
from monograde.learning.hierarchy.choice import SHARED, needless, stakes
from monograde.models.cells import _draw
from monograde.models.grades import grade_chances
from monograde.models.tree import Paths
from monograde.tables.parts import FINAL

# `cost` falls into the final grade, and the column `b` and the part `fit` each feed two parts.
TANGLED = policy(
    {"a": 3, "b": 2, "c": 3, "fit": 3, "cost": 2, "top": 3},
    {
        "fit": (["a", "b"], np.array([[0, 0], [0, 1], [1, 2]])),
        "cost": (
            ["c", "b", "fit"],
            np.array([1] * 8 + [0, 1, 0, 0] + [1, 0, 0, 0, 0, 0]).reshape(3, 2, 3),
        ),
        "top": (["fit", "cost"], np.array([[1, 0], [2, 0], [2, 1]])),
    },
)


def answer(learner, known, most=None, slip=lambda grade, k: grade):
    asked = []
    while len(asked) != most and (questions := learner.questions(1)):
        cell, asked = questions[0].row, asked + questions
        grade = int(known.answer(cell.part, learner.values(cell)))
        learner.tell(cell, str(slip(grade, learner.parts[cell.part].n_grades)))
    return asked


def cell_row(learner, name, values):
    rows = range(len(learner.parts[name].cases))
    wanted = [str(values[one]) for one in learner.spec.parts[name].inputs]
    return next(row for row in rows if list(learner.values(PartCell(name, row)).values()) == wanted)


@pytest.mark.parametrize("known", [TANGLED, made_up(0, 6), made_up(1, 7)])
def test_bounds_hold_all_along_and_the_end_is_exact(known):
    learner = Hierarchy(None, spec=known.spec)
    cases = known.cases(300, np.random.default_rng(0))
    truth = known.grades(cases)
    while answer(learner, known, most=6):
        grading = learner.grading(cases)
        assert ((grading.lowest <= truth[FINAL]) & (truth[FINAL] <= grading.highest)).all()
        assert ((grading.lowest <= grading.grade) & (grading.grade <= grading.highest)).all()
    frozen = pickle.loads(pickle.dumps(learner.freeze())).grading(cases)
    assert all((frozen.parts[name] == truth[name]).all() for name in truth)
    assert (frozen.lowest == frozen.highest).all() and learner.progress().estimated == 0
    assert learner.spot_checks.asked == learner.spot_checks.held >= 2


@pytest.mark.parametrize("unordered", [[], ["cost"]])
def test_bounds_and_chances_pass_upward_as_an_enumeration_says(unordered):
    entries = TANGLED.spec.to_dict() | {
        "unordered": unordered,
        "reversed": [] if unordered else ["cost"],
    }
    learner = Hierarchy(None, spec=Spec.from_dict(entries))
    answer(learner, TANGLED, most=9)
    cases = TANGLED.cases(25, np.random.default_rng(0))
    grading, held = learner.grading(cases), learner.state.standing.model.held
    of_cells = {
        name: held[name].chances(own.state.pool.cases) for name, own in learner.parts.items()
    }
    for row, case in enumerate(cases.iter_rows(named=True)):
        possible = {name: [value] for name, value in case.items()}
        chances = {name: {value: 1.0} for name, value in case.items()}
        for name, part in learner.spec.parts.items():
            own, inputs = learner.parts[name], part.inputs
            cells = [dict(zip(inputs, c, strict=True)) for c in product(*map(possible.get, inputs))]
            rows = [cell_row(learner, name, cell) for cell in cells]
            possible[name] = range(own.lower[rows].min(), own.upper[rows].max() + 1)
            total = sum(
                np.prod([chances[one][value] for one, value in zip(inputs, cell, strict=True)])
                * of_cells[name][cell_row(learner, name, dict(zip(inputs, cell, strict=True)))]
                for cell in product(*map(chances.get, inputs))
            )
            chances[name] = dict(enumerate(total))
        assert range(grading.lowest[row], grading.highest[row] + 1) == possible[FINAL]
        assert grading.chances[row] == pytest.approx(total, abs=1e-5)


def test_a_stake_is_the_move_of_the_mean_final_grade():
    known = made_up(2, 6)
    learner = Hierarchy(None, spec=known.spec)
    answer(learner, known, most=8)
    tree, paths = learner.tree, Paths(known.spec, known.cases(200, np.random.default_rng(0)))
    cells = {
        n: grade_chances(paths.cell_reach(n, s.standing.model)) for n, s in tree.states.items()
    }

    def mean_grade(name, cell, grade):
        forced = cells[name].copy()
        forced[cell] = np.arange(forced.shape[1]) == grade
        chances = paths.chances(cells | {name: forced})[FINAL]
        return (chances @ np.arange(chances.shape[1])).mean()

    for name, found in stakes(tree, paths).items():
        slow = np.diff(
            [
                [mean_grade(name, *at) for at in row]
                for row in np.indices(cells[name].shape).transpose(1, 2, 0)
            ]
        )
        assert found == pytest.approx(slow + SHARED * slow.mean(), abs=0.002)


def test_a_filling_is_a_blended_mean_that_is_cut():
    fillings = _draw((3, 2), (False, False), 3, 0)
    reach = fillings.reach(np.array([[0, 1], [2, 0], [1, 1]]))
    for one, (place, cell) in product(range(0, 6000, 40), enumerate([(0, 1), (2, 0), (1, 1)])):
        scores, weights, vetoes, blend, cuts, noise = (part[one] for part in fillings)
        own = [scores[0, cell[0]], scores[1, cell[1]]]
        total = (1 - abs(blend)) * (own @ weights) + abs(blend) * (min if blend > 0 else max)(own)
        vetoed = any(veto and level == 0 for veto, level in zip(vetoes, cell, strict=True))
        slow = (not vetoed) / (1 + np.exp((cuts.astype(float) - total) / noise))
        assert reach[one, place] == pytest.approx(slow, abs=1e-4)


def test_measurements_and_blanks_keep_the_order_from_columns_to_final_grade():
    spec = Spec.from_dict(
        {
            "grades": ["no", "maybe", "yes"],
            "reversed": ["risk"],
            "columns": {"debt": "up", "job": ["fixed", "none"], "income": "up"},
            "parts": {"risk": {"from": ["debt", "job"], "grades": ["low", "high"]}},
        }
    )
    rng = np.random.default_rng(0)

    def rows(n):
        job = rng.choice(["fixed", "none", ""], n, p=[0.6, 0.3, 0.1])
        return pl.DataFrame({"debt": rng.random(n), "job": job, "income": rng.random(n)})

    learner = Hierarchy(rows(300), spec=spec)
    for _ in range(30):
        case = learner.values(cell := learner.ask())
        if cell.part:
            learner.tell(
                cell, "high" if case["debt"] + 0.3 * (case["job"] == "none") > 0.7 else "low"
            )
        else:
            learner.tell(
                cell, "no" if case["risk"] == "high" else ["maybe", "yes"][case["income"] > 0.5]
            )
    worse = rows(2000)
    better = worse.with_columns(
        pl.col("debt") - rng.random(2000) / 4, pl.col("income") + rng.random(2000) / 4
    )
    model, risky = (
        learner.freeze(),
        (worse["debt"] + 0.3 * (worse["job"] == "none") > 0.7).to_numpy(),
    )
    assert (model.reach(better) >= model.reach(worse) - 1e-6).all()
    assert (model.grading(better).predicted >= model.grading(worse).predicted).all()
    truth = np.where(risky, 0, 1 + (worse["income"] > 0.5).to_numpy())
    assert np.mean(model.grading(worse).predicted == truth) > 0.92
    shares = learner.shares()
    assert (
        shares.low - 0.06 <= np.bincount(truth) / 2000
    ).all() and shares.share.sum() == pytest.approx(1, abs=0.01)


def test_it_needs_fewer_questions_than_random_ones_with_a_plane():
    ours, peer = (
        np.sum([run(made_up(s, 7), s) for s in range(3)], axis=0)
        for run in (hierarchies.ours, hierarchies.peer)
    )
    assert ours[0] < 0.65 * peer[0] and ours[1] < peer[1]


@pytest.mark.parametrize("seed", range(6))
def test_with_slips_the_review_ends_in_the_right_tables_and_nothing_says_done_before(seed):
    known, rng = made_up(seed, 6), np.random.default_rng(seed)
    learner = Hierarchy(None, spec=known.spec)
    cases = known.cases(1000, rng)
    truth = known.grades(cases)

    def slip(grade, k):
        return (
            rng.choice([g for g in (grade - 1, grade + 1) if 0 <= g < k])
            if rng.random() < 0.1
            else grade
        )

    def is_right():
        found = learner.grading(cases).parts
        return all((found[name] == truth[name]).all() for name in truth)

    while not learner.advice().stop:
        if not answer(learner, known, 5, slip):
            for name, part in learner.parts.items():
                for entry in [a for pair in part.clashes(1) for a in pair] or part.review()[:3]:
                    cell = PartCell(name, entry.row)
                    learner.tell(cell, known.answer(name, learner.values(cell)))
    assert is_right()


def test_a_whole_case_tests_the_parts_and_bounds_nothing():
    learner = Hierarchy(None, spec=TANGLED.spec)
    assert not learner.tell(17, "0").clash and learner.progress()[1:3] == (1, 0)
    answer(learner, TANGLED)
    assert [a.row for a in learner.against_parts()] == [17] and learner.grading().clash[17]
    assert (learner.grading().grade[17], learner.grading().predicted[17]) == (0, 2)
    assert learner.tell({"a": 0, "b": 0, "c": 0}, "2").clash
    with pytest.raises(MonogradeError, match="belongs to one part"):
        learner.add_rule({"a": 2}, at_least="1")


def test_a_batch_or_one_part_can_be_asked():
    learner = Hierarchy(None, spec=TANGLED.spec)
    cells = [question.row for question in learner.questions(6)]
    assert len(set(cells)) == 6 and len({cell.part for cell in cells}) > 1
    assert {question.row.part for question in learner.questions(3, "Fit")} == {"fit"}
    learner.skip(cells[0])
    assert learner.ask() != cells[0]
    with pytest.raises(MonogradeError, match="Hierarchy"):
        Learner(TANGLED.cases(5, np.random.default_rng(0)), spec=TANGLED.spec)


@pytest.mark.parametrize("seed", range(3))
def test_a_cell_is_needless_exactly_if_the_others_imply_it(seed):
    policy = made_up(seed)
    learner = Hierarchy(None, spec=policy.spec)
    for name, part in learner.parts.items():
        state = part.state
        rows, k = state.open, state.n_grades
        cells = (PartCell(name, int(state.pool.first[row])) for row in rows)
        truth = np.array([int(policy.answer(name, learner.values(cell))) for cell in cells])
        sure = (truth[:, None] >= np.arange(1, k))[..., None].astype(float)
        ranks, wanted = state.ranks[rows], []
        for own, grade in enumerate(truth):
            others = [j for j in range(len(rows)) if j != own and truth[j] == grade]
            lifted = grade == 0 or any((ranks[j] <= ranks[own]).all() for j in others)
            capped = grade == k - 1 or any((ranks[j] >= ranks[own]).all() for j in others)
            wanted.append(lifted and capped)
        assert needless(state, rows, sure) == pytest.approx(np.array(wanted, float), abs=0.01)


def test_the_allowance_for_straying_grades_does_not_add_up_over_the_parts():
    X = np.random.default_rng(1).random((300, 8)).round(3)
    names = [f"c{j}" for j in range(8)]
    parts = {f"p{i}": {"from": names[2 * i : 2 * i + 2], "grades": ["0", "1"]} for i in range(4)}
    spec = {"grades": ["0", "1"], "columns": dict.fromkeys(names, "up"), "parts": parts}
    learner = Hierarchy(pl.DataFrame(X, schema=names), spec=Spec.from_dict(spec))
    for _ in range(100):
        cell = learner.ask()
        values = list(learner.values(cell).values())
        passes = "0" not in values if cell.part == FINAL else sum(values) > 0.9
        learner.tell(cell, str(int(passes)))
    grading = learner.grading()
    assert grading.confidence[grading.grade == 1].max() > 0.85


def test_a_large_part_does_not_wait_for_spot_checks_that_nobody_asks():
    table = pl.DataFrame(np.random.default_rng(0).integers(30, size=(600, 2)), schema=["a", "b"])
    parts = {"p": {"from": ["a", "b"], "grades": ["0", "1"]}}
    spec = {"grades": ["0", "1"], "columns": dict.fromkeys("abc", "up"), "parts": parts}
    learner = Hierarchy(table.with_columns(c=pl.col("a") % 2), spec=Spec.from_dict(spec))
    while (cell := learner.ask()) is not None:
        first, second = map(int, learner.values(cell).values())
        passes = first and second if cell.part == FINAL else first >= 12 and second >= 8
        learner.tell(cell, str(int(passes)))
    assert learner.parts["p"].advice().stop and learner.parts["p"].ask() is not None
