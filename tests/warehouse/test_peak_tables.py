import csv
from collections import Counter

import pytest

from microprint.warehouse.readers import table

LONG = "Sample File Name,Dye/Sample Peak,Size,Height\n"


def rows_of(path, separator):
    with path.open() as file:
        return list(csv.reader(file, delimiter=separator))


def plain_reading(path):
    """Each public file's sample peaks, read by its known layout."""
    if path.name.startswith("abisingle"):
        rows = [r for r in rows_of(path, "\t")[1:] if r[2] and r[0][0] != "R"]
        return [(r[1], r[0][0], r[2], r[3]) for r in rows]
    if path.name.startswith("beck"):
        return [(path.stem, "D4", r[5], r[6]) for r in rows_of(path, "\t")[2:] if r[2] == "D4"]
    if path.name.startswith("samp"):
        return [(path.stem, None, *line.split()) for line in path.read_text().splitlines()]
    if path.name == "peakscanner.csv":
        rows = [r for r in rows_of(path, ",")[1:] if r[1] != "ORANGE" and r[3] != "*0.00"]
        return [(r[0], r[1][0], r[3], r[4]) for r in rows]
    rows = {row[0]: row[1:] for row in rows_of(path, ",")}
    return [
        (sample, None, size, height)
        for n in range(1, 411)
        for sample, size, height in zip(
            *(rows[k] for k in ("Sample Name", f"Size {n}", f"Height {n}")), strict=False
        )
        if size
    ]


def test_every_public_format_loads_with_the_right_peaks(cli, data):
    files = [
        *sorted((data / "profiles/formats").iterdir()),
        data / "profiles/traces/peakscanner.csv",
    ]
    notes = cli("ingest", "profiles", "d", *files).err
    expected = [(s, d, float(z), float(h)) for file in files for s, d, z, h in plain_reading(file)]
    assert Counter(cli.sql("SELECT sample, dye, size, height FROM peaks")) == Counter(expected)
    assert "222 peaks; set aside 34 ladder rows" in notes and "8 unsized rows" in notes
    assert cli.value("SELECT min(area) FROM peaks WHERE sample LIKE 'Multi%'") > 0


def test_a_long_table_read_in_pieces_keeps_its_peaks_and_line_numbers(cli, write, monkeypatch):
    monkeypatch.setattr(table, "PIECE_BYTES", 100)
    rows = "".join(f's{n // 7},"B,{n % 7}",{60 + n},{n}\n' for n in range(50))
    assert "line 52" in cli.fails(
        "ingest", "profiles", "d", write("x.csv", LONG + rows + "s,B,?,1")
    )
    cli("ingest", "profiles", "d", write("p.csv", LONG + rows))
    assert cli.sql("SELECT size, peak FROM peaks") == [(60 + n, n % 7 + 1) for n in range(50)]


def test_a_repeated_sample_is_refused_naming_both_lines(cli, data):
    assert "lines 27 and 28" in cli.fails(
        "ingest", "profiles", "d", data / "profiles/guadeloupe/Arch.csv"
    )


def test_wide_tables_keep_dyes_apart(cli, write):
    text = "Sample Name,Dye,Size 1,Height 1,Peak Area 1,Size 2,Height 2,Peak Area 2\n"
    text += "a,Blue,80.5,10,99,90,30,98\na,Green,80.5,5,97,,,\nb,Blue,,,,,,\n"
    cli("ingest", "profiles", "d", write("w.csv", text), "--marker", "HhaI")
    assert cli.sql("SELECT dye, size, height, area FROM peaks ORDER BY ALL") == [
        ("B", 80.5, 10, 99),
        ("B", 90, 30, 98),
        ("G", 80.5, 5, 97),
    ]
    assert "no sized peaks): b" in cli("features", "d").err
    assert cli.sql("SELECT marker, value FROM features ORDER BY ALL") == [
        ("HhaI:B", 0.25),
        ("HhaI:B", 0.75),
        ("HhaI:G", 1),
    ]


def test_the_same_data_twice_changes_nothing_and_other_data_is_refused(cli, write):
    first = write("a.csv", LONG + 'a,"B,1",80,10\n')
    cli("ingest", "profiles", "d", first)
    for again in (
        first,
        write("copy.csv", first.read_text()),
        write("b.csv", LONG + 'a,"B,1",80.0,10\n'),
    ):
        assert "Wrote nothing" in cli("ingest", "profiles", "d", again).out
    assert "other data" in cli.fails(
        "ingest", "profiles", "d", write("c.csv", LONG + 'a,"B,1",80,11\n')
    )
    cli("ingest", "profiles", "d", write("both.csv", LONG + 'a,"B,1",80,10\nb,"B,1",70,5\n'))
    assert cli.sql("SELECT sample, size FROM peaks ORDER BY 1") == [("a", 80), ("b", 70)]
    assert "built from" in cli.fails("rm", "d-profiles")  # the second run relies on its sample


