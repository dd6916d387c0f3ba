"""rank-features, ablate, compare-replicates and sensitivity, on simulated matrices."""

import numpy as np
import polars as pl
import pytest

ASK = ("--label", "isolate", "--independent")
SVM = ("--kernel", "linear", "--c", 1, "--transform", "none")
PLANTED = 8


def ingest(cli, folder, dataset, values, attributes, kind="intensities"):
    names = [f"s{row:03}" for row in range(len(values))]
    table = pl.DataFrame(values, [f"p{column}" for column in range(values.shape[1])])
    pl.DataFrame({"sample": names}).hstack(table).write_csv(folder / f"{dataset}.csv")
    pl.DataFrame({"sample": names, **attributes}).write_csv(folder / f"{dataset}-sheet.csv")
    scale = ("--scale", "log") if kind == "intensities" else ()
    cli("ingest", kind, dataset, folder / f"{dataset}.csv", "--samples-in", "rows", *scale)
    cli("ingest", "samples", dataset, folder / f"{dataset}-sheet.csv")


def arrays(seed, replicates):
    """Eight isolates. Each is brighter at a probe of its own, and noisier than the one before."""
    rng, isolates = np.random.default_rng(seed), np.arange(PLANTED).repeat(replicates)
    values = np.tile(np.random.default_rng(0).normal(size=120), (len(isolates), 1))
    values += rng.normal(size=values.shape) * (0.15 + 0.04 * isolates[:, None])
    values[np.arange(len(values)), isolates] += 1.6
    values *= rng.uniform(0.4, 1.6, (len(values), 1))
    days = np.arange(len(isolates)) % 3
    return values, {"isolate": [f"i{n}" for n in isolates], "day": days, "dna": 80 - 10 * isolates}


def accuracy(cli, run):
    return cli.value(f"SELECT accuracy FROM leaderboard WHERE run = '{run}'")


@pytest.fixture(scope="module")
def lab(tmp_path_factory, cli_at):
    folder = tmp_path_factory.mktemp("panels")
    cli = cli_at(folder / "warehouse")
    ingest(cli, folder, "library", *arrays(1, 9))
    cli("rank-features", "library", *ASK, "--size", PLANTED, "--name", "eight")
    cli("train", "library", *ASK, *SVM, "--folds", 3, "--repeats", 4, "--name", "whole")
    return cli


def test_planted_probes_are_found_and_stable(lab):
    ranks = lab.sql("SELECT feature, stability FROM feature_ranks WHERE run = 'eight' AND in_panel")
    assert {feature for feature, _ in ranks} == {f"p{n}" for n in range(PLANTED)}
    assert min(stability for _, stability in ranks) >= 0.8
    total = lab.value("SELECT sum(stability) FROM feature_ranks WHERE run = 'eight'")
    assert total == pytest.approx(PLANTED)
    assert accuracy(lab, "eight") > accuracy(lab, "whole")


def test_the_panel_is_the_smallest_that_keeps_the_accuracy(lab):
    said = lab("rank-features", "library", *ASK, "--accuracy", 0.7, "--name", "keeps").out
    size = lab.value("SELECT min(size) FROM panel_scores WHERE run = 'keeps' AND accuracy >= 0.7")
    assert size < PLANTED
    assert f"keeps an accuracy of 0.7 has {size} features" in said
    assert lab.value("SELECT size FROM panel_scores WHERE run = 'keeps' AND chosen") == size
    assert lab.value("SELECT count(*) FROM feature_ranks WHERE run = 'keeps' AND in_panel") == size


def test_a_panel_trains_and_predicts(lab, tmp_path):
    lab("train", "library", *ASK, "--features", "eight", "--folds", 3, "--name", "small")
    stored = lab.sql("SELECT feature FROM model_features WHERE run = 'small'")
    assert {feature for (feature,) in stored} == {f"p{n}" for n in range(PLANTED)}
    values, attributes = arrays(2, 3)
    values[0, PLANTED:] = values[0, : PLANTED - 1 : -1].copy()  # foreign, except on the panel
    ingest(lab, tmp_path, "new", values, attributes)
    lab("predict", "small", "new", "--name", "named")
    named = lab.sql(
        "SELECT predicted = actual FROM predictions WHERE run = 'named' ORDER BY sample"
    )
    assert named[0] == (None,)
    assert named.count((True,)) >= 20


