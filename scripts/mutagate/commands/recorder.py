"""Listens to an engine: verdicts go to the journal first, and then to the user."""

from collections.abc import Callable

from mutagate.mutants.model import Mutant
from mutagate.reports.progress import Progress
from mutagate.results.journal import Journal
from mutagate.results.outcome import Outcome, Status


class Recorder:
    def __init__(self, journal: Journal, progress: Progress) -> None:
        self._journal, self._progress = journal, progress
        self.passed, self.noted = progress.passed, progress.note
        self.after_verdict: Callable[[Mutant, Outcome], None] = lambda *_: None

    def judged(self, mutant: Mutant, outcome: Outcome) -> None:
        replaces = mutant.id in self._journal.outcomes
        self._journal.record(mutant.id, outcome)
        if replaces:
            self._progress.advance(Outcome())
        if outcome.status is not Status.PENDING:
            self._progress.advance(outcome)
            self.after_verdict(mutant, outcome)
