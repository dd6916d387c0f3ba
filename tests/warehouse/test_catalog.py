import shutil
import subprocess
import sys

import duckdb
import polars as pl
import pytest


def through_catalog(root, query):
    with duckdb.connect(root / "catalog.duckdb", read_only=True) as client:
        return client.sql(query).fetchall()


@pytest.mark.parametrize("folder", ["s[1]", "dataset=soil", 'it\'s a "b" *', "土壤"])
def test_odd_folder_names_do_not_change_the_data(cli_at, matrix, tmp_path, folder):
    cli_at(tmp_path / "s1")("ingest", "profiles", "decoy", matrix())
    cli = cli_at(tmp_path / folder)
    cli("ingest", "profiles", "d", matrix())
    cli("features", "d")
    query = "SELECT dataset, count(*) FROM measurements GROUP BY ALL"
    assert cli.sql(query) == through_catalog(cli.root, query) == [("d", 18)]
    cli("export", cli.root / "out")
    assert (cli.root / "out" / "runs.parquet").exists()
    cli("check")


@pytest.mark.parametrize("relocate", [shutil.copytree, shutil.move])
def test_a_copied_or_moved_warehouse_serves_its_own_rows(study, cli_at, tmp_path, relocate):
    other = cli_at(relocate(study.root, tmp_path / "elsewhere"))
    other("rm", "built")
    assert through_catalog(other.root, "SELECT run FROM runs") == [("raw",)]
    assert through_catalog(other.root, "SELECT root FROM catalog_info") == [(str(other.root),)]


def test_the_catalog_is_rebuilt_with_comments_for_old_clients(study):
    (study.root / "catalog.duckdb").unlink()
    study("runs")
    query = (
        "SELECT comment FROM duckdb_columns() WHERE table_name = 'peaks' AND column_name = 'size'"
    )
    assert through_catalog(study.root, query) == [("Fragment length in bases",)]
    storage_version = int.from_bytes((study.root / "catalog.duckdb").read_bytes()[12:20], "little")
    assert storage_version == 64  # that of DuckDB 1.0


def test_check_mends_a_damaged_catalog(study):
    (study.root / "catalog.duckdb").write_bytes(b"damaged")
    study("check")
    assert through_catalog(study.root, "SELECT count(*) FROM runs") == [(2,)]


def test_a_column_added_later_is_null_in_older_runs(study, matrix):
    """The old run sorts first, where a plain glob would drop the column for all."""
    study("ingest", "profiles", "d", matrix("z.csv", first=7), "--name", "z")
    file = study.root / "runs" / "raw" / "measurements.parquet"
    pl.read_parquet(file).drop("value").write_parquet(file)
    query = "SELECT run, count(*), count(value) FROM measurements GROUP BY ALL ORDER BY 1"
    assert study.sql(query) == through_catalog(study.root, query) == [("raw", 18, 0), ("z", 18, 18)]


CLIENT = """
import sys, duckdb
client = duckdb.connect(sys.argv[1])
for query in sys.stdin:
    print(client.sql(query).fetchall()[0][0], flush=True)
"""


def test_an_open_client_blocks_no_writer_and_sees_new_rows(study, matrix):
    command = [sys.executable, "-c", CLIENT, study.root / "catalog.duckdb"]
    with subprocess.Popen(command, stdin=-1, stdout=-1, text=True) as client:

        def ask(query):
            print(query, file=client.stdin, flush=True)
            return int(client.stdout.readline())

        assert ask("SELECT count(*) FROM samples") == 6
        study("ingest", "profiles", "d", matrix("more.csv", first=7))
        study("train", "d", "--label", "site", "--independent", "--model", "knn")
        assert ask("SELECT count(*) FROM samples") == 12
        assert ask("SELECT count(*) FROM predictions") == 12


@pytest.mark.parametrize(
    "query",
    [
        "COPY (SELECT 1) TO '{file}'",
        "WITH x AS (COPY (SELECT 1) TO '{file}') SELECT 1",
        "SELECT 1; COPY (SELECT 1) TO '{file}'",
        "SELECT 1); COPY (SELECT 1) TO '{file}'; SELECT (1",
        "EXPLAIN ANALYZE COPY (SELECT 1) TO '{file}'",
        "SELECT * FROM query('COPY (SELECT 1) TO ''{file}''')",
        "FROM enable_logging(storage = 'file', storage_path = '{file}')",
        "ATTACH '{file}'",
        "DELETE FROM runs",
        "",
    ],
)
def test_sql_cannot_write(study, query):
    file = study.root / "runs" / "raw" / "new.csv"
    study.fails("sql", query.format(file=file))
    assert not file.exists()


def test_sql_formats(study, tmp_path):
    assert study.sql("SELECT ';土' AS a, 1.5 AS b; -- done") == [(";土", 1.5)]
    assert study.sql("PIVOT (SELECT kind FROM runs) ON kind USING count(*)") == [(1, 1)]
    query = "SELECT '=1+1' AS a, '-' AS b, '-1.5' AS c, -2 AS d, NULL AS e"
    assert study("sql", query, "--format", "csv").out == "a,b,c,d,e\n'=1+1,-,-1.5,-2,\n"
    assert "\n=1+1" in study("sql", query, "--format", "csv", "--verbatim").out
    study("sql", "FROM runs", "--format", "parquet", "--output", tmp_path / "r.parquet")
    assert pl.read_parquet(tmp_path / "r.parquet").height == 2
    assert "microprint schema" in study.fails("sql", "SELECT nothing FROM runs")
