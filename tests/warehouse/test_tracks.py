"""`ingest tracks`: coverage files, their names and their signs."""

import gzip
import struct
from pathlib import Path

import numpy as np
import pybigtools
import pytest

from microprint.warehouse.messages import UserError
from microprint.warehouse.readers import track_names
from microprint.warehouse.readers.bigwig import read_bigwig

VALUES = "SELECT sample, sequence, strand, start_pos, end_pos, value FROM track_values ORDER BY ALL"
TRACKS = "SELECT sample, marker, role, kind, scale, negated FROM tracks ORDER BY ALL"
PLUS = "chr\t0\t10\t0\nchr\t10\t20\t4.5\nchr\t20\t25\t80\n"
MINUS = "chr\t5\t15\t-3\nchr\t15\t30\t-70\n"
BOTH = [
    ("wt", "chr", "+", 11, 20, 4.5),
    ("wt", "chr", "+", 21, 25, 80),
    ("wt", "chr", "-", 6, 15, 3),
    ("wt", "chr", "-", 16, 30, 70),
]


@pytest.fixture
def bigwig(tmp_path):
    path = tmp_path / "wt.fwd.bw"
    rows = [("chr", 0, 10, 0.0), ("chr", 10, 20, 4.5), ("chr", 20, 25, 80.0), ("p1", 2, 3, 1.0)]
    pybigtools.open(str(path), "w").write({"chr": 100, "p1": 40}, iter(rows))
    return path


def test_both_strands_of_a_library_in_one_command(cli, write):
    cli("ingest", "tracks", "d", write("wt_plus.bg", PLUS), write("wt_minus.bg", MINUS))
    assert cli.sql(VALUES) == BOTH
    assert cli.sql(TRACKS) == [
        ("wt", "minus", "rna", "coverage", "linear", True),
        ("wt", "plus", "rna", "coverage", "linear", False),
    ]


def test_a_name_with_pos_is_no_design(cli, write):
    cli("ingest", "tracks", "d", write("wt.pos.bg", PLUS), write("wt.neg.bg", MINUS))
    assert cli.sql(VALUES) == BOTH


def test_a_strand_without_reads_is_still_a_strand(cli, write):
    cli("ingest", "tracks", "d", write("wt_minus.bg", "chr\t0\t90\t0\n"))
    assert cli.sql("SELECT marker, last_pos FROM track_sequences") == [("minus", 90)]
    assert cli.sql(VALUES) == []


def test_strands_in_two_commands_with_flags(cli, write):
    for name, text, strand in (("a.txt", PLUS, "plus"), ("b.txt", MINUS.replace("-", ""), "minus")):
        flags = ("--strand", strand, "--sample", "wt", "--condition", "heat")
        cli("ingest", "tracks", "d", write(name, text), *flags)
    assert cli.sql(VALUES) == BOTH
    assert cli.sql("SELECT attribute, value FROM sample_attributes") == [("condition", "heat")]


@pytest.mark.parametrize(
    "text",
    [PLUS + MINUS, f'track name="wt forward"\n{PLUS}track name="wt reverse"\n{MINUS}'],
    ids=["by sign", "by track line"],
)
def test_both_strands_in_one_file(cli, write, text):
    cli("ingest", "tracks", "d", write("wt.bedGraph", text))
    assert cli.sql(VALUES) == BOTH


@pytest.mark.parametrize(
    "text",
    [
        PLUS.replace("chr", '"chr"').replace("\t10\t", "\t1e+01\t"),
        "Coverage\n\n" + PLUS.replace("\t", ";").replace(".", ","),
        "seqname\tstart\tend\tscore\n" + PLUS,
    ],
    ids=["from R", "from a spreadsheet", "with a header"],
)
def test_bedgraph_as_people_save_it(cli, write, text):
    cli("ingest", "tracks", "d", write("wt_plus.txt", text))
    assert cli.sql(VALUES) == BOTH[:2]


