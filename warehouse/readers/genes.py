"""An annotation's features, merged into one row a gene."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..messages import count, file_error, note
from .numbers import MISSING
from .track import LAST_POSITION

_LONGEST_GAP = 10_000  # features of one identifier that lie further apart are separate genes
_LONGEST_GENE = 100_000
_PRECEDENCE = ("pseudogene", "CDS", "rRNA", "tRNA", "ncRNA")
_TYPES = {
    **dict.fromkeys(("cds", "orf", "protein_coding"), "CDS"),
    **dict.fromkeys(("gene", "mrna", "transcript", "precursor_rna"), "gene"),
    **{"trna": "tRNA", "rrna": "rRNA", "pseudo": "pseudogene"},
}


@dataclass(frozen=True)
class Feature:
    """One span of an annotation. Its qualifiers' names are in lower case."""

    line: int | None
    sequence: str
    type: str
    start: int
    end: int
    strand: str
    qualifiers: Mapping[str, str]

    def get(self, *names: str) -> str | None:
        """The first of these qualifiers that is stated."""
        values = (self.qualifiers.get(name, "") for name in names)
        return next((value for value in values if value.lower() not in (*MISSING, "-", ".")), None)


@dataclass
class Annotation:
    """What one file states."""

    features: list[Feature] = field(default_factory=list)
    lengths: dict[str, int] = field(default_factory=dict)
    circular: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class _Locus:
    start: int
    end: int
    features: list[Feature]

    def get(self, *names: str) -> str | None:
        return next(filter(None, (f.get(name) for name in names for f in self.features)), None)


def gene_type(name: str) -> str | None:
    """One of the types of the `genes` table, `gene` if it could be any, or None for a non-gene."""
    name = name.lower()
    if name.startswith("pseudogen"):
        return "pseudogene"
    kind = name.removesuffix("_gene")
    return _TYPES.get(kind) or (
        "ncRNA" if kind.endswith("rna") else "gene" if kind != name else None
    )


def merge_genes(path: Path, annotation: Annotation) -> list[dict[str, object]]:
    """Rows of the `genes` table, whose `gene` may yet repeat."""
    features = [f for f in annotation.features if gene_type(f.type)]
    if strandless := sum(f.strand == "." for f in features):
        note(f"{path}: left out {count(strandless, 'feature')} with no strand.")
    stranded = (f for f in features if f.strand != ".")
    placed = [_ascending(path, f, annotation.lengths.get(f.sequence)) for f in stranded]
    by_span: dict[tuple[str, int, int, str], list[Feature]] = defaultdict(list)
    for (sequence, strand, _), family in _families(placed).items():
        for locus in _loci(family, annotation.lengths.get(sequence)):
            by_span[sequence, locus.start, locus.end, strand] += locus.features
    rows = []
    for (sequence, start, end, _), members in sorted(by_span.items()):
        length = annotation.lengths.get(sequence, LAST_POSITION)
        if start > length or end - start >= length or end > LAST_POSITION:
            problem = f"a gene at {start}..{end} does not fit in {sequence}, of {length:,} bases."
            raise file_error(path, members[0].line, f"{problem} Correct the gene or the length.")
        locus = _Locus(start, end, members)
        if (locus.get("orf_classification") or "").lower() != "dubious":
            rows.append(_row(locus))
    if not rows:
        types = ", ".join(
            name for name, _ in Counter(f.type for f in annotation.features).most_common(8)
        )
        problem = f"it has no gene, CDS or RNA feature with a strand (it has: {types or 'none'})."
        raise file_error(path, None, f"{problem} Give the genome's full annotation.")
    return rows


def _ascending(path: Path, feature: Feature, length: int | None) -> Feature:
    """A start past the end is a gene across the origin, or a minus-strand gene from 5′ to 3′."""
    start, end = feature.start, feature.end
    if 0 < start <= end:
        return feature
    if min(start, end) > 0 and length and start - end > length / 2:
        return replace(feature, end=end + length)
    if min(start, end) > 0 and feature.strand == "-" and start - end < _LONGEST_GENE:
        return replace(feature, start=end, end=start)
    raise file_error(
        path,
        feature.line,
        f"{start}..{end} is no span: positions count from 1, and the start comes first. "
        "Across the origin, give the end as the sequence's length plus the bases beyond it.",
    )


def _families(features: list[Feature]) -> dict[tuple[str, str, object], list[Feature]]:
    """Features by the locus tag, or else the ID, of their topmost parent."""
    by_id = {(f.sequence, f.get("id")): f for f in features if f.get("id")}
    families = defaultdict(list)
    for feature in features:
        top = feature
        for _ in range(3):  # CDS, mRNA, gene; a bound also ends a loop of parents
            top = by_id.get((top.sequence, top.get("parent")), top)
        name = top.get("locus_tag", "gene_id", "id") or (top.start, top.end)
        families[feature.sequence, feature.strand, name].append(feature)
    return families


def _loci(family: Iterable[Feature], length: int | None) -> Iterator[_Locus]:
    """A family's features, joined where they overlap, and across introns and the origin."""
    loci: list[_Locus] = []
    for feature in sorted(family, key=lambda f: f.start):
        has_parts = feature.get("id", "parent") and not (
            feature.end == length and loci and loci[0].start == 1
        )
        if loci and feature.start - loci[-1].end <= (_LONGEST_GAP if has_parts else 1):
            loci[-1].features.append(feature)
            loci[-1] = replace(loci[-1], end=max(loci[-1].end, feature.end))
        else:
            loci.append(_Locus(feature.start, feature.end, [feature]))
    if length and len(loci) > 1 and loci[0].start == 1 and loci[-1].end >= length:
        head, tail = loci.pop(0), loci.pop()
        yield _Locus(tail.start, max(tail.end, length + head.end), tail.features + head.features)
    yield from loci


def _row(locus: _Locus) -> dict[str, object]:
    locus.features.sort(key=lambda feature: feature.type.lower() != "gene")
    first = locus.features[0]
    types = {gene_type(feature.type) for feature in locus.features}
    types.add(gene_type(locus.get("gene_biotype", "biotype") or ""))
    if locus.get("pseudo", "pseudogene") not in (None, "false"):
        types.add("pseudogene")
    place = f"{first.sequence}:{locus.start}-{locus.end}"
    gene = locus.get("locus_tag", "gene_id", "id", "name", "gene") or place
    name = locus.get("gene", "gene_name") or first.get("name")
    return {
        "gene": gene,
        "name": name if name != gene else None,
        "type": next((kind for kind in _PRECEDENCE if kind in types), "CDS"),
        "sequence": first.sequence,
        "strand": first.strand,
        "start_pos": locus.start,
        "end_pos": locus.end,
        "product": locus.get("product", "description"),
    }
