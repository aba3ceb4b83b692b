"""A simulated board inside this process, on virtual time. It needs nothing of the operating system."""
