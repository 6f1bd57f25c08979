"""The pytest plugin that runs one trial's tests and tells the engine what happened."""

import time
from collections.abc import Generator
from typing import Any, NoReturn

import pytest

from . import internals
from .compiled import Compiler
from .denials import refusal_behind, refusal_in
from .guard import Guard
from .protocol import SESSION, Trial
from .runaway import Watchdog
from .slot import Slot
from .unpatched import os

_PASS_REPEATS = 8
_REPEAT_SECONDS = 0.02  # after the first repeat, no more are started once this has passed


class TrialRun:
    def __init__(self, slot: Slot, guard: Guard, compiler: Compiler, trial: Trial) -> None:
        self._slot, self._guard, self._compiler, self._trial = slot, guard, compiler, trial
        self._pid = os.getpid()
        self._clock = [time.perf_counter]  # out of the reach of libraries that freeze time
        self._ignored = set(trial.get("ignore", ()))
        self._keys: dict[pytest.Item, str] = {}
        self._patience: dict[str, float] = {}
        self._key = SESSION
        self._failed = False
        self._skipped: list[str] = []
        self._watchdog = Watchdog(slot, self._give_up) if "patience" in trial else None

    def run(self, session: pytest.Session, items: dict[str, pytest.Item]) -> NoReturn:
        """Run the chosen tests, and leave without pytest's summary or Python's clean-up."""
        keys = self._trial["tests"] or []
        patience = dict(zip(keys, self._trial.get("patience", ()), strict=False))
        chosen = [(key, items[key]) for key in keys if key in items]
        for index, (key, item) in enumerate(chosen):
            # Naming the parent as next keeps the wider fixtures for a repeat.
            following = chosen[index + 1][1] if index + 1 < len(chosen) else item.parent
            self._begin(key, item, patience.get(key))
            if self._fails(item, following):
                again = self._trial.get("repeat_failure") and index == 0
                self._record_failure(item.nodeid, bool(again and self._fails(item, following)))
                if self._must_stop():
                    break
            elif self._trial.get("repeat_pass") and not self._keeps_passing(item, following):
                self._slot.emit("unsteady")
        self._leave(session, chosen[-1][1].nodeid if chosen else "")

    def watch(self, items: dict[str, pytest.Item]) -> None:
        """For the whole suite, which pytest's own loop runs."""
        self._keys = {item: key for key, item in items.items()}
        self._patience = dict(zip(items, self._trial.get("patience", ()), strict=False))

    def report(self) -> None:
        if self._watchdog:
            self._watchdog.disarm()
        if os.getpid() == self._pid:
            self._slot.emit("done", self._skipped, list(self._compiler.reached))

    def begin_start_up(self) -> None:
        if self._watchdog:
            self._watchdog.arm(self._trial.get("start_up_patience"))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        if item not in self._keys:
            return (yield)
        self._begin(self._keys[item], item, self._patience.get(self._keys[item]))
        result = yield
        if self._failed:
            self._record_failure(item.nodeid)
            if self._must_stop() and self._trial.get("verbose"):
                item.session.shouldfail = "stopping at this failure"
            elif self._must_stop():
                self._leave(item.session, item.nodeid)
        return result

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed and self._key in self._ignored:
            report.outcome, report.longrepr = "skipped", ("", 0, "not believed")
        elif report.failed:
            self._failed = True
            if refusal := refusal_in(report.capstdout + report.capstderr, self._guard):
                self._slot.emit("blocked", refusal)
        elif report.skipped and not hasattr(report, "wasxfail"):
            self._skipped.append(self._key)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        if not self._trial.get("verbose"):
            internals.explain_failures_with(collector, self._explain)
        if isinstance(collector, pytest.File):
            self._slot.emit("test", collector.nodeid, collector.nodeid)
        report = yield
        if report.failed:
            file = next((n for n in collector.listchain() if isinstance(n, pytest.File)), None)
            self._key = file.nodeid if file else SESSION
            self._record_failure(self._key)
            if self._must_stop() and not self._trial.get("verbose"):
                self._leave(collector.session, self._key)
        return report

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        if self._trial.get("verbose") and call.excinfo:
            self._explain(call.excinfo.value)

    def _begin(self, key: str, item: pytest.Item, patience: float | None) -> None:
        self._key, self._failed = key, False
        self._slot.emit("test", key, item.nodeid)
        if not self._trial.get("verbose"):
            internals.explain_failures_with(item, self._explain)
        if self._watchdog:
            self._watchdog.arm(patience)

    def _fails(self, item: pytest.Item, following: Any) -> bool:
        self._failed = False
        # The hook, not runtestprotocol(): its wrappers apply the warning filters.
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        return self._failed

    def _keeps_passing(self, item: pytest.Item, following: Any) -> bool:
        started = self._clock[0]()
        for _ in range(_PASS_REPEATS):
            if self._fails(item, following):
                self._failed = False
                return False
            if self._clock[0]() - started > _REPEAT_SECONDS:
                break
        return True

    def _explain(self, error: BaseException) -> str:
        if refusal := refusal_behind(error, self._guard):
            self._slot.emit("blocked", refusal)
        return type(error).__name__

    def _must_stop(self) -> bool:
        return "stop_on" not in self._trial or self._key in self._trial["stop_on"]

    def _record_failure(self, node_id: str, repeated: bool = False) -> None:
        self._failed = True
        if os.getpid() == self._pid:  # a test's own fork may come back through here
            self._slot.emit("failed", self._key, node_id, repeated)

    def _leave(self, session: pytest.Session, node_id: str) -> NoReturn:
        try:
            # Fixtures may hold things that are not ours to abandon, such as a database.
            internals.tear_down(session)
        except BaseException:
            if not self._failed and self._key not in self._ignored:
                self._record_failure(node_id)
        self.report()
        os._exit(0)

    def _give_up(self, reason: str) -> NoReturn:
        self._slot.emit("runaway", reason)
        os._exit(0)
