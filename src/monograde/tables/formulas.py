"""The text of a formula, and its tree. A formula is parsed here, and is never run as code."""

import math
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from monograde.errors import SpecError
from monograde.tables.limits import MAX_FORMULA_DEPTH, MAX_FORMULA_SIGNS
from monograde.tables.names import quoted

_BARE = r"[^\W\d]\w*"
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    rf"|(?P<name>{_BARE}|`(?:[^`]|``)+`)|\S"
)
FORMS = (
    "Use + - * /, brackets, numbers and the names of columns. Put a name that has spaces or "
    "signs between backticks, like `net income`."
)


class Chain(NamedTuple):
    """A sum or a product, worked from left to right. Each step is a sign and what follows it."""

    steps: tuple[tuple[str, "Node"], ...]

    @property
    def is_sum(self) -> bool:
        return self.steps[0][0] in "+-"


Node = str | float | Chain  # a column's name, a number, or more


@lru_cache(maxsize=1024)
def parse(text: str) -> Node:
    """The tree of a formula. An error's cause goes on from "The formula of column 'x' ".

    >>> parse("`net pay` / 12").steps
    (('*', 'net pay'), ('/', 12.0))
    """
    tokens = list(_TOKEN.finditer(text))
    if len(tokens) > MAX_FORMULA_SIGNS:
        raise too_large(f"has more than {MAX_FORMULA_SIGNS} names, numbers, signs and brackets")
    tokens.reverse()
    tree = _chain(tokens, "+-")
    if tokens:
        raise _unexpected(tokens, "a sign")
    if _depth(tree) > MAX_FORMULA_DEPTH:
        raise too_large(f"has sums and products more than {MAX_FORMULA_DEPTH} deep in one another")
    return tree


def too_large(problem: str) -> SpecError:
    return SpecError(
        f"{problem}, counting the formulas that it uses.",
        remedy="Work out a part of it in the table.",
    )


def names_in(node: Node) -> Iterator[str]:
    """The columns that a tree names, from left to right."""
    if isinstance(node, str):
        yield node
    elif isinstance(node, Chain):
        for _, part in node.steps:
            yield from names_in(part)


def written(name: str) -> str:
    """A column's name as a formula has it."""
    return name if re.fullmatch(_BARE, name) else f"`{name.replace('`', '``')}`"


def rewritten(text: str, put: Callable[[str], str]) -> str:
    """The formula with what `put` gives in place of each name."""
    return _TOKEN.sub(lambda token: put(_name(token[0])) if token["name"] else token[0], text)


def _name(token: str) -> str:
    return token[1:-1].replace("``", "`").strip() if token[0] == "`" else token


def _chain(tokens: list[re.Match[str]], signs: str) -> Node:
    """Take a sum, or a product, off the end of the reversed `tokens`."""

    def part() -> Node:
        return _chain(tokens, "*/") if signs == "+-" else _factor(tokens)

    steps = [(signs[0], part())]
    while tokens and tokens[-1][0] in signs:
        steps.append((tokens.pop()[0], part()))
    return Chain(tuple(steps)) if len(steps) > 1 else steps[0][1]


def _factor(tokens: list[re.Match[str]]) -> Node:
    if not tokens or not (tokens[-1].lastgroup or tokens[-1][0] in "+-("):
        raise _unexpected(tokens, "a name or a number")
    token = tokens.pop()
    if token.lastgroup:
        return _name(token[0]) if token["name"] else float(token[0])
    if token[0] != "(":
        return _factor(tokens) if token[0] == "+" else Chain((("-", _factor(tokens)),))
    inside = _chain(tokens, "+-")
    if not tokens or tokens[-1][0] != ")":
        raise _unexpected(tokens, "a sign or a closing bracket")
    tokens.pop()
    return inside


def _unexpected(tokens: list[re.Match[str]], wanted: str) -> SpecError:
    if not tokens:
        return SpecError(f"ends where {wanted} should follow.", remedy=FORMS)
    found = f"{quoted(tokens[-1][0])} at character {tokens[-1].start() + 1}"
    return SpecError(f"has {found}, where {wanted} should stand.", remedy=FORMS)


def _depth(node: Node) -> int:
    return 1 + max(_depth(part) for _, part in node.steps) if isinstance(node, Chain) else 0


def safe_digits(tree: Node) -> int:
    """How many digits each input may have, before or after the point, with no step past 1e280."""

    def digits(node: Node, each: int) -> float:
        if not isinstance(node, Chain):
            return each if isinstance(node, str) else abs(math.log10(node or 1))
        parts = [digits(part, each) for _, part in node.steps]
        return max(parts) + 17 if node.is_sum else sum(parts)

    if not (
        safe := next((each for each in (100, 50, 30, 20, 12, 6, 3) if digits(tree, each) < 280), 0)
    ):
        raise too_large("could give a number too large or too small to hold")
    return safe
