"""The grading as minimal if-then rules: in words, as JSON and as SQL."""

from monograde.handover.conditions import Condition
from monograde.handover.rules.minimal import Rules, make_rules
from monograde.handover.rules.rule import Rule
from monograde.handover.rules.sections import PartRules

__all__ = ["Condition", "PartRules", "Rule", "Rules", "make_rules"]
