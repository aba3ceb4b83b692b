"""Simulation and evaluation."""
