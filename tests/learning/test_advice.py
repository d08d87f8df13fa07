"""Each rule of the advice and of a share's interval, under a model that is made by hand."""

import numpy as np
import polars as pl
import pytest

from monograde import Learner, Spec
from monograde.learning import Hierarchy
from monograde.learning.claims.forecast import forecast

N = 2000
# No row is above another, so nothing is implied. The first column counts, and runs from 0 to 1.
APART = np.column_stack([np.arange(N) / N, -np.arange(N)])


class Edges:
    """In each draw, a row reaches a grade from an edge in the first column on.

    Every row reaches it with the chance `floor` too. `blur` is the width of the edge.
    """

    def __init__(self, *edges, floor=0.0, blur=1e-6):
        self.edges, self.floor, self.blur = np.array(np.broadcast_arrays(*edges)), floor, blur

    def fit(self, points, table):
        return self

    def reach(self, values):
        return self.reach_by_draw(values).mean(axis=2)

    def reach_by_draw(self, values):
        beyond = (values[:, :1, None] - self.edges) / self.blur
        return self.floor + (1 - self.floor) * (beyond + 0.5).clip(0, 1)


def about(edge, doubt=0.0):
    return np.linspace(edge - doubt, edge + doubt, 41)


def taught(model, answers=40, table=APART, top=None):
    """It has answered so many rows as the middle draw would, or at most with the grade `top`."""
    learner = Learner(table, len(model.edges) + 1, model=model)
    for row in np.linspace(0, len(table) - 1, answers).astype(int):
        grade = int((table[row, 0] >= model.edges[:, 20]).sum())
        learner.tell(row, grade if top is None else min(grade, top), peeked=True)
    return learner


def goes_on(learner, words):
    advice = learner.advice()
    return words in advice.message and not advice.stop


def test_a_sure_model_advises_to_stop_but_not_after_few_answers():
    advice = taught(Edges(about(0.5, 0.002))).advice()
    assert advice.stop and advice.message.endswith("a good place to stop.")
    assert goes_on(taught(Edges(about(0.5, 0.002)), answers=30), "rests on few answers")


def test_the_forecast_is_the_doubt_that_answers_can_remove():
    advice = taught(Edges(about(0.5, 0.3))).advice()
    assert advice.right_now == pytest.approx(0.85, abs=0.015)
    assert advice.after_ten - advice.right_now == pytest.approx(0.15 * 10 / 55, abs=0.005)
    assert "Ten more answers would bring that to about 88%" in advice.message and not advice.stop
    assert goes_on(taught(Edges(about(0.5, 0.08))), "would still add to that")
    assert taught(Edges(about(0.5), blur=0.6)).advice().stop, "no answer removes mere noise"


def test_in_a_small_table_the_answered_rows_themselves_are_a_gain():
    assert goes_on(taught(Edges(about(0.5), blur=1), table=APART[::20]), "more answers would bring")


def test_a_rare_grade_that_more_answers_would_find_is_worth_going_on_for():
    edges = [about(edge) for edge in (0.2, 0.4, 0.6)]
    learner = taught(Edges(*edges, about(0.97, 0.02)))
    assert goes_on(learner, "help to find the rows of grade 4")


def test_so_are_several_that_would_each_gain_a_little():
    learner = taught(Edges(*(about(edge, 0.0055) for edge in (0.9, 0.92, 0.94, 0.96, 0.98))))
    assert forecast(learner.state).f1_gains(20).max() < 0.05
    assert goes_on(learner, "help to find the rows of grade")


def test_so_is_one_of_which_many_rows_are_missed_however_slow_the_gain():
    learner = taught(Edges(about(0.93, 0.065), blur=0.22), answers=300)
    assert learner.advice().right_now > 0.94
    assert goes_on(learner, "help to find the rows of grade 1")
    assert "% of those of grade 1. " in learner.advice().message


def test_a_grade_of_a_few_rows_has_no_share_worth_waiting_for():
    advice = taught(Edges(np.array([0.997] * 3 + [0.999] * 38), blur=0.004)).advice()
    assert advice.stop and "but only" not in advice.message


def test_a_vague_share_is_no_place_to_stop():
    edges = np.array([0.93] * 3 + [0.97] * 35 + [0.98] * 3)
    assert goes_on(taught(Edges(edges)), "The share of grade 1 is still vague: 1.7% to 8.2%")


