"""Real processes that are killed, interrupted, starved or raced.

MICROPRINT_KILL_ROUNDS=100 runs the long version.
"""

import gzip
import os
import random
import resource
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest

from benchmarks import harness
from microprint.warehouse.staging import locked, staging_folder

ROUNDS = int(os.environ.get("MICROPRINT_KILL_ROUNDS", 6))
TRAIN = ("train", "d", "--label", "site", "--independent", "--model", "knn", "--transform", "none")


def start(cli, *arguments, **options):
    command = cli.command_line(*arguments)
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )


def finish(processes):
    outputs = [process.communicate()[0] for process in processes]
    assert not any("Traceback" in output for output in outputs), outputs
    return sorted(process.returncode for process in processes)


def await_staging(cli, process):
    while process.poll() is None and not any(cli.root.glob(".staging/*/")):
        time.sleep(0.001)


@pytest.fixture
def large(write):
    values = np.random.default_rng(0).integers(1, 999, (60, 2000))
    header = "sample,site," + ",".join(map(str, range(100, 2100)))
    rows = [f"L{n},{'ab'[n % 2]}," + ",".join(map(str, row)) for n, row in enumerate(values)]
    return write("large.csv", "\n".join([header, *rows, ""]))


def test_after_kill_9_each_run_is_whole_or_absent(cli, large):
    rng = random.Random(0)
    jobs = [("ingest", "profiles", "d", large, "--name", "raw"), TRAIN, ("rm", "raw", "--cascade")]
    for number in range(ROUNDS):
        job = jobs[number % 3]
        process = start(cli, *job)
        await_staging(cli, process)
        time.sleep(rng.uniform(0, 0.02 if job[0] == "rm" else 0.6))
        process.kill()
        process.communicate()
        if cli.folders():
            cli("check")
            assert cli.value("SELECT count(*) FROM measurements") in (0, 120_000)
            assert cli.value("SELECT count(*) FROM predictions") in (0, 60)
        if job[0] != "rm" or "raw" in cli.folders():
            cli(*job)
        assert not any(cli.root.glob(".staging/*/"))


def test_ctrl_c_leaves_nothing(study, large):
    def heed_ctrl_c():
        signal.signal(signal.SIGINT, signal.default_int_handler)

    with locked(study.root):  # so that it cannot finish first
        process = start(study, "ingest", "profiles", "e", large, preexec_fn=heed_ctrl_c)
        await_staging(study, process)
        process.send_signal(signal.SIGINT)
        assert finish([process]) == [130]
    assert study.value("SELECT count(*) FROM runs") == 2 and not any(study.root.glob(".staging/*"))


def test_a_write_that_runs_out_of_space_leaves_nothing(study, large):
    def cap_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    assert finish([start(study, "ingest", "profiles", "e", large, preexec_fn=cap_files)]) == [1]
    assert study("check").out.startswith("OK: 2 runs") and not any(study.root.glob(".staging/*"))


def test_a_file_past_the_limit_is_refused_in_little_memory(cli, write):
    bomb = write("bomb.csv.gz", gzip.compress(b"1,2,3,4\n" * (1 << 21)) * 140)
    refused = harness.process(cli.command_line("ingest", "profiles", "d", bomb), expect=1)
    assert "the limit for a file" in refused.err and refused.megabytes < 1024


def test_four_writers_start_one_warehouse(cli, matrix):
    files = [matrix(f"{n}.csv", first=10 * n) for n in range(4)]
    assert finish([start(cli, "ingest", "profiles", "d", file) for file in files]) == [0] * 4
    assert cli.sql("SELECT run_order FROM runs ORDER BY 1") == [(1,), (2,), (3,), (4,)]
    assert cli.value("SELECT count(*) FROM samples JOIN runs USING (run)") == 24
    cli("check")


def test_of_four_writers_racing_for_a_name_or_a_sample_one_wins(study, matrix, write):
    files = [matrix(f"{n}.csv", first=10 * n + 10) for n in range(4)]
    racers = [start(study, "ingest", "profiles", "d", file, "--name", "one") for file in files]
    assert finish(racers) == [0, 1, 1, 1]
    files = [write(f"{n}.txt", f"sample,size,height\nX,100,{n + 1}\n") for n in range(4)]
    assert finish([start(study, "ingest", "profiles", "e", file) for file in files]) == [0, 1, 1, 1]
    assert study.value("SELECT count(*) FROM peaks") == 1
    study("check")


def test_rm_racing_a_dependent_run_leaves_no_orphan(cli, large):
    cli("ingest", "profiles", "d", large, "--name", "raw")
    process = start(cli, "features", "d")
    await_staging(cli, process)
    cli("rm", "raw", "--cascade")
    finish([process])
    assert cli("check").out.startswith("OK: 0 runs")


def test_abandoned_staging_is_cleared_and_live_staging_is_not(study):
    abandoned = study.root / ".staging" / "dead"
    abandoned.mkdir()
    with staging_folder(study.root) as live:
        assert finish([start(study, "check")]) == [0]
        assert live.exists() and not abandoned.exists()


@pytest.mark.skipif(os.geteuid() == 0 and not shutil.which("setpriv"), reason="root ignores modes")
def test_a_read_only_copy_can_be_queried_but_not_written(study, cli_at, tmp_path):
    copy = cli_at(shutil.copytree(study.root, tmp_path / "copy"))
    subprocess.run(["chmod", "-R", "a-w", copy.root], check=True)
    obey_modes = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def attempt(*arguments):
        return subprocess.run(
            [*obey_modes, *copy.command_line(*arguments)], capture_output=True, text=True
        )

    queried = attempt("sql", "SELECT count(*) FROM features")
    assert "18" in queried.stdout and "Could not rebuild" in queried.stderr
    assert attempt("check").returncode == 0
    refused = attempt("rm", "built")
    assert refused.returncode == 1 and "Permission denied" in refused.stderr.splitlines()[-1]
    subprocess.run(["chmod", "-R", "u+w", copy.root], check=True)
