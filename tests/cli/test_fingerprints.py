import csv

import numpy as np
import pytest
from Bio import Phylo
from Bio.Nexus import Nexus

from microprint.cli.demo.fingerprints import simulate
from microprint.models.fingerprints import cluster_run, compare_calls_run, tree_metrics
from microprint.warehouse.clone_names import match_names

MATRIX = ("--samples-in", "rows", "--scale", "linear")
TRUTH = {f"c{i}": bits for i, bits in enumerate(["001", "011", "110", "100"] * 3)}


def table(rows, probes="abc"):
    lines = [["clone", *probes], *([name, *cells] for name, cells in rows.items())]
    return "".join(",".join('"' + str(c).replace('"', '""') + '"' for c in x) + "\n" for x in lines)


def spots(truth):
    return {
        name: [{"0": 10 + i, "1": 500 + 9 * i, "N": ""}[bit] for bit in bits]
        for i, (name, bits) in enumerate(truth.items())
    }


@pytest.fixture
def small(cli, write):
    """Ingests twelve controls that call cleanly, and more clones with the given fingerprints."""

    def ingest(clones=(), controls=TRUTH):
        cli(
            "ingest",
            "intensities",
            "d",
            write("z.csv", table(spots(TRUTH | dict(clones)))),
            *MATRIX,
        )
        if controls:
            cli("ingest", "controls", "d", write("controls.csv", table(controls)))

    return ingest


def fingerprints(cli, run):
    return dict(cli.sql(f"SELECT sample, fingerprint FROM tree_leaves WHERE run = '{run}'"))


@pytest.fixture(scope="module")
def demo(tmp_path_factory, cli_at):
    folder = tmp_path_factory.mktemp("ofrg")
    simulate(folder, np.random.default_rng(7))
    cli = cli_at(folder / "w")
    cli("ingest", "intensities", "d", folder / "intensities.csv", *MATRIX)
    cli("ingest", "samples", "d", folder / "libraries.csv")
    cli("ingest", "probes", "d", folder / "probes.csv")
    cli("ingest", "sequences", "d", folder / "sequences.fasta")
    cli("call", "d", "--name", "calls")
    cli("cluster", "calls", "--name", "tree")
    return cli, folder


def test_truth_from_sequences_is_the_simulated_truth(demo):
    cli, folder = demo
    rows = csv.DictReader((folder / "controls.csv").read_text().splitlines())
    expected = {(row["clone"], p, int(row[p])) for row in rows for p in list(row)[1:]}
    assert set(cli.sql("SELECT sample, probe, truth FROM control_calls")) == expected


def test_errors_follow_from_the_stored_calls(demo):
    cli, _ = demo
    for metric, column in (("apparent_error", "call"), ("leave_one_out_error", "held_out_call")):
        stored = f"SELECT value FROM metrics WHERE run = 'calls' AND metric = '{metric}'"
        counted = cli.value(f"SELECT avg(({column} <> truth)::INT) FROM control_calls")
        assert 0 < cli.value(f"{stored} AND class IS NULL") == pytest.approx(counted)


def test_clones_are_counted_and_named(demo):
    cli, _ = demo
    counts = "SELECT library, sum(clones)::INT FROM group_counts GROUP BY 1 ORDER BY 1"
    assert cli.sql(counts) == [("fumigated", 732), ("untreated", 732)]
    assert cli.value("SELECT count(*) FROM tree_leaves WHERE role = 'reference'") == 72
    assert cli.value("SELECT avg((family IS NOT NULL)::INT) FROM identifications") > 0.9


def test_exported_trees_read_back(demo):
    cli, folder = demo
    cli("export", folder / "out", "--run", "tree")
    cli("compare-trees", "tree", folder / "out/tree.nwk", "--name", "same")
    assert cli.value("SELECT value FROM metrics WHERE run = 'same' AND metric = 'agree'") == 1536
    depths = Phylo.read(folder / "out/tree.nwk", "newick").depths()
    height = cli.value("SELECT max(height) FROM tree_nodes")
    assert [d for c, d in depths.items() if c.is_terminal()] == pytest.approx([height] * 1536)


