"""The manual's generated pages are current, its links hold, and its commands run."""

import glob
import re
import shlex
from pathlib import Path

import pytest

from docs.generate import commands, pages

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def shell_lines(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    typed = re.findall(r"^microprint (.*(?:\n .*)*)", "".join(blocks), re.MULTILINE)
    return [shlex.split(command.replace("\\\n", " "), comments=True) for command in typed]


@pytest.mark.parametrize(("name", "text"), pages().items(), ids=pages())
def test_generated_pages_are_current(name, text):
    assert (ROOT / "docs" / name).read_text("utf-8") == text, "run `make docs`"


def test_every_command_and_option_has_help_and_a_place_in_a_guide():
    guides = "".join(page.read_text() for page in PAGES if page.name != "cli.md")
    for context in commands():
        name = context.command_path.removeprefix("microprint ")
        assert context.command.help, name
        assert all(parameter.help for parameter in context.command.params), name
        assert re.search(rf"(`|microprint ){name}\b", guides), name


def test_links_lead_to_pages_and_headings():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), (page, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], (
                    page
                )


@pytest.fixture(scope="module")
def demo_files(cli_at, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    cli_at(folder / "unused")("demo", "--files-only", "--dir", folder)
    return folder


@pytest.mark.parametrize(
    "page", [p for p in PAGES[1:] if shell_lines(p)], ids=lambda page: str(page.relative_to(ROOT))
)
def test_a_guides_commands_run(page, demo_files, cli, monkeypatch):
    monkeypatch.chdir(demo_files)
    for words in shell_lines(page):
        cli(*(name for word in words for name in sorted(glob.glob(word)) or [word]))  # noqa: PTH207
    assert cli("check").out.startswith("OK")
