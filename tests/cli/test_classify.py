"""train, predict, tune and compare-markers through the CLI, on a simulated study."""

import shutil

import numpy as np
import pytest
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.svm import SVC

SOILS = ["clay", "loam", "peat's <b>", "土壤"]
ASK = ("soils", "--label", "soil", "--group", "plot")
KNN = ("--model", "knn", "--transform", "none")


def simulate(marker, seed=0):
    """Heights of 4 soils × 5 plots × 3 replicates. Only the marker V1 tells soils apart."""
    soils = np.random.default_rng(0).normal(size=(4, 12)) * (marker == "V1")
    rng = np.random.default_rng([seed, ord(marker[-1])])
    plots = soils.repeat(5, axis=0) + 0.4 * rng.normal(size=(20, 12))
    return np.exp(5 + plots.repeat(3, axis=0) + 0.1 * rng.normal(size=(60, 12))).round(1)


def ingest(cli, folder, dataset, marker, heights, first_bin=100):
    lines = [",".join(["sample", *(str(first_bin + 5 * b) for b in range(heights.shape[1]))])]
    lines += [",".join([f"s{i:02}", *map(str, row)]) for i, row in enumerate(heights)]
    path = folder / f"{dataset}-{marker}.csv"
    path.write_text("\n".join(lines))
    cli("ingest", "profiles", dataset, path, "--marker", marker, "--samples-in", "rows")


def describe(cli, folder, dataset="soils", **columns):
    rows = zip((f"s{i:02}" for i in range(60)), *columns.values(), strict=True)
    path = folder / "sheet.csv"
    path.write_text(
        "\n".join(",".join(map(str, r)) for r in [("sample", *columns), *rows]), "utf-8"
    )
    cli("ingest", "samples", dataset, path)


@pytest.fixture(scope="module")
def template(tmp_path_factory, cli_at):
    folder = tmp_path_factory.mktemp("soils")
    cli, rows = cli_at(folder / "warehouse"), np.arange(60)
    for seed, dataset in enumerate(["soils", "later"]):
        for marker in ("V1", "V3"):
            ingest(cli, folder, dataset, marker, simulate(marker, seed))
        plot = rows // 3
        describe(
            cli, folder, dataset, soil=np.repeat(SOILS, 15), plot=[f"p{p}" for p in plot],
            year=2020 + plot % 5 // 3, tube=rows % 3, wet=np.where(plot % 2, "wet", "dry"),
            pH=np.where(rows == 7, "", (5 + plot % 2 + rows % 3 / 10).astype(str)),
        )  # fmt: skip
    cli("features", "soils")
    return cli.root


@pytest.fixture
def cli(template, tmp_path, cli_at):
    return cli_at(shutil.copytree(template, tmp_path / "warehouse"))


def accuracy(cli, run):
    return cli.value(f"SELECT accuracy FROM leaderboard WHERE run = '{run}'")


def test_train_says_what_it_held_out_and_keeps_groups_whole(cli):
    outcome = cli("train", *ASK, "--folds", 4, "--repeats", 2, "--name", "m")
    assert "20 groups of plot were dealt into 4 folds" in outcome.out
    assert "soil,year (8 groups)" in outcome.err
    assert accuracy(cli, "m") > 0.9
    assert cli.sql(
        "SELECT DISTINCT count(*), count(DISTINCT fold) FROM predictions"
        " JOIN training_samples USING (run, sample) GROUP BY repeat, group_name"
    ) == [(3, 1)]
    assert cli.sql("SELECT count(*), count(fold) FROM model_choices") == [(9, 8)]
    assert cli.value("SELECT sum(tests)::INT FROM confusion") == 120
    assert cli.value("SELECT baseline FROM leaderboard") == 0.25
    assert "Reused run m" in cli("train", *ASK, "--folds", 4, "--repeats", 2).out


def test_the_same_seed_gives_the_same_tables_whatever_the_jobs(cli):
    for jobs in (1, 2):
        cli("train", *ASK, "--folds", 4, "--permutations", 3, "--jobs", jobs, "--name", f"j{jobs}")
    for table in ("predictions", "metrics", "model_choices", "permutation_scores", "models"):
        one, two = (
            cli.sql(f"SELECT * EXCLUDE run FROM {table} WHERE run = 'j{jobs}' ORDER BY ALL")
            for jobs in (1, 2)
        )
        assert one == two != []
    assert cli.sql("SELECT DISTINCT value FROM metrics WHERE metric = 'permutation_p'") == [(0.25,)]


