from math import log2

import numpy as np
import pytest

from microprint.cli.demo.arrays import UNKNOWN

RAW = ("--normalize", "none")
SPOTS = [("p1", 800, 100), ("p2", 400, 100), ("p3", 200, 100)]


def test_controls_go_bad_spots_are_masked_and_faint_ones_stay(cli, gpr, features):
    def scan(name, flag):
        spots = [
            *[("beacon1", 65535, 100), ("empty", 100, 100, -75), ("", 100, 100)],
            *[("twice", 400, 100), ("twice", 1600, 100), ("twice", 9999, 100, -100)],
            *[("faint", 50, 100, -50), ("dusty", 800, 100, flag), ("dead", 500, 100, -100)],
            *[("no spot", 0, 64), ("no background", 64, 0)],
        ]
        return gpr(name, spots)

    cli("ingest", "intensities", "d", scan("a.gpr", -100), scan("b.gpr", 0))
    expected = {"twice": 3, "faint": -1, "dusty": 3, "no spot": -6, "no background": 6}
    assert features("d", *RAW) == {"a": expected | {"dusty": None}, "b": expected}
    assert dict(cli.sql("SELECT probe, reason FROM dropped_probes")) == {
        "beacon1": "control",
        "empty": "control",
        "dead": "masked on every array",
    }
    query = "SELECT flagged_share, saturated_share, masked_share FROM array_quality ORDER BY sample"
    assert cli.sql(query)[0] == pytest.approx((3 / 9, 1 / 9, 1 / 5))
    assert "beacon1" in features("d", "--keep-controls")["a"]


def test_listed_controls(cli, gpr, features, write):
    spots = [*SPOTS, ("x[1]", 5, 1), ("spike a", 5, 1), ("spike b", 7, 1)]
    cli("ingest", "intensities", "d", gpr("a.gpr", spots))
    assert list(features("d", "--controls", "x[1],SPIKE*")["a"]) == ["p1", "p2", "p3"]
    listed = write("controls.txt", "probe\n# ours\nspike a\nspike b\ngene p1\n")
    assert list(features("d", "--controls", listed)["a"]) == ["p2", "p3", "x[1]"]
    assert "spoke is no probe" in cli.fails("features", "d", "--controls", "spoke")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], 2),
        (["--duplicates", "mean"], 3),
        (["--background", "subtract"], log2(350)),
        (["--background", "none", "--offset", "0"], log2(400)),
        (["--offset", "200"], 1),
    ],
)
def test_options_of_the_signal(cli, gpr, features, options, expected):
    spots = [("p", 200, 100), ("q", 100, 100), ("p", 6400, 100), ("p", 400, 100)]
    cli("ingest", "intensities", "d", gpr("a.gpr", spots))
    assert features("d", *RAW, *options)["a"]["p"] == pytest.approx(expected)


def test_intensities_below_one_keep_their_ratios(cli, write, features):
    cli("ingest", "intensities", "d", write("a.csv", "probe,fg,bg\np,0.08,0.01\nq,0,0.02\n"))
    assert features("d", *RAW)["a"] == pytest.approx({"p": 3, "q": -2})


def test_a_linear_matrix_is_logged_and_its_repeated_rows_are_duplicates(cli, write, features):
    text = "probe,a\np,255\nq,0\np,15\nr,-4\ns (2),1\n"
    cli("ingest", "intensities", "d", write("m.csv", text))
    assert features("d", *RAW)["a"] == {"p": 6, "q": 0, "r": 0, "s (2)": 1}


def test_probe_order_does_not_matter_but_probe_sets_do(cli, gpr, features):
    cli("ingest", "intensities", "d", gpr("a.gpr", SPOTS), gpr("b.gpr", SPOTS[::-1]))
    same = features("d")
    assert same["a"] == same["b"] == {"p1": 3, "p2": 2, "p3": 1}
    assert cli.sql("SELECT sample, copy_of FROM array_quality ORDER BY 1") == [
        ("a", None),
        ("b", "a"),
    ]
    cli("ingest", "intensities", "d", gpr("c.gpr", [*SPOTS[:2], ("p9", 1, 1)]))
    assert "different probe sets" in cli.fails("features", "d")
    assert list(features("d", "--probe-sets", "shared")["c"]) == ["p1", "p2"]


