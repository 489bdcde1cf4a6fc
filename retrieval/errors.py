class InputError(Exception):
    """A file, model or vector cannot be used. The message names the cause, in one line, for a user to read."""
