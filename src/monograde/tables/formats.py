"""Number formats, in the codes that spreadsheets use: `0%`, `"$"#,##0`, `dd/mm/yyyy`.

The codes are those of ECMA-376, part 1, section 18.8.31. One that would hide the size of a value,
by scaling it or by a condition, counts as no format, or as a plain percent.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache

TRUTH = '"TRUE";"TRUE";"FALSE"'
TEXT = "@"
WORKED_OUT = "[General]"  # of a formula: a long number is cut short, and a duration is in days

_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|[_*].|\[[A-Za-z]{3,}[0-9]*\]')
_FIGURES = re.compile(r"([^#0?.,@/\[]*)([#0?,]*[#0?])(?:\.(0*)[#?]*)?([^#0?.,@/\[]*)")
_DATE_PARTS = dict(d="%d", dd="%d", m="%m", mm="%m", mmm="%b", mmmm="%B", yy="%y", yyyy="%Y")  # noqa: C408


@dataclass(frozen=True)
class NumberFormat:
    """What a code does to a positive number."""

    before: str = ""
    after: str = ""
    percent: bool = False  # whether the number is shown a hundred times as large
    grouped: bool = False
    figures: int = 1  # before the decimal mark, at least
    places: int = 0  # after it, at least

    @classmethod
    def like(cls, text: str, decimal: str) -> "NumberFormat":
        """The format under which a number looks like this one, such as "$1,200.50"."""
        before, digits, after = re.split(r"([.,]?\d(?:.*\d)?)", re.sub("[-+−–()]", "", text))
        whole, _, fraction = digits.partition(decimal)
        grouped = not (whole or "0").isdigit()
        return cls(before.lstrip(), after.rstrip(), "%" in after, grouped, places=len(fraction))

    @property
    def unit(self) -> str:
        """The currency or other text around the number."""
        return "" if self.percent else (self.before + self.after).strip()

    @property
    def code(self) -> str:
        """What `number_format` reads."""
        digits = ("#,##0" if self.grouped else "0") + ("." + "0" * self.places).rstrip(".")
        after = self.after if self.percent else f'"{self.after}"'
        return f'"{self.before}"{digits}{after}'.replace('""', "")

    def text(self, number: Decimal, decimal: str = ".") -> str:
        """The number with every digit that it has."""
        size = abs(number).scaleb(2 * self.percent).normalize()
        whole, _, fraction = f"{size:f}".partition(".")
        if self.grouped:
            whole = f"{int(whole):,}".replace(",", "," if decimal == "." else ".")
        money = fraction and not self.percent and re.search("[$£€]", self.before + self.after)
        fraction = fraction.ljust(max(self.places, 2 if money else 0), "0")
        digits = whole.zfill(self.figures) + (decimal + fraction if fraction else "")
        return f"{'-' if number < 0 else ''}{self.before}{digits}{self.after}".strip()


@lru_cache(maxsize=1024)
def number_format(code: str) -> NumberFormat:
    """Read a code. For one that is not about plain numbers, the result changes nothing."""
    literals: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        literals.append("".join(found.groups("")))
        return "\0"

    bare = _LITERAL.sub(set_aside, code).partition(";")[0]
    found = _FIGURES.fullmatch(bare)
    if found is None or re.search("[A-Za-z]", bare):
        return NumberFormat(after="%", percent=True) if "%" in bare else NumberFormat()
    before, whole, fraction, after = found.groups("")
    before, after = (re.sub("\0", lambda _: literals.pop(0), side) for side in (before, after))
    return NumberFormat(
        before.lstrip(), after.rstrip(), "%" in bare, "," in whole, whole.count("0"), len(fraction)
    )


def is_fixed(code: str) -> bool:
    """Whether a code shows plain numbers, always with the same count of decimals."""
    bare = _LITERAL.sub("", code).partition(";")[0]
    return bool(_FIGURES.fullmatch(bare)) and not re.search(r"[A-Za-z]|\.0*[#?]", bare)


def conventions_of(code: str) -> frozenset[str]:
    """Whether a code for dates has the "day" or the "month" first, if it has them as numbers."""
    order = re.match(r"(d+)\W+mm?\W|mm?\W+d", code.lower())
    return frozenset() if order is None else frozenset(["day" if order[1] else "month"])


def date_text(moment: date, code: str) -> str:
    """A date under its code if that hides nothing, and else as 2024-03-25. A time follows it."""
    day = moment.date() if isinstance(moment, datetime) else moment
    bare = re.split(r"[ t]*h|;", _LITERAL.sub(lambda m: "".join(m.groups("")), code).lower())[0]
    pattern = re.sub("d+|m+|y+", lambda part: _DATE_PARTS.get(part[0], "%!"), bare)
    text = day.isoformat()
    with suppress(ValueError, re.error):
        if datetime.strptime(day.strftime(pattern), pattern).date() == day:
            text = day.strftime(pattern)
    if isinstance(moment, datetime) and moment.time() != time():
        return f"{text} {moment.timetz()}".removesuffix("" if moment.tzinfo else ":00")
    return text


def infinite_text(value: float) -> str:
    """What a formula gives for a division by zero."""
    return "infinite" if value > 0 else "-infinite"


def clock_text(span: timedelta, seconds: bool = True) -> str:
    """A span as hours:minutes:seconds. Without `seconds`, none are shown if there are none."""
    hours, rest = divmod(abs(span), timedelta(hours=1))
    text = f"{'-' if span < timedelta() else ''}{hours}{str(rest)[1:]}"
    return text if seconds else text.removesuffix(":00")
