from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets beside the checkout. Tests that need it skip without it."""
    if not (SHARED / "data").is_dir():
        pytest.skip("no public data beside the checkout")
    return SHARED / "data"


@pytest.fixture(scope="session")
def oracles():
    """Generated inputs with the answers of independent tools."""
    return Path(__file__).parent / "oracles"
