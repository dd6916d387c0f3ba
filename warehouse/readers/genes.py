"""An annotation's features, merged into one row a gene."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from ..messages import count, file_error, note, some
from .numbers import MISSING
from .track import LAST_POSITION

_LONGEST_GAP = 10_000  # features of one identifier that lie further apart are separate genes
_LONGEST_GENE = 100_000
_DEEPEST = 3  # parents above a feature, as in CDS, mRNA, gene; a bound also ends a loop of them
_UNSTATED = frozenset((*MISSING, "-", "."))
_PRECEDENCE = ("pseudogene", "CDS", "rRNA", "tRNA", "ncRNA")
_TYPES = {
    **dict.fromkeys(("cds", "orf", "protein_coding"), "CDS"),
    **dict.fromkeys(("gene", "mrna", "transcript", "precursor_rna"), "gene"),
    **{"trna": "tRNA", "rrna": "rRNA", "pseudo": "pseudogene"},
}


@dataclass(slots=True)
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
        for name in names:
            if name in self.qualifiers and self.qualifiers[name].lower() not in _UNSTATED:
                return self.qualifiers[name]
        return None


@dataclass
class Annotation:
    """What one file states."""

    features: list[Feature] = field(default_factory=list)
    lengths: dict[str, int] = field(default_factory=dict)
    circular: set[str] = field(default_factory=set)


@dataclass(slots=True)
class _Locus:
    """The features of one gene, and the span that they cover."""

    start: int
    end: int
    features: list[Feature]

    def get(self, *names: str) -> str | None:
        """The first of these qualifiers that any of the features states."""
        for name in names:
            for feature in self.features:
                if name in feature.qualifiers and (value := feature.get(name)):
                    return value
        return None


@cache
def gene_type(name: str) -> str | None:
    """One of the types of the `genes` table, `gene` if it could be any, or None for a non-gene."""
    name = name.lower()
    if name.startswith("pseudogen"):
        return "pseudogene"
    kind = name.removesuffix("_gene")
    if kind in _TYPES:
        return _TYPES[kind]
    if kind.endswith("rna"):
        return "ncRNA"
    return "gene" if name.endswith("_gene") else None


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
        types = some(name for name, _ in Counter(f.type for f in annotation.features).most_common())
        problem = f"it has no gene, CDS or RNA feature with a strand (it has: {types})."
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
    by_id = {(f.sequence, name): f for f in features if (name := f.get("id"))}
    families = defaultdict(list)
    for feature in features:
        top = feature
        for _ in range(_DEEPEST):
            if not (parent := top.get("parent")):
                break
            top = by_id.get((top.sequence, parent), top)
        name = top.get("locus_tag", "gene_id", "id") or (top.start, top.end)
        families[feature.sequence, feature.strand, name].append(feature)
    return families


def _loci(family: Iterable[Feature], length: int | None) -> Iterator[_Locus]:
    """A family's features, joined where they overlap, and across introns and the origin."""
    loci: list[_Locus] = []
    for feature in sorted(family, key=lambda f: f.start):
        wraps = feature.end == length and loci and loci[0].start == 1
        longest_gap = _LONGEST_GAP if feature.get("id", "parent") and not wraps else 1
        if loci and feature.start - loci[-1].end <= longest_gap:
            loci[-1].features.append(feature)
            loci[-1].end = max(loci[-1].end, feature.end)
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
