import bz2
import gzip
import lzma
from contextlib import suppress

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from microprint.warehouse import limits
from microprint.warehouse.messages import UserError
from microprint.warehouse.readers import text as text_files
from microprint.warehouse.readers.grid import Grid
from microprint.warehouse.readers.matrix import read_matrix
from microprint.warehouse.readers.peak_layouts import peak_rows
from microprint.warehouse.readers.peaks import sample_peaks
from microprint.warehouse.readers.sheet import read_sheet
from microprint.warehouse.readers.table import Table

CLEAN = "sample,site,100,101,102\n001,Bië,1.5,0,1200\n1E3,south,2.25,7,3\nNA,south,0,1,4\n"
SEMICOLONS = CLEAN.replace(",", ";")
SPELLINGS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "  "),
    "decimal comma": SEMICOLONS.replace(".", ","),
    "grouped by points": SEMICOLONS.replace(".", ",").replace("1200", "1.200"),
    "grouped by commas": CLEAN.replace("1200", '"1,200"'),
    "quoted": "".join('"' + line.replace(",", '", "') + '"\n' for line in CLEAN.splitlines()),
    "padded": CLEAN.replace(",", " , "),
    "title": "Soil survey, 2024\n\nExported:,today\n" + CLEAN,
    "hint": "sep=;\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("\n1E3", "\n\n,,,,\n  \n1E3") + ",,,,\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "offset": ",,,,,\n," + CLEAN.replace("\n", "\n,"),
    "totals": CLEAN + "Total,,3.75,8,1207\n",
    "decomposed": CLEAN.replace("ë", "e\u0308"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
}


def read(path, samples_in=None, **options):
    table = Table(Grid(path, "profiles"))
    return read_matrix(table, samples_in=samples_in, missing=[""], abundances=True, **options)


def assert_is_clean(matrix):
    assert (matrix.samples, matrix.features) == (["001", "1E3", "NA"], ["100", "101", "102"])
    assert matrix.values.tolist() == [[1.5, 0, 1200], [2.25, 7, 3], [0, 1, 4]]
    assert matrix.attributes["value"].to_list() == ["Bië", "south", "south"]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(write, spelling):
    assert_is_clean(read(write("m.csv", SPELLINGS[spelling])))


def test_a_workbook_reads_as_the_clean_file(tmp_path):
    path = tmp_path / "book.XLSX"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("about").write(0, 0, "notes")
        for name, last in (("data", 4), ("tiny", 1.23456789e-12)):
            sheet = book.add_worksheet(name)
            rows = [["sample", "site", 100, 101, 102], ["001", "Bië", 1.5, 0, 1200]]
            rows += [["1E3", "south", 2.25, 7, 3], ["NA", "south", 0, 1, last]]
            for number, row in enumerate(rows):
                sheet.write_row(number + 2, 1, row)
    with pytest.raises(UserError, match="2 sheets"):
        read(path)
    assert_is_clean(read(tmp_path / "book.XLSX#data"))
    assert read(tmp_path / "book.XLSX#tiny").values[-1, -1] == 1.23456789e-12


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("2.25,7", "2.25"), "line 3: the row does not have"),
        (CLEAN.replace("2.25", "2,25"), "line 3: the row does not have"),
        (CLEAN[:-5], "line 4: .*truncated"),
        (CLEAN.replace("2.25", "#DIV/0!"), "line 3: column '100' holds '#DIV/0!'"),
        (CLEAN.replace("2.25", "inf"), "line 3: column '100'"),
        ("sample;100;101\nA;1,200;3\nB;4;5\n", "line 2: the mark in '1,200' is ambiguous"),
        ("sample;100;101\nA;1,25;3\nB;4.5;5\n", "ambiguous"),
        ("sample;100;101\nA;1.200;950\nB;4;5\n", "line 2: the mark in '1.200' is ambiguous"),
        ("sample,100,101\nA,5,-\nB,3,-\nC,1,900\n", "line 2: column '101' holds '-'"),
        (",100,101\nA,1,2\nB,3,4\n", "--samples-in rows looks right"),
        (",Sample-1,Sample-2\nx,1,2\ny,3,4\n", "--samples-in columns looks right"),
        ("sample,100,101\n", "no rows"),
        ("", "empty"),
        (gzip.compress(CLEAN.encode())[:-9], "truncated"),
        (bytes(range(256)) * 9, "not text"),
        (CLEAN.replace("1200", "12" + "\0" * 12), "line 2: it is damaged"),
        ("##gff-version 3\n", "ingest annotation"),
        ("ATF\t1.0\n", "ingest intensities"),
        ("sample,site\nA,north\nB,south\n", "ingest samples"),
    ],
)
def test_what_is_broken_or_ambiguous_is_named(write, content, message):
    with pytest.raises(UserError, match=message):
        read(write("m.csv", content))


def test_lines_are_counted_across_quoted_line_ends(write):
    with pytest.raises(UserError, match="line 5"):
        read(write("m.csv", 'sample,note,100,101\nA,"two\nlines",1,2\nB,x,3,4\nC,x,5,?\n'))


@pytest.mark.parametrize(
    ("header", "described"),
    [
        ("pH,NO3,100B,101B,102B", ["pH", "NO3"]),
        ("Temp (C),Clay,OTU_1,OTU_2,OTU_3", ["Temp (C)", "Clay"]),
        ("Bacillus,pH,Vibrio,Timeless,Phage", ["pH"]),
        ("Bacillus,Soil pH,pH.CaCl2,Vibrio,Phage PH15", ["Soil pH", "pH.CaCl2"]),
        ("101,102,103,C1,16S", ["C1", "16S"]),
        ("101,102,103,Other,>500", []),
        ("SAR11,SAR86,SAR116,Prochlorococcus,Synechococcus", []),
    ],
)
def test_numeric_descriptions_stay_out_of_the_features(write, header, described):
    matrix = read(write("m.csv", f"sample,{header}\nA,1,2,3,4,5\nB,1,2,3,4,5\n"))
    assert matrix.attributes["attribute"].unique(maintain_order=True).to_list() == described
    assert matrix.features == [name for name in header.split(",") if name not in described]


