"""The grading as minimal if-then rules: in words, as JSON and as SQL."""

from monograde.project.rules.minimal import Rules, make_rules
from monograde.project.rules.rule import Condition, Rule

__all__ = ["Condition", "Rule", "Rules", "make_rules"]
