"""`transcripts` on simulated libraries that are binned, unstranded, noisy or of another genome."""

import numpy as np
import polars as pl
import pytest

LENGTH, STEP = 600_000, 1500


@pytest.fixture
def units():
    """A strand, a 0-based span and a depth for each transcript of one gene."""
    random = np.random.default_rng(0)
    starts = np.arange(0, LENGTH, STEP) + random.integers(40, 120, LENGTH // STEP)
    return [(random.choice(["+", "-"]), a, a + 1300, random.uniform(50, 400)) for a in starts]


def reads(units, strands, background=3):
    mean = np.full(LENGTH, float(background))
    for strand, start, end, depth in units:
        mean[start:end] += depth * (strand in strands)
    return np.random.default_rng(1).poisson(mean)


def ingest(cli, folder, tracks, units, *, width=10):
    starts = np.arange(0, LENGTH, width)
    for strand, depth in tracks.items():
        rows = {"s": "chr", "a": starts, "b": starts + width, "v": depth.reshape(-1, width).mean(1)}
        path = folder / f"{strand}.bedgraph"
        pl.DataFrame(rows).write_csv(path, separator="\t", include_header=False)
        cli("ingest", "tracks", "d", path, "--sample", "s", "--strand", strand)
    lines = (f"chr\t.\tCDS\t{a + 31}\t{b - 30}\t.\t{s}\t0\tID=g{a}\n" for s, a, b, _ in units)
    (folder / "genes.gff3").write_text("".join(lines))
    cli("ingest", "annotation", "d", folder / "genes.gff3")


def stranded(units):
    return {"plus": reads(units, "+"), "minus": reads(units, "-")}


def test_ends_are_placed_within_wide_bins(cli, tmp_path, units):
    ingest(cli, tmp_path, stranded(units), units, width=50)
    cli("transcripts", "d")
    found = np.array(cli.sql("SELECT start_pos - 1, end_pos FROM transcripts ORDER BY 1"))
    assert np.mean(np.abs(found - [unit[1:3] for unit in units]) <= 5) > 0.9


def test_silent_genes_of_an_unstranded_library_get_no_transcript(cli, tmp_path, units):
    ingest(cli, tmp_path, {"none": reads(units, "+")}, units)
    cli("transcripts", "d")
    found = cli.sql("SELECT strand, count(*) FROM transcripts GROUP BY 1")
    assert found == [("+", sum(unit[0] == "+" for unit in units))]


@pytest.mark.parametrize(("step", "expected"), [(2, "do not follow"), (4, "Is the annotation")])
def test_genes_of_another_genome_are_noticed(cli, tmp_path, units, step, expected):
    other = [
        ("+-"[strand == "+"] if number % step == 0 else strand, *rest)
        for number, (strand, *rest) in enumerate(units)
    ]
    ingest(cli, tmp_path, stranded(units), other)
    assert expected in (cli.fails("transcripts", "d") if step == 2 else cli("transcripts", "d").err)


def test_noise_alone_is_not_called_expressed(cli, tmp_path, units):
    noise = np.random.default_rng(2).poisson(5, LENGTH)
    ingest(cli, tmp_path, {"plus": noise}, [("+", *unit[1:]) for unit in units])
    assert "does not tell the genes from the gaps" in cli.fails("transcripts", "d")


def genomic_dna(units, depth, bias, seed):
    """Reads of 75 bases, with a bias for each gene that both strands share."""
    rate = np.full(LENGTH, depth / 75)
    for (_, start, end, _), lift in zip(units, bias, strict=True):
        rate[start:end] *= lift
    return np.convolve(np.random.default_rng(seed).poisson(rate), np.ones(75), "same")


@pytest.mark.parametrize(
    ("strands", "genes", "lift"), [(["none"], 400, 1.6), (["plus", "minus"], 150, 1)]
)
def test_genomic_dna_alone_is_refused(cli, tmp_path, units, strands, genes, lift):
    bias = np.full(len(units), lift)
    tracks = {strand: genomic_dna(units, 40, bias, seed) for seed, strand in enumerate(strands)}
    ingest(cli, tmp_path, tracks, units[:genes])
    assert "does not tell the genes from the gaps" in cli.fails("transcripts", "d")


def test_silent_genes_that_dna_lifts_on_both_strands_get_no_transcript(cli, tmp_path, units):
    on, bias = units[::2], np.random.default_rng(4).lognormal(0, 0.4, len(units))
    tracks = {
        strand: reads(on, sign, 0) + genomic_dna(units, 15, bias, ord(sign))
        for strand, sign in (("plus", "+"), ("minus", "-"))
    }
    ingest(cli, tmp_path, tracks, units, width=1)
    cli("transcripts", "d")
    called = {gene for (gene,) in cli.sql("SELECT gene FROM transcript_genes")}
    assert called == {f"g{start}" for _, start, *_ in on}


def test_the_dna_of_a_plasmid_in_many_copies_is_not_expression(cli, tmp_path, units):
    on, size = units[::2], 60_000
    for strand, sign in (("plus", "+"), ("minus", "-")):
        depth = reads(on, sign, 0) + genomic_dna(units, 2, np.ones(len(units)), ord(sign))
        plasmid = reads(on, sign, 0) * 20 + genomic_dna(units, 40, np.ones(len(units)), 0)
        sections = (
            f"fixedStep chrom={name} start=1 step=1\n" + "\n".join(map(str, values)) + "\n"
            for name, values in (("chr", depth), ("p", plasmid[:size]))
        )
        (tmp_path / f"s_{strand}.wig").write_text("".join(sections))
    cli("ingest", "tracks", "d", *tmp_path.glob("*.wig"))
    lines = (
        f"{name}\t.\tCDS\t{a + 31}\t{b - 30}\t.\t{s}\t0\tID={name}{a}\n"
        for name, some in (("chr", units), ("p", units[: size // STEP]))
        for s, a, b, _ in some
    )
    (tmp_path / "genes.gff3").write_text("".join(lines))
    cli("ingest", "annotation", "d", tmp_path / "genes.gff3")
    cli("transcripts", "d")
    found = cli.sql("SELECT type, count(*) FROM transcripts WHERE sequence = 'p' GROUP BY 1")
    assert found == [("single gene", size // STEP // 2)]


def test_an_unstranded_library_with_few_expressed_genes_gives_them(cli, tmp_path, units):
    ingest(cli, tmp_path, {"none": reads(units[::8], "+-")}, units)
    cli("transcripts", "d")
    called = {gene for (gene,) in cli.sql("SELECT gene FROM transcript_genes")}
    assert called == {f"g{start}" for _, start, *_ in units[::8]}


@pytest.mark.parametrize("kind", ["reads", "probes"])
def test_a_noisy_background_is_silent_without_strands(cli, tmp_path, units, kind):
    random = np.random.default_rng(3)
    units = [(strand, start, start + 1050, depth) for strand, start, _, depth in units]
    on = [unit for number, unit in enumerate(units) if number % 3]
    if kind == "reads":
        background = np.convolve(random.poisson(2 / 75, LENGTH), np.ones(75), "same")
        ingest(cli, tmp_path, {"none": reads(on, "+-", 0) + background}, units)
    else:
        at = np.arange(1, LENGTH, 40)
        signal = np.log2(reads(on, "+-", 0)[at] + 20) + random.normal(0, 0.25, len(at))
        pl.DataFrame({"position": at, "rna": signal}).write_csv(tmp_path / "probes.csv")
        cli("ingest", "tracks", "d", tmp_path / "probes.csv")
        ingest(cli, tmp_path, {}, units)
    cli("transcripts", "d")
    called = {gene for (gene,) in cli.sql("SELECT gene FROM transcript_genes")}
    assert called == {f"g{start}" for _, start, *_ in on}
