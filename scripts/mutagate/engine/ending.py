"""How one trial ended, from the events that its processes wrote."""

import marshal
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from mutagate.runner.protocol import SESSION


@dataclass
class Ending:
    stage: int
    failed: dict[str, str] = field(default_factory=dict)  # node ids by key, in order
    repeated: bool = False  # the first failure came again at once, in the same process
    timeout: str = ""  # why it was stopped; the test that was running counts as failed
    code: int = 0
    seconds: float = 0.0
    crashed: bool = False  # it failed without a failing test: by its exit code, or by a signal
    ran: dict[str, str] = field(default_factory=dict)
    finished: bool = False
    skipped: frozenset[str] = frozenset()
    reached: frozenset[tuple[str, int]] = frozenset()
    unsteady: bool = False  # a test passed, and then failed in the same process
    unfit: set[str] = field(default_factory=set)  # tests that fail only when run the lean way
    chancy: set[str] = field(default_factory=set)  # tests that drew random numbers
    threaded: set[str] = field(default_factory=set)  # tests that started a thread
    refused: bool = False  # the mutant could not be swapped in
    blocked: list[str] = field(default_factory=list)
    used: set[tuple[str, str]] = field(default_factory=set)  # outside things, by kind

    @classmethod
    def read(cls, stage: int, events: bytes, code: int, timeout: str) -> Self:
        ending = cls(stage, timeout=timeout, code=code)
        running = (SESSION, SESSION)
        for kind, *details in _records(events):
            if kind == "test":
                running = (details[0], details[1])
                if details[0] != SESSION:
                    ending.ran[details[0]] = details[1]
            elif kind == "failed":
                ending.repeated = ending.repeated if ending.failed else details[2]
                ending.failed[details[0]] = details[1]
            elif kind == "done":
                ending.finished = True
                ending.skipped, ending.reached = frozenset(details[0]), frozenset(details[1])
            elif kind == "runaway":
                ending.timeout = details[0]
            elif kind == "blocked":
                ending.blocked.append(details[0])
            elif kind in ("unfit", "chancy", "threaded"):
                getattr(ending, kind).add(details[0])
            elif kind == "used":
                ending.used.add((details[0], details[1]))
            else:
                setattr(ending, kind, True)
        if (ending.timeout or code) and not (ending.failed and ending.finished):
            ending.crashed = not ending.timeout and not ending.failed
            ending.failed.setdefault(*running)
        return ending

    @property
    def passed(self) -> bool:
        return not self.failed and not self.refused

    @property
    def culprit(self) -> str:
        """The key of the first test, or the node id of the first file, that failed."""
        return next(iter(self.failed))


def _records(events: bytes) -> Iterator[Any]:
    at = 0
    # The last one is torn if its process was killed as it wrote.
    while (end := at + 4 + int.from_bytes(events[at : at + 4])) <= len(events):
        yield marshal.loads(events[at + 4 : end])
        at = end


def without_numbers(attempt: str) -> str:
    """Process ids and workers' folders differ between two makings of the same attempt."""
    return re.sub(r"\d+", "", attempt)
