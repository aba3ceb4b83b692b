"""A simulated board that runs the unmodified firmware in a process of its own."""

from host.lab.simulation.board.process import RUNTIMES, SimulatedBoard

__all__ = ["RUNTIMES", "SimulatedBoard"]
