import pytest

from host.prints import engine


@pytest.fixture(autouse=True, scope="package")
def compiled_kernels():
    engine.accelerate()
