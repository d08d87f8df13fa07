"""The page's requests, on a small table and on a large one.

Each project has 8 ordered columns and 60 answers, and is served from this process. The figure is
the processor time of one request, made just after a new answer, when nothing that depends on the
answers is cached. The target is that no request grows faster than the table, and that an
edit of the scorecard shows its effect within twice the time of a question.
"""

import json
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import polars as pl

from benchmarks.datasets import SHAPES, make_grades, make_table
from benchmarks.speed.timing import Figure
from monograde import Project, Spec
from monograde.web.server import Server

SPEC = Spec.from_flags([f"x{column}" for column in range(8)], [], list("abcde"))
ANSWERS = 60
QUESTION, EDIT = "an answer and the next question", "an edit of the scorecard"
VIEWS = {
    "status": "status",
    "map": "map?x=x0&y=x1",
    "curves": "curves",
    "table": "rows",
    "table, searched and sorted": "rows?search=0.5&sort=confidence",
    "explanation": "explanation?id=100",
    "clashes": "clashes",
    "second looks": "review",
    "history": "history",
    "scorecard": "scorecard",
    "graded table as CSV": "files/graded.csv",
}


def measure(scale: float = 1.0) -> Iterator[Figure]:
    small, large = 1000, max(int(200_000 * scale), 2000)
    _requests(200)  # loads the kernels
    few, many = _requests(small), _requests(large)
    for work in few:
        growth = many[work] / few[work]
        yield Figure(
            f"Page: {work}, {small:,} and {large:,} rows",
            f"{few[work]:.2f} s and {many[work]:.2f} s",
            f"at most {large // small} times",
            growth <= large / small,
        )
    times = _requests(rows := max(int(50_000 * scale), 2000))
    ratio = times[EDIT] / times[QUESTION]
    yield Figure(
        f"Page: {EDIT} against a question, {rows:,} rows",
        f"{times[EDIT]:.3f} s and {times[QUESTION]:.3f} s",
        "at most 2 times",
        ratio <= 2,
    )


def _requests(rows: int) -> dict[str, float]:
    X = make_table(next(iter(SHAPES)), rows)
    truth, table = np.array(SPEC.grades)[make_grades(X)], pl.DataFrame(X, list(SPEC.columns))
    known = pl.Series([*truth[:ANSWERS], *[None] * (rows - ANSWERS)], dtype=pl.String)
    with TemporaryDirectory() as folder:
        path = Path(folder, "p.monograde")
        Project.init(path, table.with_columns(known=known), SPEC, known="known")
        server = Server(path.parent, port=0)
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            with httpx.Client(
                base_url=f"http://127.0.0.1:{server.port}/api/projects/",
                headers={"Authorization": f"Bearer {server.token}"},
                timeout=None,
                trust_env=False,
            ) as client:
                return _time_each(client, path.name, truth)
        finally:
            server.stop()
            thread.join()


def _time_each(client: httpx.Client, name: str, truth: np.ndarray) -> dict[str, float]:
    def get(path: str) -> bytes:
        return client.get(f"{name}/{path}".rstrip("/")).raise_for_status().content

    def post(path: str, **body: object) -> dict:
        return client.post(f"{name}/{path}", json=body).raise_for_status().json()

    def answer() -> None:
        nonlocal turn
        id, seen = turn["question"]["id"], turn["question"]["revision"]
        post("answers", id=id, seen=seen, grade=[truth[int(id) - 1]] * 2, key=uuid.uuid4().hex)
        turn = json.loads(get("next"))

    def spent(work: Callable[[], object]) -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    times = {"opening": spent(lambda: (get(""), get("next")))}
    turn, _ = json.loads(get("next")), get("status")
    times[QUESTION] = min(spent(answer) for _ in range(3))
    times["trying a rule"] = spent(lambda: post("rule-trials", when=[["x0", "0.9"]], at_least="b"))
    for work, path in VIEWS.items():
        answer()
        times[work] = spent(lambda path=path: get(path))
    against, sections = json.loads(get("scorecard"))["json"], post("scorecard/fits")["sections"]

    def edit() -> None:
        """Type a break anew, and give the best band of its column a point more."""
        column = sections[0]["points"][0]
        column["breaks"][0]["exact"] = None
        column["points"][-1] = str(int(column["points"][-1]) + 1)
        assert post("scorecard/trials", sections=sections, against=against)["compared"]["changes"]

    times[EDIT] = min(spent(edit) for _ in range(3))
    return times
