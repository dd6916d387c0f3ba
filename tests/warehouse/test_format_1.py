"""Every release must open `format-1.tar.xz` whole, and predict from it.

It holds simulated data, and the answers of the release that wrote it. Never write it again.
"""

import json
import tarfile
from pathlib import Path

import duckdb
import pytest


@pytest.fixture
def old(cli, tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    cli.row_counts = json.loads((tmp_path / "row_counts.json").read_text())
    return cli


def test_every_row_is_there_through_commands_and_the_catalog(old):
    old("check")
    with duckdb.connect(old.root / "catalog.duckdb", read_only=True) as client:
        for table, rows in old.row_counts.items():
            query = f"SELECT count(*) FROM {table}"
            assert old.value(query) == client.sql(query).fetchall()[0][0] == rows, table


@pytest.mark.parametrize(
    ("model", "dataset"),
    [("svm", "new-soils"), ("knn", "new-soils"), ("lda", "new-strains"), ("forest", "new-strains")],
)
def test_stored_models_predict_what_they_did(old, model, dataset):
    old("predict", model, dataset, "--name", f"{model}-now")
    query = (
        "SELECT sample, predicted, round(confidence, 6) FROM predictions"
        " WHERE run = '{}' ORDER BY 1"
    )
    assert old.sql(query.format(f"{model}-now")) == old.sql(query.format(f"{model}-then")) != []
