"""The blocks of a profile matrix: a marker, or one dye of it. Each is normalized alone."""

import polars as pl

from ...warehouse.messages import UserError, count, some
from ...warehouse.queries import sql_file
from ..selection import FeatureJob

_STORED = "SELECT marker, member_marker, part, source_table FROM profile_blocks ORDER BY 1"


def plan_blocks(job: FeatureJob) -> pl.DataFrame:
    """The rows of `profile_blocks`. Samples that lack a block are excluded, or refused."""
    found = job.warehouse.frame(sql_file(__file__, "blocks"), job.sources, members=job.members)
    plan = found
    if job.fitted:
        stored = job.warehouse.frame(_STORED, [job.fitted])
        plan = stored.join(found, "member_marker", "semi", maintain_order="left")
    if wanted := job.selection.markers:
        if absent := set(wanted) - {*plan["marker"], *plan["member_marker"]}:
            raise UserError(
                f"There is no marker {some(absent)}. There are: {some(plan['marker'])}."
            )
        plan = plan.filter(pl.any_horizontal(pl.col("marker", "member_marker").is_in(wanted)))
    _refuse_mixtures(job, found, plan)
    query = sql_file(__file__, "unread_blocks")
    lacking = job.warehouse.frame(query, job.sources, members=job.members, blocks=plan)
    failed_throughout = pl.col("sizing_failed").sum().over("sample") == plan.height
    job.excluded.update(dict.fromkeys(lacking.filter(failed_throughout)["sample"], "sizing failed"))
    for (block, failed), rows in lacking.filter(~failed_throughout).group_by(
        "marker", "sizing_failed", maintain_order=True
    ):
        dye = plan.filter(marker=block)["part"][0]
        reason = f"sizing failed in {block}" if failed else f"dye {dye} of {block} was never read"
        if job.selection.missing == "error":
            raise UserError(
                f"For {count(rows.height, 'sample')}, {reason}: {some(rows['sample'])}. Add "
                "--missing drop to leave those out, or choose dyes with `features --markers`."
            )
        job.excluded.update(dict.fromkeys(rows["sample"], reason))
    return plan


def _refuse_mixtures(job: FeatureJob, found: pl.DataFrame, plan: pl.DataFrame) -> None:
    for (marker,), blocks in pl.concat([found, plan]).group_by("member_marker"):
        if blocks["source_table"].n_unique() > 1:
            raise UserError(
                f"The marker {marker!r} comes both as peaks and as a binned matrix, which cannot "
                "share columns. Ingest it in one form."
            )
        if found.filter(member_marker=marker).height > 1 and "" in blocks["part"]:
            raise UserError(
                f"The marker {marker!r} has several dyes here, and the library's files name none. "
                "Ingest it with --dyes."
            )
    sources = job.members.group_by("sample", "marker").agg("source_marker")
    for sample, marker, merged in sources.filter(pl.col("source_marker").list.len() > 1)[:1].rows():
        raise UserError(
            f"--marker-by would merge {some(merged)} of {sample!r} into {marker!r}. "
            "Ingest these files under one --marker, which keeps dyes apart."
        )