@pytest.mark.parametrize("doubt", [0, 0.01])
def test_a_hierarchy_weighs_a_rare_final_grade_though_each_part_would_stop(doubt):
    """A case fails if it is worn and exposed, and the exposed ones are all close calls."""
    parts = {"worn": {"from": ["a", "b"], "grades": ["0", "1"]}}
    columns = {"a": "up", "b": "up", "exposed": [0, 1]}
    spec = Spec.from_dict({"grades": ["pass", "fail"], "columns": columns, "parts": parts})
    exposed = (abs(APART[:, 0] - 0.5) < 0.012).astype(int)
    table = pl.DataFrame(APART, schema=["a", "b"]).with_columns(exposed=exposed)
    whole = Hierarchy(table, spec=spec)
    worn = Learner(table, spec=spec.of_part("worn"), model=Edges(about(0.5, doubt)))
    final, whole.parts["worn"] = whole.parts[""], worn
    for row in range(0, N, 50):
        worn.tell(row, int(row >= N / 2), peeked=True)
    for exposed, is_worn in 2 * [(0, 0), (0, 1), (1, 0), (1, 1)]:
        final.tell({"worn": is_worn, "exposed": exposed}, spec.grades[exposed & is_worn])
    assert worn.advice().stop
    if doubt:
        assert goes_on(whole, "help to find the rows of grade fail")
        assert "% of those of grade fail. " in whole.advice().message
    else:
        assert whole.advice().stop


def test_nor_is_a_grade_that_no_row_has_had():
    assert goes_on(taught(Edges(about(0.5), about(2)), top=1), "No row has had grade 2 yet")


def test_nor_a_direction_that_is_in_doubt():
    table = np.column_stack([np.random.default_rng(0).random((N, 2)), APART])
    learner = Learner(table, 2, model=Edges(about(0.5)))
    for row in range(150):
        learner.tell(row, int(learner.cases.values[row, :2] @ [1, -1] > 0), peeked=True)
    assert goes_on(learner, "The direction of")


def test_nor_a_clash_that_leaves_rows_open():
    learner = taught(Edges(about(0.5)), table=np.vstack([APART, APART[:1]]), answers=41)
    assert learner.advice().stop
    learner = taught(Edges(about(0.5)), table=np.vstack([APART[:1], APART[:1], APART]))
    learner.tell(1, 1, peeked=True)
    assert goes_on(learner, "Some rows stay open until the clashes are resolved")


def test_tiny_chances_do_not_add_up_to_a_share_unless_the_answers_show_slips():
    learner = taught(Edges(about(0.985), floor=0.01))
    assert learner.shares().share[1] == pytest.approx(0.015, abs=0.001)
    assert learner.shares().high[1] < 0.017
    assert learner.ranking().expected_top.max() == pytest.approx(30, abs=1)
    learner.tell(300, 1), learner.tell(700, 1)
    assert learner.shares().share[1] == pytest.approx(0.025, abs=0.002)


def test_a_row_that_was_answered_high_ranks_high_whatever_the_model_thinks():
    learner = taught(Edges(about(0.9)), answers=2)
    learner.tell(5, 1)
    assert learner.predict_proba()[5, 1] < learner.predict_proba()[1900, 1]
    assert learner.ranking().rank[5] <= 201 and learner.ranking().rank[[0, 1799]].min() > 201


def test_close_calls_are_counted_but_the_interval_allows_for_noise():
    shares = taught(Edges(about(0.985), blur=0.4)).shares()
    assert shares.share[1] == pytest.approx(0.015, abs=0.001)
    assert shares.low[1] < 0.015 and shares.high[1] > 0.055


def test_an_interval_is_wider_than_the_draws_own_spread():
    shares = taught(Edges(about(0.5, 0.1)), answers=2).shares()
    assert (shares.low[1], shares.high[1]) == pytest.approx((0.381, 0.619), abs=0.003)


@pytest.mark.parametrize(
    ("model", "each_side"),
    [
        (Edges(about(0.5, 0.1), blur=2), 0.12),  # the draws count further apart than they weigh
        (Edges(about(0.5), blur=1), 0.018),  # they agree, but each row is a matter of luck
        (Edges(about(0.50025)), 1 / N),  # nothing is in doubt, yet a row may be wrong
    ],
)
def test_an_interval_allows_for_each_kind_of_doubt(model, each_side):
    share, low, high = (part[1] for part in taught(model, answers=2).shares()[:3])
    assert (share - low, high - share) == pytest.approx((each_side, each_side), rel=0.1)


def test_a_sure_share_of_a_long_table_rests_on_enough_rows():
    table = np.column_stack([np.arange(300_000) / 300_000, -np.arange(300_000)])
    shares = taught(Edges(about(0.995)), answers=2, table=table).shares()
    assert shares.share[1] == pytest.approx(0.005, rel=0.03)
    assert 0.0047 < shares.low[1] < 0.00495 and 0.00505 < shares.high[1] < 0.0053


def test_stopping_waits_for_the_last_spot_checks():
    learner = Learner(np.arange(5000)[:, None], 2)
    learner.tell(1500, 0)
    learner.tell(1501, 1)
    while (row := learner.ask()) is not None:
        advice = learner.advice()
        assert not advice.stop and advice.message.endswith("A few last questions remain.")
        learner.tell(row, int(row > 1500))
    assert learner.spot_checks.asked > 5 and learner.advice().stop


def test_advice_takes_no_question_from_a_strategy_of_ones_own():
    class Listed:
        rows = iter(range(5))

        def choose(self, state, rng):
            return next(self.rows)

    learner = Learner(np.arange(5)[:, None], 2, strategy=Listed())
    learner.tell(1, 0)
    learner.tell(2, 1)
    assert learner.advice().stop and learner.ask() == 0