def test_blank_and_mostly_masked_arrays_are_left_out(cli, gpr, features):
    blank = [(probe, 100, 100) for probe, *_ in SPOTS]
    masked = [SPOTS[0], *((*spot, -100) for spot in SPOTS[1:])]
    scans = gpr("a.gpr", SPOTS), gpr("blank.gpr", blank), gpr("masked.gpr", masked)
    cli("ingest", "intensities", "d", *scans)
    assert features("d") == {"a": {"p1": 3, "p2": 2, "p3": 1}}
    assert cli.value("SELECT count(exclusion) FROM array_quality") == 2


def test_dye_swaps(cli, gpr, features, write):
    bright, dim = [850, 450, 250], [150, 150, 150]

    def scan(name, red, green):
        return gpr(name, [(f"p{n}", value, 100) for n, value in enumerate(red)], green)

    cli("ingest", "intensities", "d", scan("a.gpr", bright, dim), scan("b.gpr", dim, bright))
    assert features("d", *RAW)["b"] == pytest.approx({"p0": -3, "p1": -2, "p2": -1})
    targets = "SlideNumber\tFileName\tCy3\tCy5\n1\ta.gpr\tK12\tRef\n2\tb.gpr\tref\tK12\n"
    cli("ingest", "samples", "d", write("targets.txt", targets))
    for ratios in features("d", *RAW).values():
        assert ratios == pytest.approx({"p0": -3, "p1": -2, "p2": -1})
    for ratios in features("d", *RAW, "--reference", "K12").values():
        assert ratios == pytest.approx({"p0": 3, "p1": 2, "p2": 1})
    query = "SELECT DISTINCT value FROM sample_attributes WHERE attribute = 'target'"
    assert cli.sql(query) == [("K12",)]
    assert "mix it with the targets" in cli.fails("features", "d", "--channel", "635")
    assert "Neither Cy3 nor Cy5" in cli.fails("features", "d", "--reference", "B")


def test_a_marker_of_arrays_has_no_dyes(cli, write):
    cli("ingest", "intensities", "d", write("m.csv", "probe,a,b\np,800,900\nq,300,200\n"))
    assert "The dataset has: array" in cli.fails("features", "d", "--markers", "array:B")


def test_a_sheet_for_new_arrays_alone_does_not_turn_them_over(cli, gpr, write):
    def scan(n):
        green = [900 + n, 300, 500] if n % 2 else [300 + n, 900, 500]
        return gpr(f"s{n}.gpr", [(f"p{p}", 500, 100) for p in range(3)], green)

    cli("ingest", "intensities", "d", *map(scan, range(6)))
    sheet = "sample,strain\n" + "".join(f"s{n},K{n % 2}\n" for n in range(6))
    cli("ingest", "samples", "d", write("s.csv", sheet))
    cli("train", "d", "--label", "strain", "--independent", "--model", "knn", "--name", "m")
    cli("ingest", "intensities", "new", scan(7))
    cli("predict", "m", "new")
    cli("ingest", "samples", "new", write("t.csv", "FileName,Cy3,Cy5\ns7.gpr,unknown,ref\n"))
    assert "Give the library a targets file" in cli.fails("predict", "m", "new")


@pytest.mark.parametrize(("specimen", "reference"), [("K12", "Sakai"), ("Liverpool", "PAO1")])
def test_the_reference_of_one_specimen_is_not_guessed(
    cli, gpr, features, write, specimen, reference
):
    swapped = gpr("a.gpr", [(probe, 150, 100) for probe, *_ in SPOTS], [850, 450, 250])
    plain = gpr("b.gpr", [("p1", 850, 100), ("p2", 450, 100), ("p3", 250, 100)], [150] * 3)
    cli("ingest", "intensities", "d", swapped, plain)
    targets = f"FileName,Cy3,Cy5\na.gpr,{specimen},{reference}\nb.gpr,{reference},{specimen}\n"
    assert "may be the reference" in cli("ingest", "samples", "d", write("t.csv", targets)).err
    assert not cli.sql("SELECT value FROM sample_attributes WHERE attribute = 'target'")
    assert "--reference" in cli.fails("features", "d")
    assert "--channel" in cli.fails("features", "d", "--channel", "635")
    for ratios in features("d", *RAW, "--reference", reference).values():
        assert ratios == pytest.approx({"p1": 3, "p2": 2, "p3": 1})