def test_a_repeat_is_skipped_and_other_data_is_refused(cli, write):
    cli("ingest", "tracks", "d", write("wt_plus.bg", PLUS), write("wt_minus.bg", MINUS))
    again = write("wt_plus.wig", "# the same\n" + PLUS)
    assert "Wrote nothing" in cli("ingest", "tracks", "d", again).out
    assert "other data" in cli.fails("ingest", "tracks", "d", again, "--role", "dna")
    assert "other data" in cli.fails(
        "ingest", "tracks", "d", write("wt_fwd.bg", PLUS[11:-3] + "9\n")
    )


def test_negative_log_values_are_no_strand(cli, write):
    text = "chr\t0\t10\t-1.5\nchr\t10\t20\t0\nchr\t20\t30\t2.25\n"
    cli("ingest", "tracks", "d", write("a.bg", text), write("b_minus.bg", text + "#\n"))
    assert cli.sql("SELECT marker, kind, scale, negated FROM tracks ORDER BY sample") == [
        ("unstranded", "probes", "log", False),
        ("minus", "probes", "log", False),
    ]
    assert [row[-1] for row in cli.sql(VALUES)] == [-1.5, 0, 2.25] * 2


def test_scale_log_keeps_the_sign_of_a_minus_strand(cli, write):
    cli("ingest", "tracks", "d", write("a_minus.bg", MINUS), "--scale", "log")
    assert [row[-1] for row in cli.sql(VALUES)] == [-3, -70]


def test_values_too_far_out_are_no_logarithms(cli, write):
    for value in (900, -9999):
        path = write("a.bg", f"c\t0\t5\t1.5\nc\t5\t9\t{value}\n")
        assert "too far" in cli.fails("ingest", "tracks", "d", path, "--scale", "log")


def test_runs_too_long_to_bin_are_refused(cli, write):
    cli("ingest", "tracks", "d", write("a.bg", "c\t0\t10\t-1.5\nc\t10\t2000000000\t3.5\n"))
    cli("ingest", "annotation", "d", write("a.csv", "chr,start,end,strand\nc,5,50,+\n"))
    assert "the limit is 60,000,000" in cli.fails("transcripts", "d")


def test_tiles_are_probes_and_scattered_reads_are_coverage(cli, write):
    rng = np.random.default_rng(0)
    layouts = {"reads": rng.geometric(0.02, 200) + 1, "tiles": rng.integers(10, 25, 200)}
    for name, steps in layouts.items():
        rows = "".join(f"{start} {100 + n}\n" for n, start in enumerate(steps.cumsum()))
        cli("ingest", "tracks", "d", write(f"{name}.wig", f"variableStep chrom=c\n{rows}"))
    assert cli.sql("SELECT kind FROM tracks ORDER BY sample") == [("coverage",), ("probes",)]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a_plus.bg", MINUS, "--strand minus"),
        ("a.bg", "c\t0\t5\t40\nc\t9\t20\t-7\n", "--scale log"),
        ("a.bg", PLUS + "chr\t22\t30\t1\n", "two values for chr:23"),
        ("a.bg", PLUS + "chr\t25\t30\tinf\n", "chr:26 is infinite"),
        ("a.bg", PLUS + "chr\t25\t3", "line 4"),
        ("a.bg", PLUS + "chr\t30\t25\t1\n", "line 4"),
        ("a.bg.gz", gzip.compress(PLUS.encode() * 9)[:-12], "truncated"),
        ("a.wig", "track type=wiggle_0\n", "no values"),
        ("a.wig", "# c\nfixedStep chrom=c step=1\n1\n", "line 2"),
        ("a.wig", "fixedStep chrom=c start=1 step = 10\n1\n", "line 1: the declaration"),
        ("a.wig", "variableStep chrom=c spam=10\n1 2\n", "line 1: the declaration"),
        ("a.bg", PLUS * 9 + "ch" + "\0" * 40 + "r\t40\t50\t1\n", "line 28: it is damaged"),
        ("a.wig", "variableStep chrom=c\n1 2\n\n# c\n0 2\n", "line 5"),
        ("a.wig", "fixedStep chrom=c start=1999999999\n1\n2\n3\n", "line 4"),
        ("a.gff", "##gff-version 3\n", "ingest annotation"),
        ("a.csv", "a,b\n1,2\n", "position"),
        ("plus_iron.bg", PLUS, "--strand"),
    ],
)
def test_bad_files_are_refused(cli, write, name, text, cause):
    assert cause in cli.fails("ingest", "tracks", "d", write(name, text))


