import numpy as np
import pytest

from microprint.warehouse.messages import UserError
from microprint.warehouse.readers.grid import Grid
from microprint.warehouse.readers.matrix import read_matrix
from microprint.warehouse.readers.matrix_layout import matrix_table

TAXA = ["Bacillus", "Vibrio", "SAR11", "Nostoc", "hgcI", "E. coli", "Chloroflexi", "Other"]
RNG = np.random.default_rng(0)
COUNTS = RNG.integers(1, 400, (8, 10)) * (RNG.random((8, 10)) < 0.5)
COUNTS[0] = RNG.integers(900, 1100, 10)  # a dominant taxon: steady, never zero, and first
SHARES = (COUNTS / COUNTS.sum(axis=0)).round(3)
RAREFIED = np.vstack([5000 - COUNTS[1:].sum(axis=0), COUNTS[1:]])
WHOLE, FRACTIONS = RNG.integers(20, 900, 10), RNG.uniform(0.1, 0.9, 10).round(2)


@pytest.fixture(params=["rows", "columns"])
def read(request, write):
    """Reads named lists of values as a table of abundances, each way round."""

    def read_table(named, **options):
        rows = [["", *(f"s{n}" for n in range(10))], *([name, *v] for name, v in named.items())]
        rows = zip(*rows, strict=True) if request.param == "rows" else rows
        path = write("t.csv", "".join(",".join(map(str, row)) + "\n" for row in rows))
        table = matrix_table(Grid(path, "profiles"))
        return read_matrix(
            table, samples_in=request.param, missing=[""], abundances=True, **options
        )

    return read_table


def taxa(values):
    return dict(zip(TAXA, values, strict=True))


@pytest.mark.parametrize("name", ["p.H.", "Soil pH", "Depth_cm", "Rainfall (mm)", "NO3"])
def test_known_measurements_become_attributes_as_typed(read, name):
    typed = [f"{value:04}" for value in WHOLE]
    matrix = read(taxa(COUNTS) | {name: typed})
    assert matrix.features == TAXA
    assert matrix.attributes["value"].to_list() == typed


@pytest.mark.parametrize(
    ("named", "odd"),
    [
        (taxa(COUNTS // 4) | {"EC": FRACTIONS}, "EC"),
        ({"EC": FRACTIONS, "rain": WHOLE} | taxa(SHARES) | {"Ca": WHOLE % 7}, "EC,rain,Ca"),
        (taxa(100 * SHARES) | {"redox": WHOLE - 500}, "redox"),
        ({"rain": WHOLE} | taxa(RAREFIED), "rain"),
    ],
)
def test_odd_values_are_refused_and_a_list_settles_it(read, named, odd):
    with pytest.raises(UserError, match=f"--attributes {odd}\\. .*--attributes ''"):
        read(named)
    assert read(named, descriptive=odd.split(",")).features == TAXA
    assert read(named, descriptive=[]).features == list(named)


@pytest.mark.parametrize(
    "values", [COUNTS, COUNTS / 2, SHARES, SHARES / 2, (100 * SHARES).round(), RAREFIED]
)
@pytest.mark.parametrize(
    "names",
    [
        TAXA,
        TAXA[2:] + TAXA[:2],
        [f"{n * 7919:032x}" for n in range(8)],
        [f"sp{n}" for n in range(8)],
        list("abcdefgh"),
        ["cod", "Sand_eel", "Lat_pra", "nifH", "glycolysis", "Bacillus", "Vibrio", "Nostoc"],
        ["Blautia", "Lachnospiraceae", *(f"OTU_{n}" for n in range(6))],
        ["12", "319", "4", "Blautia", "Dorea", "Nostoc", "Bacillus", "Vibrio"],
    ],
)
def test_taxa_stay(read, names, values):
    assert read(dict(zip(names, values, strict=True))).features == names


LINEAGES = ["Unassigned;__;__", "Bacteria", *(f"d__Bacteria;p__{p};__" for p in "ABCDEF")]


@pytest.mark.parametrize(
    "names",
    [
        LINEAGES,
        [name.replace(";", ".") for name in LINEAGES],
        ["".join(np.random.default_rng(n).choice([*"0123456789abcdef"], 32)) for n in range(8)],
        ["".join(np.random.default_rng(n).choice([*"ACGT"], 250)) for n in range(8)],
    ],
    ids=["lineages", "lineages from R", "hashes", "sequences"],
)
def test_a_design_beside_a_pipelines_taxa_is_no_feature(read, request, names):
    design = ["Day", "cage"] if request.node.callspec.params["read"] == "rows" else ["Day"]
    matrix = read(dict(zip(names, COUNTS, strict=True)) | dict.fromkeys(design, WHOLE))
    assert matrix.features == names
    assert set(matrix.attributes["attribute"]) == set(design)


@pytest.mark.parametrize(
    ("text", "samples_in"),
    [
        ("label,Group,numASVs,x,y\nASV,A,2,1,3\nASV,B,2,2,4\n", None),
        ("name,taxonomy_id,A,B\nx,562,1,2\ny,1280,3,4\n", "columns"),
        ("id,A,B,Taxon\nx,1,2,Dorea\ny,3,4,Dorea\n", "columns"),
        ("run,Specimen,x,y\nA,m1,1,3\nB,m1,2,4\n", "rows"),
    ],
)
def test_annotations_are_neither_samples_nor_features(write, text, samples_in):
    table = matrix_table(Grid(write("t.csv", text), "profiles"))
    matrix = read_matrix(table, samples_in=samples_in, missing=[""], abundances=True)
    assert (matrix.samples, matrix.features) == (["A", "B"], ["x", "y"])
    assert matrix.values.tolist() == [[1, 3], [2, 4]]


def test_a_long_table_is_called_one(cli, write):
    rows = "".join(f"{sample},{otu},1\n" for sample in "AB" for otu in "xyz")
    path = write("t.csv", f"Sample,OTU,Abundance\n{rows}")
    assert "Pivot a long table" in cli.fails("ingest", "profiles", "d", path)


def test_a_stray_fraction_is_no_evidence(read):
    values = np.array(COUNTS + 1, float)
    values[TAXA.index("hgcI"), 3] = 2.5
    assert read(taxa(values)).features == TAXA


def test_a_named_taxon_may_lie_outside_the_total(read):
    named = taxa(SHARES) | {"Unclassified": FRACTIONS}
    assert read(named).features == list(named)


def test_repeated_bins_stay(read):
    names = ["80B", "80B (2)", "81B", "81B.1", "82B", "83B", "84B", "85B"]
    assert read(dict(zip(names, COUNTS, strict=True))).features == names


def test_presences_that_sum_to_one_are_no_shares(read):
    present = np.vstack([np.tri(10)[:5], np.arange(10) % 3 == np.arange(3)[:, None]]).astype(int)
    assert read(dict(zip("abcdefgh", present, strict=True))).features == list("abcdefgh")


def test_cover_below_one_percent_may_have_fractions(read):
    named = taxa(COUNTS // 12) | {"moss": FRACTIONS}
    assert read(named).features == list(named)
