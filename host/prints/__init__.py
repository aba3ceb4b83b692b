"""Prints on the host: reading files, running the device's kernels, enrolment, pictures."""
