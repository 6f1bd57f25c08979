"""Signals, for the commands that run the suite but have no journal to resume from."""

from collections.abc import Iterator
from contextlib import contextmanager

from mutagate.commands.signals import Interrupted, Signals
from mutagate.errors import MutagateError


@contextmanager
def exit_on_signals() -> Iterator[None]:
    try:
        with Signals().caught():
            yield
    except Interrupted as signal:
        error = MutagateError(f"interrupted by {signal.name}. Coverage was not measured.")
        error.exit_code = signal.exit_code
        raise error from None
