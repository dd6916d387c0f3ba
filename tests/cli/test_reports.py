"""Reports of every kind of run, on the demo's simulated files and on awkward names."""

import csv
import html
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread
from scipy.spatial.distance import braycurtis

from microprint.cli.reports.render import REPORTS

AWKWARD = ["<b>bold</b>", "$x$", "土壤", "_first", "O'Neil & $run", "{{ 7 * 7 }}"]
CLASSES = [*AWKWARD, *(f"isolate {number}" for number in range(68 - len(AWKWARD)))]


def report(cli, folder, name, *options):
    cli("report", name, "--output", folder / f"{name}.html", *options)
    return (folder / f"{name}.html").read_text("utf-8")


def texts(markup, tag):
    found = re.findall(rf"<{tag}(?: [^>]*)?>(.*?)</{tag}>", markup, re.DOTALL)
    return [html.unescape(text) for text in found]


def answer(page):
    return html.unescape(re.search(r'<p class="answer">(.*?)</p>', page, re.DOTALL)[1])


def tables(page):
    """Each table's rows of cells, and its SQL."""
    for block in re.findall(r"<figure>(.*?)</figure>", page, re.DOTALL):
        rows = re.findall(r"<tr>(<td.*?)</tr>", block, re.DOTALL)
        yield [texts(row, "td") for row in rows], texts(block, "pre")[0]


@pytest.fixture(scope="module")
def demo(tmp_path_factory, cli_at):
    """The demo's warehouse with a run of each other kind, and the demo's folder."""
    folder = tmp_path_factory.mktemp("demo")
    cli = cli_at(folder / "warehouse")
    cli("demo", "--dir", folder)
    soils = ("soils", "--label", "soil", "--group", "plot")
    strains = ("strains", "--label", "isolate", "--independent", "--features", "strain-features")
    quick = (*strains, "--model", "lda", "--average-by", "isolate")
    cli("cluster", "soil-ecology", "--name", "samples")
    cli("compare-trees", "samples", "samples", "--name", "twins")
    cli("tune", *soils, "--log2c=0:4:2", "--log2gamma=0:4:2", "--name", "grid")
    cli("ablate", *quick, "--folds", 3, "--name", "ablation")
    cli("compare-replicates", *quick, "--draws", 1, "--name", "replicates")
    cli("sensitivity", "strain-model", "--against", "dna_ng", "--name", "sensitivity")
    return cli, folder


def test_the_demo_ends_with_an_index_of_its_reports(demo):
    _, folder = demo
    index = (folder / "index.html").read_text("utf-8")
    links = re.findall(r'href="([^"]+)"', index)
    assert {"reports/soil-model.html", "reports/tiling-transcripts.html"} <= set(links)
    for link, summary in zip(links, texts(index, "dd"), strict=True):
        page = (folder / link).read_text("utf-8")
        assert answer(page) == summary
        assert len(page.encode()) < 5e6
        assert not re.search(r'(src|href)="(?!#|data:)', page)


def test_every_kind_of_run_has_a_report_whose_sql_gives_its_tables(demo, tmp_path):
    cli, _ = demo
    latest = dict(cli.sql("SELECT kind, arg_max(run, run_order) FROM runs GROUP BY kind"))
    assert {kind for kind in latest if not kind.startswith("ingest-")} == REPORTS.keys()
    for kind, name in latest.items():
        page = report(cli, tmp_path, name)
        assert texts(page, "h2")[-2:] == ["Methods", "Lineage"]
        assert ("<svg" in page) == (kind in REPORTS and kind != "compare-trees")
        for rows, query in list(tables(page))[:3]:
            again = json.loads(cli("sql", query, "--format", "json").out)[: len(rows)]
            for shown, row in zip(rows, again, strict=True):
                assert {v for v in row.values() if isinstance(v, str) and len(v) < 99} <= {*shown}


def test_answers_and_methods_come_from_the_run(demo, tmp_path):
    cli, _ = demo
    query = "SELECT avg((predicted = actual)::INT) FROM predictions WHERE run = 'soil-markers'"
    assert f"is {cli.value(query):.1%} (95%" in answer(report(cli, tmp_path, "soil-markers"))
    cli("features", "soils", "--binning", "round", "--min-height", 75, "--name", "rounded")
    page = report(cli, tmp_path, "rounded")
    assert "under 50 bases, peaks lower than 75" in page
    assert "rounded to multiples of 1 bp" in page
    assert "profiles/V1V2.txt" in page


