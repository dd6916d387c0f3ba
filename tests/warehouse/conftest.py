import pytest


@pytest.fixture
def matrix(write):
    """Writes a small profile matrix. `first` tells its samples from those of other files."""

    def write_matrix(name="m.csv", first=1):
        rows = [f"S{n},{'ab'[n % 2]},{n},{9 + n % 2 * 40},3" for n in range(first, first + 6)]
        return write(name, "\n".join(["sample,site,100,101,102", *rows, ""]))

    return write_matrix


@pytest.fixture
def study(cli, matrix):
    """A warehouse with the runs `raw` and `built`."""
    cli("ingest", "profiles", "d", matrix(), "--name", "raw")
    cli("features", "d", "--name", "built")
    return cli
