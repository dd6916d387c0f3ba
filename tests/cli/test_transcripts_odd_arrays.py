"""Small, damaged and degenerate probe tables give a result or a clear refusal."""

import numpy as np
import polars as pl
import pytest

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SIZE = 3000
POSITION = 20 * np.arange(1, SIZE + 1)
ON = POSITION % 4000 > 2000
GENES = [("c", start + 2050, start + 3950) for start in range(0, 20 * SIZE, 4000)]


def array(seed, gain=15):
    random = np.random.default_rng(seed)
    return 200 * (1 + gain * ON) * random.lognormal(0, 0.2, SIZE) + random.gamma(9, 5, SIZE)


def holes(values, seed):
    return np.where(np.random.default_rng(seed).random(SIZE) < 0.2, np.nan, values)


def ingest(cli, write, columns, *, genes=GENES, rows=slice(None), sequence="c"):
    table = {"chr": sequence, "position": POSITION, "strand": "+", **columns}
    text = pl.DataFrame(table, nan_to_null=True)[rows].write_csv(separator="\t")
    cli("ingest", "tracks", "d", write("probes.tsv", text))
    lines = [f"{name}\t.\tgene\t{a}\t{b}\t.\t+\t.\tID=g{a}\n" for name, a, b in genes]
    cli("ingest", "annotation", "d", write("genes.gff3", "##gff-version 3\n" + "".join(lines)))


@pytest.mark.parametrize(
    "columns",
    [
        {"RNA1": array(0), "RNA2": array(0)},
        {"RNA1": array(0), "RNA2": 3 * array(0), "RNA3": array(1)},
        {"RNA1": holes(array(0), 0), "RNA2": holes(array(1), 1), "DNA": holes(array(2, 0), 2)},
        {"RNA": array(0).clip(max=2000).round()},
        {"RNA": 100.0 + 3000 * ON},
        {"RNA": np.log2(array(0)), "DNA": np.log2(array(1, 0))},
    ],
    ids=["copies", "multiples", "holes", "saturated", "noiseless", "logs"],
)
def test_odd_arrays_give_their_transcripts(cli, write, columns):
    ingest(cli, write, columns)
    cli("transcripts", "d")
    assert cli.sql("SELECT type, count(*) FROM transcripts GROUP BY 1") == [("single gene", 15)]


def test_each_contig_keeps_its_own_transcripts(cli, write):
    names = [f"c{position // 4000}" for position in POSITION - 1]
    genes = [(f"c{start // 4000}", start, end) for _, start, end in GENES[1:]]
    ingest(cli, write, {"RNA": array(0)}, genes=genes, sequence=names)
    assert "annotation lacks c0" in cli("transcripts", "d").err
    assert cli.sql("SELECT count(*), count(DISTINCT sequence) FROM transcripts") == [(15, 15)]
    assert cli.value("SELECT type FROM transcripts WHERE sequence = 'c0'") == "novel"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"RNA1": array(0), "RNA2": np.full(SIZE, 500.0)}}, "'RNA2' is flat"),
        ({"columns": {"DNA": array(0)}}, "Only DNA"),
        ({"columns": {"RNA": array(0)}, "genes": [("c", 1, 20 * SIZE)]}, "probes between genes"),
        ({"columns": {"RNA": array(0)}, "rows": slice(3)}, "probes between genes"),
        ({"columns": {"RNA": np.log2(array(0)) - 9}, "rows": slice(3)}, "training needs"),
    ],
)
def test_too_little_is_refused(cli, write, options, message):
    ingest(cli, write, **options)
    assert message in cli.fails("transcripts", "d")
