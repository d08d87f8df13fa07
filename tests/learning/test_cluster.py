"""A Dask cluster on this machine that loses its parts in mid-job."""

import os
import signal
import time

import pytest

from monograde import MonogradeError
from monograde.learning import cluster

distributed = pytest.importorskip("distributed")
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_the_job_outlives_a_worker_and_ends_clearly_without_any(monkeypatch):
    def work(shared, piece):
        time.sleep(0.05)
        return shared + piece, os.getpid()

    monkeypatch.setattr(cluster, "PATIENCE", 3)
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as local:
        results = []
        for result, worker in cluster.map_on_cluster(work, 100, range(20), local.scheduler_address):
            results.append(result)
            if len(results) == 3:
                os.kill(worker, signal.SIGKILL)
        assert results == list(range(100, 120))

        with pytest.raises(MonogradeError, match="lost its workers"):
            for _ in cluster.map_on_cluster(work, 0, range(10_000), local.scheduler_address):
                local.scale(0)
