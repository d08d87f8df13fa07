"""Streamed grading of new rows, and the same work on a real Dask cluster."""

import sys
from collections import Counter

import numpy as np
import polars as pl
import pytest

from monograde import Project, Spec, examples
from monograde.errors import MonogradeError, TableError
from monograde.learning import cluster
from monograde.learning.simulation import simulate
from monograde.tables import write_table

CARS, SPEC = examples.cars()
FIRST = next(iter(SPEC.columns))
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    path = tmp_path_factory.mktemp("cars") / "cars.monograde"
    project = Project.init(path, CARS, SPEC, strategy="greedy")
    for _ in range(12):
        (question,) = project.next()["questions"]
        project.answer(question["id"], question["values"]["economy"])
    return project


@pytest.fixture
def new_rows(monkeypatch):
    """Unseen cars, read in several small batches."""
    monkeypatch.setattr("monograde.tables.files.source.BATCH_CELLS", 100 * (CARS.width + 1))
    rng = np.random.default_rng(0)
    rows = CARS.select(pl.col(name).shuffle(seed) for seed, name in enumerate(CARS.columns))
    return rows.with_columns(pl.col(FIRST) + rng.random(len(rows)), grade=pl.lit("007"))


@pytest.fixture(scope="module")
def scheduler():
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=2, processes=True, **LOOPBACK) as local:
        yield local.scheduler_address


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_batches_give_what_the_whole_table_gives(project, new_rows, tmp_path, suffix):
    source, out, whole = (tmp_path / f"{name}{suffix}" for name in ("new", "out", "whole"))
    write_table(new_rows, source)
    write_table(graded := project.graded(new_rows), whole)
    counts = []
    written = project.apply(source, out, progress=counts.append)
    read = pl.read_parquet if suffix == ".parquet" else lambda path: path.read_bytes()
    assert np.array_equal(read(out), read(whole))
    assert (written["rows"], written["renamed"]) == (len(CARS), {"grade": "monograde_grade"})
    assert Counter(written["grades"]) == Counter(graded["monograde_grade"])
    assert Counter(written["sources"]) == Counter(graded["source"])
    assert len(counts) > 2 and counts[-1] == len(CARS)


@pytest.mark.parametrize("on_cluster", [False, True])
def test_a_late_fault_names_its_line_and_leaves_the_output_alone(
    project, new_rows, tmp_path, request, on_cluster
):
    source, out = tmp_path / "new.parquet", tmp_path / "out.csv"
    write_table(new_rows.with_columns(new_rows[FIRST].scatter(349, float("inf"))), source)
    out.write_text("earlier")
    address = request.getfixturevalue("scheduler") if on_cluster else None
    with pytest.raises(TableError, match=r"new.parquet.* 350"):
        project.apply(source, out, scheduler=address, force=True)
    assert out.read_text() == "earlier"
    assert sorted(tmp_path.iterdir()) == [source, out]


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_apply_on_two_workers_equals_one_process(project, new_rows, tmp_path, scheduler, suffix):
    source = tmp_path / f"new{suffix}"
    write_table(new_rows, source)
    project.apply(source, tmp_path / "here.csv")
    project.apply(source, tmp_path / "there.csv", scheduler=scheduler)
    assert (tmp_path / "here.csv").read_bytes() == (tmp_path / "there.csv").read_bytes()


def test_simulate_on_two_workers_equals_one_process(scheduler):
    settings = {"budget": 6, "repeats": 2}
    here = simulate(CARS, SPEC, "economy", **settings)
    there = simulate(CARS, SPEC, "economy", **settings, scheduler=scheduler)
    assert here.to_dict() == there.to_dict()


def test_both_workers_get_work_and_few_pieces_are_under_way(scheduler):
    taken = []

    def pieces():
        for piece in range(30):
            taken.append(piece)
            yield piece

    def work(shared, piece):
        import os

        return shared + piece, os.getpid()

    results = cluster.map_on_cluster(work, 100, pieces(), scheduler)
    first = next(results)
    assert len(taken) == 4
    sums, processes = zip(first, *results, strict=True)
    assert sums == tuple(range(100, 130))
    assert len(set(processes)) == 2


def test_a_cluster_that_cannot_work_gives_a_clear_message(monkeypatch):
    from distributed import LocalCluster

    def attempt(address):
        with pytest.raises(MonogradeError) as raised:
            list(cluster.map_on_cluster(max, 0, [1], address))
        return str(raised.value)

    monkeypatch.setattr(cluster, "PATIENCE", 1)
    with LocalCluster(n_workers=0, **LOOPBACK) as idle:
        address = idle.scheduler_address
        assert "no workers" in attempt(address)
    assert "No Dask scheduler answers" in attempt(address)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "dask[distributed]" in attempt(address)


def test_cells_of_one_file_can_be_taken_as_blanks(tmp_path):
    spec = Spec.from_dict({"grades": ["no", "yes"], "columns": {"a": "up", "b": ["poor", "good"]}})
    table = pl.DataFrame({"a": [1, 2], "b": ["poor", "good"]})
    project = Project.init(tmp_path / "p.monograde", table, spec)
    new, out = tmp_path / "new.csv", tmp_path / "out.csv"
    new.write_text("A,b\nTBD,good\n3,superb\n3,good\n")
    written = project.apply(new, out, missing={"A": ["TBD"], "b": ["superb"]})
    assert (written["rows"], written["blank_rows"]) == (3, 2)
    with pytest.raises(TableError, match="TBD"):
        project.apply(new, out)
