"""Dye swaps: which arrays hold the reference in red, as the dataset's sheets say."""

import numpy as np
import polars as pl

from ...warehouse.datasets import attribute_runs, attributes
from ...warehouse.messages import UserError, count, note, some
from ...warehouse.readers.targets import dyes, possible_references
from ...warehouse.store import Run, Warehouse

_RATIOS = (
    "SELECT source_sample AS sample, is_dye_swap, reference FROM array_quality"
    " JOIN feature_members USING (sample, marker) JOIN array_signals USING (marker)"
    " WHERE signal LIKE '%two colours%' ORDER BY ALL"
)


def dye_swaps(described: pl.DataFrame, reference: str | None) -> tuple[np.ndarray, str | None]:
    """Which arrays hold the reference in red, and its name, which is found if it is not given."""
    colours = dyes(described.to_dict())
    if colours is None:
        if reference:
            raise UserError(
                f"No sheet says which colour holds the reference {reference!r}. Give "
                "`ingest samples` a targets file, with FileName, Cy3 and Cy5 columns."
            )
        note("Ratios are red over green. For dye swaps, ingest a sheet with Cy3 and Cy5 columns.")
        return np.zeros(described.height, bool), None
    green, red = colours
    reference = reference.lower() if reference else _reference(green, red)
    is_swap, is_plain = ((dye == reference).fill_null(False) for dye in (red, green))
    if lacking := described["sample"].filter(~(is_swap | is_plain)).to_list():
        named = f"the reference {reference!r}" if reference else "a reference that all share"
        raise UserError(
            f"Neither Cy3 nor Cy5 is {named} for {some(lacking)}. Correct the targets file, "
            "select arrays with --where, or use one colour with `features --channel`."
        )
    swaps = (is_swap & ~is_plain).to_numpy()
    note(f"Ratios are against {reference!r}, with {count(int(swaps.sum()), 'dye swap')}.")
    return swaps, reference


def _reference(green: pl.Series, red: pl.Series) -> str:
    """What every array holds, or "". Of two such, the one that is always green."""
    references = possible_references(green, red)
    if len(references) > 1 and _changes_colour(references[0], red):
        raise UserError(
            f"Every array holds {references[0]!r} and {references[1]!r}, in either colour. "
            "Say which is the reference with `features --reference`."
        )
    return references[0] if references else ""


def _changes_colour(name: str, red: pl.Series) -> bool:
    return (red == name).drop_nulls().n_unique() > 1


def refuse_swaps(described: pl.DataFrame) -> None:
    """One channel of arrays with dye swaps would mix the targets with their reference."""
    colours = dyes(described.to_dict())
    references = possible_references(*colours) if colours else []
    if colours and references and _changes_colour(references[0], colours[1]):
        raise UserError(
            f"{references[0]!r} is red on some arrays and green on others, so one channel would "
            "mix it with the targets. Leave out --channel, or select with --where."
        )


def refuse_outdated_swaps(warehouse: Warehouse, features: Run) -> None:
    """Refuse ratios that a later targets file has turned upside down."""
    ratios = warehouse.frame(_RATIOS, [features])
    if ratios.is_empty():
        return
    current = attributes(warehouse, attribute_runs(warehouse, features.dataset))
    colours = dyes(ratios.select("sample").join(current, "sample", maintain_order="left").to_dict())
    if colours is None:
        return
    green, red = colours
    reference = ratios["reference"].fill_null(next(iter(possible_references(green, red)), ""))
    is_swap = ((red == reference) & (green != reference)).fill_null(False)
    if turned := ratios["sample"].filter(is_swap != ratios["is_dye_swap"]).to_list():
        raise UserError(
            f"The sheets have changed the dyes of {some(turned)} since {features.name} was built, "
            "so its ratios are upside down. Run `microprint features` again, and use that run."
        )
