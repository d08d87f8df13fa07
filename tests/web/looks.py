"""Awkward tables, and the checks that every screen has to pass with them."""

from datetime import date, timedelta
from functools import cache
from importlib.resources import files

import numpy as np
import polars as pl

WINDOWS = {"desktop": {"width": 1280, "height": 720}, "phone": {"width": 360, "height": 740}}
SMALL_PHONE = {"width": 360, "height": 640}
RATINGS = ["D", "C", "CC", "CCC", "B", "BB", "BBB-", "BBB", "A", "AA", "AAA", "Government-backed"]
COVER = ["none at all", "a guarantor in the family", "a first charge on a freehold property"]
TOWNS = [f"{a}{b}" for a in ("Ash", "Bram", "Cold", "Dun", "Elm") for b in ("by", "ford", "ham")]
TOWNS += [f"Great {town}" for town in TOWNS]


def awkward_table(columns=25, rows=60):
    """Long names and values, as text: money, percents, dates, long levels and thirty towns."""
    rng = np.random.default_rng(0)

    def spread(low, high):
        return rng.integers(low, high, rows).tolist()

    table = {
        "Application reference": [f"APP-2024-{n:06}" for n in range(rows)],
        "Outstanding mortgage balance": [str(n) for n in spread(100_000, 990_000)],
        "Gross annual household income": [f"${n:,}.50" for n in spread(20_000, 12_000_000)],
        "Revolving credit utilisation": [f"{n / 10}%" for n in spread(0, 1000)],
        "Security offered for the loan": [COVER[n] for n in spread(0, 3)],
        "Customer of the bank since": [
            f"{date(2001, 1, 13) + timedelta(n):%d/%m/%Y}" for n in spread(0, 8000)
        ],
        "Town of the nearest branch": [TOWNS[n % len(TOWNS)] for n in range(rows)],
    }
    for n in range(columns - 6):
        name = f"Average_monthly_balance_in_period_{n + 1}"
        table[name] = [f"£{amount:,}" for amount in spread(1_000, 9_000_000)]
    table["Underwriter's remarks"] = ["Moved house twice in the past year; papers pending"] * rows
    return pl.DataFrame(table)


def awkward_spec(table):
    """Twelve grades, and a direction for each column but the reference and the remarks."""
    columns = dict.fromkeys(table.columns[1:-1], "up") | {
        "Outstanding mortgage balance": "down",
        "Revolving credit utilisation": "down",
        "Security offered for the loan": COVER,
        "Customer of the bank since": "down",
        "Town of the nearest branch": "same",
    }
    return {"grades": RATINGS, "id": table.columns[0], "columns": columns}


# Words that break across lines, and values (class "whole") that do or that leave their box.
BROKEN = """() => {
    const scope = document.querySelector("dialog[open]") ?? document.body;
    const lines = (range) => new Set([...range.getClientRects()].map((r) => r.top | 0)).size;
    const [walker, range, broken] = [document.createTreeWalker(scope, 4), new Range(), []];
    const words = /[$£€]?\\b\\d[\\d.,/:%]*\\d%?|\\b[a-z]{2,12}\\b/gi;
    while (walker.nextNode()) {
        const text = walker.currentNode, element = text.parentElement;
        if (element.closest("code, option, svg, .upright") || !element.checkVisibility()) continue;
        const whole = element.matches(".whole:not(.sentence)");
        for (const word of text.data.matchAll(whole ? /.+/g : words)) {
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            if (lines(range) > 1 && !element.closest(".sentence")) broken.push(word[0]);
        }
        const box = element.closest(".scroll") ? null : element.closest(".card, dialog");
        const right = (part) => part.getBoundingClientRect().right;
        if (whole && box && right(element) > right(box)) broken.push(text.data);
    }
    return broken;
}"""

# Grade buttons that a tap at their middle would miss, without any scrolling.
OUT_OF_REACH = """() => [...document.querySelectorAll(".grades button")].filter((button) => {
    if (document.querySelector("dialog[open]") !== button.closest("dialog")) return false;
    const { x, y, width, height } = button.getBoundingClientRect();
    const found = document.elementFromPoint(x + width / 2, y + height / 2);
    return y + height > innerHeight || !button.contains(found);
}).map((button) => button.innerText)"""

SERIOUS = """async (rules) => {
    const options = { resultTypes: ["violations"], ...(rules && { runOnly: rules }) };
    const { violations } = await axe.run(document, options);
    return violations
        .filter(({ impact }) => ["serious", "critical"].includes(impact))
        .map(({ id, nodes }) => [id, nodes[0].html, nodes[0].failureSummary]);
}"""


@cache
def _axe():
    return files("axe_playwright_python").joinpath("axe.min.js").read_text("utf-8")


def check_layout(page):
    """No value breaks, nothing is wider than the window, and the grade buttons are in reach."""
    where = page.url, page.viewport_size
    faults = page.evaluate(BROKEN) + page.evaluate(OUT_OF_REACH)
    assert not faults, (faults, where)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), where


def check_looks(page):
    """The screen on show passes `check_layout` and axe-core, wide and narrow, light and dark."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(_axe())
    for window in reversed(WINDOWS.values()):
        page.set_viewport_size(window)
        page.evaluate("scrollTo(0, 0)")
        check_layout(page)
        for scheme, rules in (("dark", ["color-contrast"]), ("light", None)):
            page.emulate_media(color_scheme=scheme)
            faults = page.evaluate(SERIOUS, rules)
            assert not faults, (faults, page.url, window, scheme)
