"""The one error that users are expected to meet."""


class DataError(ValueError):
    """Something that the user can mend. The message names the cause and the remedy."""
