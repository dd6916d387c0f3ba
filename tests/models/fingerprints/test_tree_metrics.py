import csv
from itertools import combinations

import numpy as np
import pytest

from microprint.models.fingerprints.tree import canonical
from microprint.models.fingerprints.tree_metrics import compare
from microprint.warehouse.readers.newick import parse_newick


def read(text):
    tree = parse_newick(text, "test")
    leaf = {tree.leaves[name]: i for i, name in enumerate(sorted(tree.leaves))}
    return canonical(tree.parent, leaf, np.array(tree.length) == 0)


def random_tree(rng, leaves, most_children):
    """Return Newick text, and the clades that it was made of."""
    parts = [(f"t{i}", frozenset([i])) for i in range(leaves)]
    clades = []
    while len(parts) > 1:
        rng.shuffle(parts)
        k = rng.integers(2, most_children + 1)
        texts, sets = zip(*parts[:k], strict=True)
        clades.append(frozenset().union(*sets))
        parts[:k] = [(f"({','.join(texts)})", clades[-1])]
    return parts[0][0] + ";", clades


def induced(clades, leaves, rooted):
    leaves = frozenset(leaves)
    sides = {clade & leaves for clade in clades}
    if rooted:
        return {side for side in sides if 1 < len(side) < len(leaves)}
    return {frozenset([s, leaves - s]) for s in sides if 1 < len(s) < len(leaves) - 1}


@pytest.mark.parametrize("kind", ["rooted", "unrooted"])
def test_matches_the_oracle(oracles, kind):
    with (oracles / "trees/pairs.tsv").open() as file:
        for pair in csv.DictReader(file, delimiter="\t"):
            found = compare(read(pair["tree1"]), read(pair["tree2"]), rooted=kind == "rooted")
            assert found.metrics["agree"] == int(pair[f"mast_{kind}"])
            assert found.metrics["symdiff"] == int(pair[f"rf_{kind}"])


@pytest.mark.parametrize("rooted", [True, False])
@pytest.mark.parametrize("most_children", [2, 3, 5])
def test_matches_brute_force(rooted, most_children):
    rng = np.random.default_rng(most_children)
    for n in list(range(1, 11)) * 15:
        (text_a, a), (text_b, b) = (random_tree(rng, n, most_children) for _ in range(2))
        found = compare(read(text_a), read(text_b), rooted=rooted)
        largest = next(
            size
            for size in range(n, 0, -1)
            for leaves in combinations(range(n), size)
            if induced(a, leaves, rooted) == induced(b, leaves, rooted)
        )
        leaves = set(found.agreeing.tolist())
        assert len(leaves) == len(found.agreeing) == largest
        assert induced(a, leaves, rooted) == induced(b, leaves, rooted)
        assert found.symdiff == len(induced(a, range(n), rooted) ^ induced(b, range(n), rooted))
        assert 0 <= found.displacement < 1
        assert compare(read(text_b), read(text_a), rooted=rooted).metrics == found.metrics


def test_agd_grows_with_how_far_a_leaf_moved():
    tree = read("(((((((a,x),b),c),d),e),f),g);")
    near = compare(tree, read("(((((((a,b),c),x),d),e),f),g);"), rooted=True)
    far = compare(tree, read("(((((((a,b),c),d),e),f),x),g);"), rooted=True)
    assert near.metrics["agd"] == pytest.approx(1 + 2 / 13)
    assert far.metrics["agd"] == pytest.approx(1 + 5 / 13)


def test_order_among_identical_fingerprints_is_no_disagreement():
    first, second = read("(((a:0,b:0):0,c:0):1,d:1);"), read("((a:0,(b:0,c:0):0):1,d:1);")
    assert compare(first, second, rooted=True).metrics == dict(agree=4, symdiff=0, agd1=0, agd=0)


@pytest.mark.parametrize("rooted", [True, False])
def test_deep_trees(rooted):
    def ladder(names):
        return read("(" * (len(names) - 1) + names[0] + "".join(f",{n})" for n in names[1:]) + ";")

    names = [f"t{i}" for i in range(1500)]
    moved = names[:700] + names[701:1200] + [names[700]] + names[1200:]
    assert compare(ladder(names), ladder(moved), rooted=rooted).metrics["agd1"] == 1
