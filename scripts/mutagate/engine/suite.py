"""What the baseline showed of the suite, in terms that hold for every worker."""

import os
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from statistics import median

from mutagate.runner.protocol import Trace, members
from mutagate.workspace.workspace import Workspace

_PROTOCOL_SHARE = 0.75  # of a quick test, what running it the lean way saves


class Suite:
    """A set of tests is a number, with bit N for test N."""

    def __init__(
        self, trace: Trace, workspace: Workspace, targets: Sequence[str], skipped: frozenset[str]
    ) -> None:
        tests = trace["tests"]
        self.keys = [test["key"] for test in tests]
        self.node_ids = [test["node_id"] for test in tests]
        self.seconds = [max(0.0, test["seconds"]) for test in tests]
        self.setup = [test["setup"] for test in tests]
        relative = {
            path: os.path.relpath(path, workspace.root) for path in {t["path"] for t in tests}
        }
        self.paths = [relative[test["path"]] for test in tests]
        self.index = {key: number for number, key in enumerate(self.keys)}
        self.everyone = (1 << len(tests)) - 1
        self.opaque = trace["opaque"]  # tests that may reach anything, for all that was seen
        self.unforeseen = trace["unforeseen"]
        self.threaded = 0  # tests that start a thread, which the rehearsal tells
        real = {target: workspace.path_of(target) for target in targets}
        traced = {os.path.realpath(path): lines for path, lines in trace["lines"].items()}
        self.lines = {target: traced.get(path, {}) for target, path in real.items()}
        self.loads = {t: trace["loads"][path] for t, path in real.items() if path in trace["loads"]}
        executed = set(trace["executed"])
        self.executed = {target for target, path in real.items() if path in executed}
        self.skipped, self.start_up = skipped, trace["start_up"]
        self.total_seconds = sum(self.seconds)
        saved = _PROTOCOL_SHARE * median(sorted(self.seconds)[: len(tests) // 4 + 1])
        self._lean = [max(0.0, each["seconds"] - saved * each["lean"]) for each in tests]
        self._lean_onwards = [*accumulate(reversed(self._lean))][::-1]
        self._setup_onwards = [*accumulate(reversed(self.setup), max)][::-1]
        self.names = lru_cache(maxsize=None)(self._names)

    def name(self, key: str) -> str:
        return self.node_ids[self.index[key]] if key in self.index else key or "pytest itself"

    def numbers(self, keys: Iterable[str]) -> int:
        return sum(1 << self.index[key] for key in list(keys) if key in self.index)

    def onwards(self, test: int) -> int:
        return self.everyone >> test << test

    def lean_cost(self, first: int, without: int) -> float:
        """Of the tests from `first` on, run the lean way. Those left out are among them."""
        tests = list(members(without))
        spared = sum(self._lean[test] for test in tests)
        spared += max((self.setup[test] for test in tests), default=0)
        return self._lean_onwards[first] + self._setup_onwards[first] - spared

    def cost(self, tests: Iterable[int]) -> float:
        return sum(self.seconds[test] + self.setup[test] for test in tests)

    def _names(self, tests: int) -> tuple[str, ...]:
        return tuple(self.node_ids[number] for number in members(tests))
