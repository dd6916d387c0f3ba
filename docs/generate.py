"""Writes docs/cli.md and docs/schema.md from the commands and the DDL. Run by `make docs`."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from microprint.cli.main import app
from microprint.schema.definitions import tables, views
from microprint.schema.reference import describe


def commands(command: Any = None, parent: Any = None, name: str = "microprint") -> Iterator[Any]:
    """The context of every command and group, parents first."""
    command = command or typer.main.get_command(app)
    context = typer.Context(command, parent, name)
    yield context
    for child, subcommand in getattr(command, "commands", {}).items():
        yield from commands(subcommand, context, child)


def _section(context: Any) -> str:
    """A command's help, laid out here so that the page does not change with Typer's version."""
    parameters = context.command.params
    words = [p.metavar for p in parameters if p.param_type_name == "argument"]
    rows = [f"| `{_spelling(p, context)}` | {_meaning(p)} |" for p in parameters]
    table = ["| Argument or option | Meaning |", "|---|---|", *rows, ""] if rows else []
    usage = " ".join([context.command_path, *words])
    return "\n".join([f"## {usage}", "", inspect.cleandoc(context.command.help), "", *table, ""])


def _spelling(parameter: Any, context: Any) -> str:
    if parameter.param_type_name == "argument":
        return parameter.metavar
    choices = re.search(r"[\w-]+(\|[\w-]+)+", parameter.get_help_record(context)[0])
    value = (parameter.metavar or (choices[0] if choices else "N")).replace("|", "\\|")
    return ", ".join([*parameter.opts, *parameter.secondary_opts]) + (
        "" if parameter.is_flag else f" {value}"
    )


def _meaning(parameter: Any) -> str:
    shown = (
        parameter.default is not None and parameter.default is not False and parameter.default != ""
    )
    default = f" Default: {parameter.default}." if shown else ""
    return f"{parameter.help}{' Required.' if parameter.required else default}"


def pages() -> dict[str, str]:
    return {
        "cli.md": "# Commands\n\n`make docs` writes this page from the commands' help.\n\n"
        + "".join(map(_section, commands())),
        "schema.md": "# Tables and views\n\n`make docs` writes this page from the DDL; "
        "`microprint schema` prints the same.\n\n" + describe([*tables(), *views()]),
    }


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, "utf-8")
