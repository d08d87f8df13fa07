"""From each experiment's raw rows to Markdown tables."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from benchmarks.learning.experiments import GROUPS, METHODS, SCORED


def answers(raw: pl.DataFrame) -> str:
    raw = raw.with_columns(accuracy=100 * pl.col("right").list.mean())
    clean = raw.filter(slip=False)
    ours = clean.filter(method="monograde")
    return "\n\n".join([_accuracy(clean), _confidence(ours), _advice(ours), _slip(raw)])


def _accuracy(raw: pl.DataFrame) -> str:
    def line(title: str, names: Sequence[str]) -> list[str]:
        part = raw.filter(pl.col("table").is_in(names))
        return [title] + [_by_count(part.filter(method=method), "accuracy") for method in METHODS]

    lines = []
    for group, names in GROUPS.items():
        lines += [line(name, [name]) for name in names] + [line(f"**{group}, mean**", names)]
    return _markdown(["Test accuracy after 5 / 10 / 20 / 50", *METHODS], lines)


def _confidence(raw: pl.DataFrame) -> str:
    lines = []
    for (name,), part in raw.group_by("table", maintain_order=True):
        lines.append([name])
        for asked in (20, 50):
            rows = part.filter(asked=asked)
            sure, right = (100 * np.concatenate(rows[c].to_list()) for c in ("confidence", "right"))
            less, more = (right[half].mean() for half in np.array_split(np.argsort(sure), 2))
            lines[-1] += [f"{sure.mean():.1f} / {right.mean():.1f}", f"{more:.0f} / {less:.0f}"]
        lines[-1].append(f"{part.filter(asked=50)['trusted'].mean():.0%}")
    heads = [
        f"{what} at {asked}"
        for asked in (20, 50)
        for what in ("Confidence / accuracy", "Surer half / the other")
    ]
    return _markdown(["Table", *heads, "Still trusted at 50"], lines)


def _advice(raw: pl.DataFrame) -> str:
    lines = []
    for group, names in GROUPS.items():
        ten, twenty = (raw.filter(pl.col("table").is_in(names), asked=n) for n in (10, 20))
        shares = ten["said_now"], ten["pool_right"], ten["said_later"], twenty["pool_right"]
        lines.append([group, *(f"{share.mean():.1%}" for share in shares)])
    heads = ["Said at 10", "Right at 10", "Said of ten more", "Right at 20"]
    return _markdown(["Advice on the pool", *heads], lines)


def _slip(raw: pl.DataFrame) -> str:
    lines = []
    for name in GROUPS["consistent"]:
        part = raw.filter(table=name, method="monograde", asked=50)
        lines.append([name, *(f"{part.filter(slip=s)['accuracy'].mean():.1f}" for s in (0, 1))])
    return _markdown(["Accuracy after 50", "Clean", "With one early slip"], lines)


def slips(raw: pl.DataFrame) -> str:
    parts = [*raw.group_by("table", maintain_order=True), (["**mean**"], raw)]
    lines = [[n, f"{p['clash'].mean():.0%}", f"{p['caught'].mean():.0%}"] for (n,), p in parts]
    return _markdown(["Slips caught", "By a clash", "Or among the first five reviews"], lines)


def settling(raw: pl.DataFrame) -> str:
    lines, ratios = [], []
    for (name,), part in raw.group_by("table", maintain_order=True):
        auto, greedy = (part.filter(method=m)["questions"].mean() for m in ("auto", "greedy"))
        ratios.append(auto / greedy)
        checks = part.filter(method="auto")["checks"].mean()
        lines.append([name, f"{auto:.1f}", f"{greedy:.1f}", f"{ratios[-1]:.2f}", f"{checks:.0f}"])
    lines.append(["**geometric mean**", "", "", f"{np.exp(np.log(ratios).mean()):.3f}", ""])
    return _markdown(["Questions to settle", "auto", "greedy", "Ratio", "Spot checks"], lines)


def full(raw: pl.DataFrame) -> str:
    methods = ("monograde", "lightgbm")
    parts = [*raw.group_by("table", maintain_order=True), (["**mean**"], raw)]
    lines = [
        [n, *(f"{p.filter(method=m)['error'].mean():.3f}" for m in methods)] for (n,), p in parts
    ]
    return _markdown(["Mean absolute error", *methods], lines)


def _by_count(raw: pl.DataFrame, column: str) -> str:
    return " / ".join(f"{raw.filter(asked=asked)[column].mean():.1f}" for asked in SCORED)


def _markdown(heads: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(line)} |" for line in [heads, ["---"] * len(heads), *lines])
