"""Which test is likeliest to kill a mutant soon. Only the speed depends on this."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import lru_cache

from mutagate.engine.routes import Route
from mutagate.engine.suite import Suite
from mutagate.runner.protocol import members

_WORD = re.compile(r"[A-Z]?[a-z]{3,}")
_OUT_OF_ORDER = 3
_FIXED_COST = 0.001  # seconds; below this, a test's own time says little


class Order:
    def __init__(self, suite: Suite, history: Mapping[str, str]) -> None:
        self._suite, self._history = suite, history
        self._numbers = {node_id: number for number, node_id in enumerate(suite.node_ids)}
        self._killers: dict[object, list[int]] = defaultdict(list)  # the latest is last
        self._carried: dict[object, set[int]] = defaultdict(set)
        self._by_cost = lru_cache(maxsize=256)(self._rank)

    def learn(self, route: Route, test: int) -> None:
        if not route.affected >> test & 1:
            self._carried[route.definition].add(test)
        for place in _places(route):
            self._killers[place] = [*(t for t in self._killers[place][-30:] if t != test), test]

    def proven(self, route: Route) -> list[int]:
        """The last killer of this mutant, then those of its neighbours."""
        last = self._numbers.get(self._history.get(route.mutant.id, ""))
        near = (test for place in _places(route) for test in reversed(self._killers[place]))
        return list(dict.fromkeys([*([] if last is None else [last]), *near]))

    def of(self, route: Route, tests: int) -> list[int]:
        function = route.function
        names = [route.mutant.path.rpartition("/")[2]]
        names += [*function.classes, function.name] if function else []
        last = self._numbers.get(self._history.get(route.mutant.id, ""))
        # A neighbour's killer may see this mutant through a cache, without running its line.
        carried = self._carried[route.definition]
        first = [t for t in self.proven(route) if tests >> t & 1 or t == last or t in carried]
        return list(dict.fromkeys([*first, *self._by_cost(tests, " ".join(names))]))

    def _rank(self, tests: int, names: str) -> list[int]:
        """First come cheap tests, those named after the code, and each function's first case."""
        suite, words = self._suite, {word.lower() for word in _WORD.findall(names)}
        cases: Counter[str] = Counter()
        likeness: dict[str, int] = {}
        costs = {}
        for test in members(tests):
            function = suite.keys[test].rpartition("#")[0]
            if function not in likeness:
                lowered = function.lower()
                likeness[function] = 1 + 2 * sum(word in lowered for word in words)
            cases[function] += 1
            cost = suite.seconds[test] + suite.setup[test] + _FIXED_COST
            costs[test] = cost * cases[function] ** 0.5 / likeness[function]
        ranked = sorted(costs, key=costs.__getitem__)
        # Out of the suite's order, tests would set up their wider fixtures again and again.
        rest = sorted(ranked[_OUT_OF_ORDER:], key=lambda test: test + 1 if suite.setup[test] else 0)
        return ranked[:_OUT_OF_ORDER] + rest


def _places(route: Route) -> list[object]:
    return [(route.mutant.path, route.lines), route.definition]
