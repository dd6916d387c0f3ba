"""What the name of a file, column or track says of its sample, strand and role."""

import re
from pathlib import Path

from ..messages import file_error
from .text import COMPRESSED

SIGNS = {"plus": "+", "minus": "-", "none": "."}

_ENDINGS = re.compile(
    rf"(?i)(\.({COMPRESSED}|txt|tsv|csv|tab|xlsx?|ods|bw|bigwig|wig|wiggle|bg|bdg|bedgraph|bed|pair"
    r"|ptt|rnt))+$"
)
# Words that mean a strand wherever they stand, and words that may also name a condition or strain.
_CLEAR = {"forward": "+", "fwd": "+", "reverse": "-", "rev": "-"}
_AT_THE_END = {"plus": "+", "pos": "+", "fw": "+", "minus": "-", "neg": "-", "rv": "-"}
_DOUBTFUL = (
    *("f", "r", "for", "p", "m", "+", "-"),
    *("top", "bottom", "sense", "antisense", "str1", "str2"),
)
_WORD = re.compile(
    r"(?i)(?:^|[\W_]|(?<=\d)|(?-i:(?<=[a-z])(?=[A-Z][a-z])))"
    rf"({'|'.join(map(re.escape, (*_CLEAR, *_AT_THE_END, *_DOUBTFUL)))})"
    r"([\W_]?strand)?(?=[\W_]|$)"
)
_FILLER = re.compile(
    r"(?i)([\W_]+(coverage|cov|depth|signal|sorted|norm|normali[sz]ed|raw|cpm|rpm))*\W*"
)
_DNA = re.compile(r"(?i)(?<![a-z])(gdna(?![a-z])|genomic|dna([\W_\d]|ref(erence)?|rep|array)*$)")
_RNA = re.compile(r"(?i)rna(?![a-z])|cdna")


def stem(path: Path) -> str:
    """A file's name without the endings of its format and compression."""
    return _ENDINGS.sub("", path.name) or path.name


def sample_and_strand(path: Path, name: str, flag: str | None) -> tuple[str, str | None]:
    """A name less its strand word, and the strand: the --strand `flag`, or else that word's."""
    if flag == "none":
        return name, SIGNS[flag]
    words = [(found, found[1].lower()) for found in _WORD.finditer(name)]
    last = [(f, word) for f, word in words if f[2] or _FILLER.fullmatch(name, f.end())]
    clear = [(f, word) for f, word in words if word in _CLEAR]
    if chosen := last[-1:] if len(clear) != 1 else clear:
        found, word = chosen[0]
        if strand := SIGNS.get(flag or "") or (_CLEAR | _AT_THE_END).get(word):
            return (name[: found.start()] + name[found.end() :]).strip("._- "), strand
    doubts = chosen or [(f, word) for f, word in words if word in _CLEAR | _AT_THE_END]
    if doubts and not flag:
        raise file_error(
            path,
            None,
            f"{doubts[0][0][1]!r} in the name {name!r} may or may not be a strand. "
            "Add --strand plus, minus or none, and --sample to pair two files.",
        )
    return name, SIGNS.get(flag or "")


def role(sample: str) -> str:
    """dna for names such as DNA1 or wt_gDNA; rna for all others, dnaA and DNA_damage among them."""
    return "dna" if _DNA.search(sample) and not _RNA.search(sample) else "rna"