@pytest.mark.parametrize(
    "options",
    [
        "--model knn --k 3 --transform clr",
        "--model lda --transform standard --covariates pH",
        "--model forest",
        "--kernel linear --transform hellinger --covariates pH",
        "--gamma 0.1 --transform range",
        "--degree 2 --c 10 --transform none",
        "--theta -0.5 --transform hellinger",
    ],
)
def test_a_stored_model_predicts_as_the_fitted_one_did(cli, options):
    """Trained without a plot, it must repeat that plot's held-out answers and margins."""
    three_plots = "tube < 2 AND plot[-1] IN ('0', '1', '2', '5', '6', '7')"
    options = options.split()
    cli("train", *ASK, *options, "--where", three_plots, "--name", "all")
    cli("train", *ASK, *options, "--where", f"{three_plots} AND plot <> 'p2'", "--name", "m")
    cli("predict", "m", "soils", "--where", "plot = 'p2' AND tube < 2")
    pairs = cli.sql(
        "SELECT new.predicted = held.predicted, new.runner_up = held.runner_up,"
        " abs(new.margin - held.margin) < 0.01"
        " FROM predictions new JOIN predictions held USING (sample)"
        " WHERE new.kind = 'new' AND held.run = 'all'"
    )
    assert pairs == [(True, True, True)] * 2


def test_predict_labels_new_samples_and_declines_strangers(cli, tmp_path):
    cli("train", *ASK, "--name", "m")
    cli("predict", "m", "later", "--name", "new")
    right, confidence = cli.sql(
        "SELECT avg(coalesce(predicted = actual, false)::INT), avg(confidence)"
        " FROM predictions WHERE run = 'new' AND kind = 'new'"
    )[0]
    assert right > 0.9
    assert confidence == pytest.approx(right, abs=0.12)

    cli("predict", "m", "later", "--average-by", "plot", "--name", "pooled")
    assert cli.sql(
        "SELECT count(*), min(replicates), min(sample), count(actual) FROM predictions"
        " WHERE run = 'pooled'"
    ) == [(20, 3, "p0", 20)]

    for marker in ("V1", "V3"):
        heights = np.pad(simulate(marker)[:3], ((0, 0), (0, 1)))
        heights[1, 0], heights[2, -1] = 1e5, 4e3  # a bloom, and one outside the stored bins
        ingest(cli, tmp_path, "odd", marker, heights)
    assert "no label: s01, s02" in cli("predict", "m", "odd").out
    assert cli.sql(
        "SELECT predicted, novelty > 1 FROM predictions WHERE dataset = 'odd' ORDER BY sample"
    ) == [("clay", False), (None, True), (None, True)]


def test_a_numeric_attribute_is_a_feature(cli):
    ask = ("soils", "--label", "wet", "--group", "plot", "--folds", 5)
    cli("train", *ask, "--name", "without")
    cli("train", *ask, "--covariates", "ph", "--name", "with")
    assert accuracy(cli, "without") < 0.75
    assert accuracy(cli, "with") > 0.9
    assert cli.value("SELECT value FROM metrics WHERE run = 'with' AND metric = 'roc_auc'") > 0.95


def test_relabelled_classes_carry_to_predictions(cli):
    cli("train", *ASK, *KNN, "--relabel", "clay,loam=mineral", "--name", "m")
    cli("predict", "m", "later")
    assert cli.sql("SELECT count(*) FROM predictions WHERE actual = 'mineral' GROUP BY kind") == [
        (30,),
        (30,),
    ]


def test_a_mislabelled_plot_is_always_misclassified(cli, tmp_path):
    describe(cli, tmp_path, soil=["loam"] * 3 + list(np.repeat(SOILS, 15)[3:]))
    cli("train", *ASK, *KNN)
    cli("train", *ASK, "--model", "lda")
    assert cli.sql(
        "SELECT sample, usually_predicted, run_count FROM always_misclassified"
        " WHERE actual = 'loam'"
    ) == [(f"s0{i}", "clay", 2) for i in range(3)]


