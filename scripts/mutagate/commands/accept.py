"""`mutagate accept`: record a survivor that no test could kill."""

import argparse
import sys
from collections.abc import Iterator, Sequence

from mutagate.commands.judging_options import usable_cores
from mutagate.errors import Exit, UsageError
from mutagate.files import install
from mutagate.mutants.generate import Rules, generate_all
from mutagate.mutants.model import Mutant
from mutagate.reports.console import Console
from mutagate.reports.outputs import LAST_REPORT, last_report
from mutagate.reports.text import edit
from mutagate.results.acceptance import Acceptance
from mutagate.results.equivalents import Anchored, Equivalents, anchored_mutants, successor
from mutagate.results.fingerprint import some_of
from mutagate.results.report import Entry
from mutagate.selection.targets import find_targets, read_sources
from mutagate.settings import Project

_WIDTH = 200  # of the code that an acceptance quotes


def add_options(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("id", nargs="?", metavar="ID", help="the mutant; any unique prefix will do")
    what.add_argument(
        "--carry",
        nargs="*",
        metavar="PATH",
        help="give acceptances their new ids, after a file was renamed or a twin came or went; "
        "PATH narrows where their mutants are looked for",
    )
    parser.add_argument("--reason", metavar="TEXT", help="why no test could kill it")


def execute(options: argparse.Namespace) -> int:
    project, console = Project.find(), Console(sys.stdout)
    equivalents = Equivalents.load(project)
    if options.carry is not None:
        if options.reason is not None:
            raise UsageError("--carry keeps each reason as it is, so it takes no --reason.")
        lines = list(_carry(project, equivalents, options.carry))
        console.paragraph("\n".join(lines) or "Every acceptance matches its mutant.")
        return Exit.OK
    if not (reason := (options.reason or "").strip()):
        raise UsageError("accept needs --reason TEXT: why no test could kill this mutant.")
    acceptance = _acceptance(_anchored(project, _survivor(project, options.id)), reason)
    name = _file_of(project, acceptance)
    superseded = [old for old, each in equivalents.files.items() if each.id == acceptance.id]
    _rewrite(project, {name: acceptance}, superseded)
    console.line(f"Accepted {acceptance.id} in {acceptance.place}:")
    console.line(f"  {acceptance.code}  →  {acceptance.mutated}")
    console.line(f"Commit {name}.")
    return Exit.OK


def _survivor(project: Project, prefix: str) -> Mutant:
    judged = last_report(project.root).entries if (project.root / LAST_REPORT).exists() else ()
    found = _starting(prefix, judged)
    if not found:
        files, _ = read_sources(project.root, find_targets(project))
        listed = generate_all(files, Rules.of(project.settings), usable_cores()).mutants
        found = _starting(prefix, [Entry(mutant) for mutant in listed])
    if not found:
        raise UsageError(
            f"no mutant has an id that starts with {prefix!r}.\n"
            "Nothing was accepted. `mutagate list` shows today's ids."
        )
    if len(found) > 1:
        ids = some_of([entry.mutant.id for entry in found])
        raise UsageError(f"{prefix!r} starts several ids: {ids}. Give more of it.")
    mutant, outcome = found[0].mutant, found[0].outcome
    if outcome.status.detected:
        killer = next(iter(outcome.killed_by), "a timeout")
        raise UsageError(
            f"{mutant.id} was killed by {killer} in the last run, so it is no equivalent.\n"
            f"Nothing was accepted. If that has changed, run `mutagate run --id {mutant.id}` first."
        )
    return mutant


def _starting(prefix: str, entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if prefix and entry.mutant.id.startswith(prefix.lower())]


def _anchored(project: Project, mutant: Mutant) -> Anchored:
    """The mutant in today's file. Its id may have passed to a twin since the last run."""
    exists = (project.root / mutant.path).is_file()
    then = anchored_mutants(mutant.file, [mutant.scope]).get(mutant.id)
    for file in read_sources(project.root, [mutant.path] if exists else [])[0]:
        now = anchored_mutants(file, [mutant.scope]).get(mutant.id)
        if then and now and then.anchor.holds(now.anchor):
            return now
    raise UsageError(
        f"{mutant.id} is in the last report, but is not a mutant of {mutant.path} as that is now.\n"
        "Nothing was accepted. Run the gate or the sweep again, and take the id from there."
    )


def _carry(project: Project, equivalents: Equivalents, paths: Sequence[str]) -> Iterator[str]:
    files = {f.path: f for f in read_sources(project.root, find_targets(project, paths))[0]}
    carried: dict[str, Acceptance] = {}
    superseded = []
    for name, old in equivalents.files.items():
        exists = (project.root / old.path).is_file()
        own = read_sources(project.root, [old.path] if exists else [])[0]
        found = [new for file in own if (new := successor(old, equivalents.mutants_in(file)))]
        if not found:
            word = old.scope.rpartition(".")[2]
            others = (file for file in files.values() if word in file.text)
            places = (anchored_mutants(file, [old.scope]) for file in others)
            found = [new for mutants in places if (new := successor(old, mutants))]
        if not found:
            yield f"{old.id} in {old.place} matches no mutant. Accept it anew, or delete {name}."
        elif len(found) > 1:
            where = some_of([each.mutant.path for each in found])
            yield f"{old.id} in {old.place} fits several files: {where}. Name one after --carry."
        elif found[0].mutant.id != old.id:
            moved = _acceptance(found[0], old.reason)
            carried[_file_of(project, moved)] = moved
            superseded.append(name)
            yield f"Carried {old.id} in {old.place} over to {moved.id} in {moved.place}."
    _rewrite(project, carried, superseded)


def _acceptance(found: Anchored, reason: str) -> Acceptance:
    mutant = found.mutant
    code, mutated = edit(mutant, _WIDTH)
    return Acceptance(mutant.id, mutant.path, mutant.scope, code, mutated, reason, found.anchor)


def _file_of(project: Project, acceptance: Acceptance) -> str:
    return f"{project.settings.equivalents.rstrip('/')}/{acceptance.file_name}"


def _rewrite(project: Project, written: dict[str, Acceptance], superseded: list[str]) -> None:
    install({project.root / name: acceptance.dump() for name, acceptance in written.items()})
    for name in superseded:
        if name not in written:  # twins can take each other's ids
            (project.root / name).unlink()
