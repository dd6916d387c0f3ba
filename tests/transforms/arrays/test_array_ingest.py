import csv
import gzip
import itertools

import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from microprint.warehouse.readers.genepix import read_genepix_together

SPOTS = [("p1", 800, 100), ("p2", 400, 100), ("p3", 200, 100)]
SUMS = "SELECT count(DISTINCT position), sum(foreground), sum(background) FROM spots"
ROWS = "SELECT sample, channel, probe, foreground, background FROM spots ORDER BY ALL"
SERIES = """!Series_title\t"A title with a\rcarriage return"
!Sample_title\t"one"\t"two"
!Sample_characteristics_ch1\t"strain: K1"\t"day: 2"
!Sample_characteristics_ch1\t"time: 10:30"\t"strain: K2"
!Sample_characteristics_ch2\t"strain: ref"\t""
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"
"001"\t8.5\tnull
"age"\t7\t6.25
!series_matrix_table_end
"""
AGILENT = """TYPE\ttext
FEPARAMS\tProtocol_Name
DATA\tGE1
*
FEATURES\tRow\tCol\tControlType\tProbeName\tgMedianSignal\tgBGMedianSignal\tgIsFeatNonUnifOL\tgIsSaturated
DATA\t1\t1\t-1\tcorner\t30\t20\t0\t0
DATA\t1\t2\t0\tA_1\t9.5e+002\t20\t1\t0
DATA\t1\t3\t0\tA_2\t700000\t20\t0\t1
"""
SPOT = """"grid.r"\t"grid.c"\t"spot.r"\t"spot.c"\t"Gmean"\t"Rmean"\t"morphG"\t"morphR"\t"badspot"
"1"\t2\t2\t1\t3\t50.5\t70\t5\t0\t1
"2"\t1\t2\t1\t1\t60\t80\t6\t1\t0
"""
GAL = "ATF\t1\n1\t5\nType=GenePix ArrayList V1.0\nBlock\tRow\tColumn\tID\tName\n2\t1\t1\t007\tx\n"


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["f1_1.gpr"], (5808, 7011855, 425124)),
        (["f1_2.gpr"], (5808, 4883308, 306155)),
        (["two_colour_latin1.gpr"], (1760, 77455069, 5501308)),
        (["wavelength700.gpr"], (3024, 3772038, 1369329)),
        (["genepix_export.txt"], (8064, 23377058, 7691863)),
        (["agilent_two_colour.txt"], (779, 1792390.7, 89459.5)),
        (["agilent_one_colour.txt"], (11, 45931.5, 336)),
        (["coral551.spot", "dk_coral-annotated.gal"], (3072, 10539482.5, 205395)),
    ],
)
def test_real_scanner_files_give_limmas_sums(cli, data, names, expected):
    cli("ingest", "intensities", "d", *(data / "intensities/scanners" / name for name in names))
    assert cli.sql(SUMS)[0] == pytest.approx(expected, abs=0.05)
    cli("features", "d")


def test_agilent_marks(cli, write):
    cli("ingest", "intensities", "d", write("a.txt.gz", gzip.compress(AGILENT.encode())))
    query = (
        "SELECT sample, spots.probe, foreground, is_control, is_bad, is_saturated"
        " FROM spots JOIN array_layouts USING (position) ORDER BY position"
    )
    assert cli.sql(query) == [
        ("a", "corner", 30, True, False, False),
        ("a", "A_1", 950, False, True, False),
        ("a", "A_2", 700000, False, False, True),
    ]


@pytest.mark.parametrize("form", ["comma", "semicolon", "lower case", "workbook"])
@pytest.mark.parametrize("kind", ["GenePix", "Agilent", "GEO"])
def test_files_that_went_through_a_spreadsheet(cli, gpr, write, kind, form):
    scan = gpr("a.gpr", [*SPOTS, ("p4", 10.5, 2)]).read_text()
    text = {"GenePix": scan, "Agilent": AGILENT, "GEO": SERIES.replace("\r", " ")}[kind]
    rows = list(csv.reader(text.splitlines(), delimiter="\t"))
    rows = [row + [""] * (max(map(len, rows)) - len(row)) for row in rows]
    saved = {
        "comma": "\r\n".join(map(",".join, rows)),
        "semicolon": "\n".join(map(";".join, rows)).replace(".", ","),
        "lower case": text.lower(),
    }
    path = write("saved.xlsx" if form == "workbook" else "saved.txt", saved.get(form, ""))
    if form == "workbook":
        with xlsxwriter.Workbook(path, {"strings_to_numbers": True}) as book:
            sheet = book.add_worksheet()
            for line, row in enumerate(rows):
                sheet.write_row(line, 0, row)
    cli("ingest", "intensities", "d", path)
    cells = "SELECT value FROM measurements UNION ALL SELECT foreground FROM spots"
    total = f"SELECT sum(value) FROM ({cells})"
    expected = {"GenePix": 1410.5, "Agilent": 700980, "GEO": 21.75}[kind]
    assert cli.sql(f"SELECT DISTINCT format, ({total}) FROM arrays") == [(kind, expected)]


