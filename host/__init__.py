"""The owner's tool. Runs on CPython only."""
