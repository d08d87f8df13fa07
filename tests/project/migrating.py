"""Run by test_store: kills a migration before its first statement, its fourth, and so on.

Usage: python migrating.py PROJECT. Prints what it saw as JSON, once a migration gets through.
"""

import itertools
import json
import os
import signal
import sqlite3
import sys
from pathlib import Path

from monograde.project import store
from monograde.tables import Spec, row_ids  # noqa: F401 (loaded once, before the forks)


def migrate(path, statements):
    connect, count = sqlite3.connect, itertools.count()

    def doomed(*arguments, **options):
        sql = connect(*arguments, **options)
        sql.execute("PRAGMA cache_size = 1")  # so that pages reach the file before the commit
        sql.set_trace_callback(
            lambda _: next(count) == statements and os.kill(os.getpid(), signal.SIGKILL)
        )
        return sql

    sqlite3.connect = doomed
    with store.transaction(path, write=True):
        pass


def main(path):
    before, journals, changed = path.read_bytes(), 0, 0
    for kills in itertools.count():
        with store.transaction(path):  # rolls back what the last kill left
            changed += path.read_bytes() != before
        if (child := os.fork()) == 0:
            migrate(path, 3 * kills)
            os._exit(0)
        if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) != -signal.SIGKILL:
            break
        journals += Path(f"{path}-journal").exists()
    return {"kills": kills, "journals": journals, "changed": changed}


if __name__ == "__main__":
    print(json.dumps(main(Path(sys.argv[1]))))
