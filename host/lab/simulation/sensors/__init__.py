"""Simulated fingerprint modules, exact to the byte. Only `terminal` does any I/O."""
