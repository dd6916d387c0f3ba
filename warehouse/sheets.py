"""`ingest samples`: attributes from a sheet or from sample names, and what they changed."""

import re
from pathlib import Path

import duckdb
import polars as pl

from .commit import build
from .datasets import (
    CURRENT,
    SHEET_KIND,
    attribute_runs,
    data_runs,
    report_changes,
    respelled,
    spellings,
)
from .draft import Draft
from .ingest import hash_files, is_ingest_of
from .messages import UserError, count, note, some
from .provenance import Plan
from .readers.sheet import Sheet, read_sheet
from .store import Run, Warehouse

_VALUES = (
    "SELECT sample, attribute, value FROM sample_attributes"
    " UNION SELECT sample, '', sample FROM samples"
)
_MATCHES = "SELECT sheet_key, value FROM sheet_matches WHERE run = $run"
_SET_BY = "SELECT run, attribute FROM sheet_cells UNION SELECT run, attribute FROM name_patterns"


def ingest_samples(
    warehouse: Warehouse,
    dataset: str,
    path: Path | None,
    *,
    key: str | None,
    from_names: str | None,
    dates: str | None,
    name: str | None,
) -> Run | None:
    """Store a sheet, a name pattern or both. None if the same is stored and nothing overrode it."""
    data_runs(warehouse, dataset)
    sources = attribute_runs(warehouse, dataset)
    sheets = [run for run in sources if run.kind == SHEET_KIND]
    files = hash_files([path] if path else [])
    options = {"key": key, "from_names": from_names, "dates": dates}
    if repeated := _still_in_force(warehouse, sheets, files, options):
        note(f"That is already ingested, in run {repeated.name}.")
        return None

    def fill(draft: Draft) -> None:
        known = spellings(warehouse, dataset)
        before = warehouse.frame(CURRENT, sources)
        if from_names:
            _add_patterns(warehouse, draft, sources, from_names, known)
        if path:
            _add_sheet(warehouse, draft, sources, read_sheet(path, key, dates), known)
        report_changes(before, _preview(warehouse, CURRENT, sources, draft))

    parameters = options | {"follows": sheets[-1].id if sheets else None}
    plan = Plan(kind=SHEET_KIND, dataset=dataset, parameters=parameters, files=files, name=name)
    return build(warehouse, plan, fill)


def _preview(
    warehouse: Warehouse, query: str, sources: list[Run], draft: Draft, **given: object
) -> pl.DataFrame:
    """A query's result as it will be once the draft is committed."""
    record = pl.DataFrame({"run": [draft.name], "run_order": [sources[-1].order + 1]})
    return warehouse.frame(query, [*sources, draft], runs=record, **given)


def _still_in_force(
    warehouse: Warehouse, sheets: list[Run], files: dict[str, str], options: dict[str, str | None]
) -> Run | None:
    same = next((r for r in reversed(sheets) if is_ingest_of(warehouse, r, files, options)), None)
    if same is None:
        return None
    set_by = warehouse.rows(_SET_BY, sheets[sheets.index(same) :])
    own = {attribute for run, attribute in set_by if run == same.name}
    return None if any(run != same.name and name in own for run, name in set_by) else same


def _add_patterns(
    warehouse: Warehouse, draft: Draft, sources: list[Run], expression: str, known: dict[str, str]
) -> None:
    patterns = _pattern_by_group(expression)
    query = "SELECT DISTINCT sample, regexp_matches(sample, $pattern) FROM samples ORDER BY 1"
    try:
        tried = warehouse.rows(query, sources, pattern=next(iter(patterns.values())))
    except duckdb.Error as error:
        raise UserError(f"--from-names is no regular expression that RE2 reads: {error}") from None
    unmatched = [sample for sample, matches in tried if not matches]
    if len(unmatched) == len(tried):
        raise UserError(f"--from-names matches no sample. Their names: {some(unmatched, most=3)}.")
    names = [known.setdefault(group.casefold(), group) for group in patterns]
    draft.write("name_patterns", {"attribute": names, "pattern": [*patterns.values()]})
    draft.flush()
    note(f"Took {some(names)} from the names of {count(len(tried) - len(unmatched), 'sample')}.")
    if unmatched:
        note(f"Names that do not match: {some(unmatched)}.")


def _pattern_by_group(expression: str) -> dict[str, str]:
    """For each named group, the expression with that as its only capturing group."""
    token = re.compile(r"\\.|\[\^?\]?(?:\\.|[^]\\])*\]|(\((?:\?P?<(\w+)>|(?!\?)))", re.DOTALL)
    groups = [found[2] for found in token.finditer(expression) if found[2]]
    if not groups or len({group.casefold() for group in groups}) < len(groups):
        raise UserError(
            "--from-names needs groups with distinct names, as in '(?P<site>[A-Z]+)_(?P<day>\\d+)'."
        )

    def capturing(group: str) -> str:
        return token.sub(
            lambda f: f[0] if not f[1] else "(" if f[2] == group else "(?:", expression
        )

    return {group: capturing(group) for group in groups}


