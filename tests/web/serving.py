"""A real server in a thread, and small projects to serve."""

import itertools
import threading
import uuid

import httpx
import polars as pl

from monograde.project import Project
from monograde.tables import Spec
from monograde.web.server import Server

GRADES = ["low", "medium", "high"]
SPEC = {"grades": GRADES, "id": "id", "columns": {"a": "up", "b": "up"}}


def square(size=5):
    """Every (a, b) from 1 to `size`. The case with a = 2 and b = 3 has the id "2-3"."""
    pairs = itertools.product(range(1, size + 1), repeat=2)
    return pl.DataFrame([{"id": f"{a}-{b}", "a": a, "b": b} for a, b in pairs])


def truth(id):
    """A monotone grading of the 5 by 5 square."""
    total = sum(map(int, id.split("-")))
    return GRADES[(total >= 5) + (total >= 8)]


def make_project(folder, table=None, spec=SPEC, name="square.monograde", **options):
    table = square() if table is None else table
    return Project.init(folder / name, table, Spec.from_dict(spec), **options)


def answers_in(project):
    """The standing answers, as (id, grade)."""
    standing = (entry for entry in project.history() if entry["state"] == "standing")
    return [(entry["id"], entry["grade"]) for entry in standing if entry["kind"] == "answer"]


class Running:
    def __init__(self, folder):
        self.folder = folder
        self.port = 0
        self.start()

    def start(self):
        """Start, on the same port as before if this is a restart."""
        self.server = Server(self.folder, port=self.port)
        self.port, self.address = self.server.port, self.server.address
        self.origin = f"http://127.0.0.1:{self.port}"
        self.thread = threading.Thread(target=self.server.run)
        self.thread.start()
        headers = {"Authorization": f"Bearer {self.server.token}"}
        self.client = httpx.Client(
            base_url=self.origin, headers=headers, timeout=120, trust_env=False, verify=False
        )

    def stop(self):
        self.client.close()
        self.server.stop()
        self.thread.join()

    def get(self, path, name="square.monograde", **query):
        response = self.client.get(f"/api/projects/{name}/{path}".rstrip("/"), params=query)
        assert response.status_code == 200, response.text
        return response.json()

    def post(self, path, name="square.monograde", **body):
        return self.client.post(f"/api/projects/{name}/{path}", json=body)

    def answer(self, id, low, high=None, **more):
        body = {"seen": self.get("case", id=id)["revision"], "key": uuid.uuid4().hex} | more
        return self.post("answers", id=id, grade=[low, high or low], **body)
