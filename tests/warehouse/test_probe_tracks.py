"""`ingest tracks`: probe tables and NimbleGen files."""

import numpy as np
import polars as pl
import pytest

from microprint.cli.demo import transcripts as demo

VALUES = "SELECT sample, sequence, strand, start_pos, end_pos, value FROM track_values ORDER BY ALL"
TABLE = (
    "probe,chr,position,length,strand,flag,RNA1,DNA1\n"
    "a,001,1100,25,+,0,250.5,900\n"
    "b,001,1130,25,+,1,60,800\n"
    "c,001,1110,25,-,0,NA,700.25\n"
)
STORED = [
    ("DNA1", "001", "+", 1100, 1124, 900),
    ("DNA1", "001", "+", 1130, 1154, None),
    ("DNA1", "001", "-", 1110, 1134, 700.25),
    ("RNA1", "001", "+", 1100, 1124, 250.5),
    ("RNA1", "001", "+", 1130, 1154, None),
    ("RNA1", "001", "-", 1110, 1134, None),
]
ROLES = "SELECT DISTINCT sample, role, kind, scale FROM tracks ORDER BY ALL"


@pytest.mark.parametrize(
    "text",
    [TABLE, "Tiling\n\n" + TABLE.replace(",", ";").replace(".", ",").replace(";11", ";1.1")],
    ids=["plain", "continental"],
)
def test_rna_and_dna_columns_of_one_table(cli, write, text):
    cli("ingest", "tracks", "d", write("a.csv", text))
    assert cli.sql(VALUES) == STORED
    assert cli.sql(ROLES) == [
        ("DNA1", "dna", "probes", "linear"),
        ("RNA1", "rna", "probes", "linear"),
    ]


def test_options_choose_columns_and_roles(cli, write):
    path = write("a.csv", "pos,wt,ref,melting\n1,100,300,61\n30,200,400,62\n")
    cli("ingest", "tracks", "d", path, "--columns", "wt,ref", "--dna", "ref")
    assert [row[:2] for row in cli.sql(ROLES)] == [("ref", "dna"), ("wt", "rna")]
    assert "no array 'gone'" in cli.fails("ingest", "tracks", "e", path, "--dna", "gone")
    assert "--sample" in cli.fails("ingest", "tracks", "e", path, "--sample", "s")


def test_strands_as_columns_of_depth(cli, write):
    cli("ingest", "tracks", "d", write("wt.tsv", "pos\tplus\tminus\n1\t0\t-2\n2\t3\t0\n3\t4\t0\n"))
    assert cli.sql(ROLES) == [("wt", "rna", "coverage", "linear")]
    assert [row[2:] for row in cli.sql(VALUES)] == [("+", 2, 2, 3), ("+", 3, 3, 4), ("-", 1, 1, 2)]


def test_log_values_below_zero_on_both_strands_stay_so(cli, write):
    text = "pos,strand,a\n1,+,-1.5\n9,+,-2\n1,-,-3.5\n9,-,-4\n"
    cli("ingest", "tracks", "d", write("a.csv", text))
    assert [row[-1] for row in cli.sql(VALUES)] == [-1.5, -2, -3.5, -4]


def test_a_header_behind_a_hash_is_no_bedgraph_comment(cli, write):
    cli("ingest", "tracks", "d", write("a.txt", "#chr\tpos\ta\tb\nc\t5\t100\t200\n"))
    assert cli.sql(VALUES) == [("a", "c", ".", 5, 5, 100), ("b", "c", ".", 5, 5, 200)]


