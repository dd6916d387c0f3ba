"""Size standards: the GeneScan ladders by name, or a list of sizes."""

import re
from dataclasses import dataclass

import numpy as np

from ...warehouse.messages import UserError

CUSTOM = "custom"
FEWEST_FRAGMENTS, MOST_FRAGMENTS = 5, 200

_GS500 = (35, 50, 75, 100, 139, 150, 160, 200, 250, 300, 340, 350, 400, 450, 490, 500)
_GS600 = (*range(20, 601, 20), 114, 214, 250, 314, 414, 514)
GENESCAN = {
    "GS120": (15, 20, 25, 35, 50, 62, 80, 110, 120),
    "GS350": _GS500[:12],
    "GS400": (50, 60, 90, 100, 120, 150, 160, 180, 190, 290, *range(200, 401, 20)),
    "GS500": _GS500,
    "GS600": _GS600,
    "GS1200": (*_GS600, 30, 614, 714, 850, *range(620, 1121, 20), 1160, 1200),
}


@dataclass(frozen=True)
class Standard:
    name: str
    sizes: np.ndarray  # of the fragments to find, in order
    unused: tuple[float, ...] = ()  # found, but left out of sizing as they migrate oddly


def named(name: str) -> Standard | None:
    """A GeneScan standard, named as in GS500(-250)LIZ, GS600LIZ(60-600), ROX400HD or "LIZ 500"."""
    found = re.search(r"(?i)(?:GS|GeneScan|LIZ|ROX)[ _-]*(1200|120|350|400|500|600)(?!\d)", name)
    if not found:
        return None
    sizes = np.array(sorted(GENESCAN[f"GS{found[1]}"]), float)
    rest = name[found.end() :]
    if span := re.search(r"\((\d+)-(\d+)\)", rest):
        within = sizes[(sizes >= int(span[1])) & (sizes <= int(span[2]))]
        sizes = within if len(within) >= FEWEST_FRAGMENTS else sizes
    return Standard(name, sizes, tuple(map(float, re.findall(r"(?<!\d)-(\d+)", rest))))


def from_option(text: str) -> Standard:
    """What `--ladder` gives: a name, or sizes with commas between."""
    if standard := named(text):
        return standard
    if re.fullmatch(r"\s*\d+(\.\d+)?([\s,;]+\d+(\.\d+)?)*\s*", text):
        sizes = np.unique(np.array(re.split(r"[\s,;]+", text.strip()), float))
        if FEWEST_FRAGMENTS <= len(sizes) <= MOST_FRAGMENTS and sizes[0] > 0:
            return Standard(CUSTOM, sizes)
    raise UserError(
        f"--ladder {text!r} is no size standard. Give one of {', '.join(GENESCAN)}, or from "
        f"{FEWEST_FRAGMENTS} to {MOST_FRAGMENTS} sizes, as in 50,100,150,200,250."
    )
