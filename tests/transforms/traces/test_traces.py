import struct
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import fsolve

from benchmarks.traces import agreement, copies
from microprint.transforms.traces.ladder import local_southern
from microprint.transforms.traces.sizing import size_trace
from microprint.transforms.traces.standards import GENESCAN, from_option, named
from microprint.warehouse.messages import UserError
from microprint.warehouse.readers.abif import read_trace

FRAGMENTS = {64.3: 900, 88.0: 4000, 89.0: 2500, 105.7: 300}


def abif(tags):
    """An ABIF file from {(name, number): text or 16-bit numbers}."""
    body, directory = b"", b""
    for (name, number), value in tags.items():
        if isinstance(value, str):
            kind, size, raw = 18, 1, bytes([len(value)]) + value.encode()
        else:
            kind, size, raw = 4, 2, np.asarray(value).astype(">i2").tobytes()
        entry = (name.encode(), number, kind, size, len(raw) // size, len(raw), 128 + len(body), 0)
        directory, body = directory + struct.pack(">4sI2H4I", *entry), body + raw
    root = (101, b"tdir", 1, 1023, 28, len(tags), len(directory), 128 + len(body))
    return (b"ABIF" + struct.pack(">H4sI2H3I", *root)).ljust(128, b"\0") + body + directory


def simulated(ladder, name=None, fragments=FRAGMENTS):
    """A raw four-dye trace with a drifting baseline, noise, and primer peaks by the ladder."""
    rng, scans = np.random.default_rng(0), np.arange(16_000)

    def channel(peaks):
        signal = 200 + scans / 50 + rng.normal(0, 5, len(scans))
        for size, height in peaks.items():
            signal += height * np.exp(
                -0.5 * ((scans - 900 - 13 * size / (1 + size / 5000)) / 2.6) ** 2
            )
        return np.minimum(signal, 32767)

    standard = {size: rng.uniform(600, 1000) for size in ladder} | {3: 9000, 6: 2500}
    tags = {("DATA", n): channel(p) for n, p in enumerate([fragments, {}, {}, standard], 1)}
    return abif(tags | ({("StdF", 1): name} if name else {}))


@pytest.mark.parametrize("name", GENESCAN)
@pytest.mark.parametrize("is_named", [True, False])
def test_each_standard_sizes_a_simulated_trace(name, is_named):
    sized = size_trace(read_trace(Path("t"), simulated(GENESCAN[name], is_named and name)), None)
    assert sized.quality["fragments_found"] == len(GENESCAN[name])
    assert sized.peaks["size"].to_list() == pytest.approx([*FRAGMENTS], abs=0.15)
    assert sized.peaks["height"].to_list() == pytest.approx([*FRAGMENTS.values()], rel=0.08)


def test_a_ladder_that_does_not_fit_is_named_and_never_sized(cli, write):
    own = [50, 70, 95, 130, 180, 200, 280]
    good = write("good.fsa", simulated(GENESCAN["GS500"], "GS500(-250)", {88: 40000}))
    other, absent = write("other.fsa", simulated(own, "GS500")), write("none.fsa", simulated([]))
    assert "--ladder" in cli.fails("ingest", "profiles", "d", other, absent)
    assert "other.fsa: not sized" in cli("ingest", "profiles", "d", good, other, "--dyes", "B").err
    assert cli.sql("SELECT sample, marker FROM samples") == [("good.fsa", "B")]
    query = "SELECT sample, saturated_peaks, problem IS NULL FROM trace_quality ORDER BY 1"
    assert cli.sql(query) == [("good.fsa", 1, True), ("other.fsa", None, False)]
    cli("ingest", "profiles", "d", other, "--ladder", ",".join(map(str, own)))
    assert cli.value("SELECT count(*) FROM peaks WHERE sample = 'other.fsa'") == len(FRAGMENTS)


@pytest.mark.parametrize("sizes", [(50, 100, 150, 200, 250), GENESCAN["GS500"], range(50, 501, 50)])
def test_a_wrong_list_of_sizes_does_not_fit(sizes):
    trace = read_trace(Path("t"), simulated(GENESCAN["GS600"]))
    assert size_trace(trace, from_option(",".join(map(str, sizes)))).quality["problem"]


def test_names_of_standards():
    assert named("GS500(-35,-250,-340)LIZ.xml").unused == (35, 250, 340)
    assert named("GS600LIZ(60-600)+Normalization").sizes[0] == 60
    assert len(named("ROX 400HD").sizes) == 21 and named("MapMarker") is None


def test_local_southern_matches_fitted_reciprocal_curves():
    scans, sizes = np.array([1000.0, 1260, 1750, 2100]), np.array([50.0, 75, 139, 200])

    def curve(points):
        mobility = 1000 / scans[points]
        c, m0, l0 = fsolve(lambda p: p[0] / (mobility - p[1]) + p[2] - sizes[points], [50, 0.2, 0])
        return c / (1000 / 1500 - m0) + l0

    expected = (curve(slice(0, 3)) + curve(slice(1, 4))) / 2
    assert local_southern(np.array([1500, 1260]), scans, sizes) == pytest.approx([expected, 75])


@pytest.mark.parametrize("channels", ["analysed", "raw"])
def test_real_traces_agree_with_peak_scanner(cli, tmp_path, data, channels):
    folder = data / "profiles/traces"
    cli("ingest", "profiles", "d", *copies(folder, tmp_path / "traces", channels))
    query = "SELECT DISTINCT channels, fragments_found FROM trace_quality"
    assert cli.sql(query) == [(channels, 34)]
    ours = cli.sql("SELECT sample, dye, size, height FROM peaks")
    recall, precision, height_error = agreement(folder, ours, channels)
    assert recall >= 0.98 and precision >= 0.9
    assert height_error <= (0.1 if channels == "analysed" else 0.3)


WHOLE = simulated(GENESCAN["GS120"], "GS120")


@settings(max_examples=60)
@given(place=st.integers(-150, 40), byte=st.integers(0, 255), cut=st.booleans())
def test_damaged_files_give_a_result_or_a_clear_error(place, byte, cut):
    content = bytearray(WHOLE[:place] if cut else WHOLE)
    if not cut:
        content[place] = byte
    with suppress(UserError):
        sized = size_trace(read_trace(Path("t"), bytes(content)), None)
        assert bool(sized.dyes) != bool(sized.quality["problem"])
