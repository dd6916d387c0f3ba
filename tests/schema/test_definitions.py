from pathlib import Path

import duckdb
import pytest

from microprint.schema import definitions
from microprint.schema.definitions import needed_by, tables, views

FLAT_SIGNED = {"VARCHAR", "BOOLEAN", "TINYINT", "SMALLINT", "INTEGER", "BIGINT"}
FLAT_SIGNED |= {"FLOAT", "DOUBLE", "TIMESTAMP"}


@pytest.fixture(scope="module")
def database():
    """The DDL and the views, as DuckDB itself reads them."""
    connection = duckdb.connect()
    for path in sorted(Path(definitions.__file__).parent.glob("tables/*.sql")):
        connection.sql(path.read_text())
    for name in needed_by(" ".join(views())):
        if name in views():
            connection.sql(f"CREATE VIEW {name} AS {views()[name].query}")
    return connection


def test_our_reading_of_the_ddl_is_duckdbs(database):
    names = database.sql("SELECT table_name FROM duckdb_tables()").fetchall()
    assert sorted(name for (name,) in names) == sorted(tables())
    for table in tables().values():
        described = [row[:3] for row in database.sql(f"DESCRIBE {table.name}").fetchall()]
        ours = [(c.name, c.type, "NO" if c.required else "YES") for c in table.columns]
        assert ours == described, table.name


def test_every_table_has_a_grain_a_key_and_a_run():
    for table in tables().values():
        assert table.grain.startswith("One row"), table.name
        assert table.key[0] == table.names[0] == "run", table.name
        assert set(table.key) <= set(table.names), table.name
    assert all(view.grain.startswith("One row") for view in views().values())


def test_columns_are_flat_and_signed(database):
    for name in (*tables(), *views()):
        assert {row[1] for row in database.sql(f"DESCRIBE {name}").fetchall()} <= FLAT_SIGNED, name
