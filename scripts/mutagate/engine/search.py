"""Looks for a mutant's killer among the tests that it can affect, likeliest first."""

import math
from collections.abc import Iterator
from itertools import accumulate, takewhile

from mutagate.engine.controls import Controls
from mutagate.engine.ending import Ending
from mutagate.engine.lab import Lab
from mutagate.engine.ledger import Case
from mutagate.engine.monitor import IDLE, STALLED
from mutagate.engine.order import Order
from mutagate.engine.witness import Witnesses
from mutagate.engine.worker import Worker
from mutagate.runner.protocol import COLLECTED, FRESH, Extras, members

_FIRST_TESTS = 25  # of one file, where collecting is a cost of each trial
_ALWAYS_AFFORDABLE = 0.06  # seconds for scouting the whole suite
_MOST_STALLED = 2
_REROLLS = 4
_LEAST_PER_TEST = 0.0001
_GUESSING_SHARE = 0.3  # of the suite's time, for a mutant that needs the whole suite anyway


class Search:
    def __init__(self, lab: Lab, order: Order, controls: Controls, witnesses: Witnesses) -> None:
        self._lab, self._order, self._controls, self._witnesses = lab, order, controls, witnesses
        self.leaky: set[tuple[str, int]] = set()  # definitions with a killer that never ran them
        self._unfit: set[str] = set()
        self._scouting_seconds: float | None = None

    def kills(self, worker: Worker, case: Case) -> bool:
        """Tests that stall are left in `case.later`, for another call. Others may fail first."""
        lab, hurry, rerolls = self._lab, not case.later, 0
        rounds, case.later = case.later or list(self._rounds(case)), []
        while rounds:
            if not (tests := rounds.pop(0)):
                continue
            if (ending := self._try(worker, case, tests, hurry)).passed:
                if ending.chancy and rerolls < _REROLLS:  # they may have passed by luck
                    rerolls += 1
                    rounds.append([t for t in tests if lab.suite.keys[t] in ending.chancy])
                continue
            failed = lab.suite.index.get(ending.culprit)
            rounds.insert(0, tests[tests.index(failed) + 1 :] if failed in tests else [])
            if ending.timeout in (STALLED, IDLE):
                case.idle = ending.timeout == IDLE
                case.later.append([failed] if failed is not None else tests)
                case.stalled.append(case.later[-1])
                if len(case.later) == _MOST_STALLED:
                    case.later += rounds
                    break
                continue
            # It went wrong in two processes, and a third wait would add little.
            ending.repeated = ending.repeated or tests in case.stalled
            if self._witnesses.alone(worker, case, tests, ending):
                return True
            if failed not in tests or ending.timeout:
                case.solo, case.later = True, []
                break
        if case.later:
            return False
        if case.solo or case.critical or not case.route.affected:
            return False
        budget = lab.whole_suite_seconds / 2 if case.route.everywhere else 0
        case.thorough = case.thorough or self.can_scout_all(worker, budget)
        if not case.thorough:
            case.solo = case.route.everywhere
            return False
        tests = self._everyone()
        if (ending := self._try(worker, case, tests)).passed:
            return False
        case.solo = True
        return self._witnesses.alone(worker, case, tests, ending)

    def can_scout_all(self, worker: Worker, budget: float) -> bool:
        """Whether running every test the lean way takes less than this many seconds."""
        budget, seconds = max(budget, _ALWAYS_AFFORDABLE), self._lab.suite.seconds
        if self._scouting_seconds is None:
            # Measuring costs a run, so not where the baseline's times already rule it out.
            overhead = 2 * min(seconds)
            if sum(max(0, each - overhead) / 4 + _LEAST_PER_TEST for each in seconds) > budget:
                return False
            ending = self._lab.run(worker, "control", COLLECTED, self._everyone(), scout=[])
            self._unfit |= ending.unfit
            usable = ending.passed and ending.stage != FRESH
            self._scouting_seconds = ending.seconds if usable else math.inf
        return self._scouting_seconds < budget

    def _try(self, worker: Worker, case: Case, tests: list[int], hurry: bool = False) -> Ending:
        lab, route = self._lab, case.route
        stage = lab.stage_for(route)
        extras = Extras(repeat_failure=tests not in case.stalled)
        if stage != FRESH:  # the reference takes no short cut
            extras["scout"] = [*self._unfit]
        ending = lab.run(worker, "search", stage, tests, [route], hurry=hurry, **extras)
        if ending.unfit:  # or the mutant fails such a test only the first time
            self._unfit |= ending.unfit
            case.solo = True
        return ending

    def _everyone(self) -> list[int]:
        suite = self._lab.suite
        return list(members(suite.everyone & ~suite.numbers(self._lab.conditions.flaky)))

    def _rounds(self, case: Case) -> Iterator[list[int]]:
        lab, route = self._lab, case.route
        wanted = lab.routes.users(route) if route.everywhere else route.affected
        if route.definition in self.leaky:
            wanted |= lab.routes.of_file(route.mutant.file)
        case.solo = case.solo or bool(wanted & self._controls.dependent)
        wanted &= ~case.searched
        case.searched |= wanted
        wanted &= ~(self._controls.dependent | lab.suite.numbers(lab.conditions.flaky))
        tests = self._order.of(route, wanted) if wanted else []
        if route.everywhere:
            budget = _GUESSING_SHARE * lab.suite.total_seconds
            spent = accumulate(lab.suite.seconds[test] for test in tests)
            tests = tests[: max(_FIRST_TESTS, len([*takewhile(budget.__gt__, spent)]))]
        if tests and FRESH < lab.stage_for(route) < COLLECTED:
            paths = lab.suite.paths
            first = [test for test in tests if paths[test] == paths[tests[0]]][:_FIRST_TESTS]
            yield first
            tests = [test for test in tests if test not in first]
        yield tests