def test_pure_noise_gives_chance_and_so_does_training_on_its_panel(cli, tmp_path):
    noise = np.random.default_rng(0).normal(size=(120, 1000))
    ingest(cli, tmp_path, "noise", noise, {"isolate": ["a", "b"] * 60})
    ask = ("noise", *ASK, "--folds", 5)
    said = cli("rank-features", *ask, "--accuracy", 0.9, "--step", 0.3, "--name", "panel").out
    assert "No panel reaches an accuracy of 0.9" in said
    assert cli.value("SELECT avg(accuracy) FROM panel_scores") == pytest.approx(0.5, abs=0.1)
    cli("rank-features", *ask, "--size", 40, "--name", "forty")
    for panel in ("panel", "forty"):
        cli("train", *ask, "--features", panel, "--name", f"on-{panel}")
        assert accuracy(cli, panel) == pytest.approx(0.5, abs=0.12)
        assert accuracy(cli, f"on-{panel}") == pytest.approx(0.5, abs=0.12)

    # The same panel, copied into a dataset of its own, shows the leak that `train` avoids.
    query = "SELECT feature[2:]::INT FROM feature_ranks WHERE run = 'forty' AND in_panel"
    columns = [column for (column,) in cli.sql(query)]
    ingest(cli, tmp_path, "copied", noise[:, columns], {"isolate": ["a", "b"] * 60})
    cli("train", "copied", *ask[1:], "--name", "leaked")
    assert accuracy(cli, "leaked") > 0.75


def test_a_panel_of_bins_with_groups_and_a_covariate(cli, tmp_path):
    rng, plots = np.random.default_rng(0), np.arange(12).repeat(3)
    heights = rng.lognormal(5, 0.3, (36, 30))
    heights[np.arange(36), plots % 3] *= 6
    attributes = {"soil": [f"soil{n % 3}" for n in plots], "plot": plots, "ph": rng.random(36)}
    ingest(cli, tmp_path, "soils", heights, attributes, "profiles")
    ask = ("soils", "--label", "soil", "--group", "plot", "--covariates", "ph")
    cli("rank-features", *ask, "--size", 3, "--name", "bins")
    cli("train", *ask, "--features", "bins", "--folds", 3, "--name", "model")
    assert accuracy(cli, "bins") == accuracy(cli, "model") == 1
    stored = cli.sql("SELECT feature FROM model_features ORDER BY position")
    assert stored == [("p0",), ("p1",), ("p2",), ("ph",)]

    with_stray_bin = np.column_stack([heights, 0.02 * heights.sum(axis=1)])
    ingest(cli, tmp_path, "new", with_stray_bin, attributes, "profiles")
    cli("predict", "model", "new", "--name", "named")
    query = "SELECT count(*) FROM predictions WHERE run = 'named' AND predicted = actual"
    assert cli.value(query) == 36
    assert "holds profiles" in cli.fails("ablate", *ask)


def test_each_row_of_the_ablation_is_what_train_reports(lab):
    ask = ("library", *ASK, *SVM, "--folds", 3, "--repeats", 4)
    lab("ablate", *ask, "--average-by", "isolate", "--name", "ablation")
    rows = lab.sql(
        "SELECT features_run, averaged, accuracy, lower, tests FROM ablation_scores"
        " WHERE run = 'ablation' ORDER BY normalization, averaged"
    )
    assert [row[-1] for row in rows] == [288, 96, 288, 96]
    for number, (features, averaged, *figures, _) in enumerate(rows):
        averaging = ("--average-by", "isolate") if averaged else ()
        lab("train", *ask, "--features", features, *averaging, "--name", f"row{number}")
        query = f"SELECT accuracy, lower FROM leaderboard WHERE run = 'row{number}'"
        assert lab.sql(query) == [tuple(figures)]
    assert rows[0][2] < rows[2][2] < rows[3][2]


def test_ablation_refuses_features_that_the_dataset_has_outgrown(cli, tmp_path, write):
    ingest(cli, tmp_path, "library", *arrays(1, 3))
    cli("features", "library", "--name", "old")
    header, first = (tmp_path / "library.csv").read_text().splitlines()[:2]
    more = write("more.csv", f"{header}\n{first.replace('s000', 'late')}\n")
    cli("ingest", "intensities", "library", more, "--samples-in", "rows", "--scale", "log")
    assert "run `features` again" in cli.fails("ablate", "library", *ASK, "--features", "old")


