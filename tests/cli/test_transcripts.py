"""`transcripts` on simulated coverage with known transcripts, and on the demo's arrays."""

import numpy as np
import polars as pl
import pytest

from microprint.cli.demo.transcripts import simulate

LENGTH, BLOCK = 120_000, 12_000
# In each block: strand, start, end, depth, type and genes.
UNITS = [
    ("+", 501, 2600, 200, "operon", [(551, 1500), (1521, 2530)]),
    ("+", 2601, 3900, 1500, "single gene", [(2651, 3820)]),  # a rise, and no gap
    ("+", 3901, 5000, 100, "single gene", [(3961, 4950)]),  # a fall, and no gap
    ("-", 5501, 6800, 400, "single gene", [(5561, 6770)]),
    ("+", 5901, 6400, 300, "antisense", []),
    ("-", 7201, 8200, 0, None, [(7231, 8170)]),
    ("+", 8801, 8950, 300, "small RNA", []),
    ("-", 9501, 10400, 150, "novel", []),
]
FOUND = "SELECT strand, start_pos, end_pos, type FROM transcripts WHERE run = '{}' ORDER BY 2"


def layout(shift=0):
    return [
        (strand, start + at, end + at, depth, kind, [(a + at, b + at) for a, b in genes])
        for at in range(shift, LENGTH + shift, BLOCK)
        for strand, start, end, depth, kind, genes in UNITS
    ]


def depths(units, *, leak=0.0, scale=1.0):
    mean = {strand: np.full(LENGTH, 0.3) for strand in "+-"}
    for strand, start, end, depth, *_ in units:
        mean[strand][np.arange(start - 1, end) % LENGTH] += depth
    random = np.random.default_rng(0)
    return {s: random.poisson(scale * (mean[s] + leak * mean[o])) for s, o in ("+-", "-+")}


def ingest(cli, folder, reads, units, *, dataset="d", sample="s", sequence="chr", flags=()):
    for strand, depth in reads.items():
        starts = np.flatnonzero(np.diff(depth, prepend=-1))
        rows = {"s": sequence, "a": starts, "b": np.append(starts[1:], LENGTH), "v": depth[starts]}
        word = {"+": "plus", "-": "minus", ".": "none"}[strand]
        path = folder / f"{dataset}-{sample}-{word}.bedgraph"
        pl.DataFrame(rows).write_csv(path, separator="\t", include_header=False)
        cli("ingest", "tracks", dataset, path, "--sample", sample, "--strand", word, *flags)
    if units:
        genes = [(unit[0], (a - 1) % LENGTH + 1, b - a) for unit in units for a, b in unit[5]]
        lines = [f"chr\t.\tCDS\t{a}\t{a + n}\t.\t{s}\t0\tID=g{a}" for s, a, n in genes]
        header = ["##gff-version 3", f"##sequence-region chr 1 {LENGTH}"]
        (folder / "genes.gff3").write_text("\n".join([*header, *lines, ""]))
        cli("ingest", "annotation", dataset, folder / "genes.gff3", "--circular")


def assert_found(cli, units, *, run="t", within=3):
    expected = sorted(
        ((u[0], (u[1] - 1) % LENGTH + 1, u[2] - u[1], u[4]) for u in units if u[3]),
        key=lambda u: u[1],
    )
    found = cli.sql(FOUND.format(run))
    assert [(f[0], f[3]) for f in found] == [(e[0], e[3]) for e in expected]
    ends = np.array([(start, start + length) for _, start, length, _ in expected])
    errors = np.abs(np.array([f[1:3] for f in found]) - ends)
    assert np.mean(errors <= within) > 0.98
    assert errors.max() < 100


