"""A simulated board that runs the unmodified firmware, in its own process or in lockstep with this one."""
