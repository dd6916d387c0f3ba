"""Arrays: ingest and normalization."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from microprint.transforms.arrays.quantiles import quantile_normalize

from .harness import Figure, Timing, microprint, process, timed

ORACLES = Path(__file__).parent.parent / "tests" / "oracles" / "quantile"
MOST_MEGABYTES = 4000
SCANS = 200
LIMMA = "suppressMessages(library(limma)); x <- read.maimages(Sys.glob('*.gpr'), verbose=FALSE, {})"
TWO_COLOURS = "source='genepix.median'"
ONE_COLOUR = f"{TWO_COLOURS}, green.only=TRUE, columns=list(G='F635 Median', Gb='B635 Median')"
REAL_SCANS = {"f1_1.gpr": (5808, ONE_COLOUR), "two_colour_latin1.gpr": (1760, TWO_COLOURS)}
MEASURES = ("F{} Median", "F{} Mean", "F{} SD", "B{} Median", "B{} Mean", "B{} SD")
DERIVED = ("% > B{}+1SD", "% > B{}+2SD", "F{} % Sat.", "F{} Median - B{}", "F{} Mean - B{}")
RATIOS = (
    *("Ratio of Medians", "Ratio of Means", "Median of Ratios", "Mean of Ratios", "Ratios SD"),
    *("Rgn Ratio", "Rgn R2", "Log Ratio", "SNR 635", "SNR 532"),
)


def run(scratch: Path, data: Path | None) -> Iterator[Timing | Figure]:
    rng = np.random.default_rng(4)
    yield from _thousand_arrays(scratch, rng)
    for spots in (400, 6_000, 40_000):
        paths = _write_scans(scratch / "scans", SCANS, spots, rng, full=True)
        yield _against_limma(paths, f"simulated two-colour .gpr files of {spots:,} spots")
    for name, (spots, options) in REAL_SCANS.items() if data else ():
        paths = _copy_scan(data / "intensities" / "scanners" / name, scratch / "scans")
        yield _against_limma(paths, f"copies of {name}, of {spots:,} spots", options)
    yield from _against_qnorm(rng)
    yield _oracle_error()


def _write_scans(
    folder: Path, arrays: int, spots: int, rng: np.random.Generator, *, full: bool
) -> list[Path]:
    """GenePix files: `full` ones have two colours and the usual 48 columns, others one and 8."""
    folder.mkdir()
    place, level = np.arange(spots), rng.normal(7, 1.3, spots)
    columns = {"Block": place // 400 + 1, "Column": place % 20 + 1, "Row": place // 20 % 20 + 1}
    columns |= {"Name": [f"gene{n}" for n in place], "ID": [f"P{n:06}" for n in place]}
    if full:
        counts = ["X", "Y", "Dia.", "F Pixels", "B Pixels", "Sum of Medians", "Sum of Means"]
        counts += [f"F{wave} Total Intensity" for wave in (635, 532)]
        counts += [name.replace("{}", str(w)) for w in (635, 532) for name in MEASURES + DERIVED]
        columns |= {n: rng.integers(0, 40 if "%" in n else 9000, spots) for n in counts}
        columns |= {name: rng.lognormal(0, 1, spots).round(3) for name in RATIOS}
    layout, paths = pl.DataFrame(columns), [folder / f"a{n:04}.gpr" for n in range(arrays)]
    for path in paths:
        measured = {"Flags": rng.choice([0, -50, -100], spots, p=[0.9, 0.095, 0.005])}
        for wave in (635, 532) if full else (635,):
            background = rng.integers(60, 140, spots)
            signal = np.exp(level + rng.normal(0, 0.4, spots)).astype(int)
            measured[f"F{wave} Median"] = np.minimum(background + signal, 65535)
            measured[f"B{wave} Median"] = background
        table = layout.with_columns(**measured)
        with path.open("wb") as file:
            file.write(f'ATF\t1.0\r\n1\t{table.width}\r\n"Type=GenePix Results 3"\r\n'.encode())
            table.write_csv(file, separator="\t", line_terminator="\r\n", quote_style="non_numeric")
    return paths


def _copy_scan(scan: Path, folder: Path) -> list[Path]:
    """Copies that differ in a comment, since files of the same bytes are read only once."""
    folder.mkdir()
    paths, content = [folder / f"a{n:04}.gpr" for n in range(SCANS)], scan.read_bytes()
    for path in paths:
        path.write_bytes(content.replace(b"Comment=", b"Comment=" + path.stem.encode(), 1))
    return paths


def _against_limma(paths: list[Path], what: str, options: str = TWO_COLOURS) -> Timing:
    folder = paths[0].parent
    ours = microprint(folder / "warehouse", "ingest", "intensities", "a", *paths)
    theirs = process(["Rscript", "-e", LIMMA.format(options)], cwd=folder)
    shutil.rmtree(folder)
    return Timing(
        f"`ingest intensities`: {len(paths)} {what}",
        ours.seconds,
        "limma `read.maimages`",
        theirs.seconds,
        target=3,
        megabytes=ours.megabytes,
    )


def _thousand_arrays(scratch: Path, rng: np.random.Generator) -> Iterator[Timing | Figure]:
    folder = scratch / "large"
    inputs = {".gpr files": _write_scans(folder, 1000, 50_000, rng, full=False)}
    with (folder / "matrix.csv").open("w") as file:
        file.write(",".join(["probe", *(f"a{n}" for n in range(1000))]) + "\n")
        for start in range(0, 50_000, 2000):
            values = pl.DataFrame(rng.lognormal(7, 1.3, (2000, 1000)).round(2))
            named = values.with_row_index(offset=start)
            file.write(named.write_csv(include_header=False))
    inputs["one matrix"] = [folder / "matrix.csv"]
    peak = 0.0
    for dataset, (form, paths) in enumerate(inputs.items()):
        for command, files in (("ingest intensities", paths), ("features", [])):
            done = microprint(folder / "warehouse", *command.split(), f"d{dataset}", *files)
            peak = max(peak, done.megabytes)
            job = f"`{command}`: 1,000 simulated arrays × 50,000 probes, as {form}"
            yield Timing(job, done.seconds, megabytes=done.megabytes)
    shutil.rmtree(folder)
    what = "Peak memory on 1,000 simulated arrays × 50,000 probes"
    yield Figure(what, f"{peak:,.0f} MB", "under 4 GB", peak < MOST_MEGABYTES)


def _normalized(values: np.ndarray, average: str) -> np.ndarray:
    values = values.copy()
    quantile_normalize(values, average=average)
    return values


def _against_qnorm(rng: np.random.Generator) -> Iterator[Timing]:
    import qnorm

    distinct = rng.normal(8, 2, (50, 385_000))
    qnorm.quantile_normalize(distinct[:, :100].T)  # compiles it
    for kind, values in (("distinct", distinct), ("tied", np.log2(np.exp2(distinct).round() + 1))):
        theirs = min(
            timed(lambda v=values, n=n: qnorm.quantile_normalize(v.T, ncpus=n), repeats=5)
            for n in (1, 2)
        )
        for average in ("median", "mean"):
            yield Timing(
                f"Quantile normalization, {average} template: 385,000 × 50 simulated {kind} values",
                timed(lambda v=values, a=average: _normalized(v, a), repeats=5),
                "`qnorm`, the faster of 1 and 2 threads",
                theirs,
                target=1,
            )


def _oracle_error() -> Figure:
    def load(path: Path) -> np.ndarray:
        return np.genfromtxt(path, delimiter="\t", skip_header=1).T[1:]

    errors = []
    for average, tool in (("mean", "limma"), ("median", "preprocessCore_median")):
        for answer in ORACLES.glob(f"*.{tool}.tsv"):
            values = load(answer.with_name(answer.name.replace(tool, "input")))
            errors.append(np.nanmax(np.abs(_normalized(values, average) - load(answer))))
    what = "Quantile normalization: largest difference from limma and preprocessCore"
    return Figure(what, f"{max(errors):.1e}", "1e-9", max(errors) < 1e-9)
