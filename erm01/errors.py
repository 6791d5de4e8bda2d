"""What erm01 raises and warns."""


class InputError(ValueError):
    """The data or the options cannot be used. The message names the place and the cure."""


class PUWarning(UserWarning):
    """The problem can be solved, but its answer deserves suspicion."""
