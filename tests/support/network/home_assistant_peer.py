"""The real Home Assistant with only its MQTT integration, to be run by a Python that has it installed.

Arguments: a folder, and the broker's port, username and password. It prints each change of an entity as a
line of JSON, and reads lines of `SERVICE ENTITY`.
"""

import asyncio
import json
import sys
from types import MappingProxyType

from homeassistant import bootstrap, config_entries, core, loader


def show(event):
    if state := event.data["new_state"]:
        print(json.dumps({"entity": state.entity_id, "state": state.state, **state.attributes}), flush=True)


async def main(folder, port, username, password):
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    hass.config.components.update({"http", "file_upload"})  # as if loaded, so that it serves nothing
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hass.bus.async_listen("state_changed", core.callback(show))
    await hass.async_start()
    login = {"broker": "127.0.0.1", "port": int(port), "username": username, "password": password}
    await hass.config_entries.async_add(
        config_entries.ConfigEntry(
            domain="mqtt",
            title="MQTT",
            data=login | {"protocol": "5"},
            options={},
            source="user",
            unique_id=None,
            version=2,
            minor_version=1,
            discovery_keys=MappingProxyType({}),
            subentries_data=None,
        )
    )
    while line := await asyncio.to_thread(sys.stdin.readline):
        service, entity = line.split()
        await hass.services.async_call(entity.partition(".")[0], service, {"entity_id": entity})
    await hass.async_stop()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
