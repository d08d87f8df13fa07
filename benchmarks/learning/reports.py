"""From each experiment's raw rows to Markdown tables."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import polars as pl

SURE = 0.9


def shapes(raw: pl.DataFrame) -> str:
    ours = raw.filter(method="monograde")
    return "\n\n".join([errors(raw), confidence(ours), stopping(ours)])


def errors(raw: pl.DataFrame) -> str:
    def cell(part: pl.DataFrame) -> str:
        return f"{_after(part, 'error', (10, 20, 50))}; {_after(part, 'f1', [50])}"

    return _by_method(raw, "Error after 10 / 20 / 50; F1 after 50", cell)


def accuracy(raw: pl.DataFrame) -> str:
    title = "Accuracy after 5 / 10 / 20"
    return _by_method(raw, title, lambda part: _after(part, "accuracy", (5, 10, 20)))


def confidence(raw: pl.DataFrame) -> str:
    """Mean confidence less accuracy, in points, pooled over the runs."""

    def cells(part: pl.DataFrame) -> Iterable[str]:
        for asked in (20, 50):
            said, right = _pooled(part.filter(asked=asked), "confidence", "right")
            sure = said > SURE
            yield _excess(said, right)
            yield f"{_excess(said[sure], right[sure])} ({sure.mean():.0%} of rows)"

    heads = [f"{rows} at {asked}" for asked in (20, 50) for rows in ("All", f"Above {SURE}")]
    return _by_table(raw, ["Confidence less accuracy", *heads], cells)


def stopping(raw: pl.DataFrame) -> str:
    """What twenty more answers brought, after the first advice to stop."""
    keys = ["table", "seed", "asked"]
    later = raw.select(*keys, "error", "f1").with_columns(pl.col("asked") - 20)
    fired = raw.join(later, keys).filter("stop").sort("asked").unique(keys[:2], keep="first")
    gain, f1 = fired["error"] - fired["error_right"], fired["f1_right"] - fired["f1"]
    early = ((gain > 3) | (f1 > 10)).sum()
    line = [f"{len(fired)} of {raw.n_unique(keys[:2])}", f"{fired['asked'].median()}", f"{early}"]
    return _markdown(["Runs advised to stop", "At answer (median)", "Too early"], [line])


def shares(raw: pl.DataFrame) -> str:
    def cells(part: pl.DataFrame) -> list[str]:
        right, wrong = part.filter(shares="right"), part.filter(shares="wrong")
        return [_after(right, "error", [10]), _after(wrong, "error", (10, 50))]

    return _by_table(raw, ["Error", "Right shares, after 10", "Wrong ones, after 10 / 50"], cells)


def blanks(raw: pl.DataFrame) -> str:
    def cells(part: pl.DataFrame) -> Iterable[str]:
        for asked in (20, 50):
            then = part.filter(asked=asked)
            said, right, half = _pooled(then, "confidence", "right", "half_blank")
            yield _excess(said[half], right[half])
            yield f"{100 * then['advice_error'].mean():+.1f}"

    heads = [f"{what} at {asked}" for asked in (20, 50) for what in ("Half-blank rows", "Advice")]
    return _by_table(raw, ["Confidence less accuracy", *heads], cells)


def reversals(raw: pl.DataFrame) -> str:
    def cells(part: pl.DataFrame) -> list[str]:
        turned, sound = part.filter("turned"), part.filter(turned=False)
        shares = turned["named"], turned["alarm"], sound["alarm"]
        return [f"{share.mean():.0%}" for share in shares]

    return _by_table(raw, ["Columns", "Named", "Another named", "Named with none reversed"], cells)


def caught(raw: pl.DataFrame) -> str:
    heads = ["Slips caught", "By a clash", "Or among the first five reviews"]
    return _by_table(
        raw, heads, lambda part: [f"{part[c].mean():.0%}" for c in ("clash", "caught")]
    )


def settling(raw: pl.DataFrame) -> str:
    def cell(part: pl.DataFrame) -> str:
        means = part.group_by("table").agg(pl.col("questions").mean())["questions"]
        return f"{np.exp(means.log().mean()):.1f}"

    return _by_method(raw, "Questions to settle (the mean is geometric)", cell)


def full(raw: pl.DataFrame) -> str:
    return _by_method(raw, "Mean absolute error", lambda part: f"{part['error'].mean():.3f}")


def _pooled(raw: pl.DataFrame, *columns: str) -> list[np.ndarray]:
    return [np.concatenate(raw[column].to_list()) for column in columns]


def _excess(said: np.ndarray, right: np.ndarray) -> str:
    return f"{100 * (said.mean() - right.mean()):+.1f}" if len(said) else "none"


def _after(raw: pl.DataFrame, column: str, counts: Sequence[int]) -> str:
    return " / ".join(f"{raw.filter(asked=asked)[column].mean():.1f}" for asked in counts)


def _by_method(raw: pl.DataFrame, title: str, cell: Callable[[pl.DataFrame], str]) -> str:
    methods = raw["method"].unique(maintain_order=True)
    return _by_table(raw, [title, *methods], lambda p: [cell(p.filter(method=m)) for m in methods])


def _by_table(
    raw: pl.DataFrame, heads: Sequence[str], cells: Callable[[pl.DataFrame], Iterable[str]]
) -> str:
    parts = [*raw.group_by("table", maintain_order=True), (["**all**"], raw)]
    return _markdown(heads, [[str(name), *cells(part)] for (name,), part in parts])


def _markdown(heads: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(line)} |" for line in [heads, ["---"] * len(heads), *lines])
