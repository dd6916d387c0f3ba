import numpy as np
import pytest

from microprint.warehouse.messages import UserError
from microprint.warehouse.readers.grid import Grid
from microprint.warehouse.readers.matrix import matrix_table, read_matrix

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


@pytest.mark.parametrize(
    "named",
    [
        taxa(COUNTS) | {"EC": FRACTIONS},
        {"redox": WHOLE - 500} | taxa(COUNTS),
        {"EC": FRACTIONS, "rain": WHOLE} | taxa(SHARES) | {"dose_x": WHOLE % 7},
        taxa(100 * SHARES) | {"rain": [f"{value:04}" for value in WHOLE]},
        {"rain": WHOLE} | taxa(RAREFIED),
        {"rain": WHOLE, "soil": ["loam"] * 10} | taxa(COUNTS),
        taxa(COUNTS) | {"NO3": FRACTIONS},
    ],
)
def test_plain_measurements_become_attributes_as_typed(read, named):
    matrix = read(named)
    assert matrix.features == TAXA
    typed = [str(value) for name in named if name not in TAXA for value in named[name]]
    assert matrix.attributes["value"].to_list() == typed


@pytest.mark.parametrize(
    ("name", "values", "abundances"),
    [
        ("Rainfall", WHOLE, COUNTS),
        ("Rainfall", WHOLE, COUNTS + 1),
        ("Rainfall", FRACTIONS, SHARES / 2),
        ("Archaea", FRACTIONS, COUNTS),
        ("Archaea", WHOLE, SHARES),
    ],
)
def test_doubtful_ones_are_named_and_a_list_settles_it(read, name, values, abundances):
    named = taxa(abundances) | {name: values}
    with pytest.raises(UserError, match=f"'{name}'.*--attributes {name}.*--attributes ''"):
        read(named)
    assert read(named, descriptive=[name]).features == TAXA
    assert read(named, descriptive=[]).features == [*TAXA, name]


@pytest.mark.parametrize("values", [COUNTS, COUNTS / 2, SHARES, (100 * SHARES).round(), RAREFIED])
@pytest.mark.parametrize(
    "names",
    [
        TAXA,
        TAXA[2:] + TAXA[:2],
        [f"{n * 7919:032x}" for n in range(8)],
        [f"sp{n}" for n in range(8)],
    ],
)
def test_taxa_stay(read, names, values):
    assert read(dict(zip(names, values, strict=True))).features == names


def test_a_stray_fraction_is_no_evidence(read):
    values = np.array(COUNTS + 1, float)
    values[TAXA.index("hgcI"), 3] = 2.5
    assert read(taxa(values)).features == TAXA


def test_repeated_bins_stay(read):
    names = ["80B", "80B (2)", "81B", "81B.1", "82B", "83B", "84B", "85B"]
    assert read(dict(zip(names, COUNTS, strict=True))).features == names