def test_paired_designs_work_and_stray_labels_are_named(cli, tmp_path):
    cli("train", "soils", "--label", "soil", "--group", "year", "--permutations", 2, "--name", "m")
    assert accuracy(cli, "m") > 0.8
    describe(cli, tmp_path, soil=["loam", *np.repeat(SOILS, 15)[1:]])
    assert "p0 (clay, loam)" in cli.fails("train", *ASK, *KNN)
    cli("train", *ASK, *KNN, "--paired")
    describe(cli, tmp_path, soil=["Clay"] * 3 + list(np.repeat(SOILS, 15)[3:]))
    assert "'Clay' and 'clay' differ only by case" in cli.fails("train", *ASK, *KNN)


def test_unlabelled_samples_are_counted_and_ungrouped_ones_refused(cli, tmp_path):
    describe(cli, tmp_path, soil=["", "", *np.repeat(SOILS, 15)[2:]])
    assert "Left out 2 samples with no soil: s00, s01" in cli("train", *ASK, *KNN).err
    describe(cli, tmp_path, plot=[f"p{i // 3}" for i in range(59)] + [""])
    assert "plot is missing for 1 sample: s59" in cli.fails("train", *ASK, *KNN)


@pytest.mark.parametrize("attribute", ["plot", "soil"])
def test_averaging_never_pools_specimens_by_their_label(cli, attribute):
    cli("train", *ASK, *KNN, "--folds", 2, "--average-by", attribute)
    assert cli.sql("SELECT count(*), max(replicates), min(sample) FROM predictions") == [
        (20, 3, "p0")
    ]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train later --label soil", "either --group or --independent"),
        ("train later --label sole --group plot", "no sample has the attribute 'sole'"),
        ("train later --label soil --group soil", "only one group of 4 classes"),
        ("train later --label soil --group plot --where soil='clay'", "two classes or more"),
        ("train later --label soil --group plot --folds 21", "more than the 20 groups"),
        ("train later --label soil --group plot --cv jackknife --folds 3", "belong to --cv kfold"),
        ("train later --label soil --group plot --model knn --c 1", "--c belongs to --model svm"),
        ("train later --label soil --group plot --kernel linear --gamma 1", "--gamma belongs"),
        ("train later --label soil --group plot --c nan", "nan is not from"),
        ("train later --label soil --group plot --relabel sand=clay", "'sand' is not among"),
        ("train later --label soil --group plot --covariates wet", "must hold numbers"),
        ("train later --label year --group plot --covariates year", "year is the label"),
        ("train later --label soil --group plot --average-by tube", "would mix classes"),
        ("train later --label soil --independent --average-by soil", "use the label to pool"),
        ("train later --label soil --independent --average-by sample", "to average"),
        ("train later --label soil --group plot --features soils-features", "of the dataset"),
        ("tune later --label soil --group plot --log2c=1:2", "LO:HI:STEP"),
        ("tune later --label soil --group plot --log2c=0:10:1e-300", "past the limit"),
        ("compare-markers later --label soil --group plot --models tree", "--models takes"),
        ("predict soils-features later", "a run of kind train"),
    ],
)
def test_refusals_name_the_cause_and_change_nothing(cli, command, message):
    assert message in cli.fails(*command.split())


