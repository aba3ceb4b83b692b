from tests.support.door_fixtures import rig, time_moves_only_when_told  # noqa: F401
