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
        "Clones\n\nid;seq;Domain;Phylum;Class\n001;5'-ACGTRI-3';Bacteria;Bacillota;Bacilli\n",
    ],
)
def test_every_spelling_gives_one_record(write, text):
    (record,) = read_sequences(write("s.txt", text))
    assert (record.name, record.sequence, record.lineage) == ("001", "ACGTRN", LINEAGE)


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
