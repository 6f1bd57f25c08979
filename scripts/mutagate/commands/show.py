"""`mutagate show`: explains one mutant, or prints it as a patch."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mutagate.commands.judging_options import usable_cores
from mutagate.commands.sweep_plan import plan_of_files
from mutagate.errors import Exit, UsageError
from mutagate.reports.console import Console
from mutagate.reports.explanation import explain
from mutagate.reports.outputs import LAST_REPORT
from mutagate.reports.patch import patch
from mutagate.reports.rendering import subfolder_of
from mutagate.results.report import Entry, Kind, Report
from mutagate.results.schema import read_report
from mutagate.selection.targets import find_targets, read_sources
from mutagate.settings import Project

_MOST_MATCHES = 5


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a mutant's id, or any unique prefix of it")
    parser.add_argument("--patch", action="store_true", help="print only a patch for git apply")
    parser.add_argument(
        "--report", type=Path, metavar="FILE", help="look in this JSON report, not the last run's"
    )


def execute(options: argparse.Namespace) -> int:
    project = Project.find()
    recorded = _find(project, options.id, options.report)
    current = _as_the_code_is_now(project, recorded)
    if options.patch:
        if not current:
            raise UsageError(
                f"{recorded.mutant.path} has changed, and no longer has this mutant.\n"
                "No patch would apply. `mutagate list` shows today's mutants."
            )
        sys.stdout.buffer.write(patch(current.mutant, subfolder_of(project.root)))
        sys.stdout.buffer.flush()
    else:
        explain(Console(sys.stdout), current or recorded, project.root, _caveat(recorded, current))
    return Exit.OK


def _find(project: Project, prefix: str, report: Path | None) -> Entry:
    last = project.root / LAST_REPORT
    judged = read_report(report or last).entries if report or last.exists() else ()
    found = _starting_with(prefix, judged)
    unparsable: Sequence[str] = ()
    if not found and not report:
        listed = _listed(project, find_targets(project))
        found, unparsable = _starting_with(prefix, listed.entries), listed.unmeasured
    if not found:
        where = f" in {report}" if report else ""
        advice = "Its code may have changed. `mutagate list` shows today's ids."
        fact = f"no mutant{where} has an id that starts with {prefix!r}."
        raise UsageError("\n".join([fact, *unparsable, advice]))
    if len(found) > 1:
        some = [f"  {e.mutant.id}  {e.mutant.path}:{e.mutant.line}" for e in found[:_MOST_MATCHES]]
        fact = f"{prefix!r} starts the ids of {len(found):,} mutants, such as:"
        raise UsageError("\n".join([fact, *some, "Give more of the id."]))
    return found[0]


def _starting_with(prefix: str, entries: Sequence[Entry]) -> list[Entry]:
    exact = [entry for entry in entries if entry.mutant.id == prefix]
    return exact or [entry for entry in entries if entry.mutant.id.startswith(prefix)]


def _as_the_code_is_now(project: Project, entry: Entry) -> Entry | None:
    """An id outlives edits elsewhere in its file, but its place does not."""
    mutant = entry.mutant
    if not (project.root / mutant.path).is_file():
        return None
    for file in read_sources(project.root, [mutant.path])[0]:
        if file.text == mutant.file.text:
            return replace(entry, mutant=replace(mutant, file=file))
    today = _listed(project, [mutant.path]).entries
    return next((replace(entry, mutant=e.mutant) for e in today if e.mutant.id == mutant.id), None)


def _listed(project: Project, paths: Sequence[str]) -> Report:
    return plan_of_files(project, Report(Kind.LIST, ()), paths, usable_cores(), project.root)


def _caveat(recorded: Entry, current: Entry | None) -> str:
    if not current:
        return "The file has changed and no longer has this mutant. This is the code as it was."
    if current.mutant.file.text != recorded.mutant.file.text:
        return "The file has changed since that verdict."
    return ""
