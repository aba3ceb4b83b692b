"""A simulated board that runs the unmodified firmware, in its own process or in lockstep with this one."""

from host.lab.simulation.board.process import RUNTIMES, SimulatedBoard

__all__ = ["RUNTIMES", "SimulatedBoard"]
