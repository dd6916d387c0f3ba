"""`--scheduler`, on a real Dask scheduler and two worker processes on this machine."""

import os
import signal
import socket
import subprocess
import time

import pytest

from microprint.models import jobs

distributed = pytest.importorskip("distributed")

TRAIN = ("train", "soils", "--label", "soil", "--group", "plot", "--folds", 3, "--permutations", 19)


@pytest.fixture(scope="module")
def soils(cli_at, tmp_path_factory):
    folder = tmp_path_factory.mktemp("soils")
    cli = cli_at(folder / "warehouse")
    cli("demo", "--only", "profiles", "--files-only", "--dir", folder)
    cli("ingest", "profiles", "soils", folder / "profiles/V1.txt")
    cli(
        "ingest",
        "samples",
        "soils",
        folder / "profiles/plots.csv",
        "--from-names",
        "(?P<plot>.+)_r",
    )
    return cli


def tables(cli, run):
    names = ("predictions", "metrics", "model_choices", "permutation_scores")
    return [
        cli.sql(f"SELECT * EXCLUDE (run) FROM {n} WHERE run = '{run}' ORDER BY ALL") for n in names
    ]


def test_a_cluster_gives_the_local_tables_even_if_a_worker_is_killed(soils):
    soils(*TRAIN, "--name", "local")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        victim = cluster.workers[0]
        on_cluster = (*TRAIN, "--scheduler", cluster.scheduler_address)
        subprocess.run(soils.command_line(*on_cluster, "--name", "whole"), check=True)
        with subprocess.Popen(soils.command_line(*on_cluster, "--name", "wounded")) as process:
            while not cluster.scheduler.workers[victim.worker_address].processing:
                assert process.poll() is None, "the worker never got a job"
                time.sleep(0.002)
            os.kill(victim.pid, signal.SIGKILL)
        assert process.returncode == 0
    assert tables(soils, "whole") == tables(soils, "wounded") == tables(soils, "local")
    assert all(tables(soils, "local"))


def test_an_unreachable_scheduler_is_a_clear_error(soils, monkeypatch):
    monkeypatch.setattr(jobs, "CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert "No Dask scheduler" in soils.fails(*TRAIN, "--seed", 5, "--scheduler", address)
