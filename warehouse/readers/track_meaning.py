"""What a track's numbers mean: which strand, probes or coverage, linear or log."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from ..messages import count, file_error, note
from .track import JUDGED_ROWS, MOST_ZEROS, Track

LARGEST_LOG = 32  # no instrument reaches 2^32
_FARTHEST_LOG = 100  # beyond this, an intensity is out of single precision's range
_FEWEST_TILES = 10
_MOST_ABUTTING = 0.1  # the share of tiles that may lie end to end
_LEAST_EVEN = 0.9  # the share of tiles within twice the usual step of the last
_SPAN = ("sequence", "start_pos", "end_pos")
_VALUE = pl.col("value")


@dataclass(frozen=True)
class Strand:
    """One strand of a track: rows in order, with no span repeated and no sign for the strand."""

    sign: str
    rows: pl.DataFrame
    kind: str
    scale: str
    negated: bool

    def last_positions(self) -> dict[str, int]:
        """The last base of each sequence's rows."""
        _, end, same = _neighbours(self.rows)
        firsts = np.flatnonzero(np.append(True, ~same))
        lasts = np.maximum.reduceat(end, firsts).tolist()
        return dict(zip(self.rows["sequence"].gather(firsts), lasts, strict=True))


def interpret(
    path: Path, track: Track, *, strand: str | None, kind: str | None, scale: str | None
) -> Iterator[Strand]:
    """Each strand of a track. The options, where given, settle what is otherwise inferred."""
    rows = _finite(path, track.rows)
    kind = kind or ("probes" if scale == "log" else track.kind)
    if stated := _stated_strands(path, rows, strand):
        parts = {sign: _in_order(part) for sign, part in stated.items()}
    else:
        rows = _in_order(rows.drop("strand", strict=False))
        parts = {strand or ".": rows} if strand or kind == "probes" else _by_sign(rows, scale)
    signed = scale != "log" and not ("+" in parts and _range(parts["+"])[0] < 0)
    for sign, part in parts.items():
        least, most = _range(part)
        negated = signed and sign == "-" and least < 0 and most <= 0
        part = part.with_columns(_VALUE.abs()) if negated else part
        if (kind or ("probes" if _is_tiled(part) else "coverage")) == "probes":
            yield Strand(sign, _averaged(path, part), "probes", _scale(path, part, scale), negated)
        elif negated or least >= 0:
            yield Strand(sign, _disjoint(path, part), "coverage", "linear", negated)
        elif not kind and not scale and most > 0 and _may_be_log(part):
            yield Strand(sign, _averaged(path, part), "probes", "log", negated)
        else:
            raise file_error(
                path,
                None,
                "it has negative values, which coverage has only on the minus strand. Add --scale "
                "log for logarithms, --strand minus if it is that strand, or --scale linear and no "
                "--strand if the sign of each value gives its strand.",
            )


def _finite(path: Path, rows: pl.DataFrame) -> pl.DataFrame:
    """NaN and -inf, the log of zero, are missing values."""
    if rows["value"].is_finite().all():
        return rows
    for name, start in rows.filter(_VALUE.eq(np.inf))[_SPAN[:2]].rows()[:1]:
        raise file_error(path, None, f"the value at {name}:{start} is infinite. Correct it.")
    return rows.with_columns(pl.when(_VALUE.is_finite()).then(_VALUE))


def _range(rows: pl.DataFrame) -> tuple[float, float]:
    least, most = rows.select(least=_VALUE.min(), most=_VALUE.max()).fill_null(0).row(0)
    return least, most


