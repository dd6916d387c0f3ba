from collections import Counter
from itertools import product

import numpy as np
import pytest

from microprint.models.fingerprints.codes import N
from microprint.models.fingerprints.nearest import nearest_references
from microprint.models.fingerprints.voting import Voters


def library(rng, genera, members, changes):
    """Fingerprints that differ from their genus's at each probe's rate, and their lineages."""
    types = np.repeat(rng.random((genera, len(changes))) < 0.5, members, axis=0)
    lineages = [
        (("family", f"F{g // 3:02}"), ("genus", f"G{g:02}"))
        for g in np.repeat(range(genera), members)
    ]
    return (types ^ (rng.random(types.shape) < changes)).astype(np.int8), lineages


def test_the_taxon_is_what_all_nearest_references_agree_on():
    references = np.array([[0, 0, 0, 0], [0, 0, 1, 1], [1, 1, 1, 1], [0, 0, 0, 0]])
    lineages = [("B", "F", "g"), ("B", "F", "h"), ("A", "E", "g"), ()]
    clones = np.array([[0, 0, 0, 0], [0, 0, 0, 1], [N, N, 1, 1]])
    found = nearest_references(clones, references, lineages)
    assert found.distance.tolist() == [0, 0.25, 0]
    assert found.count.tolist() == [2, 3, 2]
    assert found.depth.tolist() == [3, 2, 0]
    assert found.listed[1, :4].tolist() == [0, 1, 3, -1]


def test_support_matches_a_count_of_every_vote():
    rng = np.random.default_rng(0)
    references, lineages = library(rng, 6, 3, np.full(6, 0.1))
    lineages[0] = lineages[0][:1]
    voters = Voters(references, lineages)
    chances = rng.beta(0.1, 0.1, (20, 6))
    truths = np.array(list(product((0, 1), repeat=6)))
    kernel = np.exp(-(truths[:, None] != references).astype(float) @ voters.costs)
    named = 0
    for chance, voter, support in zip(chances, *voters.support(chances), strict=True):
        votes = np.where(truths, chance, 1 - chance).prod(axis=1) @ kernel
        share = 1
        for depth in range(2):
            tally = Counter()
            for lineage, vote in zip(lineages, votes, strict=True):
                tally[lineage[: depth + 1]] += vote if len(lineage) > depth else 0
            [(taxon, most)] = tally.most_common(1)
            share = min(share, most / (votes.sum() + voters.lacking[depth]))
            assert (support[depth] > 0.5) == (share > 0.5)
            if share > 0.5:
                assert lineages[voter][: depth + 1] == taxon
                assert support[depth] == pytest.approx(share, rel=1e-4)
                named += 1
    assert named > 10


def test_the_vote_errs_less_than_the_nearest_references():
    """Half of the probes vary within a genus, and a quarter of the genera have no reference."""
    rng = np.random.default_rng(1)
    fingerprints, lineages = library(rng, 80, 10, np.repeat([0.02, 0.35], 10))
    is_reference = (np.arange(800) % 2 == 0) & (np.arange(800) < 600)
    known = [lineages[i] for i in np.flatnonzero(is_reference)]
    genus = np.arange(800) // 10
    clones, references = fingerprints[~is_reference], fingerprints[is_reference]

    def outcome(source, is_named):
        is_right = genus[is_reference][source] == genus[~is_reference]
        return (is_named & is_right).sum(), (is_named & ~is_right).sum()

    voter, support = Voters(references, known).support(clones.astype(float))
    nearest = nearest_references(clones, references, known)
    right, wrong = outcome(voter, support[:, 1] > 0.6)
    nearest_right, nearest_wrong = outcome(nearest.witness, nearest.depth == 2)
    assert right > nearest_right and wrong < 0.7 * nearest_wrong


def test_one_reference_a_genus_names_its_own_clones():
    references, lineages = library(np.random.default_rng(2), 30, 1, np.zeros(25))
    voter, support = Voters(references, lineages).support(np.where(references, 0.99, 0.01))
    assert voter.tolist() == list(range(30)) and (support > 0.6).all()


def test_a_reference_gains_nothing_by_ambiguity():
    references = np.array([[1, 1, 0, 0, 0, 1], [1, 1, N, N, N, 1], [0, 0, 1, 1, 1, 0]])
    voters = Voters(references, [(("genus", name),) for name in "abc"])
    voter, support = voters.support(np.array([[1, 1, 0, 0, 0, 1.0], [np.nan] * 6]))
    assert voter[0] == 0 and support[0, 0] > 0.6 > support[1, 0]
