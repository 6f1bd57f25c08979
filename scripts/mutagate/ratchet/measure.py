"""Turns coverage.py's data into counts by file, whatever the current folder is."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from coverage import Coverage, CoverageData
from coverage.exceptions import CoverageException
from coverage.files import PathAliases, find_python_files
from coverage.python import PythonFileReporter

from mutagate.errors import MeasureError, MutagateError
from mutagate.ratchet.config import policy_of, read_config, reporter
from mutagate.ratchet.policy import Policy
from mutagate.ratchet.tally import FileCoverage, Tally
from mutagate.results.report import Branches


class Measurement:
    """Data that was recorded under `root`, read with the settings and the source found there."""

    def __init__(self, coverage: Coverage, root: Path) -> None:
        self._coverage, self._root = coverage, root
        self._recorded: set[str] = set()
        self.policy: Policy = policy_of(coverage, root)

    def add(self, file: Path) -> None:
        arcs: dict[str, set[tuple[int, int]]] = defaultdict(set)
        tracers = {}
        aliases = self._aliases()
        with closing(CoverageData(str(file))) as data:
            data.read()
            if data.measured_files() and not data.has_arcs():
                raise MeasureError(
                    f"{file} was recorded without branches.\nThe floor counts them. "
                    "Set branch = true in coverage's run settings, and record it again."
                )
            for name in data.measured_files():
                if path := self._path_of(name, aliases):
                    self._recorded.add(path)
                    arcs[self._absolute(path)].update(data.arcs(name) or ())
                    tracers[self._absolute(path)] = data.file_tracer(name) or ""
        self._coverage.get_data().add_arcs(arcs)
        ran = {name: tracer for name, tracer in tracers.items() if tracer and arcs[name]}
        self._coverage.get_data().add_file_tracers(ran)

    def files(self, named_root: Path) -> dict[str, FileCoverage]:
        """Every file that counts. Absolute patterns in the settings speak of `named_root`."""
        everything = sorted(self._recorded.union(self._never_imported(named_root)))
        files = {}
        for path in self.policy.reported(everything, named_root.as_posix()):
            try:
                files[path] = self.file(path)
            except MeasureError:
                if not self.policy.ignore_errors and path.endswith(".py"):
                    raise
        if not Tally.of(files.values()).lines_run:
            raise MeasureError(
                "the coverage data holds no line of this project.\nNothing was measured. Check "
                "coverage's source, include and omit settings, and that the tests import the "
                "checkout (pip install -e .) and not an installed copy."
            )
        return files

    def file(self, path: str) -> FileCoverage:
        try:
            # The public analysis2 and branch_stats would each parse the file.
            analysis = self._coverage._analyze(self._absolute(path))
        except (CoverageException, SyntaxError, RecursionError) as error:
            raise MeasureError(f"coverage.py cannot analyse {path}: {error}") from None
        return FileCoverage(
            analysis.statements, analysis.missing, analysis.branch_stats(), analysis.excluded
        )

    def statements_at(self, path: str, lines: Iterable[int]) -> set[int]:
        """The first lines of the statements that these lines belong to."""
        if not path.endswith(".py"):
            return set(lines)
        return PythonFileReporter(self._absolute(path), self._coverage).translate_lines(lines)

    def _absolute(self, path: str) -> str:
        return os.path.realpath(self._root / path)

    def _aliases(self) -> PathAliases:
        aliases = PathAliases()
        for first, *others in filter(None, self._coverage.config.paths.values()):
            for pattern in others:
                aliases.add(pattern, str(self._root / first))
        return aliases

    def _path_of(self, name: str, aliases: PathAliases) -> str | None:
        for file in (self._root / name, Path(aliases.map(name)), *self._originals(Path(name))):
            if file.is_relative_to(self._root) and file.is_file() and not _is_installed(file):
                return file.relative_to(self._root).as_posix()
        return None

    def _originals(self, installed: Path) -> Iterator[Path]:
        """The project's own file, where the tests ran an identical copy from a wheel."""
        if _is_installed(installed) and installed.is_file():
            module = installed.parts[installed.parts.index("site-packages") + 1 :]
            for file in (self._root.joinpath(*module), self._root.joinpath("src", *module)):
                if file.is_file() and file.read_bytes() == installed.read_bytes():
                    yield file

    def _never_imported(self, named_root: Path) -> Iterator[str]:
        """coverage.py adds these itself only where a process ends in the ordinary way."""
        folders = {entry for entry in self.policy.source if (self._root / entry).is_dir()}
        for place in folders | self.policy.source_paths(self._recorded, named_root.as_posix()):
            folder = os.path.normpath(self._root / place)
            for name in find_python_files(folder, self.policy.namespace_packages):
                if Path(name).is_relative_to(self._root) and not _is_installed(Path(name)):
                    yield Path(name).relative_to(self._root).as_posix()


@contextmanager
def measured(data_files: Sequence[Path], root: Path) -> Iterator[Measurement]:
    root = root.resolve()
    coverage = reporter(read_config(root), root)
    try:
        measurement = Measurement(coverage, root)
        for file in data_files:
            measurement.add(file)
        yield measurement
    except CoverageException as error:
        raise MeasureError(f"cannot read the coverage data: {error}") from None
    finally:
        coverage.get_data().close(force=True)


def branches_by_file(
    coverage_file: Path, coverage_root: Path, paths: Iterable[str]
) -> dict[str, Branches]:
    """For a report's table. What coverage.py cannot read is left out: no verdict rests on it."""
    branches = {}
    with suppress(MutagateError), measured([coverage_file], coverage_root) as measurement:
        for path in paths:
            with suppress(MeasureError):
                tally = Tally.of([measurement.file(path)])
                branches[path] = Branches(tally.exits_taken, tally.exits)
    return branches


def _is_installed(file: Path) -> bool:
    return "site-packages" in file.parts
