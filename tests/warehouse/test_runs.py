import hashlib
import json

import polars as pl
import pyarrow.parquet as pq
import pytest

from microprint.warehouse import provenance
from microprint.warehouse.commit import build
from microprint.warehouse.messages import UserError
from microprint.warehouse.provenance import Plan
from microprint.warehouse.store import Warehouse


def test_a_run_records_where_it_came_from(study, tmp_path):
    digest = hashlib.sha256((tmp_path / "m.csv").read_bytes()).hexdigest()
    shown = study("show", "built").out
    assert "raw (ingest-profiles)" in shown and digest in shown
    assert "features d --name built" in study.value("SELECT command FROM runs WHERE run = 'built'")
    versions = json.loads(study.value("SELECT versions FROM runs WHERE run = 'raw'"))
    assert versions["polars"] == pl.__version__
    assert study.sql("SELECT run, run_order FROM runs ORDER BY 2") == [("raw", 1), ("built", 2)]


def test_an_equal_run_is_reused_unless_inputs_or_code_differ(study, matrix, monkeypatch):
    assert "Reused run built" in study("features", "d", "--binning", "cluster").out
    assert "Wrote run" in study("features", "d", "--min-share", "0.1").out
    study("ingest", "profiles", "d", matrix("more.csv", first=7))
    assert "Wrote run" in study("features", "d").out
    monkeypatch.setattr(provenance, "code_digest", lambda: "other code")
    assert "Wrote run" in study("features", "d").out


def test_a_taken_name_is_refused_in_any_case(study):
    assert "Reused" in study("features", "d", "--name", "built").out
    for name in ("built", "BUILT"):
        assert "taken" in study.fails("features", "d", "--min-share", "0.1", "--name", name)


@pytest.mark.parametrize("name", ["../x", "a/b", "_format-9-x", ".x", "a*", "", "a\nb", "x" * 99])
def test_a_name_that_is_no_plain_folder_is_refused(study, name):
    assert "--name" in study.fails("features", "d", "--name", name)


def test_hostile_dataset_names_stay_text(cli, matrix):
    name = '../it\'s "a"*[1];\n--'
    cli("ingest", "profiles", name, matrix())
    cli("features", name)
    assert cli.sql("SELECT DISTINCT dataset FROM runs") == [(name,)]
    assert cli.folders()[1:] == ["it-s-a-1-features", "it-s-a-1-profiles"]


def test_rm_goes_children_first_and_only_with_cascade(study):
    assert "built" in study.fails("rm", "raw")
    assert study("rm", "raw", "--cascade").out == "Removed built, raw.\n"
    assert study.value("SELECT count(*) FROM measurements") == 0
    assert "no run" in study.fails("rm", study.folders()[0])
    assert "no run" in study.fails("rm", "..")


def test_a_failed_first_ingest_leaves_no_warehouse(cli, write):
    cli.fails("ingest", "profiles", "d", write("bad.csv", "sample,100,101\nA,1,x\nB,1,2\n"))
    assert not cli.root.exists()
    assert "no warehouse" in cli.fails("runs")


def test_a_newer_format_is_refused_with_advice(study):
    (study.root / "runs" / "_format-2-abc").mkdir()
    assert "Upgrade microprint" in study.fails("runs")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"metric": "m", "value": float("nan")}], "isfinite"),
        ([{"metric": None, "value": 1.0}], "IS NOT NULL"),
        ([{"metric": "m", "value": 1.0}, {"metric": "m", "value": 2.0}], "repeats"),
    ],
)
def test_rows_that_break_the_ddl_are_never_committed(study, rows, message):
    with pytest.raises(UserError, match=message):
        build(
            Warehouse(study.root), Plan(kind="x", dataset="d"), lambda d: d.write("metrics", rows)
        )
    assert study.value("SELECT count(*) FROM runs") == 2


def test_checks_and_types_are_exact(study):
    def fill(rows):
        plan = Plan(kind="x", dataset="d")
        build(Warehouse(study.root), plan, lambda draft: draft.write("feature_columns", [rows]))

    with pytest.raises(UserError, match="position >= 0"):
        fill({"position": -1, "marker": "m", "feature": "f"})
    with pytest.raises(TypeError, match="VARCHAR"):
        fill({"position": 1, "marker": "m", "feature": 7})


def test_booleans_fill_one_page_so_that_nanoparquet_reads_them(study):
    rows = {"probe": range(400_000), "expressed": True, "leakage": False}
    plan = Plan(kind="x", dataset="d")
    run = build(Warehouse(study.root), plan, lambda draft: draft.write("probe_states", rows))
    stored = pq.read_metadata(run.folder / "probe_states.parquet").row_group(0).column(2)
    assert stored.num_values == 400_000
    assert stored.total_uncompressed_size < 400_000 / 8 + 100  # each page adds a header


