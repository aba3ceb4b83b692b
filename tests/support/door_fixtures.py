"""For the tests of a door in this process."""

import pytest

from tests.support.rig import Rig
from tests.support.stand_ins import Ticks


@pytest.fixture(autouse=True, scope="module")
def time_moves_only_when_told():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("device.door.ticks_ms", Ticks.read)
        yield


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path)
