"""Turns "these tests, with these mutants" into a trial, for every part of the engine."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Unpack, cast

from mutagate.engine.api import Listener
from mutagate.engine.conditions import Conditions
from mutagate.engine.crew import Crew
from mutagate.engine.ending import Ending, without_numbers
from mutagate.engine.routes import Route, Routes
from mutagate.engine.suite import Suite
from mutagate.engine.worker import Worker
from mutagate.runner.protocol import COLLECTED, FIXTURES, FRESH, Extras, Swap, Trial

_PATIENCE = 0.15  # CPU seconds before a test's loops are examined,
_SLOWDOWN = 20  # and this many times its own


def path_name(stage: int) -> str:
    return "fresh" if stage == FRESH else "warm" if stage >= COLLECTED else "import"


class Lab:
    suite: Suite  # these two come from the baseline
    routes: Routes

    def __init__(self, crew: Crew, conditions: Conditions, listener: Listener) -> None:
        self.crew, self.conditions, self.listener = crew, conditions, listener
        self.lock = threading.RLock()  # for the listener, and for what the workers share
        self.timings: dict[str, tuple[int, float]] = defaultdict(lambda: (0, 0.0))
        self._patience: list[float] = []
        self._start_up = 0.0
        self.whole_suite_seconds = 0.0  # of a confirmation
        self.untraced = 0.5  # how long tests take, against the baseline
        self._unswappable: set[str] = set()

    def know(self, suite: Suite, seconds: float) -> None:
        self.suite, self.routes = suite, Routes(suite)
        self.whole_suite_seconds = seconds * self.untraced
        self._start_up = _PATIENCE + 2 * suite.start_up
        self._patience = [
            _PATIENCE + _SLOWDOWN * own + 2 * shared
            for own, shared in zip(suite.seconds, suite.setup, strict=True)
        ]

    def scouting_share(self, route: Route, without: int = 0) -> float:
        """About how long all that it could affect take the lean way, against a confirmation."""
        traced = self.suite.lean_cost(route.first_affected, without)
        return self.untraced * traced / self.whole_suite_seconds

    def note(self, text: str) -> None:
        with self.lock:
            self.listener.noted(text)

    def use_one_job(self, reason: str) -> None:
        if self.crew.size > 1:
            self.crew.size = 1
            self.note(f"going on with one job: {reason}")

    def stage_for(self, route: Route) -> int:
        stage = route.import_stage if route.mutant.id in self._unswappable else route.stage
        return self.conditions.usable(min(stage, route.stage))

    def run(
        self,
        worker: Worker,
        purpose: str,
        stage: int,
        tests: Sequence[int] | None = None,
        routes: Sequence[Route] = (),
        generous: bool = False,
        hurry: bool = False,
        **extras: Unpack[Extras],
    ) -> Ending:
        """`tests` is None for the whole suite. The ending names the stage that was really used."""
        with self.crew.turn(worker):
            with self._timed("start-up of templates", count=0):
                while not worker.preload(used := worker.reach(stage)):
                    pass
            trial = cast(Trial, {"tests": None, **extras})
            if tests is not None:
                trial["tests"] = [self.suite.keys[test] for test in tests]
                if used < COLLECTED:
                    files = {self.suite.paths[test] for test in tests}
                    trial["files"] = [str(worker.workspace.root / file) for file in files]
            elif flaky := self.conditions.flaky:
                trial["ignore"] = [*flaky, *trial.get("ignore", ())]
            if routes and not generous:
                everyone = range(len(self._patience))
                extra = 0 if used == FIXTURES else 2 * self.suite.unforeseen
                trial["patience"] = [self._patience[test] + extra for test in tests or everyone]
                trial["start_up_patience"] = self._start_up
            if routes and used > routes[0].import_stage:
                trial["swap"] = self._swap(worker, *routes)
            with self._timed(f"{purpose}, {path_name(used)} path"):
                mutants = [route.mutant for route in routes]
                ending = worker.run(used, trial, mutants, 2 if generous else 1, hurry)
        if tests is None and routes and ending.passed:
            self.whole_suite_seconds = ending.seconds
        if ending.refused:
            self._unswappable.add(routes[0].mutant.id)
            stage = self.stage_for(routes[0])
            return self.run(worker, purpose, stage, tests, routes, generous, hurry, **extras)
        return ending

    def new_attempt(self, ending: Ending) -> str:
        """What containment stopped, unless the unmutated suite tries the same."""
        usual = self.conditions.usual_blocks
        return next((each for each in ending.blocked if without_numbers(each) not in usual), "")

    def _swap(self, worker: Worker, route: Route) -> Swap:
        function, mutant = route.function, route.mutant
        assert function
        return Swap(
            path=worker.workspace.path_of(mutant.path),
            name=function.name,
            line=function.first,
            source=self.routes.structure(mutant.file).alone(function, mutant),
        )

    @contextmanager
    def _timed(self, label: str, count: int = 1) -> Iterator[None]:
        started = time.monotonic()
        yield
        with self.lock:
            times, seconds = self.timings[label]
            self.timings[label] = times + count, seconds + time.monotonic() - started
