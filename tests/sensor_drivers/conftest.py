from tests.support.sensors.fixtures import clock, quick_extraction, rig_of  # noqa: F401
