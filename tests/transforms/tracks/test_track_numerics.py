from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import SVR

from microprint.transforms.tracks import reference, spans
from microprint.transforms.tracks.coverage import from_coverage, one_read
from microprint.transforms.tracks.intensities import align, single_copy
from microprint.transforms.tracks.layout import Layout
from microprint.transforms.tracks.names import Replicon, match_names
from microprint.transforms.tracks.snr import snr
from microprint.transforms.tracks.svr import smooth
from microprint.transforms.tracks.vsn import vsn
from microprint.warehouse.messages import UserError


@pytest.fixture(scope="module")
def oracle(oracles):
    folder = oracles / "reference_normalization"
    given = np.loadtxt(folder / "input.tsv", skiprows=1)
    dna = np.log2(given[:, 3:6]).mean(axis=1)
    corrected = reference.correct(given[:, :3], dna, given[:, 6] > 0)
    return (
        corrected,
        ~reference.too_dim(dna),
        np.genfromtxt(folder / "tilingArray.tsv", skip_header=1),
    )


def test_normalization_matches_tilingarray(oracle):
    corrected, kept, theirs = oracle
    assert (np.isfinite(theirs) == kept[:, None]).all()
    ours = vsn(corrected)[kept].ravel()
    assert np.corrcoef(ours, theirs[kept].ravel())[0, 1] > 0.9999
    assert np.polyfit(ours, theirs[kept].ravel(), 1)[0] == pytest.approx(1, abs=0.02)


def test_one_array_gets_the_scale_that_three_give(oracle):
    corrected, kept, theirs = oracle
    assert np.corrcoef(vsn(corrected[:, :1])[kept, 0], theirs[kept, 0])[0, 1] > 0.999


def test_vsn_undoes_gain_and_offset_and_evens_the_noise():
    random = np.random.default_rng(0)
    amount = np.sort(random.exponential(1, 6000) ** 3 * 50)[:, None]
    noisy = amount * np.exp(random.normal(0, 0.1, (6000, 2))) + random.normal(0, 10, (6000, 2))
    difference = np.diff(vsn(noisy * [1, 7] + [0, 300]), axis=1).reshape(3, -1)
    assert np.abs(difference.mean(axis=1)).max() < 0.03
    assert difference.std(axis=1).max() < 1.15 * difference.std(axis=1).min()


def test_repeats_come_down_to_one_copy():
    copies = np.tile([1, 1, 2, 4], 50)
    assert single_copy(10 + 0.8 * np.log2(copies), copies) == pytest.approx(10)


@pytest.mark.parametrize(
    ("size", "bandwidth", "cost"), [(12, 30.0, 1.0), (600, 50.0, 1.0), (400, 400.0, 5.0)]
)
def test_svr_matches_scikit_learn(size, bandwidth, cost):
    random = np.random.default_rng(size)
    position = np.cumsum(random.integers(1, 40, size))
    value = 5.0 * (position // 700 % 2) + random.standard_t(3, size)
    model = SVR(gamma=0.5 / bandwidth**2, C=cost, tol=1e-6).fit(position[:, None], value)
    theirs = model.predict(position[:, None])
    assert smooth(position, value, bandwidth, cost=cost) == pytest.approx(theirs, abs=0.01)


def test_snr_trims_each_region():
    pattern = np.append(np.tile([-1.0, 1.0], 19), [-99, 99])
    found = snr(np.append(10 + pattern, 2 + 3 * pattern), np.array([[0, 40]]), np.array([[40, 80]]))
    assert found["snr"] == pytest.approx(8 / (2 * pattern[:38].std(ddof=1)))


@pytest.mark.parametrize("depth", [0.05, 30])
def test_one_read_is_found_at_any_depth_and_scale(depth):
    starts = np.random.default_rng(0).poisson(depth / 75, 50_000)
    reads = np.convolve(starts, np.ones(75))
    runs = reads[np.diff(reads, prepend=0) != 0]
    assert one_read(0.037 * runs[runs > 0]) == pytest.approx(0.037)


SPANS = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 12)), max_size=6).map(
    lambda rows: np.array(rows, np.int64).reshape(-1, 2).cumsum(axis=1)
)


@given(SPANS, SPANS)
def test_spans_agree_with_sets(ours, theirs):
    a, b = ([set(range(*span)) for span in each] for each in (ours, theirs))
    pairs = {(i, j, len(x & y)) for i, x in enumerate(a) for j, y in enumerate(b) if x & y}
    assert set(zip(*spans.overlaps(ours, theirs), strict=True)) == pairs
    mask = spans.cover(ours, 45)
    assert set(np.flatnonzero(mask)) == set().union(*a)
    pieces = spans.chop(spans.runs(mask, theirs), 4)
    assert (spans.cover(pieces, 45) == mask).all()
    assert spans.lengths(pieces).sum() == mask.sum()
    assert all(last - first <= 4 for first, last in pieces)
    assert not any(first < edge < last for first, last in pieces for edge in theirs.ravel())


def test_a_span_less_hardly_changes_a_thinned_sample():
    whole = np.random.default_rng(0).integers(1, 200, 2000).cumsum().reshape(-1, 2)
    sample, other = spans.thin(whole, 10_000), spans.thin(whole[1:], 10_000)
    assert 10_000 <= spans.lengths(sample).sum() < 10_200
    assert len(np.setxor1d(sample[:, 0], other[:, 0])) <= 3


