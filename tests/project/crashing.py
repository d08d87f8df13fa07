"""Run by test_store: kills a process that is answering, again and again, and checks the file.

Usage: python crashing.py PROJECT KILLS. Prints what it saw as JSON. It forks, so that the
libraries load once. Only the children open the project, since Polars cannot be used on both sides
of a fork.
"""

import itertools
import json
import os
import random
import signal
import sys
import time
import traceback
from pathlib import Path

from monograde import Learner, Project

PATIENCE = 120  # seconds, after which a stuck child ends itself


def answer_for_ever(path, round, pipe):
    """Reports the notes that the project holds, then the note of each acknowledged answer."""
    signal.alarm(PATIENCE)
    project = Project(path)
    pipe.write(" ".join(entry["note"] or "" for entry in project.history()) + "\n")
    for number in itertools.count():
        note = f"{round}.{number}"
        project.answer(project.ids[number % 3], "low", note=note)
        pipe.write(f"{note}\n")


def main(path, kills):
    learner, rng = Learner([[1, 1], [2, 2]], n_grades=3), random.Random(0)
    for row in (1, 0, 1):
        learner.tell(row, 0)  # loads the kernels
    acknowledged, lost, mid_write = set(), set(), 0
    for round in range(kills + 1):  # one more, to see what the last kill left
        reading, writing = os.pipe()
        child = os.fork()
        if child == 0:
            try:
                answer_for_ever(path, round, os.fdopen(writing, "w", buffering=1))
            finally:
                traceback.print_exc()
                os._exit(1)
        os.close(writing)
        with os.fdopen(reading) as notes:
            lost |= acknowledged - set(notes.readline().split())
            acknowledged.add(notes.readline().strip())
            time.sleep(rng.uniform(0, 0.02))
            os.kill(child, signal.SIGKILL)
            assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
            acknowledged.update(notes.read().split())
        mid_write += Path(f"{path}-journal").exists()
    seen = {"acknowledged": len(acknowledged), "lost": sorted(lost), "mid_write": mid_write}
    print(json.dumps(seen))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
