"""`ecology`, and `cluster` on its distances, against vegan."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from Bio import Phylo

DISTANCES = ("bray_curtis", "jaccard", "hellinger")


@pytest.fixture(scope="module")
def vegan(oracles):
    return lambda name: pl.read_csv(
        oracles / "ecology" / f"{name}.tsv", separator="\t", null_values="NA"
    ).drop("sample")


@pytest.fixture(scope="module")
def measured(tmp_path_factory, cli_at, oracles):
    cli = cli_at(tmp_path_factory.mktemp("ecology"))
    cli("ingest", "profiles", "d", oracles / "ecology" / "input.tsv", "--samples-in", "rows")
    cli("ecology", "d", "--name", "views")
    return cli


def numbers(cli, query):
    return np.array(cli.sql(query), float)


def test_diversity_equals_vegans(measured, vegan):
    expected = vegan("diversity")
    found = numbers(
        measured, f"SELECT {', '.join(expected.columns)} FROM diversity ORDER BY sample"
    )
    np.testing.assert_allclose(found, expected.to_numpy(), atol=1e-12)


@pytest.mark.parametrize("distance", DISTANCES)
def test_distances_and_ordination_equal_vegans(measured, vegan, distance):
    found = numbers(
        measured, f"SELECT {distance} FROM sample_distances ORDER BY sample_a, sample_b"
    )
    expected = vegan(distance).to_numpy()[np.triu_indices(14, 1)]
    np.testing.assert_allclose(found.ravel(), expected, atol=1e-12)

    expected, first = vegan(f"{distance}.pcoa").to_numpy(), f"distance = '{distance}' AND axis <= 5"
    axes = numbers(measured, f"SELECT eigenvalue, share FROM pcoa_axes WHERE {first} ORDER BY axis")
    np.testing.assert_allclose(axes.T, expected[:2], atol=1e-12)
    query = f"SELECT score FROM pcoa_scores WHERE {first} ORDER BY sample, axis"
    scores = numbers(measured, query).reshape(14, 5)
    signs = np.sign((scores * expected[2:]).sum(axis=0))
    np.testing.assert_allclose(scores * signs, expected[2:], atol=1e-10)


@pytest.mark.parametrize("source", ["views", "d-features"])
def test_the_tree_equals_hclusts(measured, vegan, tmp_path, source):
    measured("cluster", source, "--name", f"tree-of-{source}")
    measured("export", tmp_path, "--run", f"tree-of-{source}")
    tree = Phylo.read(next(tmp_path.glob("*.nwk")), "newick")
    expected = vegan("bray_curtis.cophenetic")
    for (row, a), (_, b) in combinations(enumerate(expected.columns), 2):
        assert tree.distance(a, b) == pytest.approx(expected[b][row], abs=1e-9)


def test_diversity_is_by_marker_and_groups_are_counted_by_attribute(cli, write):
    first = write("a.csv", "sample,site,x,y\ns1,A,1,1\ns2,A,2,2\ns3,B,5,0\n")
    second = write("b.csv", "sample,site,x,y\ns1,A,3,0\ns2,A,1,0\ns3,B,0,1\n")
    for file in (first, second):
        cli("ingest", "profiles", "d", file, "--samples-in", "rows", "--marker", file.stem)
    cli("ecology", "d", "--name", "views")
    query = "SELECT marker, richness, evenness FROM diversity WHERE sample = 's1' ORDER BY 1"
    assert cli.sql(query) == [("a", 2, 1), ("b", 1, None)]
    query = "SELECT bray_curtis, jaccard FROM sample_distances ORDER BY sample_a, sample_b"
    assert cli.sql(query) == [(0, 0), (0.75, 0.75), (0.75, 0.75)]
    cli("cluster", "views", "--distance", "jaccard", "--library", "site")
    assert cli.sql("SELECT library, clones FROM group_counts ORDER BY 1") == [("A", 2), ("B", 1)]


def test_one_sample_has_diversity_and_no_distances(cli, write):
    cli("ingest", "profiles", "d", write("a.csv", "sample,x,y\ns1,1,3\n"), "--samples-in", "rows")
    cli("ecology", "d", "--name", "views")
    assert cli.value("SELECT simpson FROM diversity") == 0.375
    assert cli.value("SELECT count(*) FROM pcoa_scores") == 0


def test_refusals_change_nothing(cli, write):
    table = write("a.csv", "sample,x,y\ns1,100,300\ns2,200,150\n")
    cli("ingest", "intensities", "arrays", table, "--samples-in", "rows", "--scale", "linear")
    cli("features", "arrays", "--name", "logs")
    assert "takes profiles" in cli.fails("ecology", "arrays")
    assert "needs abundances" in cli.fails("cluster", "logs")
    rows = "".join(f"s{n},1,{n}\n" for n in range(10_001))
    cli("ingest", "profiles", "many", write("b.csv", f"sample,x,y\n{rows}"), "--samples-in", "rows")
    assert "limit of 10,000" in cli.fails("ecology", "many")
    assert "dataset 'arrays'" in cli.fails("ecology", "many", "--features", "logs")
