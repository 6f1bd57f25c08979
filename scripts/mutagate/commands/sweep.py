"""The stages of judging a plan, in order."""

import argparse
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from mutagate.commands.canary import pinned_canary
from mutagate.commands.inputs import Inputs
from mutagate.commands.invariants import Invariants
from mutagate.commands.judging_options import command_line, jobs_of
from mutagate.commands.recorder import Recorder
from mutagate.commands.signals import OutOfTime, Signals
from mutagate.commands.stopwatch import Stopwatch
from mutagate.engine.api import Baseline, EngineOptions
from mutagate.errors import Exit, MeasureError, UsageError
from mutagate.mutants.model import Mutant, SourceFile
from mutagate.reports.progress import Progress
from mutagate.results.equivalents import Equivalents
from mutagate.results.fingerprint import plan_digest, some_of
from mutagate.results.history import History
from mutagate.results.journal import Journal, open_journal
from mutagate.results.outcome import Outcome
from mutagate.results.report import Branches, Entry, Kind, Report
from mutagate.results.verdict import decide
from mutagate.selection.shards import part_of
from mutagate.settings import Project
from mutagate.workspace.capture import Capture, capture

if TYPE_CHECKING:
    from mutagate.engine.local import Engine


@dataclass(frozen=True)
class Deferred:
    """A plan that is made from the snapshot's files, while the baseline runs."""

    targets: Sequence[str]
    make: Callable[[Path], Report]  # takes the snapshot's project root
    from_head: Sequence[str] = ()


class Sweep:
    def __init__(
        self,
        project: Project,
        options: argparse.Namespace,
        plan: Report | Deferred,
        progress: Progress,
        signals: Signals,
    ) -> None:
        self._project, self._options, self._given = project, options, plan
        self._progress, self._signals = progress, signals
        self._equivalents = Equivalents.load(project)
        self._invariants = Invariants(project, progress, isinstance(plan, Report) and plan.advisory)
        self._watch = Stopwatch()
        self._timings: dict[str, tuple[int, float]] = {}
        self._journal: Journal | None = None
        self._report: Report | None = None  # our shard of the plan, once that is known
        self.cut_short = False

    def run(self, fail_fast: bool, budget: float | None) -> Report:
        self._watch.lap("start")
        try:
            with ExitStack() as stack:
                try:
                    self._stages(stack, fail_fast, budget)
                finally:
                    self._signals.hold()
        except OutOfTime:
            self.cut_short = True
            self._amend(unmeasured=[f"the budget of {budget:g} s ran out"])
        self._watch.lap("clean up")
        if self._options.verbose:
            print(*self._watch.table(self._timings), sep="\n", file=sys.stderr)
        return self._finished()

    def got_somewhere(self) -> bool:
        return bool(self._report and self._journal and self._journal.outcomes)

    def standing(self) -> str:
        if not self._report:
            return "the mutants were not counted yet"
        done = len(self._journal.outcomes) if self._journal else 0
        return f"{done} of {len(self._report.entries)} mutants judged"

    def way_back(self) -> list[str]:
        key = self._journal.key if self._journal else self._options.resume
        return [f"To go on: {command_line(self._options.arguments, key)}"] if key else []

    def _stages(self, stack: ExitStack, fail_fast: bool, budget: float | None) -> None:
        project, options, given = self._project, self._options, self._given
        if options.invariants:
            self._invariants.hold_layout()
        from_head = given.from_head if isinstance(given, Deferred) else ()
        snapshot = stack.enter_context(capture(project, from_head))
        inputs = Inputs.of(project, snapshot, options)
        if isinstance(given, Report):
            self._adopt(given, snapshot, inputs)
        targets = given.targets if isinstance(given, Deferred) else _paths(self._entries)
        if not targets and not options.resume:
            return
        _check_private(snapshot, targets)
        command = command_line(options.arguments)
        journal = self._journal = stack.enter_context(
            open_journal(project.root, command, inputs.fingerprint, options.resume)
        )
        if self._report:
            journal.hold_plan(self._report.plan)
        self._progress.note(f"If this run stops, add --resume {journal.key}")
        if budget is not None:
            stack.enter_context(self._signals.deadline(budget - self._watch.seconds))
        history = History.load(project.root)
        canary = pinned_canary(project, snapshot.root, targets, history)
        stack.callback(_remember, history, journal, project.root)
        recorder = Recorder(journal, self._progress)
        self._watch.lap("snapshot")

        traced = sorted({*targets, canary.path} if canary else targets)
        engine = stack.enter_context(self._engine(snapshot, traced, history, recorder))
        stack.callback(lambda: journal.record_flaky(engine.flaky))
        if isinstance(given, Deferred):
            journal.hold_plan(self._adopt(given.make(snapshot.root), snapshot, inputs).plan)
            self._watch.lap("plan")
        if not self._entries:
            return
        baseline = self._preflight(engine, snapshot, canary)
        if fail_fast:
            recorder.after_verdict = self._stopper(engine)
        with ThreadPoolExecutor(1) as background:
            branches = background.submit(_branches, baseline, _paths(self._entries))
            self._judge(engine, journal)
            self._report = replace(self._plan, branches=branches.result())
        self._timings = engine.timings()

    def _adopt(self, plan: Report, snapshot: Capture, inputs: Inputs) -> Report:
        shard = self._options.shard
        files = {entry.mutant.path: entry.mutant.file for entry in plan.entries}
        _check_current(snapshot.root, files.values())
        self._report = replace(
            plan,
            entries=part_of(plan.entries, shard) if shard else plan.entries,
            plan=plan_digest(plan, inputs.revision, inputs.fingerprint.settings),
            shard=shard,
        )
        return self._report

    def _engine(
        self, snapshot: Capture, targets: list[str], history: History, recorder: Recorder
    ) -> "Engine":
        from mutagate.engine.local import Engine

        settings, options = self._project.settings, self._options
        wishes = EngineOptions(
            targets=tuple(targets),
            jobs=jobs_of(options),
            fresh=options.engine == "fresh",
            pytest_args=(*settings.pytest_args, *options.pytest_args),
            allow_write=settings.allow_write,
            project_coverage=options.invariants,
            history=history.killers,
        )
        return Engine(snapshot, wishes, recorder)

    def _preflight(self, engine: "Engine", snapshot: Capture, canary: Mutant | None) -> Baseline:
        try:
            baseline = engine.baseline()
        except MeasureError as error:
            raise MeasureError(f"{str(error).rstrip()}{_left_behind(snapshot)}") from None
        self._watch.lap("wait for the baseline")
        if self._options.invariants:
            self._invariants.hold_floor(baseline)
            self._watch.lap("coverage floor")
        engine.prove([entry.mutant for entry in self._entries], canary)
        self._watch.lap("provenance, canary and bytecode")
        return baseline

    def _judge(self, engine: "Engine", journal: Journal) -> None:
        rest = [entry for entry in self._entries if entry.mutant.id not in journal.outcomes]
        rest.sort(key=lambda entry: entry.door is None)
        self._progress.start(len(self._entries), len(self._entries) - len(rest))
        critical = {entry.mutant.id for entry in rest if entry.door}
        if rest:
            engine.judge([entry.mutant for entry in rest], critical)
        self._watch.lap("judge")

    def _stopper(self, engine: "Engine") -> Callable[[Mutant, Outcome], None]:
        in_doors = {entry.mutant.id: entry for entry in self._entries if entry.door}

        def stop_if_red(mutant: Mutant, outcome: Outcome) -> None:
            if mutant.id in in_doors:
                entry = replace(in_doors[mutant.id], outcome=outcome)
                alone = Report(Kind.GATE, (entry,), advisory=self._plan.advisory)
                if decide(self._equivalents.applied(alone)).code == Exit.RED:
                    self.cut_short = True
                    engine.stop()

        return stop_if_red

    def _amend(self, unmeasured: Sequence[str]) -> None:
        self._report = replace(self._plan, unmeasured=(*self._plan.unmeasured, *unmeasured))

    def _finished(self) -> Report:
        plan, outcomes = self._plan, self._journal.outcomes if self._journal else {}
        entries = (replace(e, outcome=outcomes.get(e.mutant.id, Outcome())) for e in plan.entries)
        report = replace(
            plan,
            entries=tuple(entries),
            command=command_line(self._options.arguments),
            seconds=self._watch.seconds,
            flaky=tuple(self._journal.flaky if self._journal else ()),
            violations=tuple(dict.fromkeys([*plan.violations, *self._invariants.violations])),
        )
        return self._equivalents.applied(report)

    @property
    def _plan(self) -> Report:
        if self._report is None:
            raise MeasureError("the run stopped before its mutants were counted.")
        return self._report

    @property
    def _entries(self) -> tuple[Entry, ...]:
        return self._plan.entries


