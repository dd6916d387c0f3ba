import pytest


@pytest.fixture
def gpr(write):
    """Writes a GenePix file. A spot is (probe, foreground, background), then perhaps its flag.

    `green` adds a second colour's foregrounds, on the same backgrounds.
    """

    def write_gpr(name, spots, green=None):
        columns = ["Block", "Column", "Row", "Name", "ID", "Flags", "F635 Median", "B635 Median"]
        lines = ["ATF\t1.0", "1\t8", '"Type=GenePix Results 3"']
        lines.append("\t".join(columns + (["F532 Median", "B532 Median"] if green else [])))
        for n, (probe, foreground, background, *flag) in enumerate(spots):
            cells = [
                1,
                n + 1,
                1,
                probe and f"gene {probe}",
                probe,
                *(flag or [0]),
                foreground,
                background,
            ]
            lines.append("\t".join(map(str, cells + ([green[n], background] if green else []))))
        return write(name, "\r\n".join([*lines, ""]))

    return write_gpr


@pytest.fixture
def features(cli):
    """Builds features, and returns them by sample and probe."""

    def build(dataset, *options):
        run = cli("features", dataset, *options).out.split()[2].rstrip(":")
        found = {}
        query = f"SELECT sample, feature, value FROM features WHERE run = '{run}' ORDER BY ALL"
        for sample, probe, value in cli.sql(query):
            found.setdefault(sample, {})[probe] = value
        return found

    return build