def test_neighbours_are_parted_typed_and_placed_to_the_base(cli, tmp_path):
    ingest(cli, tmp_path, depths(layout()), layout())
    assert "Found 70 transcripts with 50 genes" in cli("transcripts", "d", "--name", "t").out
    assert_found(cli, layout(), within=0)
    query = (
        "SELECT genes, utr5, utr3 FROM transcripts WHERE start_pos IN (501, 5501) ORDER BY 3 DESC"
    )
    assert cli.sql(query) == [(2, 50, 70), (1, 30, 60)]
    query = "SELECT gene FROM transcript_genes WHERE transcript = 'T01' ORDER BY position"
    assert cli.sql(query) == [("g551",), ("g1521",)]
    level = cli.value("SELECT expression FROM transcript_expression WHERE transcript = 'T01'")
    assert level == pytest.approx(np.log2(201), abs=0.05)
    assert "Reused run t" in cli("transcripts", "d").out

    cli("transcripts", "d", "--no-second-stage", "--name", "joined")
    assert cli.value("SELECT max(genes) FROM transcripts WHERE run = 'joined'") == 4


@pytest.mark.parametrize("shift", [10_500, 5_400])
def test_a_transcript_crosses_the_origin(cli, tmp_path, shift):
    ingest(cli, tmp_path, depths(layout(shift)), layout(shift))
    cli("transcripts", "d", "--name", "t")
    assert_found(cli, layout(shift))
    assert cli.value("SELECT max(end_pos) FROM transcripts") > LENGTH


def test_leakage_is_not_antisense(cli, tmp_path):
    ingest(cli, tmp_path, depths(layout(), leak=0.1), layout())
    assert "leaks to the other strand" in cli("transcripts", "d", "--name", "t").out
    assert_found(cli, layout())


def test_a_sparse_library_keeps_its_genes(cli, tmp_path):
    ingest(cli, tmp_path, depths(layout(), scale=0.03), layout())
    cli("transcripts", "d", "--name", "t")
    assert cli.value("SELECT count(DISTINCT gene) FROM transcript_genes") == 50
    assert cli.value("SELECT count(*) FROM transcripts WHERE genes > 0") == 40