def _paths(entries: Iterable[Entry]) -> list[str]:
    return sorted({entry.mutant.path for entry in entries})


def _branches(baseline: Baseline, paths: list[str]) -> dict[str, Branches]:
    from mutagate.ratchet.measure import branches_by_file

    return branches_by_file(baseline.coverage_file, baseline.coverage_root, paths)


def _remember(history: History, journal: Journal, root: Path) -> None:
    history.learn(journal.outcomes)
    with suppress(OSError):  # it only saves time, and must not hide why a run ended
        history.save(root)


def _left_behind(snapshot: Capture) -> str:
    if not snapshot.too_large:
        return ""
    return (
        f"\nIgnored by git and too large to copy: {some_of(list(snapshot.too_large))}. "
        "If the tests need one, name it in the copy_ignored setting."
    )


def _check_private(snapshot: Capture, targets: Iterable[str]) -> None:
    for path in targets:
        file = (snapshot.root / path).resolve()
        if not file.is_relative_to(snapshot.tree):
            raise UsageError(
                f"{path} leads out of the checkout, to {file}, which must not be mutated.\n"
                "Nothing was measured. Leave it out with the exclude setting."
            )
        if not file.is_file():
            raise UsageError(
                f"{path} is not in the copy of the project: git ignores it, or it lies in an "
                "environment or a cache.\nNothing was measured. Name it in the copy_ignored "
                "setting, or leave it out with the exclude setting."
            )


def _check_current(root: Path, files: Iterable[SourceFile]) -> None:
    for file in files:
        with suppress(FileNotFoundError):  # _check_private explains that
            if (root / file.path).read_bytes().decode(file.encoding, "replace") != file.text:
                raise MeasureError(
                    f"{file.path} changed while the run was starting.\n"
                    "Nothing was measured. Run the command again."
                )
