"""The schema as Markdown, for `microprint schema` and docs/schema.md."""

from collections.abc import Iterable

from .definitions import Table, tables, views


def describe(names: Iterable[str]) -> str:
    return "\n".join(
        _table(tables()[name])
        if name in tables()
        else f"## {name} (view)\n\n{views()[name].grain}\n"
        for name in names
    )


def _table(table: Table) -> str:
    rows = [("Column", "Type", "Meaning")] + [
        (column.name, column.type + ("" if column.required else ", nullable"), column.comment)
        for column in table.columns
    ]
    name_width, type_width, _ = (max(map(len, cells)) for cells in zip(*rows, strict=True))
    rows.insert(1, ("-" * name_width, "-" * type_width, "-------"))
    lines = [
        f"| {name:{name_width}} | {kind:{type_width}} | {meaning.replace('|', '&#124;')} |"
        for name, kind, meaning in rows
    ]
    heading = f"## {table.name}\n\n{table.grain} Key: {', '.join(table.key)}.\n"
    return "\n".join([heading, *lines, ""])
