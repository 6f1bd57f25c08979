"""Which tests a mutant meets on its own, and in how many processes."""

from itertools import accumulate, takewhile

from mutagate.engine.controls import Controls
from mutagate.engine.lab import Lab
from mutagate.engine.ledger import Case
from mutagate.engine.order import Order
from mutagate.runner.protocol import COLLECTED, FRESH, members

_FIRST_TESTS = 25  # of one file, where collecting is a cost of each trial
# Shares of the whole suite's time.
_SHARE_OF_A_BATCH = 0.07  # what a survivor costs that keeps its neighbours out of a batch
_WORTH_SCOUTING = 0.85  # for a mutant that would otherwise be confirmed alone
_GUESSING = 0.2  # before such a mutant meets the whole suite


class Rounds:
    def __init__(self, lab: Lab, order: Order, controls: Controls) -> None:
        self._lab, self._order, self._controls = lab, order, controls
        self.leaky: set[tuple[str, int]] = set()  # definitions with a killer that never ran them

    def of(self, case: Case) -> list[list[int]]:
        """Also settles whether passing these will make the case thorough, or leave it solo."""
        lab, route = self._lab, case.route
        likely = self._likely(case)
        first = []
        if likely and FRESH < lab.stage_for(route) < COLLECTED:
            paths = lab.suite.paths
            first = [test for test in likely if paths[test] == paths[likely[0]]][:_FIRST_TESTS]
        if route.entry:
            return [first or likely[:_FIRST_TESTS]]
        second = [test for test in likely if test not in first]
        case.thorough = not (case.solo or case.critical) and (case.thorough or self._cheap(case))
        if not case.thorough:
            case.solo = case.solo or route.everywhere
            return [first, self._guesses(second) if route.everywhere else second]
        sound = ~lab.suite.numbers(lab.conditions.flaky)
        if route.everywhere or self._controls.dependent:
            # Few suites pass in any order but their own.
            guesses = self._guesses(second) if route.everywhere else second
            return [first, guesses, list(members(lab.suite.everyone & sound))]
        others = members(lab.suite.onwards(route.first_affected) & sound)
        # In one process, so that the others see what those that run the mutant leave behind.
        return [first, list(dict.fromkeys([*second, *first, *others]))]

    def _likely(self, case: Case) -> list[int]:
        lab, route = self._lab, case.route
        wanted = lab.routes.users(route) if route.everywhere else route.affected
        if route.definition in self.leaky:
            wanted |= lab.routes.of_file(route.mutant.file)
        case.solo = case.solo or bool(wanted & self._controls.dependent)
        wanted &= ~case.searched
        case.searched |= wanted
        wanted &= ~(self._controls.dependent | lab.suite.numbers(lab.conditions.flaky))
        return self._order.of(route, wanted) if wanted else []

    def _guesses(self, tests: list[int]) -> list[int]:
        suite = self._lab.suite
        spent = accumulate(suite.seconds[test] for test in tests)
        return tests[: len([*takewhile((_GUESSING * suite.total_seconds).__gt__, spent)])]

    def _cheap(self, case: Case) -> bool:
        """Whether it pays to go on through the tests that do not run it."""
        lab, route = self._lab, case.route
        if not route.affected or lab.stage_for(route) == FRESH:
            return False
        if route.everywhere:
            return lab.scouting_share(route) < _WORTH_SCOUTING
        return lab.scouting_share(route, without=route.affected) < _SHARE_OF_A_BATCH
