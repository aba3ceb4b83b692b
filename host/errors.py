"""The error that reaches the user."""


class RidgelatchError(Exception):
    """Names a cause and its remedy in one line. The command prints it and exits with status 2."""
