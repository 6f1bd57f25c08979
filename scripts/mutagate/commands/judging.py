"""From a plan to reports and an exit code, for run and gate alike."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from mutagate.commands.invariants import BrokenInvariant
from mutagate.commands.judging_options import add_judging_options
from mutagate.commands.signals import Interrupted, Signals
from mutagate.commands.sweep import Deferred, Sweep
from mutagate.errors import Exit, MutagateError
from mutagate.reports.outputs import check_outputs, write_outputs
from mutagate.reports.progress import Progress
from mutagate.reports.terminal import print_report
from mutagate.results.report import Report
from mutagate.results.verdict import decide
from mutagate.settings import Project

__all__ = ["Deferred", "add_judging_options", "judge", "outcome_last"]

_OUTCOMES: dict[int, str] = {
    Exit.USAGE: "REFUSED: bad usage, settings or input (exit 2)",
    Exit.UNMEASURED: "NOT MEASURED: the error above stopped the run (exit 3)",
}


def judge(
    project: Project,
    options: argparse.Namespace,
    plan: Report | Deferred,
    *,
    fail_fast: bool = False,
    budget: float | None = None,
    write: Callable[[Report], None] | None = None,
) -> int:
    """Judge the pending entries of a whole plan, and give the exit code.

    This takes the shard, applies the accepted equivalents, writes the outputs (or has `write`
    do so) and prints the summary. `budget` is in seconds.
    """
    check_outputs(options)
    signals, progress = Signals(), Progress()
    sweep = Sweep(project, options, plan, progress, signals)
    with signals.caught(), outcome_last():
        try:
            with progress:
                report = sweep.run(fail_fast, budget)
            signals.release()
            if write:
                write(report)
            else:
                write_outputs(report, options, project.root)
        except Interrupted as stop:
            _say(*sweep.way_back(), f"INTERRUPTED by {stop.name}: {sweep.standing()}")
            return stop.exit_code
        except BrokenInvariant as broken:
            _say(*broken.violations, f"RED: {broken.name} failed, so no mutant was judged")
            return Exit.RED
        except (MutagateError, OSError):
            if sweep.got_somewhere():
                _say(sweep.standing(), *sweep.way_back())
            raise
    if sweep.cut_short:
        _say(sweep.standing(), *sweep.way_back())
    print_report(report)
    return decide(report).code


@contextmanager
def outcome_last() -> Iterator[None]:
    """make and nox flatten exit codes, so an error's message ends with the outcome too."""
    try:
        yield
    except MutagateError as error:
        message, outcome = str(error).rstrip(), _OUTCOMES.get(error.exit_code, "")
        if not message.endswith(outcome):
            error.args = (f"{message}\n{outcome}",)
        raise


def _say(*lines: str) -> None:
    with suppress(OSError):  # after a hang-up there is no terminal
        print(*lines, sep="\n", file=sys.stderr)
