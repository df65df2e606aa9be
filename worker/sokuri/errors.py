"""The error that the command line prints as one line."""


class SokuriError(Exception):
    """Says what was wrong, where, and what to do. Never holds a secret."""
