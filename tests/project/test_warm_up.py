import json
import os
import subprocess
import sys

from monograde.cli.keys import Keys
from monograde.models.policy.moves import sweep
from monograde.order.kernels import is_compiled
from monograde.project import warm_up
from tests.cli.terminal import run
from tests.project.small import start

FIRST_TURN = """
import json, sys
from monograde import Project
from monograde.models.policy.moves import sweep
from monograde.order.kernels import is_compiled
from monograde.web.views.screens import turn
before = is_compiled(sweep)
id = None if before else turn(Project(sys.argv[1]))["question"]["id"]
print(json.dumps([before, id, bool(sweep.signatures)]))
"""


def test_the_first_question_after_installing_does_not_wait_for_the_model(tmp_path):
    project = start(tmp_path)

    def first_turn(**env):
        line = [sys.executable, "-c", FIRST_TURN, project.path]
        return json.loads(subprocess.check_output(line, env=os.environ | env))

    before, id, after = first_turn(NUMBA_CACHE_DIR=str(tmp_path / "empty"))
    assert (before, after) == (False, False)
    assert sum(map(int, id)) == 6  # halfway from 11 to 55
    project.next()
    assert is_compiled(sweep) and warm_up.opening_question(project.casebook) is None
    assert first_turn() == [True, None, False]  # found in the cache, without loading it


def test_ask_opens_with_that_question_and_goes_on_with_the_models(tmp_path, monkeypatch):
    project, plain = start(tmp_path), Keys.__init__

    def at_a_terminal(self, *given, **named):
        plain(self, *given, **named)
        self.interactive = True

    monkeypatch.setattr(Keys, "__init__", at_a_terminal)
    monkeypatch.setattr(warm_up, "is_compiled", lambda kernel: False)
    opening = warm_up.opening_question(project.casebook)["questions"][0]["id"]
    run(f"ask {project.path}", input="2\n2\nq\n")
    first, second = (entry["id"] for entry in project.history()[1:])
    assert first == opening
    project.undo()
    assert second == project.next()["questions"][0]["id"]