def _add_sheet(
    warehouse: Warehouse, draft: Draft, sources: list[Run], sheet: Sheet, known: dict[str, str]
) -> None:
    column, key_attribute, matched = _choose_join(warehouse, draft, sources, sheet, known)
    unused = set(sheet.keys(column, are_names=not key_attribute)) - set(matched["sheet_key"])
    cells = respelled(sheet.cells(column, are_names=not key_attribute, unmatched=unused), known)
    names = set(cells["attribute"].unique())
    _refuse_cycle(warehouse, sources, key_attribute, names, sheet)
    draft.write("sheet_cells", cells.with_columns(key_attribute=pl.lit(key_attribute)))
    draft.flush()
    target = f"the attribute {key_attribute}" if key_attribute else "sample names"
    note(
        f"Joined column {column!r} of {sheet.path} to {target}: "
        f"{count(matched.height, 'sample')} got {some(sorted(names), most=20)}."
    )
    if (
        loose := matched.filter(pl.col("sheet_key") != pl.col("value"))
        .select("sheet_key", "value")
        .unique()
        .rows()
    ):
        pairs = (f"{sheet_key} = {value}" for sheet_key, value in sorted(loose))
        note(f"Matched despite letter case, leading zeros or a file ending: {some(pairs, most=3)}.")
    if unused:
        listed = some(sorted(unused))
        note(f"{count(len(unused), 'row')} matched no sample, or more than one way: {listed}.")
    everyone = warehouse.frame("SELECT DISTINCT sample FROM samples", sources)["sample"]
    if left := sorted(set(everyone) - set(matched["sample"])):
        note(f"{count(len(left), 'sample')} matched no row: {some(left)}.")


def _choose_join(
    warehouse: Warehouse, draft: Draft, sources: list[Run], sheet: Sheet, known: dict[str, str]
) -> tuple[str, str, pl.DataFrame]:
    """The key column, the attribute that it holds ("" for names), and the samples it matches.

    The default key yields to a column titled Sample or the like that matches over half as many
    rows: plot numbers may pass for sample names, and a sheet's corrected copy for a chained sheet.
    """
    named = known.get((sheet.key_attribute or sheet.key).casefold())
    if sheet.key_attribute and not named and sheet.key_attribute.casefold() != "sample":
        problem = f"no sample has the attribute {sheet.key_attribute!r}"
        raise UserError(f"--key: {problem}. There are: {some(known.values())}.")
    joins = [(sheet.key, named)] if named else []
    joins += [(sheet.key, "")] if not (named and sheet.key_attribute) else []
    others = [column for column in sheet.places if sheet.key_is_default and column != sheet.key]
    joins += [(column, "") for column in others]
    values = _preview(warehouse, _VALUES, sources, draft)

    def match(column: str, attribute: str) -> pl.DataFrame:
        trial = pl.DataFrame(
            {"sheet_key": sheet.keys(column, are_names=not attribute).drop_nulls()}
        ).with_columns(
            run=pl.lit(draft.name), dataset=pl.lit(draft.dataset), key_attribute=pl.lit(attribute)
        )
        matches = _preview(warehouse, _MATCHES, sources, draft, sheet_cells=trial, run=draft.name)
        return values.filter(attribute=attribute).join(matches, on="value").drop("attribute")

    rivals = [column for column in sheet.sample_columns if column in others]
    for column, attribute in joins:
        if (matched := match(column, attribute)).is_empty():
            continue
        if not attribute and column in sheet.sample_columns:
            return column, attribute, matched
        for rival in rivals:
            if 2 * (named_rows := match(rival, "")).height > matched["sheet_key"].n_unique():
                return rival, "", named_rows
        return column, attribute, matched
    keys = sheet.keys(sheet.key, are_names=True)
    examples = values.filter(attribute=named or "")["value"].unique().sort()
    raise UserError(
        f"{sheet.path}: nothing in column {sheet.key!r} ({some(keys, most=3)}) "
        f"matches {'the attribute ' + named if named else 'a sample name'} "
        f"({some(examples, most=3)}). Use --key COLUMN or --key COLUMN=ATTRIBUTE; --from-names "
        f"takes attributes from names. The attributes are: {some(known.values())}."
    )


def _refuse_cycle(
    warehouse: Warehouse, sources: list[Run], key_attribute: str, sets: set[str], sheet: Sheet
) -> None:
    links = warehouse.rows("SELECT DISTINCT key_attribute, attribute FROM sheet_cells", sources)
    upstream = {key_attribute}
    for _ in links:
        upstream |= {source for source, target in links if target in upstream}
    if circular := sorted(upstream & sets):
        raise UserError(
            f"{sheet.path}: it sets {some(circular)}, which decides the row that a sample joins. "
            "Delete that column, or join on sample names."
        )
