"""A learner at a glance, as HTML: what a notebook shows, and the head of the report."""

from html import escape

from monograde.learning.findings import Findings
from monograde.learning.plots.style import ANSWERED, ESTIMATED, IMPLIED


def summary_html(learner: Findings) -> str:
    """A bar of answered, implied and estimated rows above a few facts. It fits no model.

    Styles are inline and text takes its colour from the page, so it suits any notebook theme.
    """
    progress = learner.progress()
    parts = [
        ("answered", progress.answered, ANSWERED),
        ("implied", progress.implied, IMPLIED),
        ("estimated", progress.estimated, ESTIMATED),
    ]
    bar = "".join(f'<div style="flex:{n};background:{colour}"></div>' for _, n, colour in parts)
    key = "".join(
        f'<span style="margin-right:1.4em;white-space:nowrap">'
        f'<span style="color:{colour}">&#9632;</span> <b>{n:,}</b> {name}</span> '
        for name, n, colour in parts
    )
    facts = {
        "Rows": f"{progress.rows:,}",
        "Grades": " < ".join(map(str, learner.grades)),
        "Answers": f"{len(learner.answers):,}",
        "Clashes": f"{progress.clashes:,}",
        "Spot checks": _spot_checks(learner),
    }
    if not learner.trusted:
        facts["Implication"] = "not relied on: what the answers would imply is estimated instead"
    lines = "".join(
        f'<dt style="opacity:.7;float:none;width:auto">{name}</dt>'
        f'<dd style="margin:0;float:none;width:auto">{escape(fact)}</dd>'
        for name, fact in facts.items()
    )
    return (
        '<div class="monograde-summary" style="max-width:52em">'
        f'<div style="display:flex;height:14px;border-radius:7px;overflow:hidden">{bar}</div>'
        f'<p style="margin:.6em 0">{key}</p>'
        '<dl style="display:grid;grid-template-columns:max-content 1fr;gap:.15em 1.4em;margin:0">'
        f"{lines}</dl></div>"
    )


def _spot_checks(learner: Findings) -> str:
    checks = learner.spot_checks
    return f"{checks.held:,} of {checks.asked:,} held" if checks.asked else "none yet"
