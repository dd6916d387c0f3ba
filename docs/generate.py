"""Writes docs/cli.md and docs/schema.md from the commands and the DDL. Run by `make docs`."""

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
    context = typer.Context(command, parent, name, terminal_width=100, max_content_width=100)
    yield context
    for child, subcommand in getattr(command, "commands", {}).items():
        yield from commands(subcommand, context, child)


def pages() -> dict[str, str]:
    helps = (f"## {c.command_path}\n\n```text\n{c.get_help()}\n```\n" for c in commands())
    return {
        "cli.md": "# Commands\n\n`make docs` writes this page from `--help`.\n\n"
        + "\n".join(helps),
        "schema.md": "# Tables and views\n\n`make docs` writes this page from the DDL; "
        "`microprint schema` prints the same.\n\n" + describe([*tables(), *views()]),
    }


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, "utf-8")
