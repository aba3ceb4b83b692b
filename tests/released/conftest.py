import pytest

from tests.owner.conftest import newcomer  # noqa: F401
from tests.released.stored import unpack


@pytest.fixture
def owner(newcomer):  # noqa: F811
    """The owner of the released site. Its doors' own addresses lead nowhere: name the door and its port."""
    unpack("site.zip", newcomer.folder)
    return newcomer
