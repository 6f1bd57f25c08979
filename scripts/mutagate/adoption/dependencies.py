"""What a fresh environment must install to run the project's tests."""

import configparser
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from mutagate.errors import UsageError
from mutagate.rewriting import text_of

_REQUIREMENTS_FILES = ("*requirements*.txt", "requirements/*.txt", "test*/*requirements*.txt")


@dataclass(frozen=True)
class Dependencies:
    installs: tuple[tuple[str, ...], ...]  # each is the arguments of one pip install
    declared_in: str  # empty if the test dependencies are declared nowhere that pip can read

    @classmethod
    def of(cls, root: Path) -> Self:
        pyproject = tomllib.loads(text_of(root / "pyproject.toml"))
        is_package = _is_package(root, pyproject)
        project = [("-e", ".")] if is_package else _application(root, pyproject)
        extras = pyproject.get("project", {}).get("optional-dependencies", {}) | _extras(root)
        files = {
            file.relative_to(root).as_posix(): file.read_text("utf-8", "replace")
            for pattern in _REQUIREMENTS_FILES
            for file in sorted(root.glob(pattern))
        }
        groups = pyproject.get("dependency-groups", {})
        # What is named for tests comes before what merely holds pytest, of whichever kind.
        for choose in (_named_for_tests, _holding_pytest):
            if group := choose(groups):
                return cls((*project, ("--group", group)), f"the dependency group {group}")
            if extra := choose(extras):
                whole = [("-e", f".[{extra}]")] if is_package else [*project, tuple(extras[extra])]
                return cls(tuple(filter(None, whole)), f"the extra {extra}")
            if file := choose(files):
                return cls(tuple(dict.fromkeys([*project, ("-r", file)])), file)
        return cls(tuple(project), "")


def _is_package(root: Path, pyproject: dict[str, Any]) -> bool:
    tools = pyproject.get("tool", {})
    if False in (tools.get("uv", {}).get("package"), tools.get("poetry", {}).get("package-mode")):
        return False
    src_layout = "project" in pyproject and (root / "src").is_dir()
    return "build-system" in pyproject or src_layout or (root / "setup.py").exists()


def _application(root: Path, pyproject: dict[str, Any]) -> list[tuple[str, ...]]:
    if requirements := pyproject.get("project", {}).get("dependencies"):
        return [tuple(requirements)]
    return [("-r", "requirements.txt")] if (root / "requirements.txt").exists() else []


def _extras(root: Path) -> dict[str, list[str]]:
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(text_of(root / "setup.cfg"), "setup.cfg")
    except configparser.Error as error:
        raise UsageError(f"setup.cfg cannot be read: {error}") from None
    section = "options.extras_require"
    declared = parser[section] if parser.has_section(section) else {}
    return {name: value.strip().splitlines() for name, value in declared.items()}


def _named_for_tests(choices: Mapping[str, object]) -> str | None:
    plain = r"(requirements[-_./])?test(s|ing)?([-_./]requirements)?(\.txt)?"
    return next((name for name in choices if re.fullmatch(plain, name, re.IGNORECASE)), None)


def _holding_pytest(choices: Mapping[str, object]) -> str | None:
    holding = [name for name, content in choices.items() if "pytest" in str(content)]
    return min(holding, key=lambda name: ("test" not in name, "dev" not in name), default=None)
