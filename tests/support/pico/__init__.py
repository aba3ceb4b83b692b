"""A Raspberry Pi Pico in a cycle-counting emulator, running the real MicroPython rp2 port."""
