from retrieval.wording import _

USUAL_CAUSES = (
    _("No such file or directory"),
    _("Not a directory"),
    _("Permission denied"),
    _("Input/output error"),
)


class InputError(Exception):
    """A file, model or vector cannot be used. The message names the cause, in one line, for a user to read."""


def cause_of(error: OSError) -> str:
    """The system's own words, as a message if they are usual ones."""
    return next((cause for cause in USUAL_CAUSES if cause == error.strerror), str(error.strerror))
