"""The options of features on arrays."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Recipe:
    controls: list[str] | None = None  # probes to drop, by name or by a pattern with * and ?
    keep_controls: bool = False  # keep those that the files mark or name as controls
    probe_sets: str = "same"  # or "shared"
    channel: str | None = None
    reference: str | None = None
    background: str | None = None  # ratio for one colour, subtract for two; or none
    offset: float | None = None  # by signals.OFFSETS
    duplicates: str = "median"  # or "mean"
    max_masked: float = 0.5
    normalize: str = "quantile"
    template: str = "median"  # or "mean"
    replicates_by: str | None = None

    @property
    def uses_attributes(self) -> bool:
        """Any sheet may be a targets file, and tell of dye swaps."""
        return True
