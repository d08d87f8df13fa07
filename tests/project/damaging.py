"""Projects with a bit flipped, and what becomes of them."""

import random
import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl

from monograde import MonogradeError, Project
from tests.project.small import square, start


def busy_project(folder):
    """A project with imported answers, graders, a reason, a rule, an undo and an update."""
    table = square(8).with_columns(known=pl.when(pl.col("a") > 1).then(pl.lit("high")))
    project = start(folder, table, known="known", strategy="random")
    project.answer("11", "low", by="Ada", note="très sûr", key="k")
    project.answer("13", "medium", by="Ben", raised_by=["b"])
    project.add_rule({"a": 3}, at_least="medium")
    project.answer("12", "high")
    project.undo()
    project.update(table.reverse().head(63))
    project.skip("14")
    project.answer("15", "medium..high")
    return project


def format_1(folder):
    with closing(sqlite3.connect(folder / "old")) as sql:
        sql.executescript(Path(__file__).with_name("format-1.sql").read_text(encoding="utf-8"))
    return Project(folder / "old")


def contents(path):
    project = Project(path)
    return project.history(), project.table.rows(), project.spec.to_toml(), project.progress()


def flips(original, count, seed):
    """Mostly among the bytes in use, since a small file is mostly empty."""
    rng = random.Random(seed)
    used = [at for at in range(len(original)) if any(original[max(at - 2, 0) : at + 3])]
    for turn in range(count):
        at = rng.choice(used) if turn % 10 else rng.randrange(len(original))
        yield at, rng.randrange(8)


def flipped(original, at, bit):
    return original[:at] + bytes([original[at] ^ 1 << bit]) + original[at + 1 :]


def outcome(path):
    """The project's contents, or the refusal."""
    try:
        return contents(path)
    except MonogradeError as error:
        return error


def spoil(path, old, new, nth=0):
    parts = path.read_bytes().split(old)
    assert len(parts) > nth + 1
    path.write_bytes(old.join(parts[: nth + 1]) + new + old.join(parts[nth + 1 :]))


def zeroed(path, table):
    """Blank the first page of one of the file's tables."""
    with closing(sqlite3.connect(path)) as sql:
        ((root,),) = sql.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table])
    file = path.read_bytes()
    path.write_bytes(file[: (root - 1) * 4096] + bytes(4096) + file[root * 4096 :])
