import numpy as np
import pytest

from microprint.transforms.features import replay_features
from microprint.warehouse.matrices import feature_attributes, load_features
from microprint.warehouse.messages import UserError
from microprint.warehouse.store import Warehouse

HEADER = "sample,size,height,area\n"
PEAKS = HEADER + "a,30,900,9\na,100.4,30,1\na,200,70,3\nb,100.6,50,1\nb,200.1,49,1\nb,300,1,2\n"


def matrix(cli, run):
    warehouse = Warehouse(cli.root)
    return load_features(warehouse, warehouse.run(run))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ((), [[0.3, 0.7, 0], [0.5, 0.49, 0.01]]),
        (("--signal", "area"), [[0.25, 0.75, 0], [0.25, 0.25, 0.5]]),
        (("--binning", "round"), [[0.3, 0, 0.7, 0], [0, 0.5, 0.49, 0.01]]),
        (("--binning", "window"), [[0.3, 0.7, 0], [0.5, 0.49, 0.01]]),
        (("--min-height", 2), [[0.3, 0.7], [50 / 99, 49 / 99]]),
        (("--min-share", 0.35), [[0, 1], [50 / 99, 49 / 99]]),
        (("--min-size", 0, "--max-size", 150), [[900 / 930, 30 / 930], [0, 1]]),
    ],
)
def test_recipes(cli, write, options, expected):
    cli("ingest", "profiles", "d", write("p.csv", PEAKS))
    cli("features", "d", "--name", "f", *options)
    assert matrix(cli, "f").values == pytest.approx(np.array(expected))


def test_a_marker_never_run_is_missing_and_one_without_peaks_is_zeros(cli, write):
    cli(
        "ingest", "profiles", "d", write("1.csv", PEAKS + "c,100,5,5\nd,20,5,5\n"), "--marker", "V1"
    )
    cli(
        "ingest",
        "profiles",
        "d",
        write("3.csv", HEADER + "a,80,5,5\nb,,5,5\nd,,1,1\n"),
        "--marker",
        "V3",
    )
    assert "'V3' was never run for 1 sample: c" in cli.fails("features", "d")
    cli("features", "d", "--missing", "drop", "--name", "f")
    built = matrix(cli, "f")
    assert (built.samples, built.markers) == (["a", "b"], ["V1", "V1", "V1", "V3"])
    assert built.values[:, -1].tolist() == [1, 0] and built.values[:, :-1].sum(1) == pytest.approx(
        1
    )
    assert cli.sql("SELECT sample, exclusion FROM feature_samples WHERE exclusion > ''") == [
        ("c", "marker V3 was never run"),
        ("d", "no peak passes the size range and the noise filters"),
    ]
    cli("features", "d", "--markers", "V1", "--name", "one")
    assert matrix(cli, "one").samples == ["a", "b", "c"]


def test_specimens_span_files_and_new_ones_are_replayed_on_the_stored_bins(cli, write):
    names = r"(?P<tube>.)_(?P<region>V\d)_(?P<well>.)"
    library = HEADER + "x_V1_1,100,5,5\nx_V3_2,100,5,5\ny_V1_3,120,5,5\ny_V3_4,130,5,5\n"
    new = HEADER + "z_V1_1,100.3,30,5\nz_V1_1,400,10,5\nz_V3_2,129.8,5,5\n"
    for dataset, text in (("d", library), ("new", new)):
        cli("ingest", "profiles", dataset, write(f"{dataset}.csv", text))
        cli("ingest", "samples", dataset, "--from-names", names)
    assert "--marker-by" in cli.fails("features", "d", "--sample-by", "tube")
    cli("features", "d", "--sample-by", "tube", "--marker-by", "region", "--name", "f")
    assert matrix(cli, "f").values.tolist() == [[1, 0, 1, 0], [0, 1, 0, 1]]

    warehouse = Warehouse(cli.root)
    described, _ = feature_attributes(warehouse, warehouse.run("f"))
    assert described["tube"].to_list() == ["x", "y"] and not described["well"].count()
    replay_features(warehouse, warehouse.run("f"), "new", name="replayed")
    assert matrix(cli, "replayed").values.tolist() == [[0.75, 0, 0, 1]]
    outside = "SELECT marker, outside_share FROM profile_quality WHERE run = 'replayed' ORDER BY 1"
    assert cli.sql(outside) == [("V1", 0.25), ("V3", 0)]


