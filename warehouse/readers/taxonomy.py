"""Lineages as the reference databases spell them."""

import re
from collections.abc import Iterable
from functools import lru_cache

RANKS = ("domain", "phylum", "class", "order", "family", "genus", "species")
Lineage = tuple[tuple[str, str], ...]  # (rank, taxon), from the top

_BY_LETTER = {rank[0]: rank for rank in RANKS} | {"k": "kingdom", "t": "strain"}
# Databases disagree on the ranks of these, and their lineages must agree in one dataset.
_TOPS = dict.fromkeys(("bacteria", "archaea", "eukaryota", "eukarya"), "domain") | {
    "fungi": "kingdom"
}
_DECORATED = re.compile(
    r'(?:(?P<letter>[dkpcofgst])(?:__|:)|D_\d+__)?"?(?P<taxon>.*?)"?(?:\([\d.]+\))?', re.DOTALL
)
_PLACEHOLDER = re.compile(
    r"\A(na|)\Z|(?<![a-z])(unclassified|uncultured|unidentified|unknown|metagenome|incertae.sedis)"
    r"|[ _]sp\.?\Z",
    re.IGNORECASE,
)
_TOP = rf"(?:[dk]__|D_0__|(?i:root|{'|'.join(_TOPS)})(?:\([\d.]+\))?;)"
# Where the lineage starts in a header.
_SINTAX = r";\s*tax="
_STARTS = (
    _SINTAX,
    rf"(?:\A|(?<![\s|])[\s|]++)(?={_TOP})",  # a top rank: UNITE, SILVA, GTDB, mothur, dada2
    r"\A(?=[A-Z][a-z]+;[^=]+;$)",  # dada2 on other groups
    r"(?<!\s)\s++(?=[^\s;=]++;[^\s;=][^;=]*+;[^=]*$)",  # GenBank's prose has `; `
)
_SILVA_NAME = re.compile(r"\w+\.\d+\.\d+")
_GTDB_TAGS = re.compile(r" \[\w+=.*")


def split_header(header: str) -> tuple[str, Lineage]:
    """Part a FASTA header into its title and its lineage. Either may be empty."""
    header = _GTDB_TAGS.sub("", header)
    for start in _STARTS:
        if len(parts := re.split(start, header, maxsplit=1)) == 2:
            title, lineage = parts
            if _SILVA_NAME.fullmatch(title) and "__" not in lineage and start != _SINTAX:
                # SILVA ends with the organism, however few ranks come before it.
                lineage = ";s__".join(lineage.rsplit(";", 1))
            return title, parse_lineage(lineage)
    return header, ()


def parse_lineage(text: str) -> Lineage:
    """Read `d:Bacteria,p:…`, `k__Bacteria; p__…` or `Bacteria;…`, whose ranks go by position."""
    text = text.strip().removeprefix("tax=")
    names = text.split(";")[0].split(",") if text[1:2] == ":" else text.strip(" ;").split(";")
    names = names[1:] if names[0].lower() == "root" else names
    if 0 < len(names) <= len(RANKS) and _undecorated(names[0])[1].lower() in _TOPS:
        return named(zip(RANKS, names, strict=False))
    return named((f"level {depth}", name) for depth, name in enumerate(names, 1))


def named(ranked: Iterable[tuple[str, str]]) -> Lineage:
    """Keep the ranks that have a real name. A name's own prefix overrules the rank given."""
    return tuple(filter(None, (_taxon(rank, name) for rank, name in ranked)))


@lru_cache(maxsize=1 << 16)  # a database names the same taxa over and over
def _taxon(rank: str, name: str) -> tuple[str, str] | None:
    letter, taxon = _undecorated(name)
    if _PLACEHOLDER.search(taxon):
        return None
    return _TOPS.get(taxon.lower()) or _BY_LETTER.get(letter, rank), taxon


def _undecorated(name: str) -> tuple[str, str]:
    """A name's rank letter or "", and the taxon without quotes or a classifier's confidence."""
    parts = _DECORATED.fullmatch(name.strip())
    return (parts["letter"] or "", parts["taxon"]) if parts else ("", name)
