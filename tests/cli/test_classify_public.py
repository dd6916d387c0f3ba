"""Classification figures on the public data sets."""

import pytest

RIVER = ("rivers", "--label", "River", "--group", "River,Position,Time")
SUBJECT = ("hitchip", "--label", "subject", "--independent")
KNN = ("--model", "knn", "--transform", "none")


def right(cli, name, *arguments):
    """Train, and count the right answers and the tests."""
    cli("train", *arguments, "--name", name)
    query = "SELECT count(*) FILTER (predicted = actual), count(*) FROM predictions"
    return cli.sql(f"{query} WHERE run = '{name}'")[0]


def share(cli, name, *arguments):
    hits, tests = right(cli, name, *arguments)
    return hits / tests


@pytest.fixture(scope="module")
def rivers(tmp_path_factory, cli_at, data):
    cli = cli_at(tmp_path_factory.mktemp("rivers"))
    for marker, file in {"Bact": "Bact", "Arch": "Arch.fixed", "Euk": "Euk"}.items():
        path = data / "profiles" / "guadeloupe" / f"{file}.csv"
        cli("ingest", "profiles", "rivers", path, "--marker", marker)
    return cli


def test_guadeloupe_by_the_papers_recipes(rivers):
    assert right(rivers, "knn", *RIVER, *KNN) == (74, 108)
    for c, expected in ((1, 69), (1000, 74)):
        svm = ("--model", "svm", "--kernel", "linear", "--c", c, "--transform", "none")
        assert right(rivers, f"svm{c}", *RIVER, *svm) == (expected, 108)
    for marker, expected in (("Bact", 42), ("Arch", 55), ("Euk", 73)):
        rivers("features", "rivers", "--markers", marker, "--name", f"only-{marker}")
        assert right(rivers, marker, *RIVER, *KNN, "--features", f"only-{marker}")[0] == expected


def test_guadeloupe_by_default(rivers):
    assert share(rivers, "auto", *RIVER) >= 0.875


@pytest.mark.parametrize("options", [KNN, ("--folds", 3)], ids=["knn", "auto"])
def test_guadeloupe_with_shuffled_labels(rivers, options):
    name = f"shuffled{len(options)}"
    rivers("train", *RIVER, *options, "--permutations", 20, "--name", name)
    query = f"SELECT avg(accuracy) FROM permutation_scores WHERE run = '{name}'"
    assert rivers.value(query) <= 1 / 6 + 0.05


def test_marmic_from_its_raw_files(cli, data):
    folder = data / "profiles" / "marmic"
    cli("ingest", "profiles", "marmic", folder / "MarMic15_ARISA_frags.txt")
    cli("ingest", "samples", "marmic", "--from-names", r"MAR_(?P<PCR>\d+)_")
    cli("ingest", "samples", "marmic", folder / "SID.txt")
    cli("ingest", "samples", "marmic", folder / "envData.txt")
    sizes = ("--min-size", 100, "--max-size", 1000, "--binning", "round")
    cli("features", "marmic", *sizes, "--name", "rounded")
    ask = ("marmic", "--label", "temp", "--group", "SID", "--where", "time = 't1'")
    assert right(cli, "recipe", *ask, *KNN, "--features", "rounded") == (45, 46)
    assert share(cli, "default-features", *ask, *KNN) >= 45 / 46
    assert share(cli, "auto", *ask) >= share(cli, "forest", *ask, "--model", "forest") - 0.03


def test_ravel(cli, data):
    folder = data / "profiles" / "ravel"
    cli("ingest", "profiles", "ravel", folder / "otutable.txt")
    cli("ingest", "samples", "ravel", folder / "task-nugent-category.txt")
    ask = ("ravel", "--label", "Var", "--independent")
    assert right(cli, "knn", *ask, *KNN) == (314, 342)
    assert share(cli, "auto", *ask) >= share(cli, "forest", *ask, "--model", "forest") - 0.03


@pytest.fixture(scope="module")
def hitchip(tmp_path_factory, cli_at, data):
    cli, folder = cli_at(tmp_path_factory.mktemp("hitchip")), data / "intensities" / "hitchip"
    layout = ("--samples-in", "columns", "--scale", "linear")
    cli("ingest", "intensities", "hitchip", folder / "okeefe_assay.csv", *layout)
    cli("ingest", "samples", "hitchip", folder / "samples.csv")
    cli("features", "hitchip", "--normalize", "none", "--name", "plain")
    return cli


@pytest.mark.parametrize(
    ("options", "expected"),
    [(("--features", "plain"), 0.717), ((), 0.750), (("--average-by", "subject"), 0.794)],
    ids=["plain", "normalized", "averaged"],
)
def test_hitchip_by_the_papers_recipe(hitchip, options, expected):
    paper = ("--kernel", "linear", "--c", 1, "--transform", "range", "--interval", "paper")
    name, forty = f"paper{expected}", ("--folds", 3, "--repeats", 40)  # ten seeds' worth
    assert share(hitchip, name, *SUBJECT, *forty, *paper, *options) == pytest.approx(
        expected, abs=0.02
    )
    query = f"SELECT accuracy, upper - lower FROM leaderboard WHERE run = '{name}'"
    ((accuracy, width),) = hitchip.sql(query)
    assert width == pytest.approx(4 * (accuracy * (1 - accuracy) / 198) ** 0.5)


def test_hitchip_by_default(hitchip):
    assert share(hitchip, "auto", *SUBJECT, "--cv", "kfold", "--folds", 3, "--repeats", 4) >= 0.78
    assert "is for abundances" in hitchip.fails("train", *SUBJECT, "--transform", "clr")