def test_the_truth_file_only_scores(demo):
    cli, folder = demo
    advice = cli("compare-calls", "d", "--name", "plain").out
    assert "Use --method normal" in advice and "a lead that chance could give" in advice
    cli("compare-calls", "d", "--truth", folder / "truth.csv", "--name", "scored")
    scores = "SELECT * EXCLUDE (run) FROM method_scores WHERE basis <> 'truth' AND run = "
    assert cli.sql(f"{scores} 'plain'") == cli.sql(f"{scores} 'scored'")
    rows = "FROM method_scores WHERE run = 'scored' AND basis ="
    assert cli.sql(f"SELECT DISTINCT leaves {rows} 'truth'") == [(1464 - 65,)]
    assert cli.sql(f"SELECT method {rows} 'leave-one-out' AND recommended") == [("normal",)]


@pytest.mark.parametrize(
    ("normal", "tree", "best"),
    [
        ([7] * 20, [7] * 20, "normal"),
        ([7] * 20, [8] * 6 + [7] * 14, "tree"),
        ([2] + [7] * 19, [8] + [7] * 19, "normal"),  # the same lead, all from one clone
        ([0] * 20, [1] + [0] * 19, "tree"),
    ],
)
def test_only_a_clear_lead_unseats_the_default(normal, tree, best):
    right = {"tree": np.array(tree), "normal": np.array(normal)}
    assert compare_calls_run._recommended(right) == best


def test_wells_match_without_their_leading_zeros():
    given, known = ["p1-a1", "P1-A10", "1.5", "B1"], ["P1-A10", "P1-A01", "1.05", "B01", "B001"]
    assert match_names(given, known) == {0: 1, 1: 0}


def test_ecoli_calls(cli, data):
    folder = data / "intensities/ecoli_calls"
    cli("ingest", "intensities", "d", folder / "intensities.csv", *MATRIX)
    cli("ingest", "controls", "d", folder / "controls.csv")
    cli("call", "d")
    truth = {
        row["spot"]: row for row in csv.DictReader((folder / "truth.csv").read_text().splitlines())
    }
    calls = cli.sql("SELECT sample, probe, call FROM calls")
    assert {call for _, _, call in calls} == {0, 1}
    assert np.mean([call != int(truth[spot][probe]) for spot, probe, call in calls]) <= 0.13
    inverted = "max(intensity) FILTER (call = 0) >= min(intensity) FILTER (call = 1)"
    assert not cli.sql(f"SELECT probe FROM calls GROUP BY probe HAVING {inverted}")


def test_the_order_of_rows_and_columns_changes_no_tree(cli, write, tmp_path):
    rng = np.random.default_rng(0)
    truth = {f"c{i}": "".join(rng.choice(["0", "1"], 6)) for i in range(60)}
    trees = []
    for name, step in (("a", 1), ("b", -1)):
        for kind, rows, options in (("intensities", spots(truth), MATRIX), ("controls", truth, ())):
            turned = {clone: rows[clone][::step] for clone in list(rows)[::step]}
            cli("ingest", kind, name, write("in.csv", table(turned, "uvwxyz"[::step])), *options)
        cli("call", name, "--name", name)
        cli("cluster", name, "--name", f"{name}-tree")
        cli("export", tmp_path / name, "--run", f"{name}-tree")
        trees.append((tmp_path / name / "tree.nwk").read_text())
    assert trees[0] == trees[1]


def test_a_probe_without_support_is_listed_and_left_out(cli, small):
    small(controls={name: bits[:2] + "0" for name, bits in TRUTH.items()})
    assert "too few positive controls): 1 probe: c" in cli("call", "d", "--name", "k").err
    assert cli.sql("SELECT probe FROM calls GROUP BY 1 HAVING count(call) = 0") == [("c",)]
    cli("cluster", "k", "--name", "t")
    assert fingerprints(cli, "t") == {name: bits[:2] for name, bits in TRUTH.items()}


def test_clones_with_few_calls(cli, small):
    small({"blank": "NNN", "left": "1NN", "right": "NN1"})
    cli("call", "d", "--name", "k")
    said = cli("cluster", "k").err
    assert "1 clone (blank)" in said and "no called probe in common" in said
    assert cli.sql("SELECT sample FROM tree_leaves WHERE node IS NULL") == [("blank",)]


