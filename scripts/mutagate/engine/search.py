"""Looks for a mutant's killer, round by round."""

from mutagate.engine.ending import Ending
from mutagate.engine.lab import Lab
from mutagate.engine.ledger import Case
from mutagate.engine.monitor import IDLE, STALLED
from mutagate.engine.rounds import Rounds
from mutagate.engine.witness import Witnesses
from mutagate.engine.worker import Worker
from mutagate.runner.protocol import FRESH, Extras

_MOST_STALLED = 2
_REROLLS = 4


class Search:
    def __init__(self, lab: Lab, rounds: Rounds, witnesses: Witnesses) -> None:
        self._lab, self._rounds, self._witnesses = lab, rounds, witnesses
        self._unfit: set[str] = set()

    def kills(self, worker: Worker, case: Case) -> bool:
        """Tests that stall are left in `case.later`, for another call. Others may fail first."""
        hurry = not case.later
        rounds, case.later = case.later or self._rounds.of(case), []
        while rounds and len(case.later) < _MOST_STALLED:
            if not (tests := rounds.pop(0)):
                continue
            ending = self._try(worker, case, tests, hurry)
            rounds += self._second_chances(case, tests, ending)
            if ending.passed:
                continue
            failed = self._lab.suite.index.get(ending.culprit)
            rounds.insert(0, tests[tests.index(failed) + 1 :] if failed in tests else [])
            if ending.timeout in (STALLED, IDLE):
                case.put_off(tests if failed is None else [failed], idle=ending.timeout == IDLE)
            elif self._witnesses.alone(worker, case, tests, ending):
                return True
            elif failed not in tests or ending.timeout:
                case.solo, case.later = True, []
                return False
        case.later += rounds
        return False

    def _second_chances(self, case: Case, tests: list[int], ending: Ending) -> list[list[int]]:
        """For tests whose pass proves little."""
        suite = self._lab.suite
        # These failed the lean way and then passed. The mutant may fail them only the first time.
        again = suite.numbers(ending.unfit)
        if case.rerolls < _REROLLS and (
            lucky := suite.numbers(ending.chancy) & case.route.affected
        ):
            case.rerolls += 1
            again |= lucky
        return [[test for test in tests if again >> test & 1]] if again else []

    def _try(self, worker: Worker, case: Case, tests: list[int], hurry: bool) -> Ending:
        lab, route = self._lab, case.route
        stage = lab.stage_for(route)
        extras = Extras(repeat_failure=tests not in case.stalled)
        if stage != FRESH:  # the reference takes no short cut
            extras["scout"] = [*self._unfit]
        ending = lab.run(worker, "search", stage, tests, [route], hurry=hurry, **extras)
        self._unfit |= ending.unfit
        return ending
