"""Track and annotation parsers give a right result or a clear error, whatever they are fed."""

from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from microprint.transforms.tracks.ingest import TrackOptions, read_tracks
from microprint.transforms.tracks.ingest_annotation import write_annotation
from microprint.warehouse.draft import Draft
from microprint.warehouse.messages import UserError
from microprint.warehouse.readers import wiggle, wiggle_sections
from microprint.warehouse.readers.nimblegen import read_design

OPTIONS = TrackOptions(**{field.name: None for field in fields(TrackOptions)})
POS = "PROBE_ID\tSEQ_ID\tCHROMOSOME\tPOSITION\tCOUNT\tLENGTH\n"
POS += "a\tFWD\tc\t1\t1\t50\nb\tREV\tc\t9\t2\t50\n"
TRACKS = [
    "track name=a\nfixedStep chrom=c start=1 step=2\n1\n2\n"
    "variableStep chrom=d span=2\n4 1\nc 9 12 3\n",
    "c\t0\t5\t1.5\nc\t5\t9\t-2\nd\t0\t9\t0\n",
    "chr,start,end,strand,flag,a,DNA\nc,1,25,+,0,100,200\nc,9,33,-,0,300,400\nc,20,44,-,1,50,60\n",
    "IMAGE_ID\tPROBE_ID\tPM\ni\ta\t100\ni\tb\t200\ni\tr\t50\n",
]
ANNOTATIONS = [
    "##gff-version 3\n##sequence-region c 1 90\nc\t.\tgene\t5\t95\t.\t+\t.\tID=g;Name=n\n"
    "c\t.\tCDS\t5\t50\t.\t+\t0\tParent=g\n##FASTA\n>c\nACGT\n",
    "LOCUS       c                         90 bp    DNA     circular BCT 01-JAN-2020\n"
    "FEATURES             Location/Qualifiers\n     CDS             join(80..90,1..9)\n"
    '                     /locus_tag="a"\nCONTIG      join(X00001.1:1..90)\n//\n',
    "x - 1..90\n2 proteins\nLocation\tStrand\tSynonym\n5..50\t+\ta\n80..9\t-\tb\n",
    "chr,start,end,strand,type,name\nc,5,50,+,CDS,a\nc,80,60,-,tRNA,b\n",
]
SCRAPS = [
    *'\t\n ,;."-=#%0é\0',
    "",
    "1e99",
    "nan",
    "9" * 10,
    "9" * 25,
    "2147483647",
    "track",
    "\n\n",
]


@st.composite
def damaged(draw, texts):
    text = draw(st.sampled_from(texts))
    for _ in range(draw(st.integers(1, 3))):
        place, lost = draw(st.integers(0, len(text))), draw(st.sampled_from([0, 1, 2, 6, 999]))
        text = text[:place] + draw(st.sampled_from(SCRAPS)) + text[place + lost :]
    return text


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def check_tracks(folder, text, design):
    (folder / "a.txt").write_bytes(text.encode())
    (folder / "a.pos").write_bytes(design.encode())
    with suppress(UserError):
        probes = read_design([folder / "a.pos"]) if "IMAGE_ID" in text else None
        for batch in read_tracks(folder / "a.txt", OPTIONS, probes):
            rows = batch.tables["track_values"]
            assert ((rows["start_pos"] > 0) & (rows["end_pos"] >= rows["start_pos"])).all()
            assert rows["value"].is_finite().all()
            assert not rows["sequence", "start_pos", "end_pos"].is_duplicated().any()


@settings(max_examples=300)
@given(text=damaged(TRACKS))
def test_damaged_tracks(folder, text):
    check_tracks(folder, text, POS)


@settings(max_examples=60)
@given(design=damaged([POS]))
def test_damaged_designs(folder, design):
    check_tracks(folder, TRACKS[-1], design)


@settings(max_examples=300)
@given(text=damaged(ANNOTATIONS))
def test_damaged_annotations(folder, text):
    (folder / "a.txt").write_bytes(text.encode())
    draft = Draft(folder, "run", "d")
    with suppress(UserError):
        write_annotation(draft, [folder / "a.txt"], circular=False)
        assert draft.row_counts["genes"] >= 1
    draft.discard()


@st.composite
def wiggles(draw):
    """A file of mixed sections, with the rows that it states."""
    lines, rows = [], []
    for form in draw(
        st.lists(st.sampled_from(["fixed", "variable", "bed"]), min_size=1, max_size=5)
    ):
        name, gap = draw(st.sampled_from(["1", "fixed", "track2"])), draw(st.sampled_from("\t "))
        start, step, span = (draw(st.integers(1, 50)) for _ in range(3))
        if form != "bed":
            extra = f" start={start} step={step}" if form == "fixed" else ""
            lines.append(f"{form}Step chrom={name}{extra} span={span}")
        for place, value in enumerate(draw(st.lists(st.integers(-9, 9), min_size=1, max_size=6))):
            first = start + place * step
            cells = {"fixed": [], "variable": [first], "bed": [name, first - 1, first + span - 1]}
            lines += draw(st.sampled_from([[], [], [], ["# note"], [""]]))
            lines.append(gap.join(map(str, [*cells[form], value / 4])))
            rows.append((name, first, first + span - 1, value / 4))
    return "\n".join([*lines, ""]).encode(), rows


@settings(max_examples=150)
@given(case=wiggles(), block=st.sampled_from([1, 30, 1 << 20]))
def test_wiggle_gives_the_rows_it_was_written_from(case, block):
    text, rows = case
    assert wiggle.is_wiggle(text)
    with patch.object(wiggle_sections, "BLOCK_BYTES", block):
        (track,) = wiggle.read_wiggle(Path("a.wig"), text)
    assert sorted(track.rows.rows()) == sorted(rows)
