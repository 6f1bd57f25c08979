"""`mutagate list`: print the mutants without judging them."""

import argparse
import shlex
import sys
from pathlib import Path

from mutagate.commands.judging_options import jobs_of
from mutagate.commands.sweep_plan import plan_of_files
from mutagate.reports import findings
from mutagate.reports.console import Console, Span
from mutagate.reports.outputs import check_outputs, write_outputs
from mutagate.reports.terminal import clickable
from mutagate.reports.text import edit
from mutagate.results.report import Kind, Report
from mutagate.results.verdict import decide
from mutagate.selection.targets import find_targets
from mutagate.settings import Project

_WIDEST_CODE = 60


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH",
        help="a file or folder to mutate, in place of the source setting")  # fmt: skip
    parser.add_argument("--json", type=Path, metavar="FILE",
        help="write the mutants as a report, which `run --mutants` takes")  # fmt: skip
    parser.set_defaults(jobs=None)


def execute(options: argparse.Namespace) -> int:
    project = Project.find()
    check_outputs(options)
    targets = find_targets(project, options.paths)
    blank = Report(Kind.LIST, (), command=shlex.join(["mutagate", *options.arguments]))
    report = plan_of_files(project, blank, targets, jobs_of(options), project.root)
    write_outputs(report, options, project.root)

    console = Console(sys.stdout)
    _print_mutants(console, report, project.root)
    for problem in report.unmeasured:
        console.paragraph(problem, "red")
    if left_out := findings.left_out(report):
        console.paragraph(f"Left out: {left_out}.", "dim")
    verdict = decide(report)
    console.line(verdict.line)
    return verdict.code


def _print_mutants(console: Console, report: Report, root: Path) -> None:
    """One line each, for grep."""
    for path, entries in findings.grouped(report.entries, lambda each: each.mutant.path).items():
        place, lines = clickable(root, path), []
        for entry in entries:
            mutant = entry.mutant
            before, after = edit(mutant, _WIDEST_CODE)
            line = console.format(
                Span(f"{place}:{mutant.line}", "cyan"),
                Span(f"  {mutant.id}  {mutant.operator}", "dim"),
                f"  {before}  →  {after}",
                Span(f"  [door {entry.door.name}]" if entry.door else "", "yellow"),
            )
            lines.append(f"{line}\n")
        console.write("".join(lines))