def test_an_otu_table_with_comments_and_taxonomy(write):
    text = "# Constructed from biom file\n#OTU ID\tA\tB\ttaxonomy\n"
    text += "o1\t1\t2\tk__B; p__F\no2\t3\t4\tk__B\n"
    matrix = read(write("otu.txt", text))
    assert (matrix.samples, matrix.values.tolist()) == (["A", "B"], [[1, 3], [2, 4]])


@pytest.mark.parametrize(
    ("text", "features"),
    [
        ("label,Group,numOtus,Otu1,Otu2\n0.03,A,2,1,3\n0.03,B,2,2,4\n", ["Otu1", "Otu2"]),
        ("OTU,Size,A,B,Taxon,Confidence\n77,3,1,2,x,0.9\nNew.1,7,3,4,y,0.8\n", ["77", "New.1"]),
        (",sample,lysA,recA\n1,A,1,3\n2,B,2,4\n", ["lysA", "recA"]),
        ("gene,A,B\nrep,1,2\nlon,3,4\n", ["rep", "lon"]),
        ("sample,a,b\nA,1,3\nB,2,4\nSumme,3,7\nMean,1.5,3.5\n", ["a", "b"]),
    ],
)
def test_other_programs_tables(write, text, features):
    matrix = read(write("m.xls", text))
    assert (matrix.samples, matrix.features) == (["A", "B"], features)
    assert matrix.values.tolist() == [[1, 3], [2, 4]]


def test_row_numbers_do_not_name_numbered_samples(write):
    matrix = read(write("m.csv", "No,Sample,101,102\n1,11,5,6\n2,12,7,8\n"))
    assert (matrix.samples, matrix.features) == (["11", "12"], ["101", "102"])


def test_a_workbooks_error_cell_is_no_blank(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "b.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["sample", 100, 101], ["A", 1, 2], ["B", 3, 4]]):
            sheet.write_row(number, 1, row)
        sheet.write_formula(2, 3, "=1/0", None, "#DIV/0!")
    with pytest.raises(UserError, match="line 3: column '101' holds '#ERROR'"):
        read(tmp_path / "b.xlsx")


def test_a_file_that_is_measured_before_it_is_unpacked_reads_whole(write, monkeypatch):
    monkeypatch.setattr(text_files, "_UNMEASURED", 10)
    content = CLEAN.encode() * 50_000
    assert text_files.read_bytes(write("m.gz", gzip.compress(content))) == content


@pytest.mark.parametrize(("limit", "value"), [("FILE_BYTES", 50), ("COLUMNS", 4), ("CELLS", 10)])
def test_input_past_a_limit_is_refused(write, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(UserError, match="limit"):
        read(write("m.csv.gz", gzip.compress(CLEAN.encode())))


@settings(max_examples=40)
@given(
    names=st.lists(
        st.text('ab;,"=1 \n土', min_size=1).map(lambda s: f"s{s}."),
        min_size=2,
        max_size=5,
        unique=True,
    ),
    separator=st.sampled_from(",;\t"),
    seed=st.integers(0, 99),
)
def test_any_quoted_matrix_reads_back(tmp_path_factory, names, separator, seed):
    values = np.random.default_rng(seed).random((len(names), 3))
    quoted = ['"' + name.replace('"', '""') + '"' for name in names]
    rows = [
        ["sample", 100, 101, 102],
        *([n, *row] for n, row in zip(quoted, values.tolist(), strict=True)),
    ]
    path = tmp_path_factory.getbasetemp() / "fuzz.csv"
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows), "utf-8")
    matrix = read(path)
    assert matrix.samples == names and (matrix.values == values).all()


SEEDS = (
    CLEAN,
    'Dye/Sample Peak\tSample File Name\tSize\tHeight\n"B,1"\ta\t80.5\t10\n"R,1 *"\ta\t50\t9\n',
    "Sample Name,Dye,Size 1,Height 1,Size 2,Height 2\na,B,80.5,10,,\nb,B,70,3,90,4\n",
    " ,1,2\nSample Name,a,b\nSize 1,80.5,70\nHeight 1,10,3\n",
    "80.5 10\n90.1 20\n",
)
EDITS = st.tuples(st.integers(0, 99), st.integers(0, 12), st.text(',;\t"\n *-.0e#x\0é', max_size=3))


@settings(max_examples=400)
@given(text=st.sampled_from(SEEDS), edits=st.lists(EDITS, min_size=1, max_size=4))
def test_mangled_tables_give_a_result_or_a_clear_error(tmp_path_factory, text, edits):
    for place, length, inserted in edits:
        place %= len(text) + 1
        text = text[:place] + inserted + text[place + length :]
    path = tmp_path_factory.getbasetemp() / "mangled.csv"
    path.write_text(text, "utf-8")
    with suppress(UserError):
        if (rows := peak_rows(Grid(path), None)) is not None:
            (batch,) = sample_peaks([rows], None, None)
            assert (batch.tables["peaks"]["size"] > 0).all()
        else:
            matrix = read(path, "rows")
            assert matrix.values.shape == (len(set(matrix.samples)), len(set(matrix.features)))
    with suppress(UserError):
        sheet = read_sheet(path, None, None)
        assert not sheet.cells(sheet.key)["sheet_key"].has_nulls()
