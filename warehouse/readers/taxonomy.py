"""Lineages as the reference databases spell them."""

import re

RANKS = ("domain", "phylum", "class", "order", "family", "genus", "species")
Lineage = tuple[tuple[str, str], ...]  # (rank, taxon), from the top

_BY_LETTER = {rank[0]: rank for rank in RANKS} | {"k": "kingdom", "t": "strain"}
_PREFIXED = re.compile(r"([dkpcofgst])(?:__|:)(.*)")
_PLACEHOLDERS = {"", "na", "unclassified", "uncultured", "unidentified", "unknown"}
# Where the lineage starts in a header: SINTAX; QIIME, GTDB and UNITE; SILVA and mothur.
_STARTS = (r";\s*tax=", r"(?<![\s|])[\s|]++(?=[dk]__)", r"(?<!\s)\s++(?=[^\s;=]+;[^=]+;[^=]*$)")


def split_header(header: str) -> tuple[str, Lineage]:
    """Part a FASTA header into its title and its lineage, if it has one."""
    for start in _STARTS:
        if len(parts := re.split(start, header, maxsplit=1)) == 2:
            return parts[0], parse_lineage(parts[1])
    return header, ()


def parse_lineage(text: str) -> Lineage:
    """Read `d:Bacteria,p:…`, `k__Bacteria; p__…` or `Bacteria;…`, whose ranks go by position."""
    text = text.strip().removeprefix("tax=")
    names = text.split(";")[0].split(",") if text[1:2] == ":" else text.strip(" ;").split(";")
    names = [name.strip() for name in names]
    names = names[1:] if names[0].lower() == "root" else names
    standard = len(names) <= len(RANKS) and names[:1] != [] and _is_top(names[0])
    ranked = []
    for depth, name in enumerate(names):
        if prefixed := _PREFIXED.fullmatch(name):
            ranked.append((_BY_LETTER[prefixed[1]], prefixed[2]))
        else:
            ranked.append((RANKS[depth] if standard else f"level {depth + 1}", name))
    return named(ranked)


def named(ranked: list[tuple[str, str]]) -> Lineage:
    """Keep the ranks that have a real name."""
    return tuple((rank, taxon) for rank, taxon in ranked if taxon.lower() not in _PLACEHOLDERS)


def _is_top(name: str) -> bool:
    return name.lower() in ("bacteria", "archaea", "eukaryota", "eukarya", "fungi")
