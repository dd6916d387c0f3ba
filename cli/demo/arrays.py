"""Simulated fingerprinting chips: 25 near-identical isolates × 9 arrays × 390 probes, as .gpr."""

from pathlib import Path

import numpy as np

TITLE = "Identifying strains on arrays"
ISOLATES, DAYS, REPLICATES = 25, 3, 3
PROBES, BEACONS = 390, 9
VARIABLE_PROBES = 40  # the isolates differ at these alone
UNKNOWN = (3, 11, 20)
_COLUMNS = (
    "Block",
    "Column",
    "Row",
    "Name",
    "ID",
    "F635 Median",
    "B635 Median",
    "F635 % Sat.",
    "Flags",
)
_STUDY = "strains --label isolate --independent --features strain-features"
_AVERAGED_SVM = "--average-by isolate --kernel linear --c 1 --transform none"

COMMANDS = (
    "ingest intensities strains arrays/library/*.gpr",
    "ingest samples strains arrays/targets.txt",
    "features strains --replicates-by isolate --name strain-features",
    f"train {_STUDY} --folds 3 --repeats 4 --average-by isolate --name strain-model",
    "sensitivity strain-model --against dna_ng --name strain-sensitivity",
    f"ablate {_STUDY} {_AVERAGED_SVM} --name strain-ablation",
    f"compare-replicates {_STUDY} {_AVERAGED_SVM} --draws 4 --name strain-replicates",
    f"rank-features {_STUDY} --folds 3 --name strain-panel",
    "ingest intensities new-strains arrays/new/*.gpr",
    "ingest samples new-strains --from-names '(?P<specimen>.+)_r\\d'",
    "predict strain-model new-strains --average-by specimen --name strain-predictions",
)
QUERIES = (
    "SELECT sample, flagged_share, replicate_correlation FROM array_quality"
    " WHERE run = 'strain-features' ORDER BY replicate_correlation LIMIT 5",
)


def simulate(folder: Path, rng: np.random.Generator) -> None:
    probes = ["".join(bases) for bases in rng.choice(list("ACGT"), (PROBES, 9))]
    genomes = np.tile(rng.gamma(2.5, 0.9, PROBES), (ISOLATES, 1))  # log2 of spot over background
    variable = rng.choice(PROBES, VARIABLE_PROBES, replace=False)
    genomes[:, variable] += 0.7 * (rng.random((ISOLATES, VARIABLE_PROBES)) < 0.3)
    amounts = rng.uniform(150, 600, ISOLATES).round()
    days = rng.normal(0, 0.08, (DAYS + 1, PROBES))

    def hybridize(path: Path, isolate: int, day: int) -> None:
        noise = rng.normal(0, 0.3 * (350 / amounts[isolate]) ** 0.5, PROBES)
        exposure = rng.uniform(0.6, 1.4)
        signal = exposure * (genomes[isolate] + days[day] + noise)
        path.parent.mkdir(exist_ok=True)
        path.write_text(_scan(probes, signal, day, rng))

    sheet = ["FileName\tisolate\tday\tdna_ng"]
    for isolate, day, replicate in np.ndindex(ISOLATES, DAYS, REPLICATES):
        name = f"BA{isolate + 1:02}_d{day + 1}_r{replicate + 1}.gpr"
        hybridize(folder / "library" / name, isolate, day)
        sheet.append(f"{name}\tBA{isolate + 1:02}\t{day + 1}\t{amounts[isolate]:.0f}")
    (folder / "targets.txt").write_text("\n".join([*sheet, ""]))
    for number, replicate in np.ndindex(len(UNKNOWN), REPLICATES):
        name = f"unknown{number + 1}_r{replicate + 1}.gpr"
        hybridize(folder / "new" / name, UNKNOWN[number] - 1, DAYS)


def _scan(probes: list[str], signal: np.ndarray, day: int, rng: np.random.Generator) -> str:
    """A GenePix file: bright beacons, then the probes, a few of them under dust and flagged."""
    names = [f"beacon{n + 1}" for n in range(BEACONS)] + probes
    background = rng.uniform(80, 160) * rng.lognormal(0, 0.05, len(names))
    foreground = background * 2 ** np.concatenate([np.full(BEACONS, 9.0), signal])
    is_dusty = rng.random(len(names)) < 0.005
    foreground = np.minimum(np.where(is_dusty, foreground + 20_000, foreground), 65535)
    flags = np.select([is_dusty, foreground < 1.3 * background], [-100, -50], 0)
    header = [
        "Type=GenePix Results 3",
        f"DateTime=2024/03/{day + 4:02} 10:00:00",
        "Wavelengths=635",
    ]
    lines = ["ATF\t1.0", f"{len(header)}\t{len(_COLUMNS)}", *(f'"{line}"' for line in header)]
    lines.append("\t".join(f'"{column}"' for column in _COLUMNS))
    for spot, (name, f, b, flag) in enumerate(
        zip(names, foreground, background, flags, strict=True)
    ):
        place = f"1\t{spot % 21 + 1}\t{spot // 21 + 1}"
        lines.append(f'{place}\t"{name}"\t"{name}"\t{f:.0f}\t{b:.0f}\t{100 * (f == 65535)}\t{flag}')
    return "\n".join([*lines, ""])
