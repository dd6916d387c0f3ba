"""`transcripts` on the public tracks."""

import runpy


def test_pneumococcus_against_its_curated_starts_and_operons(cli, data, tmp_path):
    folder = data / "tracks" / "d39v"
    cli("ingest", "tracks", "d", *folder.glob("*.bw"))
    cli("ingest", "annotation", "d", *folder.glob("*.gff.gz"), "--circular")
    cli("transcripts", "d", "--name", "t")
    cli("export", tmp_path / "out", "--run", "t")
    score = runpy.run_path(str(data.parent / "tools" / "score_transcripts.py"))["score"]
    found = score(tmp_path / "out" / "transcripts.bed", folder / "truth")
    assert found["start_f1"] >= 0.62
    assert found["operon_f1"] >= 0.50


def test_bacillus_is_swapped_and_leaks(cli, data):
    folder = data / "tracks" / "yb886"
    cli("ingest", "tracks", "d", *folder.glob("*.bw"))
    cli("ingest", "annotation", "d", *folder.glob("*.gz"))
    assert "--swap-strands" in cli.fails("transcripts", "d")
    cli("transcripts", "d", "--swap-strands")
    types = dict(cli.sql("SELECT type, count(*) FROM transcripts GROUP BY type"))
    assert types["operon"] > 400
    assert types["antisense"] < 50


def test_yeast_genes_are_transcribed_singly(cli, data):
    folder = data / "tracks" / "yeast"
    cli("ingest", "tracks", "d", folder / "probes.tsv.gz")
    cli("ingest", "annotation", "d", folder / "features.tsv.gz")
    cli("transcripts", "d")
    assert cli.sql("SELECT type, count(*) FROM transcripts WHERE genes > 0 GROUP BY 1") == [
        ("single gene", 8)
    ]