def test_a_gal_file_names_spots_by_their_place(cli, write):
    scan = write("s.spot", SPOT)
    assert "lists no spot" in cli.fails("ingest", "intensities", "d", scan, write("a.gal", GAL))
    cli("ingest", "intensities", "d", scan, "--gal", write("b.txt", GAL + "4\t1\t3\t1E3\ty\n"))
    assert cli.sql(ROWS) == [
        ("s", "green", "007", 60, 6),
        ("s", "green", "1E3", 50.5, 5),
        ("s", "red", "007", 80, 1),
        ("s", "red", "1E3", 70, 0),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "sample,probe,foreground,background\nA,p,9.5,1\nB,p,7,3\nA,q,8,2\nB,q,6,4\n",
        "Scans of May\n\nArray;ID;FG;BG\nA;p;9,5;1\nA;q;8;2\n;;;\nB;q;6;4\nB;p;7;3\n",
        "probe\tA fg\tA bg\tB fg\tB bg\np\t9.5\t1\t7\t3\nq\t8\t2\t6\t4\n",
        "id,Signal.A,Signal.B,Background.A,Background.B\np,9.5,7,1,3\nq,8,6,2,4\n",
    ],
)
def test_plain_tables_long_and_wide(cli, write, text):
    cli("ingest", "intensities", "d", write("t.csv", text))
    assert cli.sql(ROWS) == [
        ("A", "1", "p", 9.5, 1),
        ("A", "1", "q", 8, 2),
        ("B", "1", "p", 7, 3),
        ("B", "1", "q", 6, 4),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "ID,Gf,Gb,Rf,Rb,flag\np,5,1,9,2,ok\nq,6,1,8,2,Bad\n",
        "ID,channel,fg,bg,flag\np,green,5,1,\nq,green,6,1,1\np,red,9,2,-50\nq,red,8,2,-100\n",
    ],
)
def test_plain_tables_of_two_colours(cli, write, text):
    cli("ingest", "intensities", "d", write("t.csv", text))
    assert cli.sql("SELECT channels, flagged_share FROM arrays") == [("red,green", 0.5)]
    assert cli.sql(f"{SUMS} WHERE channel = 'red'") == [(2, 17, 4)]


def test_a_matrix_with_a_sample_named_fg_is_a_matrix(cli, write):
    cli("ingest", "intensities", "d", write("m.csv", "probe,FG,FH\np,500,2\nq,3,NA\n"))
    query = "SELECT sample, feature, value FROM measurements ORDER BY ALL"
    assert cli.sql(query) == [("FG", "p", 500), ("FG", "q", 3), ("FH", "p", 2), ("FH", "q", None)]


def test_names_need_not_come_first_nor_all_be_words(cli, write):
    cli("ingest", "intensities", "d", write("m.csv", "p,clone,q\n0,001,500\n0,002,7\n3,c3,9\n"))
    assert cli.sql("SELECT sample FROM arrays ORDER BY 1") == [("001",), ("002",), ("c3",)]


def test_geo_characteristics_are_read_cell_by_cell(cli, write):
    cli("ingest", "intensities", "d", write("GSE1_series_matrix.txt", SERIES))
    assert cli.sql("SELECT sample, attribute, value FROM sample_attributes ORDER BY ALL") == [
        ("GSM1", "strain", "K1"),
        ("GSM1", "strain_ch2", "ref"),
        ("GSM1", "time", "10:30"),
        ("GSM1", "title", "one"),
        ("GSM2", "day", "2"),
        ("GSM2", "strain", "K2"),
        ("GSM2", "title", "two"),
    ]
    query = "SELECT feature, value FROM measurements WHERE sample = 'GSM2' ORDER BY position"
    assert cli.sql(query) == [("001", None), ("age", 6.25)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SERIES.replace('"001"\t8.5\tnull\n"age"\t7\t6.25\n', ""), "no table of values"),
        (SERIES.split("!series_matrix_table_begin")[0], "no table of values"),
        (SERIES.split("!series_matrix_table_end")[0], "truncated"),
        (AGILENT[:-12], "line 8"),
        (AGILENT.replace("700000", "high"), "line 8"),
        (GAL, "--gal"),
        ("fg,bg\n5,1\n6,2\n", "--probe-column"),
        ("probe,a,b\np,8.1,9.2\nq,7.3,6.4\n", "--scale log looks right"),
        ("probe,a,b\np,80,0\nq,7,6\n", "--scale linear looks right"),
        ("probe,a,b\np,4.1,-0.3\nq,0.2,1.6\n", "--scale linear looks right"),
        ("probe,a,b\np,9.1,-0.3\nq,7.2,8.6\n", "--scale log looks right"),
        ("Dye/Sample Peak\tSize\tHeight\nB,1\t100\t5\n", "ingest profiles"),
    ],
)
def test_bad_files_are_explained(cli, write, text, cause):
    assert cause in cli.fails("ingest", "intensities", "d", write("f.txt", text))


