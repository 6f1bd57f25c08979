"""The two mutation scores."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from mutagate.results.outcome import Status
from mutagate.results.report import Entry


@dataclass(frozen=True)
class Score:
    """Counts by status. A mutant without a verdict is in neither score."""

    killed: int = 0
    timed_out: int = 0
    survived: int = 0
    uncovered: int = 0
    accepted: int = 0
    unjudged: int = 0

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> Self:
        count = Counter(entry.outcome.status for entry in entries)
        return cls(
            killed=count[Status.KILLED],
            timed_out=count[Status.TIMEOUT],
            survived=count[Status.SURVIVED],
            uncovered=count[Status.NO_COVERAGE],
            accepted=count[Status.IGNORED],
            unjudged=count[Status.NO_VERDICT] + count[Status.PENDING],
        )

    @property
    def detected(self) -> int:
        return self.killed + self.timed_out

    @property
    def undetected(self) -> int:
        return self.survived + self.uncovered

    @property
    def judged(self) -> int:
        return self.detected + self.undetected + self.accepted

    @property
    def total(self) -> int:
        return self.judged + self.unjudged

    @property
    def raw(self) -> float | None:
        """The percentage detected of all judged mutants; None where there is none."""
        return percentage(self.detected, self.judged)

    @property
    def adjusted(self) -> float | None:
        """The same, without the accepted equivalents."""
        return percentage(self.detected, self.judged - self.accepted)


def percentage(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None


def percent(value: float | None) -> str:
    """Rounded down, so that a score under a limit never reads as the limit itself."""
    return "n/a" if value is None else f"{int(value * 10) / 10:.1f}%"
