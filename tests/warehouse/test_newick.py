from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from microprint.warehouse.messages import UserError
from microprint.warehouse.readers.newick import NamedTree, parse_newick
from microprint.warehouse.readers.nexus import parse_nexus
from microprint.warehouse.writers.newick import newick
from microprint.warehouse.writers.nexus import nexus


def test_labels_comments_and_lengths():
    tree = parse_newick("[&R] ((a_1:1e-1, 'it''s' [x] : 2)95:0.5,\n001)root;\n", "f")
    assert newick(tree) == "(('a_1':0.1,'it''s':2):0.5,001);\n"


@given(st.lists(st.text(min_size=1), min_size=1, max_size=5, unique=True))
def test_any_name_survives(names):
    leaves = {name: i for i, name in enumerate(names, 1)}
    tree = NamedTree([-1] + [0] * len(names), [1.0] * (len(names) + 1), leaves)
    assert parse_newick(newick(tree), "f").leaves == leaves
    assert parse_nexus(nexus(tree, [], {}), "f").leaves == leaves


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


@pytest.mark.parametrize(
    "blocks",
    [
        "Begin trees; [Treefile saved]\n[!\n>Data file = Ann's [2;3]\n]\n\tTranslate\n\t\t1 a,\n"
        "\t\t2 'b; [c]',\n\t\t3 d\n\t\t;\ntree 'PAUP = 1' = [&U] (1:1,(2,3));\nEnd;",
        "begin taxa; taxlabels a 'b; [c]'[&x=1] d; end; BEGIN TREES; TREE * t=(1:[&r=2]1,(2,3));",
        "BEGIN TREES; TRANSLATE 1 a, 2 'b; [c]', 3 d,; TREE t = (1:1,(2,3));",
        "begin data; matrix a 01 tree 10; end; begin trees; utree t = (a:1,('b; [c]',d)); end;",
    ],
)
def test_nexus_of_other_programs(blocks):
    assert newick(parse_nexus(f"#nexus\n{blocks}", "f")) == "(a:1,('b; [c]',d));\n"


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        ("begin trees; tree t = (a,(b,", "no whole TREE"),
        ("tree t = (a,b); tree u = (a,b);", "holds 2 trees"),
        ("[\n]\ntree t = (a,,b);", "line 4: expected a leaf"),
        ("translate 1 a, 2 a; tree t = (1,2);", "share a name: a"),
    ],
)
def test_bad_nexus(blocks, message):
    with pytest.raises(UserError, match=message):
        parse_nexus(f"#NEXUS\n{blocks}", "f")


@given(st.lists(st.sampled_from([*"[]';,=1 ", "tree t=", "translate ", "taxlabels ", "(1,a);"])))
def test_any_nexus_is_read_or_refused(pieces):
    with suppress(UserError):
        assert all(parse_nexus("#NEXUS " + "".join(pieces), "f").leaves)


def test_ape_leaves_blanks_unquoted_in_its_translation():
    tree = parse_nexus("#NEXUS\nTRANSLATE\n1\tc 1,\n2\tc 2\n;\nTREE * UNTITLED = [&R] (1,2);", "f")
    assert list(tree.leaves) == ["c 1", "c 2"]
