import pytest

from comanip.tables.reach_files import read_reaches


@pytest.fixture(scope="session")
def planar(shared_data):
    return read_reaches(shared_data / "reaches" / "planar.csv.gz")


@pytest.fixture(scope="session")
def pointing(shared_data):
    return read_reaches(shared_data / "reaches" / "pointing_3d.csv.gz")
