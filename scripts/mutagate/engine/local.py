"""The engine on this machine."""

import contextlib
from collections.abc import Container, Iterable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any, Self

from mutagate.engine.api import Baseline, EngineOptions, Listener
from mutagate.engine.baseline import BaselineRun
from mutagate.engine.canary import Canaries
from mutagate.engine.conditions import Conditions
from mutagate.engine.crew import Crew
from mutagate.engine.ending import Ending
from mutagate.engine.lab import Lab
from mutagate.engine.ledger import Case
from mutagate.engine.order import Order
from mutagate.engine.rehearsal import rehearse_offline, settle_conditions
from mutagate.engine.schedule import Schedule
from mutagate.engine.worker import Stopped
from mutagate.mutants.model import Mutant
from mutagate.phrases import count
from mutagate.runner.protocol import COLLECTED, FIXTURES, FRESH
from mutagate.workspace.capabilities import Capabilities
from mutagate.workspace.snapshot import Snapshot


class Engine:
    def __init__(self, snapshot: Snapshot, options: EngineOptions, listener: Listener) -> None:
        self._snapshot, self._options, self._listener = snapshot, options, listener
        capabilities = Capabilities.detect()
        fresh = options.fresh or not capabilities.fork
        conditions = Conditions(
            capabilities,
            options.pytest_args,
            ceiling=FRESH if fresh else FIXTURES,
            identities=options.jobs > 1 or options.first_worker > 0,
            rewrite_asserts=fresh,
        )
        self._crew = Crew(snapshot, options, conditions)
        self._lab = Lab(self._crew, conditions, listener)
        self._baseline: Baseline | None = None

    def __enter__(self) -> Self:
        """Starts the baseline, so that the caller can parse meanwhile."""
        self._first_run = self._crew.start(
            lambda: BaselineRun(self._lab, self._snapshot, self._options)
        )
        self._rehearsal: Future[Ending] | None = None
        self._spares: Future[None] | None = None
        if self._options.jobs > 1:
            self._rehearsal = self._crew.start(
                lambda: rehearse_offline(self._lab, self._crew.worker(1))
            )
            self._spares = self._crew.start(partial(self._ready_spares, self._rehearsal))
        return self

    def __exit__(self, *_: object) -> None:
        self._crew.close()

    def baseline(self) -> Baseline:
        if self._baseline is None:
            self._baseline = self._establish()
        return self._baseline

    def prove(self, mutants: Sequence[Mutant], canary: Mutant | None = None) -> None:
        self.baseline()
        lab, targets = self._lab, len(self._options.targets)
        loaded = len(lab.suite.executed)
        unloaded = f", and {targets - loaded} not at all" if loaded < targets else ""
        self._listener.passed(
            "provenance", f"the tests load {count(loaded, 'target')} from the workspace{unloaded}"
        )
        with contextlib.suppress(Stopped):
            routes = [lab.routes.of(mutant) for mutant in mutants]
            self._listener.passed(
                "canary", self._canaries.prove(routes, lab.routes.of(canary) if canary else None)
            )
            self._listener.passed(
                "bytecode", "none is written, and the targets' is deleted with each edit"
            )

    def judge(self, mutants: Iterable[Mutant], critical: Container[str] = ()) -> None:
        self.baseline()
        cases = [Case(self._lab.routes.of(mutant), mutant.id in critical) for mutant in mutants]
        with contextlib.suppress(Stopped):
            self._schedule.judge(cases)

    def stop(self) -> None:
        self._crew.stop.set()

    def failing_tests(self, mutant: Mutant, node_ids: Iterable[str]) -> set[str]:
        """Which of these tests fail with the edit. One that cannot be collected does not count."""
        self.baseline()
        lab, wanted = self._lab, set(node_ids)
        route, worker = lab.routes.of(mutant), self._crew.worker(0)
        tests = [test for test, node_id in enumerate(lab.suite.node_ids) if node_id in wanted]
        failing: set[str] = set()
        while tests:
            ending = lab.run(worker, "search", lab.stage_for(route), tests, [route], stop_on=[])
            failed = [test for test in tests if lab.suite.keys[test] in ending.failed]
            failing.update(
                lab.suite.node_ids[test]
                for test in failed
                if self._schedule.controls.standing(worker, ending.stage, test).believed
            )
            # After a crash or a timeout, the rest have not run.
            tests = [t for t in tests if failed and lab.suite.keys[t] not in ending.ran]
        return failing

    @property
    def test_ids(self) -> list[str]:
        return self._lab.suite.node_ids

    @property
    def flaky(self) -> list[str]:
        return sorted(self._lab.suite.name(key) for key in self._lab.conditions.flaky)

    def timings(self) -> dict[str, tuple[int, float]]:
        return dict(self._lab.timings)

    def _establish(self) -> Baseline:
        lab, run = self._lab, self._first_run.result()
        if not run.ending.passed:
            self._abandon(self._rehearsal, self._spares)
            self._rehearsal = None
            run.insist()
        baseline = run.conclude()
        self._listener.passed(
            "baseline", f"green, with {count(baseline.tests, 'test')} in {baseline.seconds:.1f} s"
        )
        if self._rehearsal and not self._rehearsal.done():
            # The first worker has time to get its template ready.
            self._crew.worker(0).reach(COLLECTED)
        rehearsal = (
            self._rehearsal.result()
            if self._rehearsal
            else rehearse_offline(lab, self._crew.worker(0))
        )
        self._abandon(self._spares)
        settle_conditions(lab, run, rehearsal)
        if lab.conditions.ceiling < COLLECTED and (hazard := self._crew.hazard()):
            lab.note(f"each mutant repeats pytest's start-up, because after it {hazard}")
        order = Order(lab.suite, self._options.history)
        self._canaries = Canaries(lab, order)
        self._schedule = Schedule(lab, order, self._canaries)
        return baseline

    def _ready_spares(self, rehearsal: Future[Ending]) -> None:
        """While a core idles until the baseline ends. Threads make it likely that mutants wait."""
        crew, ending = self._crew, rehearsal.result()
        if ending.passed and ending.threaded and not ending.used:
            for number in range(crew.asked, crew.asked + crew.spares):
                if not self._first_run.done():
                    crew.worker(number).reach(COLLECTED)

    def _abandon(self, *jobs: Future[Any] | None) -> None:
        self._crew.abandoned.set()
        for job in filter(None, jobs):
            job.result()
        self._crew.abandoned.clear()
