import pytest

from fda_core import calibrate, load_example


@pytest.fixture(scope="session")
def tecator():
    return load_example("tecator")


@pytest.fixture(scope="session")
def new(tecator):
    return tecator[172:]


@pytest.fixture(scope="session")
def calibration(tecator):
    return calibrate(tecator, "fat", "plsr", "snv+d1", split="split")
