"""Simulated ALH profiles: four soils, four 16S regions, triplicates, and sizes that drift."""

from pathlib import Path

import numpy as np

TITLE = "Classifying community profiles"
SOILS = ("sagebrush", "tilled", "pasture", "ploughed")
PLOTS, NEW_PLOTS, REPLICATES = 5, 1, 3
# Region: dye, shortest fragment, fragments, and how much the soils differ in it.
REGIONS = {
    "V1": ("B", 62, 23, 0.55),
    "V1V2": ("B", 310, 31, 0.6),
    "V3": ("G", 168, 11, 0.4),
    "V9": ("Y", 335, 5, 0.15),
}
LADDER = (50, 75, 100, 139, 150, 160, 200, 250, 300, 340, 350, 400)
HEADER = "Dye/Sample Peak\tSample File Name\tSize\tHeight\tArea"

COMMANDS = (
    *(f"ingest profiles soils profiles/{region}.txt --marker {region}" for region in REGIONS),
    "ingest samples soils --from-names '(?P<plot>.+)_r(?P<replicate>\\d)'",
    "ingest samples soils profiles/plots.csv",
    "features soils --name soil-features",
    "ecology soils --features soil-features --name soil-ecology",
    "train soils --label soil --group plot --name soil-model",
    "compare-markers soils --label soil --group plot --model lda --transform hellinger"
    " --name soil-markers",
    *(
        f"ingest profiles new-soils profiles/new-{region}.txt --marker {region}"
        for region in REGIONS
    ),
    "predict soil-model new-soils --name soil-predictions",
)
QUERIES = (
    "SELECT * FROM metrics WHERE run = 'soil-model'",
    "SELECT marker, count(*) AS peaks FROM peaks WHERE dataset = 'soils' GROUP BY marker",
)


def simulate(folder: Path, rng: np.random.Generator) -> None:
    library = {f"P{n + 1:02}": SOILS[n % len(SOILS)] for n in range(PLOTS * len(SOILS))}
    unknown = {f"U{n + 1:02}": SOILS[n % len(SOILS)] for n in range(NEW_PLOTS * len(SOILS))}
    for region, (dye, shortest, fragments, contrast) in REGIONS.items():
        sizes = shortest + np.cumsum(rng.integers(2, 4, fragments)) + rng.uniform(0, 1)
        common = rng.normal(0, 0.9, fragments)
        soils = {soil: common + rng.normal(0, contrast, fragments) for soil in SOILS}
        for prefix, plots in (("", library), ("new-", unknown)):
            lines = [HEADER]
            for plot, soil in plots.items():
                community = soils[soil] + rng.normal(0, 0.75, fragments)
                for replicate in range(1, REPLICATES + 1):
                    lines += _capillary(f"{plot}_r{replicate}.fsa", dye, sizes, community, rng)
            (folder / f"{prefix}{region}.txt").write_text("\n".join([*lines, ""]))
    sheet = [f"{plot},{soil},{rng.normal(6.8, 0.4):.1f}" for plot, soil in library.items()]
    (folder / "plots.csv").write_text("\n".join(["plot,soil,pH", *sheet, ""]))


def _capillary(
    sample: str, dye: str, sizes: np.ndarray, community: np.ndarray, rng: np.random.Generator
) -> list[str]:
    """One run's rows of a GeneMapper export: an unsized primer peak, fragments, and the ladder."""
    shares = np.exp(community + rng.normal(0, 0.15, len(sizes)))
    heights = shares / shares.sum() * rng.uniform(8000, 30000)
    drifted = sizes + rng.normal(0, 0.15) + rng.normal(0, 0.08, len(sizes))
    peaks = [("", 9000.0)] + [
        (f"{s:.2f}", h) for s, h in zip(drifted, heights, strict=True) if h > 50
    ]
    rows = [(f"{dye},{n}", size, height) for n, (size, height) in enumerate(peaks, 1)]
    rows += [
        (f"R,{n} *", f"{size:.2f}", rng.uniform(800, 1200)) for n, size in enumerate(LADDER, 1)
    ]
    return [f'"{peak}"\t{sample}\t{size}\t{h:.0f}\t{h * 8.5:.0f}' for peak, size, h in rows]