def test_regions_are_drawn_by_place_gene_or_transcript(demo, tmp_path):
    cli, _ = demo
    query = """
        SELECT transcript, sequence, start_pos, end_pos, gene FROM transcripts
        JOIN transcript_genes USING (run, transcript) WHERE end_pos - start_pos > 1500 ORDER BY ALL
    """
    name, sequence, start, end, gene = cli.sql(query)[-1]
    places = (f"{sequence}:{start:,}-{end}", gene, name, sequence)
    page = report(cli, tmp_path, "tiling-transcripts", *(f"--region={place}" for place in places))
    sections = [part for part in page.split("<section") if "<h2>Region" in part]
    assert [name in texts(part, "text") for part in sections] == [True, True, True, False]
    assert f"Region {sequence}:{start:,}-{end:,}" in sections[0]
    assert len(page.encode()) < 5e6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing"], "no run named"),
        (["tiling-transcripts", "--region", "elsewhere:1-500"], "Its sequences are"),
        (["soil-model", "--region", "1-500"], "--region is for runs of transcripts"),
        (["soil-ecology", "--by", "colour"], "no sample has the attribute 'colour'"),
        (["soil-ecology", "--format", "pdf"], "Add --figures"),
    ],
)
def test_a_refusal_writes_no_file(demo, tmp_path, arguments, message):
    assert message in demo[0].fails("report", *arguments, "--output", tmp_path / "page.html")
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def awkward(tmp_path_factory, cli_at):
    """68 classes in triplicate, of which the last sample is unlike its replicates."""
    folder, rng = tmp_path_factory.mktemp("awkward"), np.random.default_rng(0)
    values = np.repeat(rng.lognormal(size=(68, 30)), 3, axis=0) * rng.uniform(0.9, 1.1, (204, 30))
    values[-1] = rng.lognormal(size=30)
    names = [(f"{label} r{n}", label) for label in CLASSES for n in range(3)]
    with (folder / "table.csv").open("w", encoding="utf-8", newline="") as file:
        header = ["sample", "kind", *(f"$otu_{n}$" for n in range(30))]
        csv.writer(file).writerows(
            [header, *([*a, *b] for a, b in zip(names, values, strict=True))]
        )
    cli = cli_at(folder / "warehouse")
    cli("ingest", "profiles", "d", folder / "table.csv", "--samples-in", "rows")
    cli("features", "d", "--name", "table")
    cli("train", "d", "--label", "kind", "--independent", "--model", "knn", "--name", "model")
    cli("ecology", "d", "--name", "views")
    return cli, values / values.sum(axis=1, keepdims=True)


def test_replicate_agreement_is_bray_curtis_to_the_mean_of_the_others(awkward, tmp_path):
    cli, shares = awkward
    page = report(cli, tmp_path, "table", "--replicates-by", "KIND")
    assert f"Outliers to check: {CLASSES[-1]} r2" in answer(page)
    query = next(query for _, query in tables(page) if "AS agreement" in query)
    found = {sample: agreement for sample, _, _, agreement in cli.sql(query)}
    for row, sample in ((0, f"{CLASSES[0]} r0"), (201, f"{CLASSES[-1]} r0")):
        others = shares[row + 1 : row + 3].mean(axis=0)
        assert found[sample] == pytest.approx(1 - braycurtis(shares[row], others))


@pytest.mark.parametrize("name", ["model", "views"])
def test_names_appear_as_typed_in_pages_and_figures(awkward, tmp_path, name):
    page = report(awkward[0], tmp_path, name, "--figures", tmp_path / "figures")
    assert "<b>bold" not in page
    assert any(cell.startswith("<b>bold</b>") for cell in texts(page, "td"))
    assert set(CLASSES) <= set(texts(page, "text"))
    assert len(page.encode()) < 5e6
    files = list((tmp_path / "figures").glob(f"{name}-*.svg"))
    assert len(files) == page.count("<svg")
    drawn = {text for file in files for text in ElementTree.parse(file).getroot().itertext()}
    assert set(AWKWARD) <= drawn


@pytest.mark.parametrize(("extension", "start"), [("pdf", b"%PDF"), ("png", b"\x89PNG")])
def test_figures_are_saved_in_other_formats(awkward, tmp_path, extension, start):
    report(awkward[0], tmp_path, "model", "--figures", tmp_path, "--format", extension)
    assert (tmp_path / f"model-confusion.{extension}").read_bytes().startswith(start)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_with_no_network_draws_the_report(awkward, tmp_path):
    report(awkward[0], tmp_path, "model")

    def browse(*options):
        command = [
            *("chromium", "--headless", "--no-sandbox", "--disable-gpu", *options),
            *(f"--user-data-dir={tmp_path / 'profile'}", "--host-resolver-rules=MAP * ~NOTFOUND"),
            (tmp_path / "model.html").as_uri(),
        ]
        return subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()

    document = browse("--dump-dom")
    assert "<b>bold" not in document
    assert set(AWKWARD) <= set(texts(document, "text"))
    browse("--window-size=1000,3500", f"--screenshot={tmp_path / 'page.png'}")
    pixels = np.round(imread(tmp_path / "page.png")[..., :3] * 255)
    rows, columns = np.nonzero((pixels == (8, 48, 107)).all(axis=2))  # a class with no mistakes
    assert len(rows) > 60 * 25
    assert np.corrcoef(rows, columns)[0, 1] > 0.9  # the confusion matrix's diagonal
