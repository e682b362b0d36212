"""The one exception that users are meant to read."""


class ChromacutError(ValueError):
    """Bad or ambiguous input. The message names the cause and the remedy."""
