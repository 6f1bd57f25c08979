"""Hands the work to the workers: searches, then confirmations, and controls in between."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

from mutagate.engine.batches import take_batch
from mutagate.engine.canary import Canaries
from mutagate.engine.confirmation import Confirmation
from mutagate.engine.controls import Controls
from mutagate.engine.hash_seeds import OtherSeeds
from mutagate.engine.lab import Lab
from mutagate.engine.ledger import Case, Ledger
from mutagate.engine.order import Order
from mutagate.engine.rounds import Rounds
from mutagate.engine.search import Search
from mutagate.engine.witness import Witnesses
from mutagate.engine.worker import Worker
from mutagate.errors import MeasureError
from mutagate.runner.protocol import COLLECTED

Task = Callable[[Worker], object]

# Controls and early confirmations only let verdicts out sooner, so each gets a small share of time.
_RECHECK_SECONDS = 0.5
_BATCH_SECONDS = 10.0
_PAUSE_FACTOR = 30
_FINAL_TRIES = 5


class Schedule:
    def __init__(self, lab: Lab, order: Order, canaries: Canaries) -> None:
        self._lab, self._canaries = lab, canaries
        self._ledger = Ledger(lab)
        self.controls = Controls(lab, self._ledger)
        witnesses = Witnesses(lab, self._ledger, self.controls, order)
        rounds = Rounds(lab, order, self.controls)
        self._search = Search(lab, rounds, witnesses)
        self._seeds = OtherSeeds(lab, self._ledger, self.controls, order)
        self._confirmation = Confirmation(
            lab, self._ledger, self.controls, witnesses, rounds, self._seeds.admit
        )
        self._changed = threading.Condition(lab.lock)
        self._busy = self._final_tries = self._regular = 0
        self._finished = False
        self._idle: deque[Case] = deque()
        self._due: dict[str, float] = {}

    def judge(self, cases: Iterable[Case]) -> None:
        self._ledger.waiting += sorted(cases, key=self._urgency)
        now = time.monotonic()
        pause = _PAUSE_FACTOR * self._lab.whole_suite_seconds / self._lab.crew.size
        self._due = {"recheck": now + _RECHECK_SECONDS, "batch": now + max(_BATCH_SECONDS, pause)}
        self._final_tries, self._finished = 0, False
        crew = self._lab.crew
        # A worker costs a start-up, which one mutant would not repay.
        self._regular = max(2, len(self._ledger.waiting) // 2)
        crew.each(crew.size + crew.spares, self._work)

    def _urgency(self, case: Case) -> tuple[bool, float]:
        """After doors, code that is tested with threads: its mutants wait, best beside others."""
        tests = case.route.running
        threaded = tests & self._lab.suite.threaded
        return not case.critical, -threaded.bit_count() / (tests.bit_count() or 1)

    def _work(self, number: int) -> None:
        while task := self._next(number):
            try:
                task(self._lab.crew.worker(number))
            except BaseException:
                self._lab.crew.stop.set()
                raise
            finally:
                with self._changed:
                    self._busy -= 1
                    self._changed.notify_all()

    def _next(self, number: int) -> Task | None:
        crew = self._lab.crew
        with self._changed:
            while not crew.stop.is_set():
                regular = number < min(crew.size, self._regular)
                if task := self._choose() if regular else self._choose_wait():
                    self._busy += 1
                    return task
                if self._finished or (regular and not self._busy):
                    break
                self._changed.wait()
            self._finished = True
            self._changed.notify_all()
        return None

    def _choose_wait(self) -> Task | None:
        """A spare worker takes only mutants whose tests wait, and so uses no core."""
        alone = self._lab.crew.size == 1 or self._lab.conditions.may_collide
        return partial(self._settle, self._idle.popleft()) if self._idle and not alone else None

    def _choose(self) -> Task | None:
        ledger, pool, now = self._ledger, self._confirmation.pool, time.monotonic()
        if ledger.held and now > self._due["recheck"]:
            return self._paced("recheck", _RECHECK_SECONDS, self.controls.recheck)
        if pool and (not ledger.waiting or now > self._due["batch"]):
            return self._paced("batch", _BATCH_SECONDS, partial(self._confirm, take_batch(pool)))
        if ledger.waiting:
            return partial(self._settle, ledger.waiting.popleft())
        if self._idle:
            return partial(self._settle, self._idle.popleft())
        if self._seeds.pool:
            return partial(self._seeds.settle, take_batch(self._seeds.pool))
        if not self._busy and ledger.last_kill > ledger.last_pass:
            return self._pass_once_more
        return None

    def _paced(self, name: str, least: float, task: Task) -> Task:
        self._due[name] = float("inf")

        def run(worker: Worker) -> None:
            started = time.monotonic()
            task(worker)
            pause = _PAUSE_FACTOR * (time.monotonic() - started) / self._lab.crew.size
            self._due[name] = time.monotonic() + max(least, pause)

        return run

    def _settle(self, case: Case, worker: Worker) -> None:
        case.started = time.monotonic()
        if case.route.affected:
            self._canaries.ensure(worker, self._lab.stage_for(case.route))
        if self._search.kills(worker, case):
            return
        if case.later:
            case.pause()
            with self._lab.lock:
                (self._idle if case.idle else self._ledger.waiting).appendleft(case)
            return
        if case.solo or case.critical:
            self._canaries.ensure(worker, self._confirmation.stage_for(case))
            self._confirmation.solo(worker, case)
            return
        case.pause()
        with self._lab.lock:
            self._confirmation.pool.append(case)

    def _confirm(self, batch: list[Case], worker: Worker) -> None:
        if not self._confirmation.scout_instead(batch):
            self._canaries.ensure(worker, min(map(self._confirmation.stage_for, batch)))
            self._confirmation.batch(worker, batch)

    def _pass_once_more(self, worker: Worker) -> None:
        if not self.controls.whole_suite(worker, COLLECTED):
            self._final_tries += 1
        if self._final_tries == _FINAL_TRIES:
            raise MeasureError(
                "the suite does not pass again after the last kill, so the kills cannot be "
                "believed. Look for flaky tests."
            )
