import pytest

from tests.system.released.stored import unpack


@pytest.fixture
def owner(newcomer):
    """The owner of the released site. Its doors' own addresses lead nowhere: name the door and its port."""
    unpack("site.zip", newcomer.folder)
    return newcomer