def test_one_and_two_colours_mix_only_by_channel(cli, gpr, features):
    cli("ingest", "intensities", "d", gpr("a.gpr", SPOTS), gpr("b.gpr", SPOTS, [5, 6, 7]))
    assert "--channel" in cli.fails("features", "d")
    assert features("d", "--channel", "635")["b"] == {"p1": 3, "p2": 2, "p3": 1}


def test_loess_on_two_colours_removes_dye_bias(cli, gpr, features):
    green = np.geomspace(200, 20_000, 50)
    spots = [(f"p{n}", value**1.1, 0) for n, value in enumerate(green)]
    cli("ingest", "intensities", "d", gpr("a.gpr", spots, list(green)))
    ratios = features("d", "--normalize", "loess", "--offset", "0")["a"]
    assert list(ratios.values()) == pytest.approx([0] * 50, abs=1e-6)


@pytest.fixture
def library(cli, write):
    """Two strains of four arrays, and a function that writes arrays as a matrix."""
    rng = np.random.default_rng(0)
    values = rng.normal(8, 2, (2, 30)).repeat(4, axis=0) + rng.normal(0, 0.3, (8, 30))

    def ingest(dataset, rows, probes=range(30)):
        lines = ["sample,strain," + ",".join(f"p{n}" for n in probes)]
        lines += [f"s{r},{'AB'[r // 4]}," + ",".join(map(str, values[r, probes])) for r in rows]
        cli("ingest", "intensities", dataset, write("m.csv", "\n".join(lines)), "--scale", "log")

    ingest("d", range(8))
    return values, ingest


def test_agreement_with_replicates(cli, library):
    cli("features", "d", *RAW, "--replicates-by", "strain")
    values, _ = library
    scores = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)
    nearest = np.corrcoef(values)[0, 1:]
    query = (
        "SELECT replicate_correlation, median_correlation, nearest_correlation, nearest_sample"
        " FROM array_quality WHERE sample = 's0'"
    )
    others = scores[1:4].mean(axis=0), np.median(values, axis=0)
    expected = [np.corrcoef(values[0], other)[0, 1] for other in others]
    assert cli.sql(query)[0] == pytest.approx(
        (*expected, nearest.max(), f"s{nearest.argmax() + 1}"), abs=1e-5
    )


@pytest.mark.parametrize("method", ["quantile", "mean", "iqr", "loess"])
def test_a_new_array_alone_gets_the_features_it_would_have_in_the_library(cli, library, method):
    cli("features", "d", "--normalize", method, "--name", "fitted")
    cli("train", "d", "--label", "strain", "--independent", "--features", "fitted",
        "--model", "knn", "--name", "model")  # fmt: skip
    library[1]("new", [5], range(29, -1, -1))
    cli("predict", "model", "new")
    query = (
        "SELECT count(*), max(spread) FROM (SELECT max(value) - min(value) AS spread"
        " FROM features WHERE sample = 's5' GROUP BY feature HAVING count(*) = 2)"
    )
    assert cli.sql(query)[0] == pytest.approx((30, 0), abs=1e-12)
    if method == "quantile":
        library[1]("short", [5], range(20))
        assert "lacks 10 probes" in cli.fails("predict", "model", "short")


def test_the_demo_identifies_its_unknown_isolates(cli, tmp_path):
    cli("demo", "--only", "arrays", "--dir", tmp_path / "demo")
    query = "SELECT predicted FROM predictions WHERE run = 'strain-predictions' ORDER BY sample"
    assert cli.sql(query) == [(f"BA{number:02}",) for number in UNKNOWN]
    query = "SELECT count(DISTINCT sample), count(DISTINCT feature) FROM features WHERE run = "
    assert cli.sql(f"{query} 'strain-features'") == [(225, 390)]
