"""Exit codes, and the errors that the command line prints without a traceback."""

from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    RED = 1
    USAGE = 2
    UNMEASURED = 3


class MutagateError(Exception):
    """The message gives the fact, the consequence and a safe next step."""

    exit_code: int = Exit.UNMEASURED


class UsageError(MutagateError):
    """Bad usage, settings or input file."""

    exit_code = Exit.USAGE


class MeasureError(MutagateError):
    """The run could not measure."""
