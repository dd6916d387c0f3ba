from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from microprint.warehouse.messages import UserError
from microprint.warehouse.readers.newick import NamedTree, parse_newick
from microprint.warehouse.writers.newick import newick


def test_labels_comments_and_lengths():
    tree = parse_newick("[&R] ((a_1:1e-1, 'it''s' [x] : 2)95:0.5,\n001)root;\n", "f")
    assert newick(tree) == "(('a_1':0.1,'it''s':2):0.5,001);\n"


@given(st.lists(st.text(min_size=1), min_size=1, max_size=5, unique=True))
def test_any_name_survives(names):
    leaves = {name: i for i, name in enumerate(names, 1)}
    tree = NamedTree([-1] + [0] * len(names), [1.0] * (len(names) + 1), leaves)
    assert parse_newick(newick(tree), "f").leaves == leaves


def test_a_deep_tree():
    text = "(" * 20_000 + "x" + "".join(f",t{i})" for i in range(20_000)) + ";\n"
    assert newick(parse_newick(text, "f")) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("((a,b),\n(c,d)", "line 2: the file ends"),
        ("((a,b),c;", "brackets pair up"),
        ("(a b,c);", "found 'b'"),
        ("(a,,c);", "a leaf's name"),
        ("(a,'');", "a leaf's name"),
        ("(a:x,c);", "a branch length"),
        ("(a,(b,a));", "share a name: a"),
        ("(a,b);\n(a,b);", "line 2: more follows"),
        ("#NEXUS\nbegin trees;", "NEXUS"),
    ],
)
def test_bad_trees(text, message):
    with pytest.raises(UserError, match=message):
        parse_newick(text, "f")


@given(st.text("(((),,,));:'[] ab1", max_size=14))
def test_any_text_is_read_or_refused(text):
    with suppress(UserError):
        written = newick(parse_newick(text, "f"))
        assert newick(parse_newick(written, "f")) == written
