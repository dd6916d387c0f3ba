"""A transcripts run as files for genome browsers."""

from pathlib import Path

from ..queries import sql_file
from ..store import Run, Warehouse
from .bed import write_bed
from .bedgraph import write_bedgraphs
from .gff import write_gff

_STRANDS = {"+": ".plus", "-": ".minus", ".": ""}


def export(warehouse: Warehouse, run: Run, folder: Path) -> list[Path]:
    """Write the transcripts as GFF3 and BED, and each strand's profiles as bedGraph.

    The files that matter most are returned last.
    """
    sequences = warehouse.frame(
        "SELECT DISTINCT sequence, length, circular FROM sequence_matches ORDER BY sequence", [run]
    )
    transcripts = warehouse.frame(sql_file(__file__, "transcript_rows"), [run])
    written = [folder / "transcripts.bed", folder / "transcripts.gff3"]
    write_bed(written[0], transcripts)
    write_gff(written[1], transcripts, sequences)
    lengths = dict(sequences["sequence", "length"].rows())
    for strand, word in _STRANDS.items():
        probes = warehouse.frame(sql_file(__file__, "profile_rows"), [run], strand=strand)
        if probes.height:
            paths = {stage: folder / f"{stage}{word}.bedGraph" for stage in ("signal", "smoothed")}
            write_bedgraphs(paths, probes, lengths)
            written = [*reversed(paths.values()), *written]
    return written
