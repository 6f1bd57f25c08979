"""`run --id` and `run --survivors`: a few mutants again, without losing the last report."""

import argparse
from collections.abc import Sequence
from dataclasses import replace

from mutagate.commands.judging_options import jobs_of
from mutagate.commands.sweep_plan import plan_of_files
from mutagate.errors import MeasureError, UsageError
from mutagate.files import install
from mutagate.reports.outputs import (
    LAST_REPORT,
    last_report,
    publish_to_github,
    rendered,
    rendering_for,
    write_outputs,
)
from mutagate.reports.text import count
from mutagate.results.fingerprint import some_of
from mutagate.results.report import Entry, Kind, Report
from mutagate.results.schema import to_json
from mutagate.selection.targets import find_targets, read_sources
from mutagate.settings import Project

_UPDATED = "Some mutants were judged again later. The other verdicts may predate today's tests."


class Rejudging:
    def __init__(self, project: Project, options: argparse.Namespace) -> None:
        self._project, self._options = project, options
        exists = options.survivors or (project.root / LAST_REPORT).exists()
        self._last = last_report(project.root) if exists else Report(Kind.RUN, ())
        self._current = self._as_the_code_is_now(self._last.entries)

    def plan(self, blank: Report) -> Report:
        options = self._options
        if options.survivors:
            wanted = [entry for entry in self._last.entries if entry.outcome.status.undetected]
            chosen = [self._current[e.mutant.id] for e in wanted if e.mutant.id in self._current]
            if gone := len(wanted) - len(chosen):
                note = f"The code changed, and no longer has {count(gone, 'earlier survivor')}."
                blank = replace(blank, notes=(note,))
            if options.paths:
                targets = set(find_targets(self._project, options.paths))
                chosen = [entry for entry in chosen if entry.mutant.path in targets]
        else:
            chosen = self._named(options.ids)
        return replace(blank, entries=tuple(Entry(e.mutant, door=e.door) for e in chosen))

    def write(self, report: Report) -> None:
        """The outputs hold what was judged now. The last run's report takes it in."""
        root = self._project.root
        if not self._last.entries:
            write_outputs(report, self._options, root)
            return
        entries = dict(self._current)
        for entry in report.entries:
            known = entries.get(entry.mutant.id, entry)
            entries[entry.mutant.id] = replace(known, outcome=entry.outcome, unlisted_tests=0)
        updated = replace(
            self._last,
            entries=tuple(entries.values()),
            plan="",  # verdicts from several states of the tests are no shard of any plan
            branches=self._last.branches | report.branches,
            notes=tuple(dict.fromkeys([*self._last.notes, _UPDATED])),
        )
        rendering = rendering_for(report, self._options, root)
        install(rendered(rendering, self._options) | {root / LAST_REPORT: to_json(updated)})
        publish_to_github(rendering)

    def _as_the_code_is_now(self, entries: Sequence[Entry]) -> dict[str, Entry]:
        """An id outlives edits elsewhere in its file, but its offsets do not."""
        root = self._project.root
        texts = {entry.mutant.path: entry.mutant.file.text for entry in entries}
        present = [path for path in texts if (root / path).is_file()]
        same = {f.path: f for f in read_sources(root, present)[0] if f.text == texts[f.path]}
        edited = self._generated([path for path in present if path not in same])
        moved = {entry.mutant.id: entry.mutant for entry in edited}
        current = {}
        for entry in entries:
            mutant = entry.mutant
            if mutant.path in same:
                current[mutant.id] = replace(entry, mutant=replace(mutant, file=same[mutant.path]))
            elif mutant.id in moved:
                current[mutant.id] = replace(entry, mutant=moved[mutant.id])
        return current

    def _named(self, prefixes: Sequence[str]) -> list[Entry]:
        known = self._current
        if not all(any(each.startswith(prefix) for each in known) for prefix in prefixes):
            listed = self._generated(find_targets(self._project, self._options.paths))
            known = {entry.mutant.id: entry for entry in listed} | known
        chosen = {}
        for prefix in prefixes:
            found = [prefix] if prefix in known else [i for i in known if i.startswith(prefix)]
            if not found:
                raise UsageError(
                    f"no mutant has an id that starts with {prefix!r}.\n"
                    "Its code may have changed. `mutagate list` shows today's ids."
                )
            if len(found) > 1:
                raise UsageError(
                    f"{prefix!r} starts several ids: {some_of(found)}. Give more of it."
                )
            chosen[found[0]] = known[found[0]]
        return list(chosen.values())

    def _generated(self, paths: Sequence[str]) -> Sequence[Entry]:
        if not paths:
            return ()
        project, jobs = self._project, jobs_of(self._options)
        plan = plan_of_files(project, Report(Kind.RUN, ()), paths, jobs, project.root)
        if plan.unmeasured:
            raise MeasureError("\n".join([*plan.unmeasured, "Nothing was measured."]))
        return plan.entries
