"""`python -m benchmarks [AREA...]`: measure, and rewrite those sections of docs/benchmarks.md.

Each area is a module whose docstring's first line is its title, with
`run(scratch: Path, data: Path | None) -> Iterable[Timing | Figure]`.
"""

import argparse
import re
import tempfile
from importlib import import_module
from pathlib import Path

from .harness import Figure, Timing
from .race import cache_bytecode

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "benchmarks.md"
AREAS = (
    "classify",
    "traces",
    "arrays",
    "selection",
    "fingerprints",
    "transcripts",
    "ecology",
    "scaling",
    "volume",
    "commands",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", default=AREAS, metavar="AREA", help=", ".join(AREAS))
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--write", action="store_true", help="update docs/benchmarks.md")
    options = parser.parse_args()
    cache_bytecode()
    for area in options.areas:
        module, results = import_module(f".{area}", __package__), []
        with tempfile.TemporaryDirectory() as scratch:
            for result in module.run(
                Path(scratch), options.data if options.data.is_dir() else None
            ):
                print(_row(result), flush=True)
                results.append(result)
        if options.write:
            _rewrite(module.__doc__.splitlines()[0].rstrip("."), area, results)


def _row(result: Timing | Figure) -> str:
    if isinstance(result, Figure):
        cells = [result.what, result.value, _verdict(result.target, result.met)]
    else:
        ratio = result.peer_seconds / result.seconds if result.peer_seconds else None
        met = ratio >= result.target if ratio and result.target else None
        cells = [
            result.job,
            f"{result.seconds:.3g}",
            f"{result.megabytes:,.0f}" if result.megabytes else "",
            result.peer,
            f"{result.peer_seconds:.3g}" if result.peer_seconds else "",
            f"{ratio:.3g}×" if ratio and ratio < 1000 else f"{ratio:,.0f}×" if ratio else "",
            _verdict(f"{result.target:.3g}×" if result.target else "", met),
        ]
    return f"| {' | '.join(cells)} |"


def _verdict(target: str, met: bool | None) -> str:
    return f"{target}: **missed**" if met is not None and not met else target


def _rewrite(title: str, area: str, results: list[Timing | Figure]) -> None:
    lines = [f"## {title}", "", f"`python -m benchmarks {area}`", ""]
    for kind, header in (
        (Timing, ["Job", "Seconds", "Peak MB", "Peer", "Its seconds", "Speed-up", "Target"]),
        (Figure, ["Figure", "Measured", "Target"]),
    ):
        if rows := [_row(result) for result in results if isinstance(result, kind)]:
            lines += [f"| {' | '.join(header)} |", "|---" * len(header) + "|", *rows, ""]
    section, page = "\n".join(lines) + "\n", PAGE.read_text()
    old = re.search(rf"^## {re.escape(title)}\n.*?(?=^## |\Z)", page, re.MULTILINE | re.DOTALL)
    PAGE.write_text(page.replace(old[0], section) if old else page + section)


main()