def test_wiggle_with_every_kind_of_section(cli, write):
    text = (
        "# no track line\r\nbrowser position chr:1-9\r\n"
        "fixedStep chrom=chr start=11 step=10 span=5\r\n1\r\n# pause\r\n\r\n2,5\r\n"
        "#bedGraph section chr:40-50\r\nchr\t40\t50\t3\r\n"
        "variableStep  chrom=track1\r\n  7   4\r\n9\tNaN\r\n"
        "chr 0 2 1e1\r\n"
    )
    cli("ingest", "tracks", "d", write("a.wig", text.encode("utf-16")))
    assert [row[1:] for row in cli.sql(VALUES)] == [
        ("chr", ".", 1, 2, 10),
        ("chr", ".", 11, 15, 1),
        ("chr", ".", 21, 25, 2.5),
        ("chr", ".", 41, 50, 3),
        ("track1", ".", 7, 7, 4),
    ]


def test_bigwig_keeps_lengths(cli, bigwig):
    cli("ingest", "tracks", "d", bigwig)
    assert cli.sql(VALUES) == [*BOTH[:2], ("wt", "p1", "+", 3, 3, 1)]
    lengths = cli.sql("SELECT sequence, length, last_pos FROM track_sequences ORDER BY 1")
    assert lengths == [("chr", 100, 25), ("p1", 40, 3)]


