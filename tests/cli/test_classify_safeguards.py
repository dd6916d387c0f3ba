"""Routes by which noise could score well, or a stored model mislead, on simulated matrices."""

import numpy as np
import polars as pl
import pytest

KNN = ("--model", "knn", "--transform", "none")
SPECIMENS = np.arange(24).repeat(3)
NOISE = {"kind": np.where(SPECIMENS % 2, "a", "b"), "code": SPECIMENS % 2, "specimen": SPECIMENS}


@pytest.fixture
def ingest(cli, tmp_path):
    def ingest_matrix(dataset, values, attributes=None, *, marker=None):
        """Log intensities, or with a marker the profiles whose logarithms they are."""
        names = pl.DataFrame({"sample": [f"s{row:02}" for row in range(len(values))]})
        columns = [f"p{column}" for column in range(values.shape[1])]
        table = pl.DataFrame(np.exp(values) if marker else values, columns).fill_nan(None)
        path = tmp_path / f"{dataset}{marker}.csv"
        names.hstack(table).write_csv(path, null_value="NA")
        kind = ("profiles", "--marker", marker) if marker else ("intensities", "--scale", "log")
        cli("ingest", *kind, dataset, path, "--samples-in", "rows")
        if attributes:
            names.hstack(pl.DataFrame(attributes)).write_csv(tmp_path / "sheet.csv")
            cli("ingest", "samples", dataset, tmp_path / "sheet.csv")

    return ingest_matrix


def replicated_noise(seed=0):
    rng = np.random.default_rng(seed)
    return 8 + rng.normal(size=(24, 40))[SPECIMENS] + 0.1 * rng.normal(size=(72, 40))


def accuracy(cli, run):
    return cli.value(f"SELECT accuracy FROM leaderboard WHERE run = '{run}'")


def test_numbers_as_r_and_pandas_write_them_make_no_new_classes_or_groups(cli, ingest):
    attributes = {
        "dose": np.where(SPECIMENS < 4, "NA", (SPECIMENS % 2).astype(str)),
        "mixed": [str(n % 2 * (1 if row % 3 else 1.0)) for row, n in enumerate(SPECIMENS)],
        "mouse": [str(n * (1 if row % 3 else 1.0)) for row, n in enumerate(SPECIMENS)],
        "rep": np.arange(72) % 3,
    }
    ingest("d", replicated_noise(), attributes, marker="V1")
    cli("train", "d", "--label", "dose", "--group", "mouse", *KNN)
    assert cli.sql("SELECT sample_count, group_count, class_count FROM evaluations") == [
        (60, 20, 2)
    ]
    assert "'0' and '0.0'" in cli.fails("train", "d", "--label", "mixed", "--group", "mouse")
    outcome = cli("train", "d", "--label", "dose", "--group", "rep", *KNN)
    assert "If rep only numbers the replicates" in outcome.err


