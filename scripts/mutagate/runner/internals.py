"""The only user of pytest's private names."""

from collections.abc import Callable
from typing import Any

import pytest


def explain_failures_with(
    item: pytest.Item | pytest.Collector, explain: Callable[[BaseException], str]
) -> None:
    """Formatting a traceback costs more than most tests do."""

    def brief(excinfo: pytest.ExceptionInfo[BaseException], style: object = None) -> str:
        return explain(excinfo.value)

    vars(item).update(repr_failure=brief, _repr_failure_py=brief)


def tear_down(session: pytest.Session) -> None:
    session._setupstate.teardown_exact(None)


def set_up_session_fixture(item: Any, name: str) -> None:
    """As if `item` had asked for it. No fork will tear it down, since each has only a copy."""
    state = item.session._setupstate
    state.setup(item.session)
    item._request.getfixturevalue(name)
    item._initrequest()
    state.stack[item.session][0].clear()


def discard_captured_output(config: pytest.Config) -> None:
    """Forks share the capture files, so one that is killed leaves its output to the next."""
    manager: Any = config.pluginmanager.get_plugin("capturemanager")
    capture = getattr(manager, "_global_capturing", None)
    for name in ("out", "err"):
        if (file := getattr(getattr(capture, name, None), "tmpfile", None)) is not None:
            file.seek(0)
            file.truncate()