@pytest.mark.parametrize(("cell", "scale"), [("5000", "linear"), ("-1.5", "log")])
def test_values_that_show_their_scale_need_no_option(cli, write, cell, scale):
    cli("ingest", "intensities", "d", write("m.csv", f"probe,a\np,{cell}\nq,2\n"))
    assert cli.value("SELECT scale FROM arrays") == scale


@pytest.mark.parametrize("prefix", [(), ("--prefix", "x")])
def test_a_corrected_scale_is_not_skipped_as_a_repeat(cli, write, prefix):
    ingest = "ingest", "intensities", "d", write("m.csv", "probe,a\np,-1.5\nq,2\n"), *prefix
    cli(*ingest, "--name", "guessed")
    assert "stored already" in cli(*ingest, "--scale", "log").err
    assert "`rm` the run guessed" in cli.fails(*ingest, "--scale", "linear")
    cli("rm", "guessed")
    cli(*ingest, "--scale", "linear")
    assert cli.value("SELECT scale FROM arrays") == "linear"


def test_probes_may_go_by_another_column(cli, gpr):
    scan = gpr("a.gpr", SPOTS)
    assert "no column" in cli.fails("ingest", "intensities", "d", scan, "--probe-column", "Oligo")
    cli("ingest", "intensities", "d", scan, "--probe-column", "name")
    assert cli.value("SELECT min(probe) FROM spots") == "gene p1"


def test_one_file_name_in_two_folders_is_refused(cli, gpr):
    scans = gpr("may/a.gpr", SPOTS), gpr("june/a.gpr", SPOTS[1:])
    assert "--prefix" in cli.fails("ingest", "intensities", "d", *scans)


def many_scans(gpr):
    """Eight files with settings of their own, of which two have other probes."""
    paths = []
    for n in range(8):
        spots = [(f"q{p}" if n in (1, 2) else p, f + n, b, -100 * (n == 3)) for p, f, b in SPOTS]
        path = gpr(f"a{n}.gpr", spots[: 2 if n == 2 else 3], green=[n + 5, 6, 7])
        text = path.read_text().replace("Type=GenePix Results 3", f"Barcode=µ{n}")
        path.write_text(text, "cp1252" if n % 3 else "utf-8", newline="\r\n" if n % 2 else "\n")
        paths.append(path)
    return paths


def test_files_read_together_give_what_they_give_alone(cli, gpr):
    paths = many_scans(gpr)
    assert len(read_genepix_together(paths, None)) == len(paths)
    cli("ingest", "intensities", "together", *paths)
    for path in paths:
        cli("ingest", "intensities", "alone", path)
    for table in ("spots", "arrays", "samples", "file_attributes"):
        query = f"SELECT * EXCLUDE (run, dataset) FROM {table} WHERE dataset = '{{}}' ORDER BY ALL"
        assert cli.sql(query.format("together")) == cli.sql(query.format("alone")) != []


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [(b"401", b"high", "a1.gpr, line 6"), (b"\t100\t7\t100\r\n", b"", "a1.gpr, line 7")],
)
def test_a_fault_among_many_files_is_placed_in_its_own(cli, gpr, old, new, cause):
    paths = many_scans(gpr)
    paths[1].write_bytes(paths[1].read_bytes().replace(old, new))
    assert cause in cli.fails("ingest", "intensities", "d", *paths)


@pytest.mark.parametrize(("cell", "other"), [("12,125", 8.5), ("12,125", "8,5"), ("1.200", 8.5)])
def test_another_file_does_not_settle_a_decimal_mark(cli, gpr, cell, other):
    paths = [gpr(f"a{n}.gpr", [("p0", cell if n == 1 else other, n + 1), *SPOTS]) for n in range(6)]
    assert "a1.gpr, line 5" in cli.fails("ingest", "intensities", "d", *paths)


DATASETS = itertools.count()


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    kind=st.integers(0, 5),
    place=st.floats(0, 1),
    cut=st.sampled_from([0, 1, 3, 20, 1000]),
    insert=st.sampled_from(["", "\t", "\n", '"', ",", "-", "1e999", "9" * 12, "é", "NA", "\0"]),
)
def test_a_damaged_file_is_read_or_explained(cli, write, gpr, kind, place, cut, insert):
    table = "sample,probe,channel,fg,bg,flag\nA,p,r,9,1,0\nA,q,r,8,2,0\nA,p,g,7,3,0\nA,q,g,6,4,0\n"
    matrix = "probe,a,b\np,800,2\nq,7,6\nr,1,2\n"
    text = [gpr("a.gpr", SPOTS).read_text(), AGILENT, SPOT, SERIES, table, matrix][kind]
    at, dataset = int(place * len(text)), f"d{next(DATASETS)}"
    path = write("fuzzed.txt", text[:at] + insert + text[at + cut :])
    outcome = cli.attempt("ingest", "intensities", dataset, path)
    assert "Wrote run" in outcome.out or "fuzzed.txt" in outcome.err
