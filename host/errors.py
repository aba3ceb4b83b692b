"""What can go wrong in a use case. Each message names the cause and the remedy."""


class RidgelatchError(Exception):
    """Catch this for any failure. Raise one of its kinds."""


class BadInput(RidgelatchError):
    """A value or a file is unreadable, unclear, too poor or too large."""


class NotFound(RidgelatchError):
    """There is no such site, person, finger or door."""


class Conflict(RidgelatchError):
    """The request is clear, but clashes with what is already there."""


class Unconfirmed(Conflict):
    """It could widen access or lose something, so it is done only if the named argument is true."""

    def __init__(self, message: str, argument: str) -> None:
        super().__init__(message)
        self.argument = argument


class Unreachable(RidgelatchError):
    """A door, module, board or broker does not answer as it should."""


class Unavailable(RidgelatchError):
    """This computer cannot do it now: its disk, its clock, or a program that it lacks."""