def test_references_name_the_clones(cli, small, write):
    small({"x": "101"})
    cli("ingest", "probes", "d", write("p.txt", "A\tAAAACCCC\nB\tACACRCAC\nC\tGGATGGAT\n"))
    references = (
        ">r1;tax=d:B,f:F,g:G1;\nuu-aaaa..cccc\n"  # a
        ">r2;tax=d:B,f:F,g:G2;\nATCCATCC\n"  # c, on the other strand
        ">r3;tax=d:B,f:E,g:G3;\nGGGGTTTTAACACGCAC\n"  # a and b
        ">murky;tax=d:A,f:D,g:G4;\nNNNNNNNNNN\n"
    )
    cli("ingest", "sequences", "d", write("r.fa", references))
    cli("call", "d", "--name", "k")
    assert "1 reference (murky)" in cli("cluster", "k", "--name", "t", "--max-distance", 0.4).err
    assert [fingerprints(cli, "t")[r] for r in ("r1", "r2", "r3")] == ["100", "001", "110"]
    named = "SELECT nearest, rank, taxon, lineage FROM identifications WHERE run = 't' AND sample ="
    assert cli.sql(f"{named} 'c2'") == [(1, "genus", "G3", "B;E;G3")]
    assert cli.sql(f"{named} 'x'") == [(2, "family", "F", "B;F")]
    assert cli.sql("SELECT reference FROM nearest_references WHERE sample = 'x'") == [
        ("r1",),
        ("r2",),
    ]
    assert cli.sql("SELECT clones, known FROM tree_groups WHERE taxon = 'G3'") == [(3, 1)]
    cli("cluster", "k", "--name", "near")
    assert (
        cli.value("SELECT taxon FROM identifications WHERE run = 'near' AND sample = 'x'") is None
    )


def test_a_control_keeps_its_own_taxonomy(cli, small, write):
    small({"x": "001", "y": "001"})
    cli("ingest", "probes", "d", write("p.txt", "a\tAAAACCCC\nb\tACACGCAC\nc\tGGATGGAT\n"))
    names = {"c0": "Own", "r1": "Common", "r2": "Common", "r3": "Common"}
    records = (f">{name};tax=d:B,g:{genus};\nGGATGGAT\n" for name, genus in names.items())
    cli("ingest", "sequences", "d", write("r.fa", "".join(records)))
    cli("call", "d", "--name", "k")
    cli("cluster", "k", "--name", "t")
    cli("cluster", "k", "--name", "sure", "--min-support", 0.9)
    named = (
        "SELECT taxon, nearest_taxon FROM identifications WHERE sample IN ('c0', 'c4') AND run ="
    )
    assert cli.sql(f"{named} 't' ORDER BY sample") == [("Own", "B"), ("Common", "B")]
    assert cli.sql(f"{named} 'sure' ORDER BY sample") == [("Own", "B"), ("B", "B")]
    assert cli.sql("SELECT taxon FROM tree_groups WHERE run = 't' AND known = 4") == [("Common",)]


def test_the_latest_controls_count(cli, small, write):
    small()
    flipped = write("flipped.csv", table({"C0": "101"}, "ABC"))
    for number, (path, truth) in enumerate(
        [(flipped, 1), (write("controls.csv", table(TRUTH)), 0)]
    ):
        cli("ingest", "controls", "d", path)
        cli("call", "d", "--name", number)
        cell = f"run = '{number}' AND sample = 'c0' AND probe = 'a'"
        assert cli.value(f"SELECT truth FROM control_calls WHERE {cell}") == truth


def test_log_intensities_are_not_truncated(cli, write):
    logs = {name: np.log2(row) - 20 for name, row in spots(TRUTH).items()}
    cli(
        "ingest",
        "intensities",
        "d",
        write("z.csv", table(logs)),
        "--samples-in=rows",
        "--scale=log",
    )
    cli("ingest", "controls", "d", write("controls.csv", table(TRUTH)))
    cli("call", "d")
    assert cli.value("SELECT count(*) FROM control_calls WHERE call = truth") == 36
    cli("ingest", "intensities", "linear", write("z.csv", table(logs)), *MATRIX)
    cli("ingest", "controls", "linear", write("controls.csv", table(TRUTH)))
    assert "--scale log" in cli("call", "linear").err


