"""A small project whose sweep can be held midway, and a command that is still running."""

import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

APP = """
    def double(n):
        return n * 2

    def is_adult(age):
        return age >= 18

    def unused(n):
        if n:
            return -n

    def triple(n):
        return n * 3
"""
TESTS = """
    import os, time
    from pathlib import Path
    from app import double, is_adult, triple

    def test_double():
        assert double(3) == 6

    def test_adult():
        assert is_adult(30) and not is_adult(3)

    def test_triple():
        control = Path(os.environ["CONTROL"])
        if triple(2) == 8:
            while (control / "hold").exists():
                (control / "held").touch()
                time.sleep(0.01)
        assert triple(2) == 6
"""


def small_project(project, settings=""):
    """While `project.control` has a file `hold`, the mutant `n * 4` waits, and makes `held`."""
    project.control = project.root.parent / "control"
    project.control.mkdir()
    project.env["CONTROL"] = str(project.control)
    pyproject = f"[tool.mutagate]\nallow_write = [{str(project.control)!r}]\n{settings}"
    return project.commit({"app.py": APP, "tests/test_app.py": TESTS, "pyproject.toml": pyproject}
                          | {"conftest.py": ""})  # fmt: skip


def verdicts(report):
    files = json.loads(report.read_bytes())["files"].values()
    return {mutant["id"]: mutant["status"] for file in files for mutant in file["mutants"]}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


def processes_of(project):
    """Every process that inherited this project's environment."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("CONTROL") == str(project.control):
                found.append(process)
    return found


class Running:
    def __init__(self, process, log):
        self.process, self._log = process, log

    @property
    def output(self):
        return self._log.read_text(encoding="utf-8")

    def until(self, condition):
        def reached():
            over = self.process.poll() is not None
            found = condition()
            assert found or not over, self.output
            return found

        return wait_for(reached)

    def key(self):
        return self.until(lambda: re.search(r"--resume (\w+)\s", self.output))[1]

    def end(self, signal=None):
        if signal:
            self.process.send_signal(signal)
        return self.process.wait(120)


@contextmanager
def running(project, *arguments, module="mutagate", env=None):
    log = project.control / f"{time.monotonic_ns()}.log"
    with log.open("wb") as file:
        process = subprocess.Popen(
            [sys.executable, "-m", module, *map(str, arguments)],
            cwd=project.root if module == "mutagate" else project.control,
            env=project.env | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
        )
    with process:
        try:
            yield Running(process, log)
        finally:
            process.kill()
