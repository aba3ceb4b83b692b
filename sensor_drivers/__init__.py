"""Frames and drivers for serial fingerprint modules. Runs on MicroPython and CPython."""
