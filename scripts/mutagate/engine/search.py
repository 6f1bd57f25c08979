"""Looks for a mutant's killer among the tests that it can affect, likeliest first."""

from collections.abc import Iterator
from itertools import accumulate, takewhile

from mutagate.engine.controls import Controls
from mutagate.engine.lab import Lab
from mutagate.engine.ledger import Case
from mutagate.engine.order import Order
from mutagate.engine.witness import Witnesses
from mutagate.engine.worker import Worker
from mutagate.runner.protocol import COLLECTED, FRESH

_FIRST_TESTS = 25  # of one file, where collecting is a cost of each trial
_GUESSING_SHARE = 0.3  # of the suite's time, for a mutant that needs the whole suite anyway


class Search:
    def __init__(self, lab: Lab, order: Order, controls: Controls, witnesses: Witnesses) -> None:
        self._lab, self._order, self._controls, self._witnesses = lab, order, controls, witnesses
        self.leaky: set[tuple[str, int]] = set()  # definitions with a killer that never ran them

    def kills(self, worker: Worker, case: Case) -> bool:
        lab, route = self._lab, case.route
        for tests in self._rounds(case):
            while tests:
                ending = lab.run(
                    worker, "search", lab.stage_for(route), tests, [route], repeat_failure=True
                )
                if ending.passed:
                    break
                if self._witnesses.alone(worker, case, tests, ending):
                    return True
                if (failed := lab.suite.index.get(ending.culprit)) not in tests or ending.timeout:
                    case.solo = True
                    return False
                tests = tests[tests.index(failed) + 1 :]
        return False

    def _rounds(self, case: Case) -> Iterator[list[int]]:
        lab, route = self._lab, case.route
        wanted = route.affected
        if route.everywhere:
            wanted, case.solo = lab.routes.users(route), True
        if route.definition in self.leaky:
            wanted |= lab.routes.of_file(route.mutant.file)
        case.solo = case.solo or bool(wanted & self._controls.dependent)
        wanted &= ~case.searched
        case.searched |= wanted
        unusable = self._controls.dependent | lab.suite.numbers(lab.conditions.flaky)
        tests = self._order.of(route, wanted & ~unusable) if wanted & ~unusable else []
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