def test_half_without_signal_has_no_transcripts(cli, tmp_path):
    reads = {s: depth * (np.arange(LENGTH) < LENGTH // 2) for s, depth in depths(layout()).items()}
    ingest(cli, tmp_path, reads, layout())
    cli("transcripts", "d", "--name", "t")
    assert_found(cli, layout()[: len(layout()) // 2])


def test_swapped_strands_are_refused_and_mended(cli, tmp_path):
    reads = depths(layout())
    ingest(cli, tmp_path, {"+": reads["-"], "-": reads["+"]}, layout(), sequence="other name")
    assert "on the opposite strand" in (message := cli.fails("transcripts", "d"))
    assert "with --swap-strands" in message
    assert "other name to chr" in cli("transcripts", "d", "--swap-strands", "--name", "t").err
    assert_found(cli, layout())

    ingest(cli, tmp_path, reads, None, sample="right", sequence="other name")
    assert "other way round in right" in cli.fails("transcripts", "d")
    only = ("--where", "sample = 'right'")
    assert "without --swap-strands" in cli.fails("transcripts", "d", "--swap-strands", *only)


def test_unstranded_data_takes_strands_from_genes(cli, tmp_path):
    units = [unit for unit in layout() if unit[4] != "antisense"]
    ingest(cli, tmp_path, {".": sum(depths(units).values())}, units)
    cli("transcripts", "d", "--name", "t")
    assert_found(cli, [unit if unit[5] else (".", *unit[1:]) for unit in units])
    assert cli.sql("SELECT utr5, utr3 FROM transcripts WHERE start_pos = 5501") == [(30, 60)]
    assert "no strands to swap" in cli.fails("transcripts", "d", "--swap-strands")


def test_a_model_labels_another_condition(cli, tmp_path):
    induced = [(*u[:3], 250, "single gene", u[5]) if not u[3] else u for u in layout()]
    ingest(cli, tmp_path, depths(layout()), layout(), flags=("--condition", "rich"))
    ingest(
        cli, tmp_path, depths(induced, scale=0.5), None, sample="u", flags=("--condition", "poor")
    )
    cli("transcripts", "d", "--where", "condition = 'rich'", "--name", "rich")
    cli("transcripts", "d", "--where", "condition = 'poor'", "--model", "rich", "--name", "poor")
    assert_found(cli, layout(), run="rich")
    assert_found(cli, induced, run="poor")
    assert cli.sql("SELECT DISTINCT run FROM training_regions") == [("rich",)]

    cli("transcripts", "d", "--name", "both")
    assert_found(cli, induced, run="both")
    query = """
        SELECT expression FROM transcripts JOIN transcript_expression USING (run, transcript)
        WHERE run = 'both' AND start_pos = 7201 ORDER BY condition
    """
    (poor,), (rich,) = cli.sql(query)
    assert poor > rich + 5


def test_what_cannot_be_analysed_is_refused(cli, tmp_path):
    reads = depths(layout())
    ingest(cli, tmp_path, reads, None)
    assert "ingest annotation" in cli.fails("transcripts", "d")
    ingest(cli, tmp_path, {}, layout()[3:4])
    assert "cover 1 gene" in cli.fails("transcripts", "d")
    ingest(cli, tmp_path, {"+": reads["+"]}, layout(), sample="half")
    assert "half: coverage, plus" in cli.fails("transcripts", "d")
    assert "Only the plus strand" in cli("transcripts", "d", "--where", "sample = 'half'").err
    assert "nan is not from" in cli.fails("transcripts", "d", "--c", "nan")
    assert "trains nothing" in cli.fails("transcripts", "d", "--model", "t", "--paper")
    ingest(cli, tmp_path, {".": np.ones(LENGTH, int)}, layout(), dataset="flat")
    assert "flat or empty" in cli.fails("transcripts", "flat")


@pytest.fixture(scope="module")
def tiling(tmp_path_factory, cli_at):
    folder = tmp_path_factory.mktemp("tiling")
    simulate(folder, np.random.default_rng(3))
    cli = cli_at(folder / "warehouse")
    for dataset, pattern in (("all", "*.pair"), ("no-dna", "RNA*.pair"), ("one", "?NA1.pair")):
        cli("ingest", "tracks", dataset, *folder.glob(pattern), "--design", folder / "design.pos")
        cli("ingest", "annotation", dataset, folder / "genes.gff3")
    truth = [line.split() for line in (folder / "truth.bed").read_text().splitlines()]
    return cli, [(row[5], int(row[1]) + 1, int(row[2])) for row in truth]


@pytest.mark.parametrize(
    "arguments",
    [["all"], ["no-dna"], ["one"], ["all", "--paper", "--folds", 3], ["all", "--leave-one-out"]],
)
def test_arrays_give_the_simulated_transcripts(tiling, arguments, request):
    cli, truth = tiling
    run = request.node.callspec.id
    cli("transcripts", *arguments, "--name", run)
    found = cli.sql(FOUND.format(run))
    hits = sum(
        any(s == strand and abs(a - start) < 100 and abs(b - end) < 100 for s, a, b, _ in found)
        for strand, start, end in truth
    )
    assert 2 * hits / (len(found) + len(truth)) > (0.6 if "--paper" in arguments else 0.9)


def test_ends_do_not_spread_over_probes_that_half_overlap(tiling):
    cli, truth = tiling
    cli("transcripts", "all", "--name", "ends")
    found = np.array([row[1:3] for row in cli.sql(FOUND.format("ends"))])
    errors = [np.abs(found - ends).max(axis=1).min() for _, *ends in truth]
    assert np.median(errors) <= 6


def test_stages_are_tables_and_jobs_change_nothing(tiling):
    cli, _ = tiling
    for jobs in (1, 2):
        cli("transcripts", "all", "--jobs", jobs, "--name", f"jobs{jobs}")
    assert cli.sql(FOUND.format("jobs1")) == cli.sql(FOUND.format("jobs2"))
    snr = dict(cli.sql("SELECT stage, snr FROM stage_snr WHERE run = 'jobs1'"))
    assert snr["raw"] < snr["normalized"] < snr["smoothed"]
    query = "SELECT avg((signal IS NULL)::INT) FROM probe_profiles WHERE run = 'jobs1'"
    assert cli.value(query) == pytest.approx(0.05, abs=0.001)
