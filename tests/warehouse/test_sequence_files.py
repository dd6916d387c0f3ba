from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from microprint.warehouse.messages import UserError
from microprint.warehouse.readers.controls import read_controls
from microprint.warehouse.readers.sequences import read_sequences

LINEAGE = (("domain", "Bacteria"), ("phylum", "Bacillota"), ("class", "Bacilli"))


@pytest.mark.parametrize(
    "text",
    [
        ">001;tax=d:Bacteria,p:Bacillota,c:Bacilli;\nACGT\nRN\n",
        ">001 d__Bacteria; p__Bacillota; c__Bacilli; o__\r\nac-gu..rn\r\n",
        "\n; a comment\n>001 Bacteria;Bacillota;Bacilli;uncultured\nACG TRN",
        "Sequence\tID\tTaxonomy\nACGTRN\t001\tBacteria; Bacillota; Bacilli\n",
        "No.,Sequence name,Sequence,Lineage\n1,001,ACGTRN,Bacteria;Bacillota;Bacilli\n",
        "Clones\n\nid;seq;Domain;Phylum;Class\n001;5'-ACGTRI-3';Bacteria;Bacillota;Bacilli\n",
    ],
)
def test_every_spelling_gives_one_record(write, text):
    (record,) = read_sequences(write("s.txt", text))
    assert (record.name, record.sequence, record.lineage) == ("001", "ACGTRN", LINEAGE)


@pytest.mark.parametrize(
    ("header", "name", "lineage"),
    [
        ("c1;size=12;", "c1", ""),
        ("A1;plate3;fwd", "A1;plate3;fwd", ""),
        ("Metazoa;P;C;", "C#1", "l:Metazoa l:P l:C"),
        ('c1;size=2;tax=d:Fungi,p:"Asco",g:G;', "c1", "k:Fungi p:Asco g:G"),
        (
            "G_sp|KX1|SH1.08FU|reps|k__Fungi;o__O;f__O_fam_Incertae_sedis;g__G;s__G_sp",
            "G_sp|KX1|SH1.08FU|reps",
            "k:Fungi o:O g:G",
        ),
        (
            "AB1.1.9 Bacteria;P;C;Chloroplast;Zea",
            "AB1.1.9",
            "d:Bacteria p:P c:C o:Chloroplast s:Zea",
        ),
        ("AB1.1.9 Bacteria;P;uncultured bacterium", "AB1.1.9", "d:Bacteria p:P"),
        ("Bacteria;P;C x;O;", "O#1", "d:Bacteria p:P c:C x o:O"),
        ("Bacteria;", "Bacteria#1", "d:Bacteria"),
        ("k__Fungi;p__P", "P#1", "k:Fungi p:P"),
        ("44 k__Bacteria; p__P", "44", "d:Bacteria p:P"),
        ("RS_1 d__Archaea;s__S [location=1..2] [ssu_len=9]", "RS_1", "d:Archaea s:S"),
        ("x\t100\tBacteria(100);P(99);P_unclassified(99);", "x", "d:Bacteria p:P"),
        ("x D_0__Bacteria;D_1__P", "x", "d:Bacteria p:P"),
        ("x Metazoa;P;C", "x", "l:Metazoa l:P l:C"),
        ("MH1.1 Fusarium 18S, partial sequence; ITS1, complete sequence; and 28S", "MH1.1", ""),
    ],
)
def test_headers_of_the_databases(write, header, name, lineage):
    (record,) = read_sequences(write("s.fa", f">{header}\nACGT\n"))
    assert record.name == name
    assert " ".join(f"{rank[0]}:{taxon}" for rank, taxon in record.lineage) == lineage


def test_lineages_that_repeat_name_different_sequences(write):
    records = read_sequences(write("s.fa", ">Bacteria;P 1;\nACGT\n" * 2))
    assert [record.name for record in records] == ["P_1#1", "P_1#2"]


def test_names_with_blanks(write):
    assert [r.name for r in read_sequences(write("s", ">a x\nAC\n>b y\nAC"))] == ["a", "b"]
    assert [r.name for r in read_sequences(write("s", ">a x\nAC\n>a y\nAC"))] == ["a x", "a y"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">a\nAC\n\n>a\nGT\n", "line 4: 'a' is also the name on line 1"),
        (">a\nAC\n>b", "line 3: 'b' has no bases"),
        (">\nAC\n", "no name"),
        ("clone,p1,p2\nc1,0,1\n", "ingest controls"),
    ],
)
def test_bad_sequences(write, text, message):
    with pytest.raises(UserError, match=message):
        read_sequences(write("s.txt", text))


def test_spellings_of_zero_one_and_unknown(write):
    matrix = read_controls(write("c.csv", "clone;a;b;c\n001;1,0;FALSE;N\n1E3;0;yes;\n"))
    assert matrix.samples == ["001", "1E3"]
    assert str(matrix.values.tolist()) == "[[1.0, 0.0, nan], [0.0, 1.0, nan]]"


@pytest.mark.parametrize(("one", "zero"), [("+", "-"), ("Pos", "Neg"), ("T", "F")])
def test_words_for_zero_and_one(write, one, zero):
    matrix = read_controls(write("c.csv", f"clone,a,b\nx,{one},{zero}\ny,,{zero}\n"))
    assert str(matrix.values.tolist()) == "[[1.0, 0.0], [nan, 0.0]]"


@pytest.mark.parametrize("cells", [("N", "N", "Y"), ("1", "1", "-"), ("yes", "no", "yse")])
def test_unclear_words_are_refused(write, cells):
    rows = "".join(f"c{i},1,{cell}\n" for i, cell in enumerate(cells))
    with pytest.raises(UserError, match=f"line 4.*{cells[2]}"):
        read_controls(write("c.csv", f"clone,a,b\n{rows}"))


PIECES = [*'>\n\n,,\t;" 01N', "ACGT", "name", "sequence", "taxonomy", ";tax=", "k__", "g:", "é"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "fuzzed-sequences.txt"
    path.write_text(text)
    with suppress(UserError):
        assert all(r.name and r.sequence.isalpha() for r in read_sequences(path))
    with suppress(UserError):
        matrix = read_controls(path)
        assert matrix.values.shape == (len(matrix.samples), len(matrix.features))