def test_a_parent_that_was_replaced_meanwhile_stops_the_commit(study, matrix):
    warehouse = Warehouse(study.root)
    plan = Plan(kind="x", dataset="d", inputs=[warehouse.run("built")])

    def replace_parent(_):
        study("rm", "built")
        study("features", "d", "--name", "built")

    with pytest.raises(UserError, match="removed meanwhile"):
        build(warehouse, plan, replace_parent)


def test_a_default_name_taken_meanwhile_is_changed_in_every_row(study):
    def fill(draft):
        draft.write("metrics", [{"metric": "m", "value": 1.0}])
        study("features", "d", "--name", draft.name)

    run = build(Warehouse(study.root), Plan(kind="x", dataset="d"), fill)
    assert study.sql("SELECT run FROM metrics") == [(run.name,)] == [("d-x-2",)]
    study("check")


def test_a_reader_whose_file_vanishes_lists_again(study):
    attempts = []

    def consume(relation):
        if not attempts:
            attempts.append(study("rm", "built"))
        return relation.fetchall()

    assert Warehouse(study.root).fetch(consume, "SELECT run FROM runs", None) == [("raw",)]


@pytest.mark.parametrize("table", ["measurements", "runs", "run_tables"])
@pytest.mark.parametrize("damage", ["truncate", "alter", "delete"])
def test_check_names_damage_and_the_runs_built_on_it(study, table, damage):
    assert study("check").out.startswith("OK")
    file = study.root / "runs" / "raw" / f"{table}.parquet"
    content = file.read_bytes()
    if damage == "delete":
        file.unlink()
    elif damage == "truncate":
        file.write_bytes(content[:-20])
    else:
        pl.read_parquet(file).with_columns(run=pl.lit("other")).write_parquet(file)
    outcome = study.attempt("check")
    assert outcome.status == 1 and outcome.out.startswith("raw:") and "built" in outcome.out
    study("rm", "raw", "--cascade")
    study("check")


def test_export_gives_a_zero_filled_matrix_and_current_attributes(cli, write, tmp_path):
    cli("ingest", "profiles", "d", write("m.csv", "sample,100,101,102\nB,1,0,3\n=A,0,0,5\n"))
    cli("features", "d", "--name", "f")
    cli("ingest", "samples", "d", write("s.csv", "sample,site\nB,north\n=A,south\n"))
    cli("export", tmp_path / "one", "--run", "f")
    matrix = pl.read_parquet(tmp_path / "one/matrix.parquet")
    assert matrix.rows() == [("=A", 0, 0, 1), ("B", 0.25, 0, 0.75)]
    assert pl.read_parquet(tmp_path / "one/attributes.parquet").rows() == [
        ("=A", "south"),
        ("B", "north"),
    ]
    assert (
        (tmp_path / "one/qiime-table.tsv")
        .read_text()
        .startswith("#OTU ID\t'=A\tB\nprofile:100\t0.0")
    )
    cli("export", tmp_path / "all")
    assert pl.read_parquet(tmp_path / "all/measurements.parquet").height == 6
    assert pl.read_parquet(tmp_path / "all/sample_attributes.parquet").height == 2
    assert pl.read_parquet(tmp_path / "all/matrices/f/matrix.parquet").equals(matrix)
    assert "part of the warehouse" in cli.fails("export", cli.root / "runs" / "f")


@pytest.mark.parametrize("table", ["features", "run_tables"])
def test_a_run_that_lost_a_file_is_not_read_as_empty(study, table):
    (study.root / "runs" / "built" / f"{table}.parquet").unlink()
    message = study.fails("train", "d", "--label", "site", "--independent", "--features", "built")
    assert "built has lost a file" in message and "microprint check" in message


def test_folders_that_a_file_server_adds_are_no_runs(study):
    (study.root / "runs" / "@eaDir").mkdir()
    assert study("check").out.startswith("OK: 2 runs")


def test_the_cache_of_runs_never_outranks_the_folders(study, monkeypatch):
    def listed():
        return Warehouse(study.root).survey()

    monkeypatch.setattr("microprint.warehouse.store.UNCACHED_RUNS", 0)
    raw, built = listed()[0]
    cache = study.root / ".runs"
    whole = cache.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(Warehouse, "_relation", None)  # no file may be queried
        assert listed() == ([raw, built], [])
    for torn in (whole[:-9], b"", b"[1]", b"{}"):
        cache.write_bytes(torn)
        assert listed() == ([raw, built], [])
    study("rm", "built")
    study("features", "d", "--min-share", 0.1, "--name", "built")
    cache.write_bytes(whole)
    assert listed()[0][1].id != built.id
    (raw.folder / "runs.parquet").write_bytes(b"damaged")
    assert listed()[1] == ["raw"]
