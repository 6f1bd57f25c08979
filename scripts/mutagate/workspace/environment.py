"""A thin virtual environment for one worker, and the variables of its processes.

It borrows the user's packages. As `sys.executable`, it leads every Python child of a test into the
workspace and under the guard, even one that is started with an empty environment.
"""

import os
import sys
import sysconfig
import venv
from collections.abc import Mapping
from pathlib import Path

from mutagate import runner
from mutagate.git.command import REPOSITORY_VARIABLES
from mutagate.workspace.bytecode import NO_BYTECODE_VARIABLES

RUNNER = "_mutagate_runner"
_DROPPED = (
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"),
    *(
        "PYTEST_XDIST_",
        "PYTEST_CURRENT_TEST",
        "PYTEST_DEBUG_TEMPROOT",
        "COV_CORE_",
        "COVERAGE_PROCESS_",
    ),
    *("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_ENV", "__PYVENV_LAUNCHER__"),
    *REPOSITORY_VARIABLES,
)


class _Builder(venv.EnvBuilder):
    def setup_scripts(self, context: object) -> None:
        """Nobody will activate it."""


def create_environment(folder: Path, slot: Mapping[str, object]) -> Path:
    """Returns its interpreter. `slot` is what `runner.slot.Slot` is made from."""
    builder = _Builder(symlinks=os.name != "nt")
    builder.create(folder)
    python = Path(builder.ensure_directories(folder).env_exe)
    paths = {"base": str(folder), "platbase": str(folder)}
    packages = Path(sysconfig.get_path("purelib", "venv", paths))
    (packages / RUNNER).mkdir()
    (packages / RUNNER / "__init__.py").write_text(f"__path__ = {list(runner.__path__)!a}\n")
    (packages / "mutagate.pth").write_text(f"import {RUNNER}.slot; {RUNNER}.slot.enter({slot!a})\n")
    if os.name != "nt":
        _borrow_scripts(python)
        for data in ("share", "etc"):  # packages find these from sys.prefix
            if Path(sys.prefix, data).is_dir():
                (folder / data).symlink_to(Path(sys.prefix, data))
    return python


def variables(python: Path, root: Path, home: Path, temp: Path) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(_DROPPED)}
    path = [str(python.parent), sysconfig.get_path("scripts"), inherited.get("PATH", os.defpath)]
    homes = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA") if os.name == "nt" else ("HOME",)
    return {
        # Workers must collect the same tests in the same order.
        "PYTHONHASHSEED": "0",
        **inherited,
        **NO_BYTECODE_VARIABLES,
        **dict.fromkeys(homes, str(home)),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temp)),
        "PATH": os.pathsep.join(path),
        "PWD": str(root),
        "VIRTUAL_ENV": str(python.parent.parent),
    }


def _borrow_scripts(python: Path) -> None:
    """A console script names its interpreter, which must be this one."""
    scripts = Path(sysconfig.get_path("scripts"))
    for script in scripts.iterdir() if scripts.is_dir() else ():
        borrowed = python.with_name(script.name)
        if not script.is_file() or borrowed.exists() or not os.access(script, os.R_OK):
            continue
        with script.open("rb") as file:
            first = file.readline(512)
            # pip wraps a long path, or one with spaces, in a line that sh and Python both read.
            wrapped = first.startswith(b"#!/bin/sh") and file.read(9) == b"'''exec' "
            if wrapped:
                file.readline(), file.readline()
            if not wrapped and not (first.startswith(b"#!") and b"python" in first):
                borrowed.symlink_to(script)
                continue
            launcher = f"#!/bin/sh\n'''exec' \"{python}\" \"$0\" \"$@\"\n' '''\n"
            borrowed.write_bytes(os.fsencode(launcher) + file.read())
        borrowed.chmod(0o755)
