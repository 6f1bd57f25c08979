"""Runs without any mutant, which decide whether a test's failure can be believed."""

import time
from enum import Enum, auto

from mutagate.engine.ending import Ending
from mutagate.engine.lab import Lab
from mutagate.engine.ledger import Ledger
from mutagate.engine.worker import Worker
from mutagate.errors import MeasureError
from mutagate.runner.protocol import COLLECTED, FRESH

_RETRIES = 3
_MANY = 30


class Standing(Enum):
    STEADY = auto()  # passes alone, again and again
    ONCE = auto()  # passes alone, but only once in a process
    DEPENDENT = auto()  # passes only after other tests
    FLAKY = auto()

    @property
    def believed(self) -> bool:
        return self in (Standing.STEADY, Standing.ONCE)


class Controls:
    def __init__(self, lab: Lab, ledger: Ledger) -> None:
        self._lab, self._ledger = lab, ledger
        self._standings: dict[tuple[int, int, int], Standing] = {}
        self._sound: set[int] = set()
        self.dependent = 0

    def standing(self, worker: Worker, stage: int, test: int) -> Standing:
        """Shared by all the mutants that the test kills."""
        lab = self._lab
        if lab.suite.keys[test] in lab.conditions.flaky:
            return Standing.FLAKY
        place = (lab.conditions.generation, stage, test)
        if place not in self._standings:
            self._standings[place] = self._examine(worker, stage, test)
        if self._standings[place] is Standing.DEPENDENT:
            self.dependent |= 1 << test
        return self._standings[place]

    def still_passes(self, worker: Worker, stage: int, test: int) -> bool:
        """For a test that has passed alone before. Raises if the whole suite has gone red."""
        if self._alone(worker, stage, test).passed:
            return True
        with self._lab.crew.alone(worker):
            if not any(self._alone(worker, stage, test).passed for _ in range(_RETRIES)):
                self.whole_suite(worker, stage)
        self.disbelieve(self._lab.suite.keys[test])
        return False

    def never_fails(self, worker: Worker, stage: int, test: int) -> bool:
        """Enough passes to rule out a test that fails by chance as often as a mutant makes it."""
        if test not in self._sound:
            if not all(self.still_passes(worker, stage, test) for _ in range(_MANY)):
                return False
            self._sound.add(test)
        return self.still_passes(worker, stage, test)

    def recheck(self, worker: Worker) -> None:
        """Release the held kills whose tests pass now."""
        lab, kills = self._lab, list(self._ledger.held)
        stages = {kill.test: kill.stage for kill in kills if kill.test is not None}
        if any(kill.test is None for kill in kills):
            self.whole_suite(worker, COLLECTED)
        elif stages:
            ending = lab.run(worker, "control", COLLECTED, sorted(stages), stop_on=[])
            for test, stage in stages.items():
                if (key := lab.suite.keys[test]) in ending.failed or key not in ending.ran:
                    self.still_passes(worker, stage, test)
            self._ledger.release(kills)

    def whole_suite(self, worker: Worker, stage: int) -> Ending | None:
        """Its ending if it passed at once. None if not, and the cause has been dealt with."""
        lab, started = self._lab, time.monotonic()
        first = lab.run(worker, "control", stage)
        if self.as_in_baseline(first):
            self._ledger.suite_passed(started)
            return first
        keys = self._deviations(first)
        with lab.crew.alone(worker):
            for path in [first.stage] * _RETRIES + [FRESH] * 2:
                again = lab.run(worker, "control", path, verbose=path == FRESH)
                if not keys & self._deviations(again):
                    break
            else:
                name = lab.suite.name(min(keys))
                raise MeasureError(
                    f"the suite no longer passes without any mutant: {name} has changed its "
                    f"result.\n{worker.output()}\nA service that the tests need may have stopped. "
                    "The kills that it could have caused were dropped. Mend it, and resume."
                )
        if path == first.stage:
            for key in keys & lab.suite.index.keys():
                self.disbelieve(key)
        else:
            lab.conditions.distrust(first.stage)
            self.dependent = 0
        return None

    def as_in_baseline(self, ending: Ending) -> bool:
        return not self._deviations(ending)

    def disbelieve(self, key: str) -> None:
        """The test has both passed and failed without any mutant."""
        if not self._blame_collision(key):
            self._lab.conditions.flaky.add(key)
            self._ledger.revoke(key)

    def suspect(self, key: str) -> None:
        """The test has both passed and failed with one mutant."""
        if not self._blame_collision(key) and key not in self._lab.conditions.suspect:
            self._lab.conditions.suspect.add(key)
            self._lab.note(
                f"{self._lab.suite.name(key)} failed with one mutant and then passed, so its kills "
                "are checked more often"
            )
            self._ledger.revoke(key)

    def _blame_collision(self, key: str) -> bool:
        lab = self._lab
        if lab.crew.size == 1 or not lab.conditions.may_collide:
            return False
        lab.use_one_job(f"{lab.suite.name(key)} failed beside another worker, and passes alone")
        self._standings.clear()
        self._ledger.revoke(None)
        return True

    def _deviations(self, ending: Ending) -> set[str]:
        """A test that skips itself when its service is gone would let mutants survive."""
        lab = self._lab
        return ({*ending.failed} | (ending.skipped - lab.suite.skipped)) - lab.conditions.flaky

    def _examine(self, worker: Worker, stage: int, test: int) -> Standing:
        first = self._alone(worker, stage, test, repeat=True)
        if first.passed and not first.unsteady:
            return Standing.STEADY
        with self._lab.crew.alone(worker):
            retries = 0 if first.timeout else _RETRIES
            results = {
                first.passed,
                *(self._alone(worker, stage, test).passed for _ in range(retries)),
            }
        if len(results) == 1:
            return Standing.ONCE if first.passed else Standing.DEPENDENT
        self.disbelieve(key := self._lab.suite.keys[test])
        flaky = key in self._lab.conditions.flaky
        return Standing.FLAKY if flaky else self._examine(worker, stage, test)

    def _alone(self, worker: Worker, stage: int, test: int, repeat: bool = False) -> Ending:
        ending = self._lab.run(worker, "control", stage, [test], repeat_pass=repeat)
        if (key := self._lab.suite.keys[test]) not in ending.ran:
            ending.failed.setdefault(key, key)
        return ending