@pytest.mark.parametrize("marker", [None, "V1"], ids=["arrays", "profiles"])
@pytest.mark.parametrize("design", ["--independent", "--group tube --folds 4"])
def test_exact_copies_are_held_out_together(cli, ingest, marker, design):
    attributes = NOISE | {"tube": np.arange(72) // 2 * 2 + SPECIMENS % 2}
    ingest("copied", replicated_noise()[::3].repeat(3, axis=0), attributes, marker=marker)
    outcome = cli("train", "copied", "--label", "kind", *design.split(), *KNN, "--name", "m")
    assert "24 sets of exact copies" in outcome.err
    assert cli.value("SELECT group_count FROM evaluations") == 24
    assert accuracy(cli, "m") < 0.75


@pytest.mark.parametrize(
    "design", ["--independent --average-by specimen", "--group specimen --average-by code"]
)
def test_averaging_neither_splits_specimens_nor_pools_them_by_label(cli, ingest, design):
    ingest("noise", replicated_noise(), NOISE)
    cli("train", "noise", "--label", "kind", *design.split(), "--folds", 3, *KNN, "--name", "m")
    assert cli.sql("SELECT count(*), min(replicates) FROM predictions") == [(24, 3)]
    assert accuracy(cli, "m") < 0.75


@pytest.mark.parametrize(
    ("attributes", "average_by", "said"),
    [
        ({"status": 2}, "status", "only if each status is one isolate"),
        ({"status": 4}, "status", "only if each status is one isolate"),
        ({"status": 2, "code": 2}, "code", "only if each status is one isolate"),
        ({"status": 2, "batch": 4}, "status,batch", "only if each status is one isolate"),
        ({"strain_type": 2}, "strain_type", "only if each strain_type is one isolate"),
        ({"strain": 2, "isolate": 8}, "strain", "give --average-by isolate,"),
        ({"species": 12, "Isolate": 24}, "species", "give --average-by Isolate,"),
        ({"status": 2, "Subject ID": 3}, "status", "give --average-by 'status,Subject ID',"),
    ],
)
def test_a_label_that_names_no_isolate_cannot_pool(cli, ingest, attributes, average_by, said):
    """The first attribute is the label; each takes so many values."""
    ingest("study", replicated_noise()[::3], {a: np.arange(24) % n for a, n in attributes.items()})
    ask = ("--label", next(iter(attributes)), "--independent", "--average-by", average_by)
    assert said in cli.fails("train", "study", *ask, *KNN)


@pytest.mark.parametrize(
    ("attributes", "average_by", "groups"),
    [
        ({"Strain ID": 2}, "Strain ID", 24),
        ({"status": 2, "isolate": 2}, "isolate", 24),
        ({"name": 12}, "name", 24),
        ({"status": 2, "subject": 8}, "status,subject", 8),
    ],
)
def test_replicates_of_an_isolate_can_pool(cli, ingest, attributes, average_by, groups):
    ingest("study", replicated_noise()[::3], {a: np.arange(24) % n for a, n in attributes.items()})
    ask = ("--label", next(iter(attributes)), "--independent", "--average-by", average_by)
    cli("train", "study", *ask, *KNN)
    assert cli.value("SELECT group_count FROM evaluations") == groups


@pytest.mark.parametrize(("marker", "classes"), [(None, 4), ("V1", 12)], ids=["few", "profiles"])
def test_other_libraries_pool_on_the_users_word(cli, ingest, marker, classes):
    ingest("study", replicated_noise()[::3], {"name": np.arange(24) % classes}, marker=marker)
    ask = ("train", "study", "--label", "name", "--independent", "--average-by", "name", *KNN)
    assert "If so, add --isolates." in cli.fails(*ask)
    cli(*ask, "--isolates")
    assert cli.value("SELECT sum(replicates) FROM predictions") == 24


def test_a_panel_copied_into_features_is_refused_on_the_samples_that_chose_it(cli, ingest):
    ingest("noise", replicated_noise(), NOISE)
    ask = ("noise", "--label", "kind", "--group", "specimen", "--folds", 3)
    cli("rank-features", *ask, "--where", "specimen < 12", "--size", 5, "--name", "panel")
    rest = cli.value("SELECT string_agg(feature, ',') FROM feature_ranks WHERE rank > 7")
    cli("features", "noise", "--controls", rest, "--name", "copy")
    assert "--features panel" in cli.fails("train", *ask, *KNN, "--features", "copy")
    cli("features", "noise", "--controls", rest, "--where", "specimen >= 12", "--name", "unseen")
    cli("train", *ask, *KNN, "--features", "unseen")


@pytest.mark.parametrize("option", ["--missing drop", "--where specimen>=0", "--min-share 1e-9"])
def test_copied_markers_are_chosen_afresh_whatever_else_differs(cli, ingest, option):
    for seed, marker in enumerate("ABC"):
        ingest("noise", replicated_noise(seed), NOISE, marker=marker)
    ask = ("noise", "--label", "kind", "--group", "specimen", "--folds", 3, *KNN)
    cli("compare-markers", *ask, "--largest", 1, "--name", "compared")
    chosen = cli.value("SELECT DISTINCT markers FROM marker_scores WHERE chosen")
    cli("features", "noise", "--markers", chosen, *option.split(), "--name", "copy")
    assert "chooses afresh" in cli("train", *ask, "--features", "copy", "--name", "m").err
    assert accuracy(cli, "m") == accuracy(cli, "compared")
    assert cli.sql("SELECT DISTINCT marker FROM model_features") == [(chosen,)]


def isolates(numbers, seed):
    """Arrays of these isolates, each of which differs from the others at a fifth of its probes."""
    rng = np.random.default_rng(0)
    means = rng.normal(10, 1.3, 300) + (rng.random((8, 300)) < 0.2) * rng.normal(0, 2, (8, 300))
    return means[numbers] + 0.2 * np.random.default_rng(seed).normal(size=(len(numbers), 300))


def test_novelty_is_not_misled_by_a_poor_library_array_or_by_masked_probes(cli, ingest):
    rng, known = np.random.default_rng(3), np.arange(6).repeat(5)
    library, new = isolates(known, 1), isolates(np.arange(8), 2)
    library[0] += 2 * rng.normal(size=300)
    new[rng.random(new.shape) < 0.25] = np.nan
    ingest("library", library, {"isolate": known})
    ingest("new", new)
    cli("features", "library", "--normalize", "none", "--name", "plain")
    ask = ("library", "--label", "isolate", "--independent", "--features", "plain")
    cli("train", *ask, "--folds", 3, "--name", "m")
    cli("predict", "m", "new")
    named = cli.sql("SELECT predicted FROM predictions WHERE kind = 'new' ORDER BY sample")
    assert [label for (label,) in named] == [*"012345", None, None]


def test_an_unseen_isolate_is_declined_though_it_is_as_near_as_a_replicate(cli, ingest):
    rng, known, tested = np.random.default_rng(0), np.arange(8).repeat(8), np.arange(12).repeat(3)
    means = rng.normal(10, 1.3, 300) + rng.normal(0, 0.45, (12, 300))
    ingest("library", means[known] + rng.normal(size=(64, 300)), {"isolate": known})
    ingest("new", means[tested] + rng.normal(size=(36, 300)), {"isolate": tested})
    cli("train", "library", "--label", "isolate", "--independent", *KNN, "--name", "m")
    cli("predict", "m", "new", "--average-by", "isolate")
    declined = cli.sql("SELECT sample::INT FROM predictions WHERE predicted IS NULL ORDER BY 1")
    assert declined == [(8,), (9,), (10,), (11,)]


def test_a_model_trained_on_the_features_of_a_prediction_predicts(cli, ingest):
    known = np.arange(4).repeat(3)
    for seed, dataset in enumerate(["first", "second"]):
        ingest(dataset, isolates(known, seed), {"isolate": known})
    ask = ("--label", "isolate", "--independent", *KNN)
    cli("train", "first", *ask, "--name", "m")
    cli("predict", "m", "second")
    cli("train", "second", *ask, "--features", "second-features-new", "--name", "again")
    cli("predict", "again", "first", "--name", "back")
    assert cli.value("SELECT min(predicted = actual) FROM predictions WHERE run = 'back'")


def test_ratios_built_before_a_dye_swap_was_declared_are_refused(cli, write):
    rng = np.random.default_rng(0)
    for array in range(4):
        spots = [
            f"p{n},{red},9,{green},9"
            for n, (red, green) in enumerate(rng.integers(99, 999, (9, 2)))
        ]
        cli(
            "ingest",
            "intensities",
            "two",
            write(f"a{array}.csv", "\n".join(["probe,Rf,Rb,Gf,Gb", *spots])),
        )
    cli("features", "two", "--name", "early")
    ask = ("train", "two", "--label", "target", "--independent", *KNN, "--features")
    sheet = "FileName,Cy3,Cy5\na0,ref,x\na1,ref,x\na2,ref,y\n"
    cli("ingest", "samples", "two", write("plain.csv", sheet + "a3,ref,y"))
    cli(*ask, "early")
    cli("ingest", "samples", "two", write("swapped.csv", sheet + "a3,y,ref"))
    assert "dyes of a3 since early" in cli.fails(*ask, "early")
    cli("features", "two", "--name", "late")
    cli(*ask, "late")
