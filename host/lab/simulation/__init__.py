"""Simulated fingers, sensors and boards."""