def test_spots_of_one_probe_are_averaged(cli, write):
    cli("ingest", "tracks", "d", write("wt.csv", "pos,signal\n9,100\n1,50\n9,300\n"))
    assert cli.sql(VALUES) == [("wt", "genome", ".", 1, 1, 50), ("wt", "genome", ".", 9, 9, 200)]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("1130", "11.5", "line 3"),
        ("1130", "0", "line 3"),
        (",-,", ",up,", "'up' is no strand"),
        (",-,", ",,", "001:1110 has no strand"),
        ("800", "8oo", "line 3"),
        ("DNA1", "RNA1", "two columns"),
        ("NA,700.25\n", "N", "line 4"),
        ("250.5", "2", "--scale"),
    ],
)
def test_bad_tables_are_refused(cli, write, old, new, cause):
    assert cause in cli.fails("ingest", "tracks", "d", write("a.csv", TABLE.replace(old, new)))


def test_real_log_table(cli, data):
    cli("ingest", "tracks", "d", data / "tracks/yeast/probes.tsv.gz")
    assert cli.sql("SELECT DISTINCT kind, scale, negated FROM tracks") == [("probes", "log", False)]
    assert cli.sql("SELECT count(*), count(value) FROM track_values") == [(6 * 3527, 6 * 3521)]


def test_pair_positions_come_from_the_pos_file(cli, data):
    folder = data / "tracks/nimblegen"
    cli("ingest", "tracks", "d", folder / "array1.pair", "--design", folder / "design.ndf")
    rows = cli.sql(VALUES)
    assert len(rows) == 40
    assert rows[0] == ("array1", "chr", "+", 1001, 1050, pytest.approx(575.06))
    assert rows[-1] == ("array1", "chr", "-", 1229, 1278, pytest.approx(4278.07))


@pytest.fixture(scope="module")
def tiling(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiling")
    demo.simulate(folder, np.random.default_rng(1))
    return folder


def test_the_simulated_experiment(cli, tiling):
    cli("ingest", "tracks", "d", *sorted(tiling.glob("*.pair")), tiling / "design.pos")
    assert [row[1] for row in cli.sql(ROLES)] == ["dna"] * 3 + ["rna"] * 3
    design = pl.read_csv(tiling / "design.pos", separator="\t")
    totals = "SELECT count(*), sum(copies)::BIGINT FROM track_values GROUP BY sample"
    assert cli.sql(totals) == [(design.height, design["COUNT"].sum())] * 6


def test_a_pair_file_needs_its_whole_design(cli, write, tiling):
    pair, pos = tiling / "RNA1.pair", tiling / "design.pos"
    assert "--design" in cli.fails("ingest", "tracks", "d", pair)
    alone = write("design.ndf", (tiling / "design.ndf").read_text())
    assert ".pos" in cli.fails("ingest", "tracks", "d", pair, "--design", alone)
    cut = write("cut.pair", "".join(pair.read_text().splitlines(keepends=True)[:5000]))
    assert "truncated" in cli.fails("ingest", "tracks", "d", cut, "--design", pos)
    cut = write("cut.pos", "".join(pos.read_text().splitlines(keepends=True)[:5000]))
    assert ".pos file is truncated" in cli.fails("ingest", "tracks", "d", pair, "--design", cut)


def test_a_table_read_in_pieces_gives_the_same_tracks(cli, write, monkeypatch):
    rows = [
        f"c{n // 70}\t{n * 10}\t{n * 10 + 10}\t{'+-'[n // 100]}\t{int(n % 9 == 0)}\t{99 + n}\t{n}"
        for n in range(200)
    ]
    table = write("t.tsv", "\n".join(["chr\tstart\tend\tstrand\tflag\ta\tb", *rows, ""]))
    cli("ingest", "tracks", "whole", table, "--kind", "probes")
    monkeypatch.setattr("microprint.warehouse.readers.table.PIECE_BYTES", 500)
    cli("ingest", "tracks", "pieces", table, "--kind", "probes")
    query = "SELECT * EXCLUDE (run, dataset) FROM track_values WHERE dataset = '{}' ORDER BY ALL"
    whole, pieces = (cli.sql(query.format(dataset)) for dataset in ("whole", "pieces"))
    assert pieces == whole and len(whole) == 400
    assert whole[:2] == [("a", "c0", "+", 1, 10, None, None), ("a", "c0", "+", 11, 20, 100, None)]