def test_tune_matches_svc_and_reports_no_accuracy(cli):
    cli("features", "soils", "--markers", "V1", "--name", "v1")
    outcome = cli("tune", *ASK, "--features", "v1", "--log2c=0:6:3", "--log2gamma=-1:5:6")
    assert "not held-out accuracy" in outcome.out
    assert cli.sql("FROM leaderboard") == cli.sql("FROM metrics") == []
    heights, rows = simulate("V1"), np.arange(60)
    scores = cli.sql("SELECT log2_c, log2_gamma, accuracy FROM search_scores")
    assert len(scores) == 6
    for c, gamma, score in scores:
        predicted = cross_val_predict(
            SVC(C=2**c, gamma=2**gamma), heights / heights.sum(axis=1, keepdims=True), rows // 15,
            groups=rows // 3, cv=LeaveOneGroupOut(),
        )  # fmt: skip
        assert score == pytest.approx(np.mean(predicted == rows // 15))


def test_tune_refines_the_papers_grid_twice(cli):
    cli("tune", *ASK)
    stages = cli.sql(
        "SELECT count(*), max(accuracy) FROM search_scores GROUP BY stage ORDER BY stage"
    )
    assert stages[0][0] == 121
    assert len(stages) == 3
    assert cli.value("SELECT accuracy FROM search_scores WHERE best") == max(s for _, s in stages)
    assert "optimistic" in cli("train", *ASK, "--c", 8, "--gamma", 1, "--transform", "none").err


def test_a_fit_that_cannot_converge_is_recorded_and_never_chosen(cli):
    noise = ("soils", "--label", "tube", "--independent", "--folds", 9, "--kernel", "sigmoid")
    cli("tune", *noise, "--log2c=0:45:45", "--log2gamma=-10:-10:1")
    assert cli.sql(
        "SELECT converged, accuracy IS NULL, best FROM search_scores ORDER BY log2_c"
    ) == [(True, False, True), (False, True, False)]


def test_compare_markers_finds_the_marker_and_train_repeats_the_choice(cli, tmp_path):
    folds = ("--folds", 4)
    cli("compare-markers", *ASK, *folds, "--transform", "hellinger", "--name", "compared")
    assert cli.value("SELECT count(*) FROM marker_scores") == 3 * 2 * (1 + 4)
    assert cli.sql("SELECT DISTINCT markers FROM marker_scores WHERE chosen") == [("V1",)]
    assert (
        cli.value("SELECT max(upper) FROM marker_scores WHERE markers = 'V3' AND class IS NULL")
        < 0.7
    )
    assert accuracy(cli, "compared") > 0.85

    cli("features", "soils", "--markers", "V1", "--name", "copied")
    for features in ("compared", "copied"):
        outcome = cli(
            "train", *ASK, *folds, *KNN, "--features", features, "--name", f"m-{features}"
        )
        assert "each fold chooses afresh" in outcome.err
    assert cli.value("SELECT count(selection) FROM model_choices WHERE run = 'm-copied'") == 5
    assert cli.sql("SELECT DISTINCT marker FROM model_features") == [("V1",)]
    ingest(cli, tmp_path, "lean", "V1", simulate("V1", 2))  # the other marker was never run
    describe(cli, tmp_path, "lean", soil=np.repeat(SOILS, 15))
    cli("predict", "m-compared", "lean")
    assert (
        cli.value("SELECT count(*) FROM predictions WHERE kind = 'new' AND predicted = actual") > 50
    )


def test_missing_intensities_are_imputed_in_training_and_in_new_arrays(cli, tmp_path):
    for seed, dataset in enumerate(["arrays", "new-arrays"]):
        logs = np.log2(simulate("V1", seed)).round(2).astype(str)
        logs[np.random.default_rng(seed).random(logs.shape) < 0.1] = "NA"
        lines = [",".join(["probe", *(f"s{i:02}" for i in range(60))])]
        lines += [",".join([f"probe{p}", *row]) for p, row in enumerate(logs.T)]
        (tmp_path / "arrays.csv").write_text("\n".join(lines))
        layout = ("--samples-in", "columns", "--scale", "log")
        cli("ingest", "intensities", dataset, tmp_path / "arrays.csv", *layout)
        describe(cli, tmp_path, dataset, isolate=np.repeat(SOILS, 15), day=np.arange(60) // 3 % 5)
    cli(
        "train",
        "arrays",
        "--label",
        "isolate",
        "--group",
        "day",
        "--average-by",
        "isolate",
        "--name",
        "m",
    )
    assert cli.value("SELECT count(*) FROM features WHERE value IS NULL") > 40
    assert accuracy(cli, "m") > 0.8
    cli("predict", "m", "new-arrays", "--average-by", "isolate")
    query = "SELECT predicted FROM predictions WHERE kind = 'new' ORDER BY sample"
    assert cli.sql(query) == [(soil,) for soil in SOILS]


def test_a_dask_cluster_gives_the_local_tables(cli):
    from distributed import LocalCluster

    commands = {
        "predictions": ("train", *ASK, "--folds", 3, "--permutations", 2),
        "search_scores": ("tune", *ASK, "--log2c=0:10:5", "--log2gamma=0:2:2"),
        "marker_scores": ("compare-markers", *ASK, "--folds", 3, "--transform", "none"),
    }
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, scheduler_kwargs={"dashboard": False}, **options) as cluster:
        for table, command in commands.items():
            cli(*command, "--name", f"here-{table}")
            cli(*command, "--name", f"there-{table}", "--scheduler", cluster.scheduler_address)
            here, there = (
                cli.sql(
                    f"SELECT * EXCLUDE run FROM {table} WHERE run = '{run}-{table}' ORDER BY ALL"
                )
                for run in ("here", "there")
            )
            assert here == there != []