def test_one_file_name_in_two_folders(cli, write):
    one, two = write("may/s.txt", "80\t10\n90\t5\n"), write("june/s.txt", "80\t12\n90\t5\n")
    message = cli.fails("ingest", "profiles", "d", one, two)
    assert "may" in message and "june" in message and "--prefix" in message
    cli("ingest", "profiles", "d", one)
    cli("ingest", "profiles", "d", two, "--prefix", "june-")
    assert cli.sql("SELECT sample, marker FROM samples ORDER BY 1") == [
        ("june-s", "profile"),
        ("s", "profile"),
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ('a,"B,1",80,10\nb,"B,1",80,10\na,"B,1",81,9\n', "lines 2 and 4"),
        ('a,"B,1",80,10\na,"B,2",90,\n', "line 3: a sized peak has no height"),
        ('a,"B,1",80,-10\n', "negative"),
        ('a,"B,1",80,10\n,"B,2",90,4\n', "line 3"),
    ],
)
def test_impossible_peaks_are_refused(cli, write, rows, message):
    assert message in cli.fails("ingest", "profiles", "d", write("p.csv", LONG + rows))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Well,Size,Height\nA1,101,5\nA1,150,7\nA2,99,2\nA2,160,9\n", "'Well' changes"),
        ("Sample,Size,Height\nA,101,5\nA,150,7\nB,99,2\nA,101.1,5\nA,150,7\n", "lines 2 and 5"),
        ("Size,Height,Size,Height\n101,500,102,300\n150,200,151,100\n", "several size columns"),
    ],
)
def test_two_runs_never_merge_into_one_profile(cli, write, text, message):
    assert message in cli.fails("ingest", "profiles", "d", write("p.csv", text))


def test_runs_are_told_apart_by_listed_columns_and_by_enzyme(cli, write):
    text = "Plot,Rep,Enzyme,Size,Height\nA,1,HhaI,101,5\nA,1,MspI,90,7\nA,2,HhaI,99,2\n"
    cli("ingest", "profiles", "d", write("p.csv", text), "--sample-columns", "plot,rep")
    assert cli.sql("SELECT sample, marker FROM peaks") == [
        ("A_1", "HhaI"),
        ("A_1", "MspI"),
        ("A_2", "HhaI"),
    ]


def test_tables_that_only_resemble_peak_tables(cli, write):
    cli(
        "ingest",
        "profiles",
        "fish",
        write("f.csv", "sample,Length,Height,101,102,103\nf,31,5,1,2,3\n"),
    )
    assert cli.sql("SELECT feature FROM measurements") == [("101",), ("102",), ("103",)]
    cli("ingest", "profiles", "d", write("n.txt", "1\t101.2\t500\n2\t150.3\t700\n3\t180\t9\n"))
    assert cli.sql("SELECT size, height FROM peaks") == [(101.2, 500), (150.3, 700), (180, 9)]


def test_each_samples_own_ladder_is_set_aside_with_or_without_stars(cli, write):
    rows = [f"a,LIZ,{size},9" for size in (50, 75, 100, 139, 150)] + ["a,ROX,80.3,5"]
    rows += [f"b,R *,{size},9" for size in (50, 75, 100)] + ["b,R,61.2,3", "b,6-FAM,90.4,5"]
    rows += [f"c,Blue,{size}.5,5" for size in range(70, 80)] + ["c,O,66.6,2"]
    cli("ingest", "profiles", "d", write("p.csv", "\n".join(["sample,dye,size,height", *rows])))
    assert cli.sql("SELECT DISTINCT sample, dye FROM peaks ORDER BY 1") == [
        ("a", "R"),
        ("b", "B"),
        ("c", "B"),
    ]


@pytest.mark.parametrize("options", [(), ("--marker", "16S")])
def test_files_read_together_are_each_judged_alone(cli, write, options):
    ladder = "".join(f"a,R,{size},9\n" for size in (50, 75, 100, 139, 150))
    sized = "".join(f"a,B,{size}.5,5\n" for size in range(70, 80))
    texts = [
        f"sample,dye,size,height\n{ladder}{sized}",
        "sample,dye,size,height\nb,R,61.2,3\nb,G,70.1,2\nb,R,90.4,5\nc,G,,\n",
        "sample,size,area\nd,61.2,3\n",
        "sample,enzyme,size,height\ne,HhaI,61.2,3\ne,MspI,70.1,4\n",
        "sample,enzyme,size,height\ne,RsaI,88.8,3\n",
        "sample,size,height\n" + "f,,3\n" * 5,
        "size,height\n" + "".join(f"{size}.5,1\n" for size in range(60, 900)),
    ]
    files = [write(f"{number}.csv", text) for number, text in enumerate(texts)]
    cli("ingest", "profiles", "together", *files, *options)
    for file in files:
        cli("ingest", "profiles", "alone", file, *options)
    for name in ("peaks", "sample_dyes", "samples"):
        query = f"SELECT * EXCLUDE (run, dataset) FROM {name} WHERE dataset = '{{}}' ORDER BY ALL"
        assert cli.sql(query.format("together")) == cli.sql(query.format("alone"))
    query = "SELECT DISTINCT marker FROM peaks WHERE sample = 'e' AND size < 80 ORDER BY 1"
    assert cli.sql(query) == [("16S:" * bool(options) + name,) for name in ("HhaI", "MspI")]


@pytest.mark.parametrize("rows", [1, 500])
def test_a_point_that_may_group_thousands_is_refused_however_late(cli, write, rows):
    wholes = "".join(f"{60 + row};950\n" for row in range(rows))
    file = write("p.txt", f"Size;Height\n{wholes}700;1.200\n")
    assert "'1.200' is ambiguous" in cli.fails("ingest", "profiles", "d", file)


def test_three_decimals_are_decimals_where_thousands_are_not_grouped(cli, write):
    cli("ingest", "profiles", "d", write("p.txt", "Size\tHeight\n100.125\t950\n150.250\t1200\n"))
    assert cli.sql("SELECT size, height FROM peaks") == [(100.125, 950), (150.25, 1200)]


def test_cumulative_exports_load_together(cli, write):
    early, late = (
        write("a.csv", "sample,100,101\nA,1,2\n"),
        write("b.csv", "sample,99,100,101\nA,0,1,2\nB,4,5,6\n"),
    )
    cli("ingest", "profiles", "d", early, late)
    assert cli.sql("SELECT sample, sum(value) FROM measurements GROUP BY 1 ORDER BY 1") == [
        ("A", 3),
        ("B", 15),
    ]
