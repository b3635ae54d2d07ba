from pathlib import Path

import pytest

import comanip  # noqa: F401  It chooses the Pinocchio that the tests import.

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """The folder of other people's recordings, which is not part of the project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the recordings are not in ../shared/data")
    return SHARED_DATA
