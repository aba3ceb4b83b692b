"""Time and memory, measured: `python -m tests.benchmarks`."""
