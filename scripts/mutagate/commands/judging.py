"""From a plan to reports and an exit code, for run and gate alike."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from mutagate.commands.invariants import BrokenInvariant
from mutagate.commands.judging_options import add_judging_options
from mutagate.commands.signals import Interrupted, Signals
from mutagate.commands.sweep import Deferred, Sweep
from mutagate.errors import Exit, MeasureError, MutagateError
from mutagate.reports.outputs import check_outputs, write_outputs
from mutagate.reports.progress import Progress
from mutagate.reports.terminal import print_report
from mutagate.results.report import Report
from mutagate.results.verdict import decide
from mutagate.settings import Project

__all__ = ["Deferred", "add_judging_options", "judge", "outcome_last"]

_OUTCOMES: dict[int, str] = {
    Exit.USAGE: "REFUSED: bad usage, settings or input; see the error above.",
    Exit.UNMEASURED: "COULD NOT MEASURE: the error above stopped the run.",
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
    with outcome_last():
        check_outputs(options)
        signals, progress = Signals(), Progress()
        sweep = Sweep(project, options, plan, progress, signals)
        ledger = sweep.ledger
        try:
            with signals.caught(), progress:
                report = sweep.run(fail_fast, budget)
                signals.release()
                if write:
                    write(report)
                else:
                    write_outputs(report, options, project.root)
        except Interrupted as stop:
            _say(*ledger.way_back(), f"INTERRUPTED by {stop.name}: {ledger.standing()}.")
            return stop.exit_code
        except BrokenInvariant as broken:
            _say(*broken.violations, f"RED: {broken.name} failed, so no mutant was judged.")
            return Exit.RED
        except (MeasureError, OSError):
            if ledger.outcomes:
                _say(f"Stopped: {ledger.standing()}.", *ledger.way_back())
            raise
        if ledger.unjudged():
            _say(f"Stopped: {ledger.standing()}.", *ledger.way_back())
        print_report(report)
        return decide(report).code


@contextmanager
def outcome_last() -> Iterator[None]:
    """make and nox flatten exit codes, so an error's message ends with the outcome too."""
    try:
        with Signals().caught():
            yield
    except Interrupted as stop:
        stopped = MutagateError(f"the command did not finish.\nINTERRUPTED by {stop.name}.")
        stopped.exit_code = stop.exit_code
        raise stopped from None
    except MutagateError as error:
        message, outcome = str(error).rstrip(), _OUTCOMES.get(error.exit_code, "")
        if not message.endswith(outcome):
            error.args = (f"{message}\n{outcome}",)
        raise


def _say(*lines: str) -> None:
    with suppress(OSError):  # after a hang-up there is no terminal
        print(*lines, sep="\n", file=sys.stderr)
