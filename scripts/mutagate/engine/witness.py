"""A kill needs a witness: a test that fails with the mutant, and passes the same way without."""

from collections.abc import Sequence
from contextlib import nullcontext

from mutagate.engine.controls import Controls, Standing
from mutagate.engine.ending import Ending
from mutagate.engine.lab import Lab
from mutagate.engine.ledger import Case, Ledger
from mutagate.engine.order import Order
from mutagate.engine.worker import Worker
from mutagate.runner.protocol import FRESH

_REPEATS, _REPEATS_OF_A_SUSPECT = 2, 6
_FEWEST_TRIES, _MOST_TRIES, _ENOUGH_FAILURES = 4, 10, 3


class Witnesses:
    def __init__(self, lab: Lab, ledger: Ledger, controls: Controls, order: Order) -> None:
        self._lab, self._ledger, self._controls, self._order = lab, ledger, controls, order

    def alone(self, worker: Worker, case: Case, tests: Sequence[int], ending: Ending) -> bool:
        """Credit the failure that ended a run of `tests`, if its test is a witness on its own."""
        lab, key = self._lab, ending.culprit
        at_start_up, timed_out = key not in lab.suite.index, bool(ending.timeout)
        test = self._first_in(key, tests) if at_start_up else lab.suite.index[key]
        standing = self._controls.standing(worker, ending.stage, test)
        if not standing.believed:
            case.solo = case.solo or at_start_up or standing is Standing.DEPENDENT
            return False
        if ending.timeout and case.critical:
            ending = lab.run(worker, "timeout", FRESH, [test], [case.route], generous=True)
        elif not at_start_up and tests[0] != test:
            ending = self._isolated(worker, case, tests, ending)
        if self.excuse(case, ending):
            return False
        if ending.passed:  # it took the tests before it, or chance
            if timed_out or not (found := self._fails_often(worker, case, test, ending.stage)):
                case.solo = True
                return False
            ending = found
        elif not self._fails_again(worker, case, test, ending, standing):
            self._doubt(case, ending.culprit)
            return False
        self._order.learn(case.route, test)
        killer = ending.failed[ending.culprit] or lab.suite.node_ids[test]
        self._ledger.hold(case, ending, test, killer)
        return True

    def in_order(self, worker: Worker, case: Case, ending: Ending) -> bool:
        """Credit the failure that ended the whole suite, in the suite's own order."""
        lab, key = self._lab, ending.culprit
        repeats = _REPEATS_OF_A_SUSPECT if key in lab.conditions.suspect else _REPEATS
        if not self._controls.whole_suite(worker, ending.stage):
            return False
        for _ in range(0 if ending.timeout else repeats):
            again = lab.run(
                worker, "repeat", ending.stage, None, [case.route], ignore=[*case.excused]
            )
            if key not in again.failed:
                self._doubt(case, key)
                return False
        last = next(reversed(ending.ran.values()), lab.suite.node_ids[0])
        self._ledger.hold(case, ending, None, ending.failed[key] or last)
        return True

    def excuse(self, case: Case, ending: Ending) -> bool:
        """A failure that containment may have caused is no kill."""
        if attempt := self._lab.new_attempt(ending):
            case.attempt = case.attempt or attempt
            case.excused[ending.culprit] = attempt
            case.solo = True
        return bool(attempt)

    def _isolated(self, worker: Worker, case: Case, tests: Sequence[int], ending: Ending) -> Ending:
        """The same failure without the tests that ran before it, or else a passing ending."""
        lab, test = self._lab, self._lab.suite.index[ending.culprit]
        if ending.timeout and not ending.blocked and test in tests:
            # Waiting for it again would cost far more than this control.
            before = lab.run(worker, "control", ending.stage, tests[: tests.index(test) + 1])
            return ending if before.passed else Ending(ending.stage)
        return lab.run(worker, "repeat", ending.stage, [test], [case.route], repeat_failure=True)

    def _fails_again(
        self, worker: Worker, case: Case, test: int, ending: Ending, standing: Standing
    ) -> bool:
        lab, key, stage = self._lab, ending.culprit, ending.stage
        if key in lab.conditions.suspect and not ending.timeout:
            return bool(self._fails_often(worker, case, test, stage))
        if lab.conditions.services:
            # Away from the other workers, and around a pass that shows the service to be up.
            with lab.crew.alone(worker):
                if not self._controls.still_passes(worker, stage, test):
                    return False
                steady = not self._again(worker, case, test, stage).passed
        else:
            at_start_up = key not in lab.suite.index and ending.code >= 0
            steady = bool(ending.timeout or at_start_up)
            steady = steady or (ending.repeated and standing is Standing.STEADY)
            # It went wrong in two processes. Passes without the mutant cost less than a third wait.
            stalled = [test] in case.stalled
            steady = steady or (stalled and self._controls.never_fails(worker, stage, test))
            again = (self._again(worker, case, test, stage) for _ in range(_REPEATS))
            steady = steady or not any(run.passed for run in again)
        return steady or bool(self._fails_often(worker, case, test, stage))

    def _fails_often(self, worker: Worker, case: Case, test: int, stage: int) -> Ending | None:
        """A mutant may fail a sound test only by chance, as through random.choice."""
        failures = []
        for number in range(1, _MOST_TRIES + 1):
            # A collision with another worker must not count.
            alone = self._lab.conditions.may_collide
            with self._lab.crew.alone(worker) if alone else nullcontext():
                run = self._again(worker, case, test, stage)
            failures += [run] if run.failed and not self._lab.new_attempt(run) else []
            if len(failures) == _ENOUGH_FAILURES:
                return run if self._controls.never_fails(worker, stage, test) else None
            if number == _FEWEST_TRIES and not failures:
                break
        return None

    def _again(self, worker: Worker, case: Case, test: int, stage: int) -> Ending:
        return self._lab.run(worker, "repeat", stage, [test], [case.route])

    def _doubt(self, case: Case, key: str) -> None:
        if key in self._lab.conditions.flaky:
            return
        jobs = self._lab.crew.size
        self._controls.suspect(key)
        case.solo = True
        if self._lab.crew.size == jobs:  # otherwise it was a collision, and the test is sound
            case.excused[key] = "it does not fail every time"

    def _first_in(self, file: str, tests: Sequence[int]) -> int:
        keys = self._lab.suite.keys
        return next((test for test in tests if keys[test].startswith(f"{file}::")), tests[0])
