"""The reports of `cluster` and `compare-trees`."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.transforms import ScaledTranslation

from ...warehouse.messages import UserError, count
from ..commands.fingerprints_output import named_by_rank
from .figures import MANY, ORANGE, VERMILION, by_group, figure, name_ticks, segments, short
from .groups import marking_attribute, with_group_column
from .methods import DISTANCES
from .page import Page, sql

MOST_NAMED = 150  # leaves
MOST_ROWS = 3000  # of the heat map; finer branches than one of these are not drawn
MOST_COLUMNS = 70  # that are named
LINE = 0.125  # inches that a label takes
TALL = 7  # inches; a taller figure repeats its axes at the top
CELLS = {"0": "#eef1f5", "1": "#0b3c68", "N": ORANGE}


def cluster(page: Page) -> None:
    is_of_samples = "distance" in page.run.parameters
    if page.view.by and not is_of_samples:
        raise UserError("--by is for trees of samples. For clones, give `cluster` --library.")
    noun = "sample" if is_of_samples else "clone"
    page.title = f"Tree of {noun}s"
    page.section("Tree and groups")
    remark = "" if is_of_samples else ". A taxon is that of over 75% of a group's clones"
    groups = page.table(f"Groups, from the largest{remark}", sql("tree_groups"))
    page.table("Members of each library", sql("group_counts"))
    leaves = page.table("Leaves, from the top of the tree", sql("tree_leaves"))
    page.table("Left out for too few calls", sql("unplaced_leaves"))
    (_sample_tree if is_of_samples else _clone_tree)(page, leaves, groups)
    page.answer = (
        f"A cut at distance {page.run.parameters['cut']:g} puts "
        f"{count(sum(groups['members']), noun)} into {count(groups.height, 'group')}; the largest "
        f"has {groups['members'][0]:,}."
    )
    page.section("Names")
    caption = "Clones by name. Support is roughly the chance that a name is right"
    if page.table(caption, sql("identified")).height:
        page.answer += f" {named_by_rank(page.warehouse, page.run)}"


def _clone_tree(page: Page, leaves: pl.DataFrame, groups: pl.DataFrame) -> None:
    probes = page.frame("SELECT probe FROM tree_probes WHERE run = $run ORDER BY position")["probe"]
    text = "".join(_thinned(leaves)["fingerprint"]).translate(str.maketrans("N", "2"))
    cells = np.frombuffer(text.encode(), np.uint8).reshape(-1, len(probes)) - ord("0")
    caption = "The UPGMA tree beside each leaf's fingerprint."
    tree, heat = _tree_figure(page, caption, leaves, groups, 1.0)
    _heat_map(heat, cells, probes.to_list(), leaves.height, "Probe")
    tree.set_xlabel("Distance (share of probes that differ)")
    keys = [Patch(facecolor=ink, edgecolor="grey", label=call) for call, ink in CELLS.items()]
    heat.figure.legend(handles=keys, title="Call", loc="outside upper center", ncols=len(keys))


def _sample_tree(page: Page, leaves: pl.DataFrame, groups: pl.DataFrame) -> None:
    by = marking_attribute(page)
    marked = with_group_column(page, _thinned(leaves), by).with_row_index("row")
    levels = by_group(marked, MOST_COLUMNS)
    cells = np.zeros((marked.height, len(levels)), np.uint8)
    for column, (_, rows) in enumerate(levels):
        cells[rows["row"], column] = len(levels) > 1
    marks = f" beside each sample's {by}" if len(levels) > 1 else ""
    width = min(0.04 * len(levels), 1)
    tree, heat = _tree_figure(page, f"The UPGMA tree{marks}.", leaves, groups, width)
    _heat_map(heat, cells, [name for name, _ in levels], leaves.height, short(by) if marks else "")
    tree.set_xlabel(f"{DISTANCES[page.run.parameters['distance']]} distance (0 is identical)")


def _thinned(leaves: pl.DataFrame) -> pl.DataFrame:
    return leaves.gather_every(-(-leaves.height // MOST_ROWS))


def _tree_figure(
    page: Page, caption: str, leaves: pl.DataFrame, groups: pl.DataFrame, heat_width: float
) -> tuple[Axes, Axes]:
    """Draw the tree, and label its leaves or groups. Return its axes and those beside it."""
    size, is_named = leaves.height, leaves.height <= MOST_NAMED
    kinds = leaves["fingerprint"].drop_nulls().n_unique() or size
    height = max(size * LINE, 1) if is_named else float(np.clip(min(size / 75, kinds / 20), 8, 20))
    caption += " The dashed line is the cut."
    if not is_named:
        caption += " At the right: the groups that have room for a label, with their sizes."
    if size > MOST_ROWS:
        caption += f" The map shows {_thinned(leaves).height:,} evenly spaced leaves of {size:,}."
    made = figure(page, "tree", caption, height + (2.2 if height > TALL else 1.5))
    tree, heat = made.subplots(1, 2, width_ratios=[1, heat_width])
    _dendrogram(tree, page.frame(sql("tree_branches"), fewest=size // MOST_ROWS))
    tree.axvline(page.run.parameters["cut"], color=VERMILION, linestyle="--", linewidth=1)
    for axes in (tree, heat):
        axes.set(ylim=(size - 0.5, -0.5), yticks=[])
        axes.spines["left"].set_visible(False)
        axes.tick_params(axis="x", top=height > TALL, labeltop=height > TALL)
    heat.yaxis.tick_right()
    if is_named:
        pairs = leaves.select("sample", "taxon").rows()
        names = [
            f"{short(leaf)} ({short(taxon)})" if taxon else short(leaf) for leaf, taxon in pairs
        ]
        heat.set_yticks(range(size), names, fontsize=7)
    else:
        _name_groups(heat, leaves, groups, LINE * size / height)
    return tree, heat


def _dendrogram(axes: Axes, branches: pl.DataFrame) -> None:
    forks = branches.group_by("parent", maintain_order=True).agg(
        pl.first("joins_at"), top=pl.min("middle"), bottom=pl.max("middle")
    )
    stems = branches.filter(pl.col("joins_at") > pl.col("distance"))
    x = segments(stems["distance"], stems["joins_at"]), segments(*[forks["joins_at"]] * 2)
    y = segments(*[stems["middle"]] * 2), segments(forks["top"], forks["bottom"])
    style = {"color": "#222222", "linewidth": 0.5, "rasterized": stems.height > 4 * MANY}
    axes.plot(np.concatenate(x), np.concatenate(y), **style)
    axes.set_xlim(max(forks["joins_at"], default=0) * 1.02 or 1, 0)


def _name_groups(axes: Axes, leaves: pl.DataFrame, groups: pl.DataFrame, room: float) -> None:
    """Label groups from the largest down, wherever `room` leaves keep a label clear of others."""
    spans = leaves.with_row_index("row").group_by("group_id").agg(top=pl.min("row"), size=pl.len())
    rows = groups.head(MOST_ROWS).join(spans, on="group_id", maintain_order="left")
    labels: dict[float, str] = {}
    edges = []
    for group in rows.filter(pl.col("size") >= room / 2).iter_rows(named=True):
        middle = group["top"] + (group["size"] - 1) / 2
        if all(abs(middle - other) >= room for other in labels):
            taxon = f" {short(group['taxon'])}" if group["taxon"] else ""
            labels[middle] = f"Group {group['group_id']} ({group['members']:,}){taxon}"
            edges.append((group["top"], group["top"] + group["size"] - 1))
    axes.set_yticks(list(labels), list(labels.values()), fontsize=7)
    axes.tick_params(axis="y", length=0, pad=7)
    top, bottom = np.reshape(edges, (-1, 2)).T
    beside = axes.get_yaxis_transform() + ScaledTranslation(0.05, 0, axes.figure.dpi_scale_trans)
    style = {"transform": beside, "clip_on": False, "in_layout": False}
    bars = segments(top + room / 12, bottom - room / 12)
    axes.plot(np.ones(len(bars)), bars, c="#555555", solid_capstyle="butt", **style)


def _heat_map(axes: Axes, cells: np.ndarray, columns: list[str], leaves: int, label: str) -> None:
    extent = (-0.5, len(columns) - 0.5, leaves - 0.5, -0.5)
    inks = ListedColormap(list(CELLS.values()))
    axes.imshow(cells, inks, vmin=0, vmax=2, extent=extent, aspect="auto", interpolation="none")
    if len(columns) <= MOST_COLUMNS:
        name_ticks(axes.xaxis, columns, rotation=90, fontsize=min(7.5, 230 / len(columns)))
    axes.set_xlabel(label)


def compare_trees(page: Page) -> None:
    given, figures = page.run.parameters, page.metrics()
    page.title = "Two trees compared"
    page.answer = (
        f"{given['first']} and {given['second']} agree on {figures['agree']:,.0f} of "
        f"{figures['leaves']:,.0f} leaves. {'Clades' if given['rooted'] else 'Splits'} that only "
        f"one of them has: {figures['symdiff']:,.0f}."
    )
    page.section(
        "Agreement",
        "agree counts the leaves of a largest common subtree, and agd1 the rest. agd adds a "
        "fraction for how far those moved. symdiff is the Robinson-Foulds distance.",
    )
    page.table("Figures", "SELECT metric, value FROM metrics WHERE run = $run ORDER BY metric")
    page.table(
        "Leaves, from those that disagree. A blank is a leaf of one tree only",
        "SELECT leaf, agrees FROM compared_leaves WHERE run = $run ORDER BY agrees, leaf",
    )