def test_matrices_are_matched_by_feature_name(cli, write):
    cli("ingest", "profiles", "d", write("d.csv", "sample,80B,80B,90B\na,1,1,2\nb,0,,5\n"))
    cli("ingest", "profiles", "new", write("n.csv", "sample,90B,70B,80B\nz,2,1,1\n"))
    cli("features", "d", "--name", "f")
    assert matrix(cli, "f").features == ["80B", "80B (2)", "90B"]
    warehouse = Warehouse(cli.root)
    replay_features(warehouse, warehouse.run("f"), "new", name="replayed")
    assert matrix(cli, "replayed").values.tolist() == [[0.25, 0, 0.5]]
    cli("features", "d", "--min-size", 85, "--name", "long")
    assert matrix(cli, "long").values.tolist() == [[1], [1]]


def test_a_dye_that_was_not_read_or_sized_is_missing(cli, write):
    header, unsized = "sample,dye,size,height\n", "".join(f"c,B,,{n}\n" for n in range(1, 7))
    both = write("both.csv", header + "a,B,100,5\na,G,120,5\nz,FAM,100,5\n" + unsized)
    cli("ingest", "profiles", "d", both, "--marker", "HhaI")
    cli("ingest", "profiles", "d", write("blue.csv", header + "b,B,100,5\n"), "--marker", "HhaI")
    assert "dye G of HhaI:G was never read: b" in cli.fails("features", "d")
    assert "(sizing failed): c" in cli("features", "d", "--missing", "drop", "--name", "f").err
    assert matrix(cli, "f").samples == ["a", "z"]
    assert matrix(cli, "f").values.tolist() == [[1, 1], [1, 0]]
    cli("features", "d", "--markers", "HhaI:B", "--name", "blue")
    assert matrix(cli, "blue").samples == ["a", "b", "z"]
    assert "There are: HhaI:B, HhaI:G" in cli.fails("features", "d", "--markers", "HhaI:Y")
    warehouse = Warehouse(cli.root)
    cli("ingest", "profiles", "new", write("n.csv", header + "n,B,100,5\n"), "--marker", "HhaI")
    replay_features(warehouse, warehouse.run("f"), "new", markers=["HhaI:B"], name="replayed")
    assert matrix(cli, "replayed").values.tolist() == [[1]]


def test_new_samples_are_read_in_the_librarys_dye(cli, write):
    header = "sample,dye,size,height\n"
    for dataset, rows in (
        ("d", "a,B,100,5\n"),
        ("two", "x,B,100,5\nx,G,100,9\n"),
        ("green", "y,G,100,5\n"),
    ):
        cli(
            "ingest",
            "profiles",
            dataset,
            write(f"{dataset}.csv", header + rows),
            "--marker",
            "HhaI",
        )
    cli("features", "d", "--name", "f")
    warehouse = Warehouse(cli.root)
    replay_features(warehouse, warehouse.run("f"), "two", name="replayed")
    assert cli.value("SELECT signal_kept FROM profile_quality WHERE run = 'replayed'") == 5
    with pytest.raises(UserError, match="dye B of HhaI was never read"):
        replay_features(warehouse, warehouse.run("f"), "green")


def test_spellings_of_one_bin_share_a_column(cli, write):
    files = (
        write("a.csv", "sample,101,102.5,103B\na,1,3,0\n"),
        write("b.csv", "sample,X102.5,101.0,X103B\nb,1,4,5\n"),
        write("c.csv", "sample;101,0;102,5;103B\nc;1;1;0\n"),
    )
    cli("ingest", "profiles", "d", *files)
    cli("features", "d", "--name", "f")
    assert matrix(cli, "f").values.tolist() == [[0.25, 0.75, 0], [0.4, 0.1, 0.5], [0.5, 0.5, 0]]
