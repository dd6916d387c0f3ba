"""Whether a feature run's dye swaps are still those of the dataset's sheets."""

from ...warehouse.datasets import attribute_runs, attributes
from ...warehouse.messages import UserError, some
from ...warehouse.readers.targets import common_reference, dyes
from ...warehouse.store import Run, Warehouse

_RATIOS = (
    "SELECT source_sample AS sample, is_dye_swap, reference FROM array_quality"
    " JOIN feature_members USING (sample, marker) JOIN array_signals USING (marker)"
    " WHERE signal LIKE '%two colours%' ORDER BY ALL"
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
    reference = ratios["reference"].fill_null(common_reference(green, red) or "")
    is_swap = ((red == reference) & (green != reference)).fill_null(False)
    if turned := ratios["sample"].filter(is_swap != ratios["is_dye_swap"]).to_list():
        raise UserError(
            f"The sheets have changed the dyes of {some(turned)} since {features.name} was built, "
            "so its ratios are upside down. Run `microprint features` again, and use that run."
        )
