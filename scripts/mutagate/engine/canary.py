"""Proof that each way of running a trial can both pass and fail."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from mutagate.engine.lab import Lab, path_name
from mutagate.engine.order import Order
from mutagate.engine.routes import Route
from mutagate.engine.worker import Worker
from mutagate.errors import MeasureError
from mutagate.mutants.model import Mutant

# Not an Exception, so that the code under test is unlikely to catch it.
_FATAL = "raise BaseException"
_FATAL_EXPRESSION = "(_ for _ in ()).throw(BaseException)"
_CONTINUATION = re.compile(r"(elif|else|except|finally|case)\b")
_QUICK_TRIES, _WHOLE_TRIES = 4, 3


class Canaries:
    def __init__(self, lab: Lab, order: Order) -> None:
        self._lab, self._order = lab, order
        self._plan: Sequence[Route] = ()
        self._proved: set[int] = set()

    def prove(self, plan: Sequence[Route], pinned: Route | None) -> str:
        """Returns what was proved."""
        lab = self._lab
        self._plan = [route for route in plan if route.mutant.path in lab.suite.executed]
        if not self._plan and not pinned:
            return "no test loads any target, so none could be killed"
        wanted = {lab.stage_for(route) for route in self._plan if route.affected}
        wanted |= {lab.conditions.usable(route.confirmation_stage) for route in self._plan}
        stages = iter(sorted(wanted))

        def work(number: int) -> None:
            for stage in stages:
                self.ensure(lab.crew.worker(number), stage)

        lab.crew.each(min(2, lab.crew.size, len(wanted)), work)
        for stage in {min(stage, pinned.stage) for stage in wanted or [0]} if pinned else ():
            assert pinned
            self._kill_pinned(lab.crew.worker(0), pinned, stage)
        paths = sorted({path_name(lab.conditions.usable(stage)) for stage in wanted}, reverse=True)
        return f"killed, and a harmless edit passes, on each path ({', '.join(paths) or 'import'})"

    def ensure(self, worker: Worker, stage: int) -> None:
        """Also for a stage that only comes into use later, as the fresh path may."""
        lab = self._lab
        while (stage := worker.reach(stage)) not in self._proved:
            attempts = list(self._attempts(stage))
            if not attempts or any(self._discerns(worker, stage, *each) for each in attempts):
                self._proved.add(stage)
            elif stage >= 0:
                lab.conditions.distrust(stage)
            else:
                raise MeasureError(
                    f"the canary survived: the suite does not tell {attempts[-1][0].mutant.path} "
                    "from a file that only raises an error.\nNo verdict could be believed, so "
                    "nothing was measured. Check that a failing test makes pytest fail."
                )

    def _attempts(self, stage: int) -> Iterator[tuple[Route, list[int] | None]]:
        sites = {
            (route.mutant.path, route.definition if stage > route.import_stage else None): route
            for route in self._plan
            if stage <= route.import_stage or (route.running and self._fits(route, stage))
        }
        routes = self._lab.routes
        likely = {
            place: self._order.of(route, route.running or routes.of_file(route.mutant.file))[:1]
            for place, route in islice(sites.items(), 50)
        }
        cheapest = sorted(likely, key=lambda at: self._lab.suite.cost(likely[at]) or float("inf"))
        for place in cheapest[:_QUICK_TRIES]:
            if likely[place]:
                yield sites[place], likely[place]
        for place in cheapest[:_WHOLE_TRIES]:
            yield sites[place], None

    def _fits(self, route: Route, stage: int) -> bool:
        """Whether a canary can go just before the mutant, and be swapped in at this stage."""
        if not (route.function and route.statement and route.stage >= stage):
            return False
        if not route.statement.start:
            return bool(route.function.expression)
        return not _CONTINUATION.match(route.mutant.file.text, self._start_of(route))

    def _start_of(self, route: Route) -> int:
        file, line = route.mutant.file, route.lines.start
        return file.line_starts[line - 1] + len(self._lab.routes.structure(file).indent(line))

    def _discerns(self, worker: Worker, stage: int, site: Route, tests: list[int] | None) -> bool:
        file = site.mutant.file
        if stage > site.import_stage and site.function and site.function.expression:
            at = site.function.expression[1]
            edits = [(at, at, f"{first} or ") for first in (_FATAL_EXPRESSION, "None")]
        elif stage > site.import_stage:
            at = self._start_of(site)
            indent = self._lab.routes.structure(file).indent(site.lines.start)
            edits = [(at, at, f"{statement}\n{indent}") for statement in (_FATAL, "pass")]
        else:
            edits = [(0, len(file.text), f"{_FATAL}\n"), (len(file.text), len(file.text), "\n")]
        fatal, harmless = (
            replace(site, mutant=Mutant(f"canary{stage}{edit}", file, *edit, operator="canary"))
            for edit in edits
        )
        if self._lab.run(worker, "canary", stage, tests, [fatal]).passed:
            return False
        return self._lab.run(worker, "canary", stage, tests, [harmless]).passed

    def _kill_pinned(self, worker: Worker, route: Route, stage: int) -> None:
        lab = self._lab
        likely = self._order.of(route, route.running)
        for tests in ([likely] if likely else []) + [None]:
            killed = not lab.run(worker, "canary", stage, tests, [route]).passed
            if killed and lab.run(worker, "canary", stage, tests).passed:
                return
        mutant = route.mutant
        raise MeasureError(
            f"the canary survived: no test fails with mutant {mutant.id} at "
            f"{mutant.path}:{mutant.line}.\nNothing was measured. Mend the test that should kill "
            "it, or name another in the canary setting."
        )
