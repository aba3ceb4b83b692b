import pytest

from device.door import service
from tests.door.rig import Rig
from tests.door.stand_ins import Ticks


@pytest.fixture(autouse=True, scope="package")
def _time_moves_only_when_told():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(service, "ticks_ms", Ticks.read)
        yield


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path)
