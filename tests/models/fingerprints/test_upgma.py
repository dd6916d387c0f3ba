from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from microprint.models.fingerprints import cluster_rows
from microprint.models.fingerprints.codes import N
from microprint.models.fingerprints.upgma import cluster_distances, cluster_fingerprints


def clades(tree, names=None):
    """Each inner node's leaves, with the distance at which it was joined."""
    under = [{name} for name in (range(tree.leaves) if names is None else names)]
    for children in tree.children[tree.leaves :]:
        under.append(set().union(*(under[child] for child in children)))
    return {frozenset(c): 2 * h for c, h in zip(under, tree.height, strict=True) if len(c) > 1}


def distance(a, b):
    shared = [(x, y) for x, y in zip(a, b, strict=True) if N not in (x, y)]
    return Fraction(sum(x != y for x, y in shared), len(shared)) if shared else Fraction(1)


def naive_upgma(fingerprints):
    """Join the closest pair, in exact fractions; ties go to the first in dictionary order."""
    rows = [tuple(row) for row in fingerprints.tolist()]
    clusters = [[i for i, row in enumerate(rows) if row == kind] for kind in sorted(set(rows))]
    joined = {frozenset(cluster): 0 for cluster in clusters if len(cluster) > 1}
    d = [[distance(a, b) for b in rows] for a in rows]
    while len(clusters) > 1:
        mean, i, j = min(
            (sum(d[x][y] for x in a for y in b) / (len(a) * len(b)), i, j)
            for (i, a), (j, b) in combinations(enumerate(clusters), 2)
        )
        clusters[i] += clusters.pop(j)
        joined[frozenset(clusters[i])] = float(mean)
    return joined


def random_calls(rng, clones, probes, missing):
    calls = rng.integers(0, 2, (clones, probes), dtype=np.int8)
    calls[rng.random(calls.shape) < missing] = N
    return calls


@pytest.mark.parametrize("name", ["n5", "n12", "n40"])
def test_matches_phangorn(oracles, name):
    given, expected = (
        np.genfromtxt(oracles / f"upgma/{name}.{kind}.tsv", skip_header=1)[:, 1:]
        for kind in ("dist", "cophenetic")
    )
    cophenetic = np.zeros_like(given)
    for leaves, joined in reversed(clades(cluster_distances(given)).items()):
        cophenetic[np.ix_(list(leaves), list(leaves))] = joined
    np.fill_diagonal(cophenetic, 0)
    np.testing.assert_allclose(cophenetic, expected, atol=1e-9)


@pytest.mark.parametrize("missing", [0, 0.1, 0.5])
@pytest.mark.parametrize("probes", [1, 4, 7, 70])
def test_ties_go_as_in_the_naive_twin_whatever_the_row_order(probes, missing):
    rng = np.random.default_rng(probes)
    for clones in (1, 2, 9, 17, 24):
        calls = random_calls(rng, clones, probes, missing)
        order = rng.permutation(clones)
        expected = pytest.approx(naive_upgma(calls))
        assert clades(cluster_fingerprints(calls)) == expected
        assert clades(cluster_fingerprints(calls[order]), order) == expected


def test_bounds_and_dropped_rows_change_nothing(monkeypatch):
    calls = np.unique(random_calls(np.random.default_rng(1), 700, 14, 0), axis=0)
    expected = clades(cluster_distances((calls[:, None] != calls).mean(axis=2)))
    assert clades(cluster_fingerprints(calls)) == pytest.approx(expected)
    monkeypatch.setattr(cluster_rows, "ROW_BYTES", 0)
    never_called = np.column_stack([calls, np.full(len(calls), N)])
    assert clades(cluster_fingerprints(never_called)) == pytest.approx(expected)


def test_the_papers_distance_with_an_n():
    calls = np.array([[0, 1, 1, 1, 0, 0, 0, 0, 0, 0], [N, 0, 0, 0, 0, 0, 0, 0, 0, 0]])
    assert 2 * cluster_fingerprints(calls).height[-1] == pytest.approx(3 / 9)


def test_groups_are_numbered_by_size_and_include_the_cut():
    calls = np.array([[1] * 10, [0] * 10, [0] * 10, [0] * 9 + [1]])
    tree = cluster_fingerprints(calls)
    assert tree.groups(0.1).tolist() == [2, 1, 1, 1]
    assert tree.groups(0).tolist() == [2, 1, 1, 3]
