"""The pytest plugin that collects only the tests that a trial will run."""

from pathlib import Path
from typing import Any

import pytest

from .keys import names_in


class OnlyThese:
    def __init__(self, keys: list[str], files: list[str]) -> None:
        self._names = {name for key in keys for name in names_in(key)}
        self._paths = {path for file in map(Path, files) for path in (file, *file.parents)}

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return None if collection_path in self._paths else True

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> pytest.CollectReport | None:
        # pytest does not ask whether to ignore a file that its arguments name.
        if isinstance(collector, pytest.File) and collector.path not in self._paths:
            named = (argument for argument in collector.config.args if "::" in argument)
            if not any(named):
                return pytest.CollectReport(collector.nodeid, "passed", None, [])
        return None

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector, name: str) -> Any:
        if name in self._names or any("::" in argument for argument in collector.config.args):
            return None
        return []
