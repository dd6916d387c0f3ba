"""What the fingerprint commands print, from their runs' tables."""

import polars as pl

from ...warehouse.messages import count, note, some
from ...warehouse.queries import sql_file
from ...warehouse.store import Run, Warehouse
from ..terminal import print_table

SHOWN_GROUPS = 10
SHOWN_LIBRARIES = 8


def print_calls(warehouse: Warehouse, run: Run) -> None:
    problems = (
        "SELECT problem, list(probe ORDER BY position) FROM probe_rules WHERE problem NOT NULL"
    )
    for problem, probes in warehouse.rows(f"{problems} GROUP BY problem ORDER BY problem", [run]):
        note(f"All N ({problem}): {count(len(probes), 'probe')}: {some(probes, most=40)}.")
    _print_confusion(warehouse, run)
    figures = _metrics(warehouse, run)
    print(
        f"\nError on the controls' calls: {_percent(figures['apparent_error'])} apparent, "
        f"{_percent(figures['leave_one_out_error'])} leave-one-out (expect this for other clones)."
        f"\nLeft as N: {_percent(figures['uncalled'])} of all spots."
    )


def print_method_scores(warehouse: Warehouse, run: Run) -> None:
    _print_confusion(warehouse, run)
    query = "SELECT * EXCLUDE (run) FROM method_scores"
    scores = warehouse.frame(query, [run])
    for (basis,), rows in scores.group_by("basis", maintain_order=True):
        clones = "other clones" if basis == "truth" else "controls"
        print(f"\n{basis.capitalize()}, on {rows['leaves'][0]:,} {clones}:")
        columns = rows.select("method", "error", "uncalled", "agree", "symdiff", "agd1", "agd")
        print_table(
            ("method", "error", "N", *columns.columns[3:]),
            [(m, _percent(e), _percent(n), *tree) for m, e, n, *tree in columns.rows()],
            digits=7,
        )
    ties = _metrics(warehouse, run, "ties alone")
    print(
        f"\nTies alone: the controls' true tree, with its ties in other orders, averages agree "
        f"{ties['agree']:.1f} and symdiff {ties['symdiff']:.1f}."
        f"\n{recommendation(warehouse, run)}"
    )


def recommendation(warehouse: Warehouse, run: Run) -> str:
    """The method that a run of `compare-calls` chose, beside the best of the others."""
    ranked = warehouse.rows(sql_file(__file__, "right_calls"), [run])
    (best, right, spots), (rival, rivals_right, _) = ranked[:2]
    verdict = ", a lead that chance could give" if rivals_right > right else ""
    return (
        f"Use --method {best}. Of {spots:,} control spots, each left out in turn, it calls "
        f"{right:,} right; the best other method, {rival}, calls {rivals_right:,}{verdict}."
    )


def print_clusters(warehouse: Warehouse, run: Run) -> None:
    query = "SELECT role, count(*) FROM tree_leaves WHERE node NOT NULL GROUP BY role ORDER BY role"
    roles = dict(warehouse.rows(query, [run]))
    groups = warehouse.frame(
        "SELECT group_id, clones, taxon FROM tree_groups WHERE clones > 0"
        " ORDER BY clones DESC, group_id",
        [run],
    )
    members = "samples" if "sample" in roles else "clones"
    print(
        f"A tree of {', '.join(count(n, role) for role, n in roles.items())}. At a distance of "
        f"{run.parameters['cut']:g} the {members} fall into {count(groups.height, 'group')}"
        f"{'. The largest' if groups.height > SHOWN_GROUPS else ''}:\n"
    )
    _print_groups(warehouse, run, groups, members)
    if named := named_by_rank(warehouse, run):
        print(f"\n{named}")
    note(f"For Newick and NEXUS files: microprint export DIR --run {run.name}")


def named_by_rank(warehouse: Warehouse, run: Run) -> str:
    """How far a run of `cluster` named its clones, as a sentence; empty with no known sequences."""
    query = """
        SELECT rank, count(*) FROM identifications GROUP BY rank
        ORDER BY max(len(string_split(lineage, ';'))) DESC NULLS LAST, rank
    """
    ranks = warehouse.rows(query, [run])
    counts = (f"{n:,} to {rank}" if rank else f"{n:,} not at all" for rank, n in ranks)
    return f"Clones named by the known sequences: {', '.join(counts)}." if ranks else ""


def print_agreement(warehouse: Warehouse, run: Run) -> None:
    figures = _metrics(warehouse, run)
    names = ("leaves", "agree", "symdiff", "agd1", "agd")
    print_table(names, [[figures[name] for name in names]], digits=8)
    leaves = warehouse.frame("SELECT leaf, agrees FROM compared_leaves ORDER BY leaf", [run])
    print(f"\nAgreeing leaves: {some(leaves.filter('agrees')['leaf'], most=20)}.")
    if unshared := leaves["agrees"].null_count():
        note(f"Left out, as only one tree has them: {count(unshared, 'leaf', 'leaves')}.")


def _print_groups(warehouse: Warehouse, run: Run, groups: pl.DataFrame, members: str) -> None:
    counts = warehouse.rows(
        "SELECT group_id, library, clones FROM group_counts WHERE library NOT NULL", [run]
    )
    cells = {(group, library): clones for group, library, clones in counts}
    libraries = sorted({library for _, library in cells})
    if len(libraries) > SHOWN_LIBRARIES:
        note(f"The table group_counts has the counts for all {len(libraries):,} libraries.")
        libraries = []
    shown = groups.head(SHOWN_GROUPS)
    shown = shown if shown["taxon"].count() else shown.drop("taxon")
    print_table(
        ("group", members, *libraries, *shown.columns[2:]),
        [
            (group, clones, *(cells.get((group, library), 0) for library in libraries), *taxon)
            for group, clones, *taxon in shown.rows()
        ],
    )


def _print_confusion(warehouse: Warehouse, run: Run) -> None:
    matrices = warehouse.frame(sql_file(__file__, "call_confusion"), [run])
    print_table(matrices.columns, matrices.rows())


def _metrics(warehouse: Warehouse, run: Run, of: str = "") -> dict[str, float]:
    query = "SELECT metric, value FROM metrics WHERE coalesce(class, '') = $of"
    return dict(warehouse.rows(query, [run], of=of))


def _percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.2%}"
