"""`export --run` of transcripts."""

import shutil
import subprocess
from contextlib import closing
from urllib.parse import unquote

import pytest

from microprint.warehouse.commit import build
from microprint.warehouse.provenance import Plan
from microprint.warehouse.store import Warehouse

HOSTILE = '#a b\t"c";=1+1,%41&\n../é'
TRANSCRIPT = "transcript sequence strand start_pos end_pos type genes utr5 utr3 level"
TABLES = {
    "sequence_matches": (
        "track_sequence sequence length circular",
        [("1", "chr", 1000, True), ("2", HOSTILE, 500, False)],
    ),
    "transcripts": (
        TRANSCRIPT,
        [
            ("T1", "chr", "+", 101, 400, "operon", 2, 20, 0, 2.5),
            ("T2", "chr", "-", 901, 1060, "single gene", 1, 10, 30, 1.0),
            ("T3", HOSTILE, ".", 1, 90, "novel", 0, None, None, 1.0),
        ],
    ),
    "transcript_genes": (
        "transcript position gene name",
        [("T1", 2, "b2", HOSTILE), ("T1", 1, "b1", None), ("T2", 1, "b3", "x")],
    ),
    "probe_profiles": (
        "probe sequence strand start_pos end_pos signal smoothed",
        [
            (0, "chr", "+", 1, 50, 1.0, 1.5),
            (1, "chr", "+", 21, 70, 2.0, 1.5),
            (2, "chr", "+", 41, 90, None, None),
            (3, "chr", "+", 981, 1030, -3.0, 1.5),
            (4, HOSTILE, "-", 1, 10, 4.0, 4.0),
        ],
    ),
}


@pytest.fixture(scope="module")
def exported(cli_at, tmp_path_factory):
    def fill(draft):
        for table, (columns, rows) in TABLES.items():
            draft.write(table, [dict(zip(columns.split(), row, strict=True)) for row in rows])

    folder = tmp_path_factory.mktemp("export")
    cli = cli_at(folder / "warehouse")
    with closing(Warehouse(cli.root)) as warehouse:
        build(warehouse, Plan(kind="transcripts", dataset="d", parameters={}, name="t"), fill)
    cli("export", folder / "out[1]", "--run", "t")
    return folder / "out[1]"


def cells(path):
    lines = path.read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def test_gff3_keeps_hostile_names_as_text(exported):
    region, novel, operon, across = cells(exported / "transcripts.gff3")
    assert "Is_circular=true" in region[8]
    assert unquote(novel[0]) == HOSTILE
    assert across[2:7] == ["transcript", "901", "1060", ".", "-"]
    attributes = dict(pair.split("=") for pair in operon[8].split(";"))
    assert [unquote(name) for name in attributes["gene_names"].split(",")] == ["b1", HOSTILE]
    assert (attributes["genes"], attributes["utr5"], attributes["utr3"]) == ("b1,b2", "20", "0")


@pytest.mark.skipif(not shutil.which("gt"), reason="needs GenomeTools")
def test_gff3_is_valid(exported):
    command = ["gt", "gff3validator", "-typecheck", "so", exported / "transcripts.gff3"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_bed_counts_from_zero_and_parts_at_the_origin(exported):
    novel, *rows = cells(exported / "transcripts.bed")
    assert len(novel) == len(" ".join(novel).split()) == 9
    assert [" ".join(row[:8]) for row in rows] == [
        "chr 0 60 T2 0 - 0 50",
        "chr 100 400 T1 0 + 120 400",
        "chr 900 1000 T2 0 - 930 1000",
    ]


def test_bedgraph_has_no_overlaps_and_stays_on_the_sequence(exported):
    rows = [tuple(map(float, row[1:])) for row in cells(exported / "signal.plus.bedGraph")]
    assert rows == [(0, 20, 1), (20, 70, 2), (980, 1000, -3)]
    assert [row[1:] for row in cells(exported / "smoothed.minus.bedGraph")] == [
        ["0", "10", "4.0000"]
    ]
