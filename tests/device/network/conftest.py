from contextlib import ExitStack

import pytest

from tests.support.network.broker import Broker, Listener
from tests.support.network.doors import networked_door


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start_broker(tmp_path, cleanup):
    return lambda *certificate_and_key, options=(): cleanup.enter_context(
        Broker(tmp_path, *certificate_and_key, options=options)
    )


@pytest.fixture
def broker(start_broker):
    return start_broker()


@pytest.fixture
def listen(cleanup):
    return lambda broker: cleanup.enter_context(Listener(broker))


@pytest.fixture
def listener(broker, listen):
    return listen(broker)


@pytest.fixture
def start_door(micropython_program, tmp_path, cleanup):
    return lambda table, **settings: cleanup.enter_context(networked_door(tmp_path, table, **settings))


@pytest.fixture
def online_door(broker, listener, start_door):
    """Starts a door, given changes to its [network] table, and waits until it is online."""

    def start(name="front", **changes):
        door = start_door(broker.table(**changes), name=name)
        listener.wait_for(door.topic + "/availability", b"online")
        return door

    return start
