"""Markdown tables. A cell is our mean ± its standard error, then the published figure."""

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from benchmarks.papers import published
from benchmarks.papers.experiments import CONE_SETS, MODELS, RELABELLED

# (setting, method, measure, at) to the mean over the repetitions and its standard error.
Summary = dict[tuple[str, str, str, int], tuple[float, float]]


def summarize(raw: pl.DataFrame) -> Summary:
    value = pl.col("value")
    groups = raw.group_by("setting", "method", "measure", "at")
    rows = groups.agg(mean=value.mean(), error=value.std() / pl.len().sqrt()).iter_rows()
    return {row[:4]: row[4:] for row in rows}


def markdown(summary: Summary) -> str:
    grades = {f"normal {k} 0.5": f"{k} grades" for k in published.TABLE_5_ALL}
    table_5 = {(f"normal {k} 0.5", *rest): row for (k, *rest), row in published.TABLE_5.items()}
    all_5 = dict(zip(grades, published.TABLE_5_ALL.values(), strict=True))
    parts = {
        "Table 4": _questions(summary, published.TABLE_4, (20, 50, 80, 100)),
        "Table 4, lower bound": _information(summary),
        "Table 5": _accuracy(summary, table_5, all_5, (5, 10, 20, 50), grades),
        "Table 6": _properties(summary),
        "Table 7": _questions(summary, published.TABLE_7, (20, 50, 80, 100)),
        "Table 8, questions": _questions(summary, published.TABLE_8_QUESTIONS, (20, 50, 80)),
        "Table 8, accuracy": _accuracy(
            summary, published.TABLE_8_ACCURACY, published.TABLE_8_ALL, (5, 10, 20), {}
        ),
        "Table 8, relabellings": _relabellings(summary),
        "Cones, learning error": _errors(summary, "learning"),
        "Cones, testing error": _errors(summary, "testing"),
    }
    return "\n".join(f"## {title}\n\n{_table(rows)}" for title, rows in parts.items())


def _questions(summary: Summary, paper: dict, shares: Sequence[int]) -> Iterator[list[str]]:
    yield ["Data", "Strategy", *(f"{share}%" for share in shares)]
    for (setting, method), theirs in paper.items():
        ours = [summary[setting, method, "questions", share] for share in shares]
        yield [setting, method, *map(_cell, ours, theirs)]


def _accuracy(
    summary: Summary, paper: dict, with_all: dict, counts: Sequence[int], titles: dict[str, str]
) -> Iterator[list[str]]:
    yield ["Data", "Strategy", *map(str, counts), "All"]
    last = None
    for (setting, method, measure), theirs in paper.items():
        ours = [summary[setting, method, measure, count] for count in counts]
        name = f"{method}, partial" if measure == "partial" else method
        best = _cell(summary[setting, "all", "accuracy", 0], with_all[setting])
        yield [
            titles.get(setting, setting),
            name,
            *map(_cell, ours, theirs),
            best * (setting != last),
        ]
        last = setting


def _information(summary: Summary) -> Iterator[list[str]]:
    yield ["Data", "Bits", "gbs, questions to settle 100%"]
    for (setting, method), theirs in published.TABLE_4.items():
        if method == "gbs":
            bits = "{:.1f} ± {:.1f}".format(*summary[setting, "all", "bits", 0])
            yield [setting, bits, _cell(summary[setting, method, "questions", 100], theirs[-1])]


def _relabellings(summary: Summary) -> Iterator[list[str]]:
    yield ["Data", "Questions for 20%", "For 80%", "Accuracy after 5", "With all grades"]
    for name in RELABELLED:
        questions = published.TABLE_8_QUESTIONS[name, "greedy"]
        paper = {
            ("greedy", "questions", 20): questions[0],
            ("greedy", "questions", 80): questions[2],
            ("greedy", "accuracy", 5): published.TABLE_8_ACCURACY[name, "greedy", "accuracy"][0],
            ("all", "accuracy", 0): published.TABLE_8_ALL[name],
        }
        setting = f"{name}, highest"
        yield [setting, *(_cell(summary[setting, *key], theirs) for key, theirs in paper.items())]


def _properties(summary: Summary) -> Iterator[list[str]]:
    yield ["Data", "Rows", "Grades", "Columns", "Comparability"]
    for name, theirs in published.TABLE_6.items():
        ours = [summary[name, "table", fact, 0][0] for fact in ("n", "k", "columns", "c")]
        yield [name, *(f"{round(a, 3):g} ({b})" for a, b in zip(ours, theirs, strict=True))]


def _errors(summary: Summary, measure: str) -> Iterator[list[str]]:
    yield ["Data", *(method.capitalize() for method in MODELS)]
    for name in CONE_SETS:
        yield [name, *("{:.3f} ± {:.3f}".format(*summary[name, m, measure, 0]) for m in MODELS)]
    slides = {m: str(errors[measure == "testing"]) for m, errors in published.RED_LIST.items()}
    yield ["Red List, as published", *(slides.get(method, "") for method in MODELS)]


def _cell(ours: tuple[float, float], theirs: float) -> str:
    return f"{ours[0]:.1f} ± {ours[1]:.1f} ({theirs})"


def _table(rows: Iterable[list[str]]) -> str:
    header, *body = rows
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *body])
