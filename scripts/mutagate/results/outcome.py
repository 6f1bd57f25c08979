"""What happened to one mutant."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    """The values are those of the mutation-testing-report-schema."""

    KILLED = "Killed"
    TIMEOUT = "Timeout"
    SURVIVED = "Survived"
    NO_COVERAGE = "NoCoverage"
    IGNORED = "Ignored"
    NO_VERDICT = "RuntimeError"
    PENDING = "Pending"

    @property
    def detected(self) -> bool:
        return self in (Status.KILLED, Status.TIMEOUT)

    @property
    def undetected(self) -> bool:
        """The whole suite passes with the mutant, and nobody has accepted that."""
        return self in (Status.SURVIVED, Status.NO_COVERAGE)


@dataclass(frozen=True, slots=True)
class Outcome:
    status: Status = Status.PENDING
    killed_by: tuple[str, ...] = ()  # pytest node ids
    covered_by: tuple[str, ...] = ()  # the tests that reach it; mutants of a line share the tuple
    reason: str = ""
    seconds: float = 0.0
