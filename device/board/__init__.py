"""The pins, ports and clock chip of the board."""
