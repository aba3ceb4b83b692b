"""Tightens the machine code that viper makes for an RP2040, where code takes heap."""
