"""The firmware's settings for one table of a door file."""

from host.config.network import NetworkTable
from host.config.schema import WiegandTable


def check_network(table, folder, door_name):
    return NetworkTable.checked(table, folder).settings(door_name)


def check_wiegand(table):
    return dict(WiegandTable.checked(table, None))
