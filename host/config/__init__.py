"""The door file."""
