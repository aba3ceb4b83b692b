"""The firmware. Runs on MicroPython and CPython."""
