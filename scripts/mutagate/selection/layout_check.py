"""The layout check: every possible door has a decision, and every decision makes sense."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from mutagate.mutants.model import SourceFile
from mutagate.mutants.syntax import Unparsable
from mutagate.selection.doors import known_files, read_layout
from mutagate.selection.layout import CRITICAL, NOT_CRITICAL, Decision
from mutagate.selection.libraries import NETWORK_MODULES
from mutagate.selection.reach import Symbols
from mutagate.selection.signs import direct_write, watched_import
from mutagate.selection.targets import find_targets, read_sources
from mutagate.settings import Project, Settings, suggestion


@dataclass(frozen=True)
class LayoutCheck:
    defined: bool  # there is a layout file
    violations: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    candidates: tuple[str, ...] = ()  # the paths of the modules that must have a decision
    unreadable: tuple[str, ...] = ()  # why some modules could not be checked
    doors: int = 0


def check_layout(project: Project, advise: bool = False) -> LayoutCheck:
    return check_modules(project, read_layout(project), find_targets(project), advise=advise)


def check_modules(
    project: Project,
    decisions: Sequence[Decision] | None,
    modules: Collection[str],
    excused: Collection[str] = (),
    advise: bool = False,
) -> LayoutCheck:
    """`excused` modules need no decision."""
    entries = decisions or ()
    known = known_files(project.root, entries, modules)
    # A folder can be a door without being part of the source.
    folders = [path for each in entries if not each.files(known) for path in each.likely_paths]
    inside = (file for folder in folders for file in (project.root / folder).glob("**/*.py"))
    known |= {file.relative_to(project.root).as_posix() for file in inside}
    named = {each: each.files(known) for each in entries}
    decided = {*excused, *(path for paths in named.values() for path in paths)}
    with_scopes = {path for each, paths in named.items() if each.scope for path in paths}
    files, unreadable = read_sources(project.root, sorted({*modules} - decided | with_scopes))

    scopes: dict[str, list[str]] = {}
    candidates: dict[str, str] = {}
    advice = []
    for file in files:
        try:
            if file.path in with_scopes:
                scopes[file.path] = Symbols(file).names
            elif sign := _undecided(file, project.settings):
                candidates[file.path] = sign
            elif advise:
                advice += _writes(file)
        except Unparsable as error:
            unreadable.append(str(error))
    faults = [f"{project.settings.layout}: {fault}" for fault in entry_faults(named, known, scopes)]
    undecided = list(candidates.values())
    if undecided:
        undecided[-1] += f"\n{lines_to_paste(project.settings.layout, candidates)}"
    return LayoutCheck(
        defined=decisions is not None,
        violations=(*faults, *undecided),
        advice=tuple(advice),
        candidates=tuple(candidates),
        unreadable=tuple(unreadable),
        doors=sum(each.critical for each in entries),
    )


def entry_faults(
    named: Mapping[Decision, Sequence[str]], known: Collection[str], scopes: Mapping[str, list[str]]
) -> Iterator[str]:
    """`named` holds the files of each entry, and `scopes` the definitions of the parsed ones."""
    doors = {(path, each.scope): each for each in named if each.critical for path in named[each]}
    for entry, paths in named.items():
        name = _quoted(entry.name)
        if not entry.reason:
            yield f"{name} has no reason. Say why it is {'' if entry.critical else 'not '}a door."
        if not paths:
            yield f"{name} names nothing: there is no such module.{_nearest(entry.place, known)}"
        elif entry.scope and all(entry.scope not in scopes.get(p, [entry.scope]) for p in paths):
            hint = _nearest(entry.scope, scopes[paths[0]])
            yield f"{name} names nothing: {paths[0]} does not define {entry.scope}.{hint}"
        elif not entry.critical:
            around = [(path, scope) for path in paths for scope in _enclosing(entry.scope)]
            holders = [doors[place] for place in around if place in doors]
            # A folder that is cleared as a whole can hold a door, as a file can.
            if holders and all(
                any((p, s) in doors for s in _enclosing(entry.scope)) for p in paths
            ):
                same = holders[0].name == entry.name
                through = "" if same else f", through {_quoted(holders[0].name)}"
                yield f"{name} is in both lists{through}. It counts as a door. Keep one entry."


def lines_to_paste(layout: str, paths: Iterable[str]) -> str:
    lines = ",\n".join(f'    {_quoted(path)}: ""' for path in paths)
    return f'Paste into "{CRITICAL}" or "{NOT_CRITICAL}" of {layout}, with a reason each:\n{lines}'


def _undecided(file: SourceFile, settings: Settings) -> str:
    libraries = NETWORK_MODULES.union(settings.network_modules)
    sign = watched_import(file, libraries, settings.write_helpers)
    return f"{file.path}:{sign.line}: imports {sign.name}, and has no decision." if sign else ""


def _writes(file: SourceFile) -> list[str]:
    with suppress(Unparsable):  # advice never fails the check
        if sign := direct_write(file):
            return [f"{file.path}:{sign.line}: deletes or writes files ({sign.name})"]
    return []


def _enclosing(scope: str) -> list[str]:
    parts = scope.split(".")
    return [".".join(parts[:count]) for count in range(len(parts), -1, -1)]


def _nearest(word: str, known: Collection[str]) -> str:
    hint = suggestion(word, sorted(known))
    return f" {hint}" if hint.endswith("?") else ""


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)
