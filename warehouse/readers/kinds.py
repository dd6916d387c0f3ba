"""Recognizes a file that was given to the wrong command."""

import re
from pathlib import Path

from ..messages import file_error

_SIGNS = (
    (rb"\AABIF", "an ABIF trace", "profiles"),
    (rb'\A"?ATF\b', "a GenePix file", "intensities"),
    (rb"(?i)dye.{1,2}sample peak|\[FRAGMENT LIST\]", "a peak table", "profiles"),
    (rb"(?i)\A.{0,400}[\t,;]\"?size\"?[\t,;]\"?height\b", "a peak table", "profiles"),
    (rb"\nFEPARAMS\t", "an Agilent Feature Extraction file", "intensities"),
    (rb"\A!Series_", "a GEO series matrix", "intensities"),
    (rb"\A.{0,200}\bGmean\b", "a Spot file", "intensities"),
    (rb"\A\x26\xfc\x8f\x88", "a bigWig file", "tracks"),
    (rb"(?m)^(track type=(bedGraph|wiggle)|(fixed|variable)Step\s)", "a coverage track", "tracks"),
    (rb"(?m)^IMAGE_ID\t", "a NimbleGen .pair file", "tracks"),
    (rb"\A##gff-version|\ALOCUS {3}|\nLocation\tStrand\t", "a genome annotation", "annotation"),
    (rb"\A>.*\r?\n[A-Za-z.-]{6}", "a FASTA file", "sequences"),
)


def refuse_other_kind(path: Path, content: bytes, *commands: str) -> None:
    """Raise if the file's start shows that it is for another than these `ingest` commands."""
    for sign, kind, command in _SIGNS:
        if re.search(sign, content[:20_000]):
            if command in commands or not commands:
                return
            raise file_error(path, None, f"it is {kind}. Use `microprint ingest {command}`.")
