"""The error that the command line shows as one message, with no traceback."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause and the remedy."""
