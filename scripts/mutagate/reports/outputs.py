"""The options that ask for report files, and the writing of those files."""

import argparse
import importlib
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mutagate.errors import UsageError
from mutagate.files import install, state_folder
from mutagate.results.report import Kind, Report
from mutagate.results.schema import read_report, to_json

LAST_REPORT = ".mutagate/last.json"

# Each but the first is a module of this package with render(rendering), imported when asked for.
FORMATS = {
    "json": "the full report, from which the others can be made",
}


@dataclass(frozen=True)
class Rendering:
    """A report, and what the formats need to know besides."""

    report: Report
    subfolder: str = ""  # the project root in its repository, with a final /, or empty
    earlier: Report | None = None  # what to compare with

    @cached_property
    def json(self) -> bytes:
        return to_json(self.report)

    def as_format(self, name: str) -> bytes:
        if name == "json":
            return self.json
        content: bytes = importlib.import_module(f"mutagate.reports.{name}").render(self)
        return content


def add_output_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reports")
    for name, job in FORMATS.items():
        group.add_argument(f"--{name}", type=Path, metavar="FILE", help=f"write {job}")


def asked_for(options: argparse.Namespace) -> dict[str, Path]:
    given = {name: getattr(options, name, None) for name in FORMATS}
    return {name: Path(path) for name, path in given.items() if path is not None}


def check_outputs(options: argparse.Namespace) -> None:
    """Refuse now what would otherwise fail after the whole run."""
    taken: dict[Path, str] = {}
    for name, path in asked_for(options).items():
        other = taken.setdefault(path.resolve(), name)
        problem = f"--{other} names the same file" if other != name else _unusable(path)
        if problem:
            raise UsageError(
                f"--{name} {path}: {problem}.\nNothing was written. Name another file."
            )


def write_outputs(report: Report, options: argparse.Namespace, root: Path) -> None:
    """Every format asked for. A report with verdicts also becomes the last run's."""
    rendering = Rendering(report, _subfolder(root))
    contents = {path: rendering.as_format(name) for name, path in asked_for(options).items()}
    if report.kind in (Kind.RUN, Kind.GATE):
        state_folder(root)
        contents[root / LAST_REPORT] = rendering.json
    install(contents)


def last_report(root: Path) -> Report:
    if not (root / LAST_REPORT).exists():
        raise UsageError(
            f"no run has finished in this project: there is no {LAST_REPORT}.\n"
            "Start with `mutagate run`."
        )
    return read_report(root / LAST_REPORT)


def _unusable(path: Path) -> str:
    if str(path) == "-":
        return "a report goes to a file (/dev/stdout is one)"
    if path.suffix == ".py":  # `run --json app.py`, with the report's name forgotten
        return "that is the name of a Python file"
    if os.path.isdir(path):
        return "it is a folder"
    if os.path.exists(path) and not path.is_file():  # a device or a pipe is written in place
        return ""
    folder = next(each for each in path.resolve().parents if os.path.exists(each))
    if not folder.is_dir():
        return f"{folder} is not a folder"
    return "" if os.access(folder, os.W_OK | os.X_OK) else f"{folder} is not writable"


def _subfolder(root: Path) -> str:
    """Code hosts name files from the top of the repository."""
    top = next((each for each in (root, *root.parents) if (each / ".git").exists()), root)
    return "".join(f"{part}/" for part in root.relative_to(top).parts)