def test_accuracy_rises_with_either_kind_of_replicate(lab):
    lab("compare-replicates", "library", *ASK, *SVM, "--average-by", "isolate", "--name", "table")
    query = "SELECT library_replicates, test_replicates, accuracy, tests FROM replicate_scores"
    cells = {(size, n): rest for size, n, *rest in lab.sql(f"{query} WHERE run = 'table'")}
    assert set(cells) == {(size, n) for size in range(1, 9) for n in range(1, 10 - size)}
    assert all(cells[size, n][1] == 10 * PLANTED * ((9 - size) // n) for size, n in cells)
    assert cells[1, 1][0] < cells[3, 1][0] < cells[6, 1][0] < cells[6, 3][0]
    assert cells[6, 1][0] == pytest.approx(accuracy(lab, "whole"), abs=0.06)


def test_replicates_are_not_averaged_unasked_nor_taken_from_a_library_group(lab):
    ask = ("library", "--label", "isolate", "--group", "day", "--draws", 2, *SVM)
    assert "--average-by" in lab("compare-replicates", *ask, "--name", "days").out
    rows = lab.sql("SELECT test_replicates, tests FROM replicate_scores WHERE run = 'days'")
    assert rows == [(1, 2 * PLANTED * 6)] * 3 + [(1, 2 * PLANTED * 3)] * 3


def test_sensitivity_against_attributes(lab, write):
    sheet = "isolate,bands\n" + "".join(f"i{n},{n % 3 if n else 'NA'}\n" for n in range(PLANTED))
    lab("ingest", "samples", "library", write("bands.csv", sheet))
    said = lab("sensitivity", "whole", "--against", "DNA,day,bands").text
    by_class = lab.sql(
        "SELECT avg((predicted = actual)::INT) FROM predictions WHERE run = 'whole'"
        " GROUP BY actual ORDER BY actual"
    )
    expected = np.corrcoef(np.ravel(by_class), 80 - 10 * np.arange(PLANTED))[0, 1]
    query = "SELECT attribute, class_count, pearson FROM sensitivity_correlations ORDER BY 1"
    bands, day, dna = lab.sql(query)
    assert (bands[1], day[2], dna[2]) == (7, None, pytest.approx(expected))
    assert expected > 0.5
    assert "Left out 1 class with no bands: i0" in said
    assert "no correlation is defined" in said


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (("rank-features", "library", *ASK, "--size", 121), "more than the 120 features"),
        (("rank-features", "library", *ASK, "--size", 5, "--accuracy", 0.9), "not both"),
        (("rank-features", "library", *ASK, "--accuracy", 90), "90 is not from"),
        (("rank-features", "library", *ASK, "--transform", "hellinger"), "is for abundances"),
        (("rank-features", "library", "--label", "isolate"), "--group or --independent"),
        (("train", "library", "--label", "day", "--independent", "--features", "eight"), "label"),
        (("ablate", "library", *ASK, "--normalize", "none,vsn"), "takes some of"),
        (("compare-replicates", "library", *ASK, "--folds", 3), "--draws"),
        (("compare-replicates", "library", *ASK, "--average-by", "day"), "would mix classes"),
        (("sensitivity", "whole", "--against", "isolate"), "must hold numbers"),
        (("sensitivity", "whole", "--against", "colour"), "no sample has the attribute"),
        (("sensitivity", "eight", "--against", "dna"), "kind train"),
    ],
)
def test_refusals(lab, command, message):
    assert message in lab.fails(*command)


def test_ranking_limits(cli, tmp_path):
    rng = np.random.default_rng(0)
    ingest(cli, tmp_path, "wide", rng.normal(size=(4, 2001)), {"isolate": ["a", "b"] * 2})
    assert "limit of 2,000" in cli.fails("rank-features", "wide", *ASK, "--step", 0)
    ingest(cli, tmp_path, "long", rng.normal(size=(5002, 4)), {"isolate": ["a", "b"] * 2501})
    assert "limit of 5,000" in cli.fails("rank-features", "long", *ASK)


def test_a_dask_cluster_gives_the_local_tables(lab):
    from distributed import LocalCluster

    commands = {
        "feature_ranks": ("rank-features", "--folds", 3, "--step", 0.5),
        "ablation_scores": ("ablate", "--folds", 3, *SVM),
        "replicate_scores": ("compare-replicates", "--draws", 1, *SVM),
    }
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=1, scheduler_kwargs={"dashboard": False}, **options) as cluster:
        for table, command in commands.items():
            found = []
            for pool in (("--jobs", 1), ("--scheduler", cluster.scheduler_address)):
                lab(*command, "library", *ASK, *pool, "--name", name := f"{table}{pool[0]}")
                query = f"SELECT * EXCLUDE run FROM {table} WHERE run = '{name}' ORDER BY ALL"
                found.append(lab.sql(query))
            assert found[0] == found[1] != []
