"""How a scorecard is made from a learner, measured and revised. See docs/scorecard.md."""

from monograde.handover.scorecard.fitting.making import make_scorecard

__all__ = ["make_scorecard"]
