"""`transcripts` on a compact genome's RNA-seq, simulated read by read."""

from benchmarks import transcripts_reads as reads


def tally(cli, folder, library):
    units = reads.genome(7)
    genes, *tracks = reads.write(folder, units, reads.coverage(units, library, 7))
    cli("ingest", "tracks", "d", *tracks)
    cli("ingest", "annotation", "d", genes)
    cli("transcripts", "d", "--name", "t")
    cli("export", folder / "calls", "--run", "t")
    return reads.tally(units, folder / "calls" / "transcripts.bed")


def test_strong_leakage_gives_no_antisense_and_hides_no_genes(cli, tmp_path):
    counts = tally(cli, tmp_path, reads.Library(leak=0.25))
    assert 0.2 < cli.value("SELECT value FROM metrics WHERE metric = 'leak_rate'") < 0.3
    assert counts["false calls"] <= 2
    assert counts["antisense called"] >= counts["antisense"] / 2
    assert counts["expressed called"] > 0.96 * counts["expressed"]


def test_faint_genes_of_an_unstranded_library_are_found_and_silent_ones_are_not(cli, tmp_path):
    counts = tally(cli, tmp_path, reads.Library(depth=6, stranded=False))
    assert counts["expressed called"] > 0.86 * counts["expressed"]
    assert counts["silent called"] < 0.02 * counts["silent"]
    assert "Leave out --paper" in cli.fails("transcripts", "d", "--paper")