def test_names_stay_text_in_newick_and_nexus(cli, small, tmp_path):
    names = ["it's", "a_b", "a b", "(x:1,y);", "[z]", "007", "1", "土壤", "=1+1"]
    small(dict.fromkeys(names, "111"))
    cli("call", "d", "--name", "k")
    cli("cluster", "k", "--name", "t")
    cli("export", tmp_path, "--run", "t")
    for file in ("tree.nwk", "tree.nex"):
        cli("compare-trees", "t", tmp_path / file)
    assert cli.sql("SELECT value FROM metrics WHERE metric = 'symdiff'") == [(0,), (0,)]
    assert {leaf for (leaf,) in cli.sql("SELECT leaf FROM compared_leaves")} == {*names, *TRUTH}
    matrix = Nexus.Nexus((tmp_path / "tree.nex").read_text().split("BEGIN TREES")[0]).matrix
    assert {name: str(row) for name, row in matrix.items()} == fingerprints(cli, "t")


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("controls", "clone,a,b\nc0,1,0\nc1,1,7\n", "line 3: column 'b' holds 7"),
        ("controls", "clone,a,b\nc0,1,0\nc0,1,1\n", "lines 2 and 3"),
        ("controls", "probe,c0,c1\na,1,0\nb,1,1\n", "clones go in rows"),
        ("controls", ">a\nACGTACGT\n", "ingest sequences"),
        ("probes", ">x\nACGTACGT\n", "none of its probes"),
        ("probes", ">a\n" + "ACGT" * 99, "limit for a probe"),
        ("sequences", ">a\nACGT\n>b\nACGE\n", "line 3: 'b' holds 'E'"),
    ],
)
def test_bad_files(cli, small, write, kind, text, message):
    small(controls=None)
    assert message in cli.fails("ingest", kind, "d", write("bad.txt", text))
    assert "has no controls" in cli.fails("call", "d")


def test_limits(cli, small, monkeypatch):
    small({"x": "1N0"})
    cli("call", "d", "--name", "k")
    cli("cluster", "k", "--name", "t")
    monkeypatch.setattr(cluster_run, "MOST_KINDS_WITH_N", 4)
    monkeypatch.setattr(tree_metrics, "MOST_LEAVES", 11)
    assert "past the limit" in cli.fails("cluster", "k", "--cut", 0)
    assert "past the limit" in cli.fails("compare-trees", "t", "t")
    assert "past the limit" in cli.fails("compare-calls", "d")


def test_comparing_files(cli, write):
    a, b = write("a.nwk", "((a,b),(c,(d,e)),f);"), write("b.nwk", "(e,(d,(c,(a,(b,x)))));")
    message = cli.fails("compare-trees", a, b)
    assert "1 leaf: f." in message and "1 leaf: x." in message
    assert cli.fails("compare-trees", a, write("c.nwk", "(a,b,c);")).count("Only") == 1
    assert "neither a file nor a run" in cli.fails("compare-trees", a, "nothing")
    for name, options, agree in (("r", [], 3), ("u", ["--unrooted"], 5)):
        cli("compare-trees", a, b, "--shared", "--name", name, *options)
        assert (
            cli.value(f"SELECT value FROM metrics WHERE run = '{name}' AND metric = 'agree'")
            == agree
        )
        assert (
            cli.value(f"SELECT count(*) FROM compared_leaves WHERE run = '{name}' AND agrees")
            == agree
        )


def test_a_tree_from_paup(cli, write):
    ours = write("a.nwk", "(('c 1',c2),(c3,c4));")
    paup = write("b.tre", "#NEXUS\nbegin trees; translate 1 c_1, 2 c2; tree t = (1,2,(c3,c4));end;")
    said = cli("compare-trees", ours, paup).err
    assert "c_1 = c 1" in said and "see --unrooted" in said
    cli("compare-trees", ours, paup, "--unrooted", "--name", "u")
    assert cli.value("SELECT count(*) FROM compared_leaves WHERE run = 'u' AND agrees") == 4


def test_transposed_controls_with_numbers_for_all_names(cli, write):
    truth = {str(i): bits for i, bits in enumerate(TRUTH.values(), 1)}
    cli("ingest", "intensities", "d", write("z.csv", table(spots(truth), "123")), *MATRIX)
    turned = dict(zip("123", zip(*truth.values(), strict=True), strict=True))
    path = write("turned.csv", table(turned, list(truth)))
    assert "clones go in rows" in cli.fails("ingest", "controls", "d", path)
    cli("ingest", "controls", "d", write("controls.csv", table(truth, "123")))


def test_groups_without_references_show_no_taxon(cli, small):
    small()
    cli("call", "d", "--name", "k")
    shown = cli("cluster", "k").out
    assert "4 groups:" in shown and "taxon" not in shown