@pytest.mark.parametrize("circular", [False, True])
def test_layout_places_and_locates(circular):
    rows = [("a", s, 101, 300) for s in "+-"] + [("b", s, 901, 990 + 60 * circular) for s in "+-"]
    genes = pl.DataFrame(rows, ["sequence", "strand", "start_pos", "end_pos"], orient="row")
    sequences = pl.DataFrame({"sequence": ["b", "a"], "length": [1003, 500], "circular": circular})
    layout = Layout(sequences, ["+", "-"])
    layout.open_circles(
        genes, genes.join(layout.chains, on=["sequence", "strand"]).with_columns(value=1.0)
    )
    placed = layout.place(genes).select("first", "last").to_numpy()
    assert layout.locate(placed).rows() == rows
    bases = np.concatenate([np.arange(1, length + 1) for length in layout.chains["length"]])
    layout.orient(bases)
    assert bases[placed[:, 0]].tolist() == [101, 300, 901, 47 if circular else 990]


def circle_and_plasmid():
    sequences = pl.DataFrame({"sequence": ["a", "b"], "length": [503, 47], "circular": True})
    layout = Layout(sequences, ["+", "-"])
    layout.chains = layout.chains.with_columns(cut=pl.Series([120, 120, 0, 0]))
    return layout


def test_facing_spans_are_the_same_bases_of_the_other_strand():
    layout = circle_and_plasmid()
    ours = spans.chop(layout.spans, 7)
    here, there = layout.locate(ours), layout.locate(layout.facing(ours))
    assert here.drop("strand").equals(there.drop("strand"))
    assert (here["strand"] != there["strand"]).all()


def test_coverage_matches_adding_base_by_base():
    layout, rng = circle_and_plasmid(), np.random.default_rng(0)
    samples, depths = [], np.zeros((2, layout.size))
    for depth in depths:
        rows = []
        for chain, length in enumerate(layout.chains["length"]):
            edges = np.unique(rng.integers(0, length + 1, length // 3)).tolist()
            rows += [(chain, a + 1, b, rng.integers(1, 4)) for a, b in pairwise(edges)]
        runs = pl.DataFrame(rows, ["chain", "start_pos", "end_pos", "value"], orient="row")
        types = {"chain": pl.UInt32, "start_pos": pl.Int32, "end_pos": pl.Int32}
        samples.append(runs.cast(types | {"value": pl.Float32}).reverse())
        bases = runs.with_columns(start_pos=pl.int_ranges("start_pos", pl.col("end_pos") + 1))
        bases = bases.explode("start_pos").with_columns(end_pos="start_pos")
        depth[layout.spans_of(bases)[:, 0]] = bases["value"]
    signals = from_coverage(layout, samples)
    binned = [depths[:, first:last].mean(axis=1) for first, last in signals.probes]
    assert np.allclose(signals.raw, np.log2(1 + np.array(binned)), atol=1e-5)
    assert np.allclose(signals.bases, np.log2(1 + depths.sum(axis=0)), atol=1e-5)
    assert (layout.locate(signals.probes)["start_pos"] % 10 == 1).all()


def test_arrays_of_unlike_designs_meet_at_their_probes_centres():
    def array(*rows):
        spots = pl.DataFrame(rows, ["start_pos", "end_pos", "value"], orient="row")
        return spots.with_columns(chain=2, copies=pl.lit(None, pl.Int32))

    arrays = [
        array((1, 5, 1.0), (2, 4, 2.0), (11, 15, 3.0), (31, 35, None)),
        array((1, 5, None), (2, 4, 4.0), (11, 15, None), (31, 35, None)),
        array((11, 15, 5.0), (21, 25, 6.0)),
    ]
    layout = circle_and_plasmid()
    probes, copies, values = align(layout, arrays)
    assert layout.locate(probes)["start_pos"].to_list() == [1, 11, 21]
    assert copies.tolist() == [1, 1, 1]
    np.testing.assert_equal(values, [[1.5, 4, np.nan], [3, np.nan, 5], [np.nan, np.nan, 6]])


def replicons(*rows):
    return [Replicon(name, length, length or 100) for name, length in rows]


@pytest.mark.parametrize(
    ("tracks", "annotation", "expected"),
    [
        ([("chr", None)], [("NC_1.1", 900)], {"chr": "NC_1.1"}),
        (
            [("chrI", None), ("chrII", None)],
            [("II", None), ("I", None)],
            {"chrI": "I", "chrII": "II"},
        ),
        ([("gi|5|ref|NC_1.2|", None)], [("NC_1", None), ("p", None)], {"gi|5|ref|NC_1.2|": "NC_1"}),
        ([("a", 900), ("b", 200)], [("y", 200), ("x", 900)], {"a": "x", "b": "y"}),
        ([("a", 900), ("spike", 50)], [("a", 900), ("p", 200)], {"a": "a"}),
    ],
)
def test_names_match_in_the_only_way(tracks, annotation, expected):
    assert match_names(replicons(*tracks), replicons(*annotation)) == expected


@pytest.mark.parametrize(
    ("tracks", "annotation"),
    [([("a", None), ("b", None)], [("x", 900), ("y", 900)]), ([("a", 900)], [("x", 800)])],
)
def test_names_in_doubt_are_refused_with_both_lists(tracks, annotation):
    with pytest.raises(UserError, match=r"tracks have: a.*annotation has: x"):
        match_names(replicons(*tracks), replicons(*annotation))