def _neighbours(rows: pl.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Starts, ends, and whether each row after the first is on the sequence of the one before."""
    codes = rows["sequence"].to_physical().to_numpy()
    return rows["start_pos"].to_numpy(), rows["end_pos"].to_numpy(), codes[1:] == codes[:-1]


def _in_order(rows: pl.DataFrame) -> pl.DataFrame:
    """Each sequence's rows together and by position. Most files need no sorting."""
    rows = rows.rechunk()
    start, _, same = _neighbours(rows)
    together = len(same) - np.count_nonzero(same) < rows["sequence"].n_unique()
    if together and not (same & (start[1:] < start[:-1])).any():
        return rows
    place = pl.col("sequence").to_physical().cast(pl.Int64) * 2**31 + pl.col("start_pos")
    return rows.sort(place, maintain_order=True)


def _overlaps(rows: pl.DataFrame) -> np.ndarray:
    """The rows that start within the row before."""
    start, end, same = _neighbours(rows)
    return np.flatnonzero(same & (start[1:] <= end[:-1])) + 1


def _stated_strands(path: Path, rows: pl.DataFrame, strand: str | None) -> dict[str, pl.DataFrame]:
    """The rows by their strand column; none without one, or if the `strand` given overrules it."""
    if "strand" not in rows.columns or strand == ".":
        return {}
    parts = rows.partition_by("strand", as_dict=True, include_key=False)
    stated = {str(sign): parts[sign,] for (sign,) in sorted(parts)}
    if strand and stated.keys() == {"."}:
        return {}
    if strand and stated.keys() != {strand}:
        raise file_error(path, None, "it states other strands itself. Leave out --strand.")
    if len(stated) > 1 and "." in stated:
        name, start, _ = stated["."][_SPAN].row(0)
        problem = f"the row at {name}:{start} has no strand, though others do."
        raise file_error(path, None, f"{problem} Give it one, or add --strand none.")
    return stated


def _by_sign(rows: pl.DataFrame, scale: str | None) -> dict[str, pl.DataFrame]:
    """The rows by the strands that the signs of coverage give them."""
    least, most = _range(rows)
    if least >= 0 or _is_tiled(rows):
        return {".": rows}
    if most <= 0:
        return {"-": rows}
    if scale == "linear" or len(_overlaps(rows.filter(_VALUE != 0))):
        return {"+": rows.filter(_VALUE > 0), "-": rows.filter(_VALUE < 0)}
    return {".": rows}


def _is_tiled(rows: pl.DataFrame) -> bool:
    """Whether rows lie as probes do: of like lengths, at like steps, and not end to end."""
    rows = rows.head(JUDGED_ROWS)
    start, end, same = _neighbours(rows)
    zeros = (rows["value"] == 0).sum()
    if np.count_nonzero(same) < _FEWEST_TILES or zeros > MOST_ZEROS * rows.height:
        return False
    lengths, steps = end - start + 1, np.diff(start)[same]
    abutting = (start[1:] == end[:-1] + 1)[same].mean()
    even = ((steps > 0) & (steps <= 2 * np.median(steps))).mean()
    alike = lengths.max() / 2 <= lengths.min()
    return bool(abutting < _MOST_ABUTTING and even > _LEAST_EVEN and alike)


def _may_be_log(rows: pl.DataFrame) -> bool:
    return bool(rows.select((_VALUE.abs().max() <= LARGEST_LOG) & (_VALUE % 1 != 0).any()).item())


def _scale(path: Path, rows: pl.DataFrame, given: str | None) -> str:
    """Intensities run into the thousands, and their logarithms stay small."""
    least, most = _range(rows)
    if given == "linear" or (not given and (most > LARGEST_LOG or not rows["value"].count())):
        return "linear"
    values = f"its values run from {least:g} to {most:g}"
    if max(-least, most) > _FARTHEST_LOG:
        remedy = "Add --scale linear, or write NA for a number that marks missing values."
        raise file_error(path, None, f"{values}, too far for logarithms. {remedy}")
    if given or least < 0 or (_may_be_log(rows) and not _is_skewed(rows)):
        return "log"
    remedy = "Add --scale linear or --scale log."
    raise file_error(path, None, f"{values}, so they may or may not be logarithms. {remedy}")


def _is_skewed(rows: pl.DataFrame) -> bool:
    return rows.select(_VALUE.mean() > 2 * _VALUE.median()).item()


def _averaged(path: Path, rows: pl.DataFrame) -> pl.DataFrame:
    """Spots of one probe as their mean."""
    start, _, same = _neighbours(rows)
    if not (same & (start[1:] == start[:-1])).any():
        return rows
    others = pl.exclude(*_SPAN, "value").max()
    merged = rows.group_by(_SPAN, maintain_order=True).agg(_VALUE.mean(), others)
    if repeats := rows.height - merged.height:
        note(f"{path}: averaged {count(repeats, 'spot')} into another at the same place.")
    return merged


def _disjoint(path: Path, rows: pl.DataFrame) -> pl.DataFrame:
    for row in _overlaps(rows)[:1]:
        name, start, _ = rows[_SPAN].row(int(row))
        raise file_error(
            path,
            None,
            f"it gives two values for {name}:{start}. Put each library and strand in a file of its "
            "own, or add --kind probes if these are probes that overlap.",
        )
    return rows
