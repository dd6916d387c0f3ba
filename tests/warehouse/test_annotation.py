"""`ingest annotation`."""

import gzip

import pytest

GENES = "SELECT gene, name, type, strand, start_pos, end_pos FROM genes ORDER BY start_pos"
SEQUENCES = "SELECT sequence, length, circular FROM annotation_sequences ORDER BY 1"
EXPECTED = [
    ("b1", "thrL", "CDS", "+", 100, 400),
    ("b2", None, "tRNA", "-", 500, 580),
    ("b3", None, "CDS", "-", 900, 1050),
]
GENBANK = """\
LOCUS       chr                     1000 bp    DNA     circular BCT 01-JAN-2020
FEATURES             Location/Qualifiers
     gene            100..400
                     /locus_tag="b1"
                     /gene="thrL"
     CDS             join(100..200,202..>400)
                     /locus_tag="b1"
     tRNA            complement(500..580)
                     /locus_tag="b2"
     CDS             complement(join(900..1000,1..50))
                     /locus_tag="b3"
CONTIG      join(X00001.1:1..1000)
//
"""
PTT = (
    "Some bacterium, complete genome - 1..1000\n2 proteins\n"
    "Location\tStrand\tLength\tPID\tGene\tSynonym\tCode\tCOG\tProduct\n"
    "100..400\t+\t99\t1\tthrL\tb1\t-\t-\tleader\n900..50\t-\t49\t2\t-\tb3\t-\t-\tunknown\n"
)
RNT = "Some bacterium\n1 RNAs\nLocation\tStrand\tSynonym\tProduct\n500..580\t-\tb2\tAla tRNA\n"


def gff(*rows):
    return "".join("chr\t.\t{}\t{}\t{}\t.\t{}\t.\t{}\n".format(*row.split(" ", 4)) for row in rows)


GFF = gff(
    "region 1 1000 + ID=chr;Is_circular=true",
    "operon 100 580 + ID=o",
    "CDS 130 390 + ID=c;Parent=m;Name=WP_1",
    "mRNA 100 400 + ID=m;Parent=g",
    "gene 100 400 + ID=g;Parent=o;Name=thrL;locus_tag=b1",
    "gene 500 580 - .",
    "tRNA 500 580 - Locus_tag=b2",
    "CDS 900 1000 - ID=b3",
    "CDS 1 50 - ID=b3",
)


@pytest.mark.parametrize(
    "files",
    [{"a.gff": GFF}, {"a.gb": GENBANK}, {"chr.ptt": PTT, "chr.rnt": RNT}],
    ids=["GFF3", "GenBank", "PTT"],
)
def test_each_format_gives_the_same_genes(cli, write, files):
    cli("ingest", "annotation", "d", *(write(name, text) for name, text in files.items()))
    assert cli.sql(GENES) == EXPECTED
    assert cli.sql(SEQUENCES) == [("chr", 1000, True)]


def test_a_table_of_genes(cli, write):
    text = "Locus tag;Start;Stop;Strand\n001;100;400;plus\n001;580;500;minus\n"
    cli("ingest", "annotation", "d", write("a.csv", text), "--circular")
    assert cli.sql(GENES) == [
        ("001", None, "CDS", "+", 100, 400),
        ("001.2", None, "CDS", "-", 500, 580),
    ]
    assert cli.sql(SEQUENCES) == [("genome", None, True)]


def test_gtf(cli, write):
    qualifiers = 'gene_id "b1"; transcript_id "t"; gene_name "thrL";'
    text = gff(*(f"{row} + {qualifiers}" for row in ("gene 100 400", "CDS 100 397")))
    cli("ingest", "annotation", "d", write("a.gtf", text))
    assert cli.sql(GENES) == EXPECTED[:1]


def test_gff_as_r_writes_it(cli, write):
    text = '"chr"\t"."\t"CDS"\t99001\t1e+05\t"."\t"+"\t"0"\t"ID=a"\n'
    cli("ingest", "annotation", "d", write("a.gff", text))
    assert cli.sql(GENES) == [("a", None, "CDS", "+", 99001, 100000)]


def test_escapes_are_decoded_and_fasta_gives_lengths(cli, write):
    text = gff("CDS 1 6 + ID=a%3Bb;gene=x%3D'1'") + "##FASTA\n>chr first\nACGT\nACGT\n>p\nAC\n"
    cli("ingest", "annotation", "d", write("a.gff", text))
    assert cli.sql(GENES) == [("a;b", "x='1'", "CDS", "+", 1, 6)]
    assert cli.sql(SEQUENCES) == [("chr", 8, False), ("p", 2, False)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GFF + "chr\t.\tCDS\t12", "line 10"),
        (GFF + gff("CDS 1200 1300 + ID=far"), "does not fit"),
        (GFF + gff("CDS 300 200 + ID=back"), "line 10"),
        (GFF + gff("CDS 0 200 + ID=zero"), "count from 1"),
        (gff("repeat_region 1 9 + ID=r"), "repeat_region"),
        (GENBANK[:300], "truncated"),
        (GENBANK.replace("500..580", "500..x"), "cannot be read"),
        (GENBANK * 2, "name of its own"),
        (PTT[: PTT.index("900..")], "truncated"),
        ("track type=bedGraph\nchr\t0\t5\t1\n", "ingest tracks"),
        ("chr\t0\t5\t1\nchr\t5\t9\t2\n", "ingest tracks"),
    ],
)
def test_bad_files_are_refused(cli, write, text, cause):
    assert cause in cli.fails("ingest", "annotation", "d", write("a.txt", text))


@pytest.mark.parametrize(
    ("name", "genes", "across"),
    [
        ("annotations/NC_005816.gb.gz", 10, 0),
        ("annotations/NC_016810.ptt.gz", 4735, 0),
        ("annotations/UTEX2973_origin_spanning.gff.gz", 2768 + 7, 2),
        ("annotations/prokka_with_fasta.gff.gz", 99, 0),
        ("d39v/D39V_annotation_coding_features_sorted.gff.gz", 2100 + 167, 0),
        ("yb886/YB886.from_tbl.gff3.gz", 4039, 0),
        ("yeast/features.tsv.gz", 8, 0),
    ],
)
def test_real_annotations(cli, data, name, genes, across):
    cli("ingest", "annotation", "d", data / "tracks" / name)
    query = "SELECT count(*), count(*) FILTER (end_pos > length) FROM genes"
    assert cli.sql(f"{query} JOIN annotation_sequences USING (sequence)") == [(genes, across)]


def test_prokka_genbank_equals_its_gff(cli, data):
    for ending in ("gbk", "gff"):
        cli("ingest", "annotation", ending, data / f"tracks/annotations/SPP1_prokka.{ending}.gz")
    query = "SELECT count(*) FROM genes GROUP BY gene, name, sequence, strand, start_pos, end_pos"
    assert cli.sql(query) == [(2,)] * 79


def test_a_gff_saved_by_a_spreadsheet_keeps_every_gene(cli, data):
    path = data / "tracks/annotations/synechocystis_6803.gff.gz"
    cli("ingest", "annotation", "d", path)
    rows = [line.split("\t") for line in gzip.decompress(path.read_bytes()).decode().splitlines()]
    spans = {(r[6], int(r[3]), int(r[4])) for r in rows if r[2] == "gene" or r[2].endswith("RNA")}
    spans.remove(("+", 2791709, 2791748))  # lies within a gene, and has that gene's locus tag
    assert sorted(cli.sql("SELECT strand, start_pos, end_pos FROM genes")) == sorted(spans)