def test_a_cut_or_damaged_bigwig_is_refused(cli, write, bigwig):
    content = bigwig.read_bytes()
    for size in (4, 70, len(content) // 2, len(content) - 1):
        assert "truncated" in cli.fails("ingest", "tracks", "d", write("a.bw", content[:size]))
    hollow = content[:64] + bytes(len(content) - 68) + content[-4:]
    assert "damaged" in cli.fails("ingest", "tracks", "d", write("a.bw", hollow))
    block = content.index(b"\x78\x9c") + 4  # within the first zlib stream
    garbled = content[:block] + b"\xff" * 8 + content[block + 8 :]
    assert "damaged" in cli.fails("ingest", "tracks", "d", write("a.bw", garbled))


def test_a_bigwig_from_before_end_marks_loads_unless_cut(cli, write, bigwig):
    content = bigwig.read_bytes()
    old = content[:4] + struct.pack("<H", 3) + content[6:-4]
    cli("ingest", "tracks", "d", write("wt_plus.bw", old))
    assert cli.sql(VALUES) == [*BOTH[:2], ("wt", "p1", "+", 3, 3, 1)]
    (index,) = struct.unpack_from("<Q", old, 24)
    assert "truncated" in cli.fails("ingest", "tracks", "e", write("a.bw", old[: index + 60]))


def test_no_damaged_byte_of_a_bigwig_changes_its_values(bigwig):
    content = bigwig.read_bytes()
    whole, refused = read_bigwig(bigwig, content).rows.drop("sequence"), 0
    for place in range(4, len(content)):
        damaged = content[:place] + bytes([content[place] ^ 0xFF]) + content[place + 1 :]
        try:
            assert read_bigwig(bigwig, damaged).rows.drop("sequence").equals(whole)
        except UserError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize(("order", "form"), [("<", "variableStep"), (">", "fixedStep")])
def test_stepped_and_uncompressed_bigwigs(cli, write, order, form):
    def pack(fields, *values):
        return struct.pack(order + fields, *values)

    if form == "fixedStep":
        block = pack("5I BxH 2f", 0, 10, 25, 10, 5, 3, 2, 4.5, 80)
    else:
        block = pack("5I BxH If If", 0, 10, 25, 0, 5, 2, 2, 10, 4.5, 20, 80)
    names = pack("4I 2Q BxH 3s 2I", 0x78CA8C91, 1, 3, 8, 1, 0, 1, 1, b"chr", 0, 100)
    at = 64 + len(names) + 8
    header = pack("I 2H 3Q 32x", 0x888FFC26, 4, 0, 64, at - 8, at + len(block))
    index = pack("2I Q 4I Q 2I", 0x2468ACE0, 1, 1, 0, 10, 0, 25, at + len(block), 1, 0)
    index += pack("BxH 4I 2Q", 1, 1, 0, 10, 0, 25, at, len(block))
    path = write("a.bw", header + names + pack("Q", 1) + block + index + header[:4])
    cli("ingest", "tracks", "d", path)
    theirs = [(a + 1, b, value) for a, b, value in pybigtools.open(str(path)).records("chr")]
    assert [row[3:] for row in cli.sql(VALUES)] == theirs == [(11, 15, 4.5), (21, 25, 80)]


@pytest.mark.parametrize(
    ("name", "flag", "expected"),
    [
        ("T0_forward", None, ("T0", "+")),
        ("norm_cont_coverage.minus", None, ("norm_cont_coverage", "-")),
        ("wt_rev_div_by_2.0", None, ("wt_div_by_2.0", "-")),
        ("wt1Plus", None, ("wt1", "+")),
        ("wt_minus_strand_r1", None, ("wt_r1", "-")),
        ("plus_iron_reverse", None, ("plus_iron", "-")),
        ("wt_plus_coverage", None, ("wt_coverage", "+")),
        ("surplus_revised", None, ("surplus_revised", None)),
        ("T0_forward", "minus", ("T0", "-")),
        ("wt_F", "plus", ("wt", "+")),
        ("iron_minus", "none", ("iron_minus", ".")),
    ],
)
def test_sample_and_strand_from_a_name(name, flag, expected):
    assert track_names.sample_and_strand(Path(name), name, flag) == expected


@pytest.mark.parametrize("name", ["neg_control", "wt_R", "wt.+", "minus_iron_2", "fwd_rev_sum"])
def test_a_doubtful_strand_word_is_asked_about(name):
    with pytest.raises(UserError, match="--strand"):
        track_names.sample_and_strand(Path(name), name, None)


def test_role_from_a_name():
    dna = ["DNA1", "dna_rep2", "wt_gDNA_532", "Genomic 1", "DNA"]
    rna = ["cDNA1", "dnaA", "dnaK_2", "DNA_damage", "RNA_vs_DNA", "YPD1"]
    assert [name for name in dna + rna if track_names.role(name) == "dna"] == dna


@pytest.mark.parametrize(("folder", "sample"), [("d39v", "norm_cont_coverage"), ("yb886", "T0")])
def test_real_bigwigs_keep_their_signal(cli, data, folder, sample):
    paths = sorted((data / "tracks" / folder).glob("*.bw"))
    cli("ingest", "tracks", "d", *paths)
    query = "SELECT sample, sum(value::DOUBLE * (end_pos - start_pos + 1)) FROM track_values"
    stored = cli.sql(f"{query} GROUP BY sample, strand ORDER BY 2")
    totals = []
    for file in (pybigtools.open(str(path)) for path in paths):
        totals.append(abs(sum(file.values(name, fillna=0).sum() for name in file.chroms())))
    assert stored == [(sample, pytest.approx(total)) for total in sorted(totals)]
